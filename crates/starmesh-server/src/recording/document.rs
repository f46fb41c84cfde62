//! All that a user has said about a recording. The rest is derived from this and the file.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use starmesh::limits::{MAX_CLASS_BYTES, MAX_CLASSES};
use starmesh::same_class;
use starmesh_io::{BadRows, Format, Options};

use super::Original;
use super::anchors::Anchor;
use super::draft::plain_name;
use super::stored::StoredFile;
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
    /// What the marks lie on, oldest first. None until a document of an earlier release has been upgraded.
    #[serde(default)]
    pub(super) anchors: Option<Vec<Anchor>>,
    /// How many of those have no row, as the file is now read.
    #[serde(default)]
    pub(super) unplaced: usize,
    /// How many rows there were when the marks were given theirs.
    #[serde(default)]
    pub(super) rows: u64,
    #[serde(default)]
    pub(super) original: Option<Original>,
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
    /// A class's old and new name, for the marks that have no row and so are not among `marks`.
    pub renamed: Option<[String; 2]>,
    pub forget_unplaced: bool,
}

impl Document {
    /// It is named after the first of `files`.
    pub(super) fn new(files: Vec<StoredFile>) -> Self {
        let name = files.first().map(|file| file.name.clone()).unwrap_or_default();
        Self { name, files, anchors: Some(Vec::new()), ..Self::default() }
    }

    /// As the API gives it.
    pub(crate) fn describe(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Description<'a> {
            name: &'a str,
            files: &'a [StoredFile],
            revision: u64,
            input: &'a InputOptions,
            skip_bad_rows: bool,
            classes: &'a [String],
            marks: &'a [Mark],
            unplaced: usize,
        }
        let &Self { revision, skip_bad_rows, unplaced, .. } = self;
        let Self { name, files, input, classes, marks, .. } = self;
        Description { name, files, revision, input, skip_bad_rows, classes, marks, unplaced }
    }

    pub(crate) fn awaits_upgrade(&self) -> bool {
        self.anchors.is_none() && !self.marks.is_empty()
    }

    pub(super) fn has_anchors(&self) -> bool {
        self.anchors.as_ref().is_some_and(|anchors| !anchors.is_empty())
    }

    /// All that the rows depend on, besides the files.
    pub(super) fn how_read(&self) -> (InputOptions, bool) {
        (self.input.clone(), self.skip_bad_rows)
    }

    /// Refuses what no release can have stored.
    pub(super) fn check(&self) -> Result {
        self.files.iter().try_for_each(|file| plain_name(&file.name).map(drop))?;
        self.check_marks()?;
        let is_listed = |mark: &Mark| self.classes.contains(&mark.label);
        // Each row takes at least a byte of memory.
        let may_have_rows = |mark: &Mark| mark.last < limits::RECORDING_BYTES as u64;
        match self.marks.iter().all(|mark| is_listed(mark) && may_have_rows(mark)) {
            true if !self.files.is_empty() => Ok(()),
            _ => Err(Refusal::invalid("its files, classes and marks do not agree")),
        }
    }

    /// The next revision, but for its anchors. Its marks may still lie past the end of the file.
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
            ..self.clone()
        };
        next.input.check()?;
        next.tidy(change.classes.as_ref().unwrap_or(&self.classes))?;
        if let Some([old, new]) = &change.renamed {
            check_class(new, &next.reading()?.unlabelled)?;
            let anchors = next.anchors.iter_mut().flatten().filter(|anchor| same_class(&anchor.label, old));
            anchors.for_each(|anchor| anchor.label.clone_from(new));
        }
        Ok(next)
    }

    /// Sorts the marks, and lists their classes.
    pub(super) fn tidy(&mut self, order: &[String]) -> Result {
        self.marks.sort_by_key(|mark| mark.first);
        self.check_marks()?;
        self.list_classes(order)
    }

    fn check_marks(&self) -> Result {
        if self.marks.len() > limits::MARKS {
            return Err(Refusal::too_large("marks", limits::MARKS));
        }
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
