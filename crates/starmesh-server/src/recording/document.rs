//! All that a user has said about a recording. The rest is derived from this and the file.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use starmesh::limits::{MAX_CLASS_BYTES, MAX_CLASSES};
use starmesh::same_class;
use starmesh_io::{BadRows, Format, Options};

use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;

/// It is stored as JSON, so a field may be added only with a default.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document {
    pub name: String,
    /// The first is read, and may refer to the others.
    pub files: Vec<StoredFile>,
    /// The number of changes so far.
    pub revision: u64,
    pub input: InputOptions,
    pub skip_bad_rows: bool,
    /// Those that have a mark, oldest first.
    pub classes: Vec<String>,
    /// In order, and none overlaps another.
    pub marks: Vec<Mark>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    pub name: String,
    pub bytes: u64,
    pub crc32: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mark {
    pub first: u64,
    pub last: u64,
    pub label: String,
}

impl Mark {
    pub(super) fn rows(&self) -> Range<u64> {
        self.first..self.last + 1
    }
}

/// New values for some of a document's fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Change {
    /// The revision that the change was made to, if it must still be the latest.
    pub revision: Option<u64>,
    pub input: Option<InputOptions>,
    pub skip_bad_rows: Option<bool>,
    pub classes: Option<Vec<String>>,
    pub marks: Option<Vec<Mark>>,
}

impl Document {
    /// The next revision. Its marks may still lie past the end of the file.
    pub(super) fn changed(&self, change: Change) -> Result<Self> {
        if change.revision.is_some_and(|revision| revision != self.revision) {
            return Err(Refusal::conflict(
                "the recording was changed elsewhere, so this change was not made",
            ));
        }
        let mut next = Self {
            revision: self.revision + 1,
            input: change.input.unwrap_or_else(|| self.input.clone()),
            skip_bad_rows: change.skip_bad_rows.unwrap_or(self.skip_bad_rows),
            classes: Vec::new(),
            marks: change.marks.unwrap_or_else(|| self.marks.clone()),
            name: self.name.clone(),
            files: self.files.clone(),
        };
        next.input.check()?;
        next.sort_marks()?;
        next.list_classes(change.classes.as_ref().unwrap_or(&self.classes))?;
        Ok(next)
    }

    fn sort_marks(&mut self) -> Result {
        if self.marks.len() > limits::MARKS {
            return Err(Refusal::too_large("marks", limits::MARKS));
        }
        self.marks.sort_by_key(|mark| mark.first);
        if let Some(Mark { first, last, .. }) = self.marks.iter().find(|mark| mark.last < mark.first) {
            return Err(Refusal::invalid(format_args!("the mark from row {first} to {last} runs backward")));
        }
        match self.marks.windows(2).find(|pair| pair[1].first <= pair[0].last) {
            Some(pair) => Err(Refusal::invalid(format_args!("two marks have row {}", pair[1].first))),
            None => Ok(()),
        }
    }

    /// Gives each class one spelling. Those that are in `order` keep their places.
    fn list_classes(&mut self, order: &[String]) -> Result {
        let unlabelled = self.reading()?.unlabelled;
        for Mark { label, .. } in &mut self.marks {
            let name = label.trim();
            *label = match self.classes.iter().find(|class| same_class(class, name)) {
                Some(class) => class.clone(),
                None if self.classes.len() == MAX_CLASSES => {
                    return Err(Refusal::too_large("classes", MAX_CLASSES));
                }
                None => {
                    check_class(name, &unlabelled)?;
                    self.classes.push(name.into());
                    name.into()
                }
            };
        }
        let place = |class: &String| order.iter().take(MAX_CLASSES).position(|name| name == class);
        self.classes.sort_by_cached_key(|class| place(class).unwrap_or(usize::MAX));
        Ok(())
    }

    /// The options with which `starmesh propagate` reads a recording.
    pub(super) fn reading(&self) -> Result<Options> {
        let mut options = self.input.for_reader(Format::Csv, true)?;
        (options.format, options.windowed, options.confined) = (None, true, true);
        options.bad_rows = if self.skip_bad_rows { BadRows::Skip } else { BadRows::Stop };
        Ok(options)
    }
}

fn check_class(name: &str, unlabelled: &[String]) -> Result {
    if starmesh_io::is_unlabelled(name) || unlabelled.iter().any(|mark| same_class(mark.trim(), name)) {
        return Err(starmesh_driver::Error::NotAClass(name.into()).into());
    } else if name.len() > MAX_CLASS_BYTES || name.contains(char::is_control) {
        return Err(Refusal::invalid(format_args!(
            "a class's name has at most {MAX_CLASS_BYTES} bytes, and no control characters"
        )));
    }
    Ok(())
}
