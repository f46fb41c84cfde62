//! A key that is part of each file's name, and not a column in it.

use std::path::Path;

use regex_lite::Regex;

use crate::columns::names::{KEY_FROM_NAME, Names};
use crate::message::{Message, message, quoted};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Result};

/// Adds a column that has the key in every row.
pub(crate) struct Named {
    reader: Box<dyn Reader>,
    header: Header,
    key: String,
}

impl Named {
    /// The key is what `pattern` matches in the name before its extension, or its first group if it has one.
    pub(crate) fn new(reader: Box<dyn Reader>, path: Option<&Path>, pattern: &str) -> Result<Self> {
        let usage = |message: String| Error::usage(message!("--key-from-name: {}", message));
        let name = path.and_then(Path::file_name).ok_or_else(|| usage("a pipe has no name".into()))?;
        let name = name.to_string_lossy();
        let name = name.trim_end_matches(".gz");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let found = Regex::new(pattern).map_err(|error| usage(error.to_string()))?.captures(stem);
        let key = found.and_then(|found| found.get(1).or(found.get(0))).filter(|key| !key.is_empty());
        let key = key.ok_or_else(|| usage(format!("the pattern matches nothing in {}", quoted(stem))))?;

        let mut header = reader.header().clone();
        if Names::new(&header.names).find(KEY_FROM_NAME).is_some() {
            return Err(usage(format!("the file has a column {} already", quoted(KEY_FROM_NAME))));
        }
        header.push(KEY_FROM_NAME, Declared::Aside);
        Ok(Self { reader, header, key: key.as_str().to_owned() })
    }
}

impl Reader for Named {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let step = self.reader.read(record, wait)?;
        if let Step::Row = step {
            record.slots.resize(self.header.names.len() - 1, Slot::EMPTY);
            record.push_text(&self.key);
        }
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.reader.take_notices()
    }
}
