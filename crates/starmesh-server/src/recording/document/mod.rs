//! All that a user has said about a recording. The rest is derived from this and the file.

mod anchors;
mod provenance;
pub(super) mod stored;
pub(super) mod upgrade;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use starmesh::limits::MAX_CLASSES;
use starmesh::same_class;
use starmesh_io::{BadRows, Format, Options, SortFew};

use self::anchors::Anchor;
pub(crate) use self::provenance::{Member, Original};
use super::files::{StoredFile, plain_name};
use super::mark::{self, StoredMark, check_class};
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
    /// In order, a track at a time.
    pub marks: Vec<StoredMark>,
    /// The true classes of the random stretches that were checked, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<StoredMark>,
    /// The class of most unmarked rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<String>,
    /// The proposals and flags that were turned down, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) dismissed: Vec<StoredMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<Member>,
    /// The last revision that changed what the answers follow from, since the server started.
    #[serde(skip)]
    pub(super) taught: u64,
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
            marks: &'a [StoredMark],
            checks: &'a [StoredMark],
            background: &'a Option<String>,
            unplaced: usize,
        }
        let &Self { revision, skip_bad_rows, unplaced, .. } = self;
        let Self { name, files, input, classes, marks, checks, background, .. } = self;
        Description {
            name,
            files,
            revision,
            input,
            skip_bad_rows,
            classes,
            marks,
            checks,
            background,
            unplaced,
        }
    }

    pub(crate) fn awaits_upgrade(&self) -> bool {
        self.anchors.is_none() && !self.marks.is_empty()
    }

    pub(super) fn has_anchors(&self) -> bool {
        self.anchors.as_ref().is_some_and(|anchors| !anchors.is_empty())
    }

    /// The marks, and then the checks.
    pub(super) fn all_marks(&self) -> impl Iterator<Item = &StoredMark> {
        self.marks.iter().chain(&self.checks)
    }

    pub(super) fn marks_in(&self, track: &str) -> &[StoredMark] {
        let later = &self.marks[self.marks.partition_point(|mark| *mark.track < *track)..];
        &later[..later.partition_point(|mark| mark.track == track)]
    }

    /// Its place in a study, unless its file has left that.
    pub(crate) fn in_study(&self) -> Option<&Member> {
        self.member.as_ref().filter(|member| member.is_present)
    }

    /// Whether the middle of these rows was turned down, so that the same place with other ends is not proposed again.
    pub(super) fn has_dismissed(&self, track: &str, rows: &Range<u64>) -> bool {
        let middle = rows.start.midpoint(rows.end - 1);
        self.dismissed.iter().any(|own| own.track == track && (own.first..=own.last).contains(&middle))
    }

    pub(super) fn teaches_as(&self, other: &Self) -> bool {
        (&self.marks, &self.background, self.how_read())
            == (&other.marks, &other.background, other.how_read())
    }

    /// All that the rows depend on, besides the files.
    pub(super) fn how_read(&self) -> (InputOptions, bool) {
        (self.input.clone(), self.skip_bad_rows)
    }

    /// Refuses what no release can have stored.
    pub(super) fn check(&self) -> Result {
        self.files.iter().try_for_each(|file| plain_name(&file.name).map(drop))?;
        self.check_marks()?;
        let is_listed = |mark: &StoredMark| self.classes.contains(&mark.label);
        // Each row takes at least a byte of memory.
        let may_have_rows = |mark: &StoredMark| mark.last < limits::RECORDING_BYTES as u64;
        match self.marks.iter().all(is_listed) && self.all_marks().all(may_have_rows) {
            true if !self.files.is_empty() => Ok(()),
            _ => Err(Refusal::invalid("its files, classes and marks do not agree")),
        }
    }

    /// Sorts the marks, and lists their classes.
    pub(super) fn tidy(&mut self, order: &[String]) -> Result {
        mark::sort(&mut self.marks);
        mark::sort(&mut self.checks);
        self.check_marks()?;
        self.list_classes(order)
    }

    fn check_marks(&self) -> Result {
        if self.marks.iter().any(|mark| mark.check.is_some())
            || self.checks.iter().any(|mark| mark.check.is_none())
        {
            return Err(Refusal::invalid("each of the checks has the field check, and none of the marks"));
        }
        mark::check_all(&self.marks).and_then(|()| mark::check_all(&self.checks))
    }

    /// Gives each class one spelling. Those that are in `order` keep their places.
    fn list_classes(&mut self, order: &[String]) -> Result {
        let unlabelled = self.reading()?.unlabelled;
        for StoredMark { label, .. } in &mut self.marks {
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
        self.classes.sort_few_by_key(|class| place(class).unwrap_or(usize::MAX));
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
