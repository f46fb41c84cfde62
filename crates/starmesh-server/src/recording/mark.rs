//! What a user has said of some rows, and the names that it may use.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use starmesh::limits::MAX_CLASS_BYTES;
use starmesh::same_class;

use crate::limits;
use crate::refusal::{Refusal, Result};

/// What the track without a name is called beside others.
const MAIN_TRACK: &str = "main";

/// A mark as a document and the HTTP interface have it, so a field may be added only with a default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredMark {
    pub first: u64,
    pub last: u64,
    pub label: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub track: String,
    /// The number of the random check that it answers. Such a mark tests, and never teaches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<u32>,
}

/// A check and a track. Only marks of different layers may overlap.
pub(super) type Layer<'a> = (Option<u32>, &'a str);

impl StoredMark {
    pub(super) fn new(rows: Range<u64>, label: &str, (check, track): Layer) -> Self {
        Self { first: rows.start, last: rows.end - 1, label: label.into(), track: track.into(), check }
    }

    pub(super) fn rows(&self) -> Range<u64> {
        self.first..self.last + 1
    }

    pub(super) fn layer(&self) -> Layer<'_> {
        (self.check, &self.track)
    }

    /// What lists of marks are sorted by.
    pub(super) fn place(&self) -> (Layer<'_>, u64) {
        (self.layer(), self.first)
    }
}

/// Gives each track one spelling, and puts the marks in order.
pub(super) fn sort(marks: &mut [StoredMark]) {
    for StoredMark { track, .. } in marks.iter_mut() {
        *track = Some(track.trim()).filter(|&name| name != MAIN_TRACK).unwrap_or_default().into();
    }
    marks.sort_by(|a, b| a.place().cmp(&b.place()));
}

/// A track's name in a file that has several.
pub(super) fn title(track: &str) -> &str {
    if track.is_empty() { MAIN_TRACK } else { track }
}

/// For marks that are in order.
pub(super) fn check_all(marks: &[StoredMark]) -> Result {
    if marks.len() > limits::MARKS {
        return Err(Refusal::too_large("marks", limits::MARKS));
    } else if let Some(StoredMark { first, last, .. }) = marks.iter().find(|mark| mark.last < mark.first) {
        return Err(Refusal::invalid(format_args!("the mark from row {first} to {last} runs backward")));
    }
    let tracks = std::collections::HashSet::<_>::from_iter(marks.iter().map(|mark| &mark.track));
    if tracks.len() > limits::TRACKS {
        return Err(Refusal::too_large("tracks", limits::TRACKS));
    }
    tracks.into_iter().try_for_each(|track| check_name(track, "track"))?;
    match marks.windows(2).find(|pair| pair[1].place() <= (pair[0].layer(), pair[0].last)) {
        Some(pair) => Err(Refusal::invalid(format_args!("two marks have row {}", pair[1].first))),
        None => Ok(()),
    }
}

pub(super) fn check_class(name: &str, unlabelled: &[String]) -> Result {
    if starmesh_io::is_unlabelled(name) || unlabelled.iter().any(|mark| same_class(mark.trim(), name)) {
        return Err(starmesh_driver::Error::NotAClass(name.into()).into());
    }
    check_name(name, "class")
}

pub(super) fn check_name(name: &str, of: &str) -> Result {
    if name.len() > MAX_CLASS_BYTES || name.contains(char::is_control) {
        return Err(Refusal::invalid(format_args!(
            "a {of}'s name has at most {MAX_CLASS_BYTES} bytes, and no control characters"
        )));
    }
    Ok(())
}

/// The parts of `rows` that lie between `marks`, which are of one layer.
pub(super) fn unmarked(rows: Range<u64>, marks: &[StoredMark]) -> impl Iterator<Item = Range<u64>> {
    let later = &marks[marks.partition_point(|mark| mark.last < rows.start)..];
    let inside = later.iter().take_while(move |mark| mark.first < rows.end).map(StoredMark::rows);
    let cuts = inside.chain(std::iter::once(rows.end..rows.end));
    cuts.scan(rows.start, |start, cut| Some(std::mem::replace(start, cut.end)..cut.start))
        .filter(|part| !part.is_empty())
}

/// A mark for each row, since neighbours in a gallery have nothing to do with each other.
pub(super) fn singly(marks: &[StoredMark]) -> impl Iterator<Item = StoredMark> {
    marks.iter().flat_map(|mark| mark.rows().map(|row| StoredMark { first: row, last: row, ..mark.clone() }))
}
