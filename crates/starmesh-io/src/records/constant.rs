//! Columns that are part of a file's path, and not in the file: a key, or a data set's partitions.

use std::path::Path;

use regex_lite::Regex;

use super::{Declared, Header, Reader, Record, Slot, Step};
use crate::message::{Message, message, quoted};
use crate::names::{KEY_FROM_NAME, Names};
use crate::{Error, Result};

/// Adds columns that have the same text in every row.
pub(crate) struct WithConstants {
    reader: Box<dyn Reader>,
    header: Header,
    values: Vec<String>,
}

impl WithConstants {
    /// A column that the file has itself is not added.
    pub(crate) fn new(reader: Box<dyn Reader>, constants: Vec<(String, String)>) -> Self {
        let (mut header, mut values) = (reader.header().clone(), Vec::new());
        let own = Names::new(&header.names);
        for (name, value) in constants.into_iter().filter(|(name, _)| own.find(name).is_none()) {
            header.push(name, Declared::Aside);
            values.push(value);
        }
        Self { reader, header, values }
    }
}

/// What `pattern` matches in the name before its extension, or its first group if it has one.
pub(crate) fn key_from_name(path: Option<&Path>, pattern: &str, header: &Header) -> Result<(String, String)> {
    let usage = |cause: String| Error::usage(message!("--key-from-name: {}", cause));
    let name = path.and_then(Path::file_name).ok_or_else(|| usage("a pipe has no name".into()))?;
    let name = name.to_string_lossy();
    let name = name.trim_end_matches(".gz");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let found = Regex::new(pattern).map_err(|error| usage(error.to_string()))?.captures(stem);
    let key = found.and_then(|found| found.get(1).or(found.get(0))).filter(|key| !key.is_empty());
    let key = key.ok_or_else(|| usage(format!("the pattern matches nothing in {}", quoted(stem))))?;
    if Names::new(&header.names).find(KEY_FROM_NAME).is_some() {
        return Err(usage(format!("the file has a column {} already", quoted(KEY_FROM_NAME))));
    }
    Ok((KEY_FROM_NAME.to_owned(), key.as_str().to_owned()))
}

impl Reader for WithConstants {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let step = self.reader.read(record, wait)?;
        if let Step::Row = step {
            record.slots.resize(self.header.names.len() - self.values.len(), Slot::EMPTY);
            self.values.iter().for_each(|value| record.push_text(value));
        }
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.reader.take_notices()
    }
}
