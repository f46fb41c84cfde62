//! Recordings whose rows have thumbnails: a gallery of images, or with times, a video.

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use starmesh_io::write_labels_by;

use super::Mark;
use super::answers::Answers;
use super::contents::Contents;
use crate::limits;

const THUMBNAIL: &str = "thumbnail";
const FILE: &str = "file";
/// The page is given no address that it would have to fetch.
const JPEG: &str = "data:image/jpeg;base64,";

impl Contents {
    fn column(&self, name: &str) -> impl Iterator<Item = &str> {
        self.passed
            .iter()
            .position(|passed| passed == name)
            .into_iter()
            .flat_map(|cell| self.table.column(cell))
    }

    pub(super) fn has_thumbnails(&self) -> bool {
        self.column(THUMBNAIL).next().is_some_and(|first| first.starts_with(JPEG))
    }

    /// The thumbnail and the file's name for each of `rows` that has them, by its number.
    pub(super) fn thumbnails(&self, rows: &[u64]) -> Value {
        let (images, names): (Vec<_>, Vec<_>) =
            (self.column(THUMBNAIL).collect(), self.column(FILE).collect());
        let entry = |&row: &u64| {
            let at = usize::try_from(row).ok()?;
            let image = images.get(at).filter(|image| image.starts_with(JPEG))?;
            Some((row.to_string(), json!({ "image": image, "name": names.get(at) })))
        };
        Map::from_iter(rows.iter().take(limits::THUMBNAILS).filter_map(entry)).into()
    }

    /// By the files' names where it has them, so that they fit the folder after it has gained images.
    pub(super) fn write_gallery_marks(&self, marks: &[Mark], out: &mut impl Write) -> io::Result<()> {
        let names: Vec<_> = self.column(FILE).collect();
        let cells = |Mark { first: row, label, .. }| {
            [names.get(row as usize).map_or_else(|| row.to_string(), |&name| name.to_owned()), label]
        };
        write_labels_by(out, if names.is_empty() { "row" } else { FILE }, singly(marks).map(cells))
    }
}

/// A mark for each row, since neighbours in a gallery have nothing to do with each other.
pub(super) fn singly(marks: &[Mark]) -> impl Iterator<Item = Mark> {
    marks
        .iter()
        .flat_map(|mark| mark.rows().map(|row| Mark { first: row, last: row, label: mark.label.clone() }))
}

/// Each row's place among the classes, or null, and its confidence.
pub(super) fn gallery(answers: &Answers) -> Value {
    let mut classes = vec![None; answers.contents.rows as usize];
    for segment in &answers.segments {
        segment.rows.clone().for_each(|row| classes[row as usize] = Some(segment.class));
    }
    let confidences =
        Vec::from_iter((0..answers.contents.rows).map(|row| (answers.confidence(row) * 1e4).round() / 1e4));
    json!({ "names": answers.document.classes, "classes": classes, "confidences": confidences })
}
