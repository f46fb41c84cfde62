//! Recordings whose rows have thumbnails: a gallery of images, or with times, a video.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use starmesh_io::{Row, write_labels_by};

use super::Contents;
use crate::limits;
use crate::recording::mark::{StoredMark, singly};

pub(crate) const THUMBNAIL: &str = "thumbnail";
const FILE: &str = "file";
/// The page is given no address that it would have to fetch.
const JPEG: &str = "data:image/jpeg;base64,";

/// An image of a gallery. It is stored, so its fields never change.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub name: String,
    /// The length and the CRC-32 of its thumbnail, which no network or flag changes.
    pub digest: u64,
}

/// The rows of the images in each subfolder. Only the user knows which of those are classes.
#[derive(Default, Serialize)]
pub(crate) struct Subfolders(BTreeMap<String, Vec<u64>>);

impl Subfolders {
    /// The reader has given such a row its subfolder's name for a label.
    pub(crate) fn note(&mut self, row: Row) {
        let subfolder = row.passed().next().and_then(|file| file.rsplit('/').nth(1)).map(str::trim);
        if let Some(name) = row.label().filter(|&label| subfolder == Some(label)) {
            self.0.entry(name.into()).or_default().push(row.number());
        }
    }
}

impl Contents {
    fn cell(&self, row: u64, name: &str) -> Option<Cow<'_, str>> {
        self.table.cell(row.try_into().ok()?, self.passed.iter().position(|passed| passed == name)?)
    }

    pub(crate) fn thumbnail(&self, row: u64) -> Option<Cow<'_, str>> {
        self.cell(row, THUMBNAIL).filter(|image| image.starts_with(JPEG))
    }

    pub(crate) fn has_thumbnails(&self) -> bool {
        self.thumbnail(0).is_some()
    }

    pub(crate) fn is_video(&self) -> bool {
        self.has_thumbnails() && !self.is_gallery
    }

    fn digest(&self, row: u64) -> u64 {
        let image = self.thumbnail(row).unwrap_or_default();
        (image.len() as u64) << 32 | u64::from(crc32fast::hash(image.as_bytes()))
    }

    pub(crate) fn list_pictures(&self) -> Vec<Picture> {
        let picture =
            |row| Picture { name: self.cell(row, FILE).unwrap_or_default().into(), digest: self.digest(row) };
        if self.is_gallery { (0..self.rows).map(picture).collect() } else { Vec::new() }
    }

    /// The bits of each frame's time, and its digest.
    pub(crate) fn frames(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..self.rows).filter_map(|row| Some((self.seconds(row)?.to_bits(), self.digest(row))))
    }

    /// The thumbnail and the file's name for each of `rows` that has them, by its number.
    pub(crate) fn thumbnails(&self, rows: &[u64]) -> Value {
        let entry = |&row: &u64| {
            Some((row.to_string(), json!({ "image": self.thumbnail(row)?, "name": self.cell(row, FILE) })))
        };
        Map::from_iter(rows.iter().take(limits::THUMBNAILS).filter_map(entry)).into()
    }

    /// By the files' names where it has them, so that they fit the folder after it has changed.
    pub(crate) fn write_gallery_marks(&self, marks: &[StoredMark], out: &mut dyn Write) -> io::Result<()> {
        let cells = |StoredMark { first: row, label, .. }| {
            [self.cell(row, FILE).map_or_else(|| row.to_string(), Into::into), label]
        };
        write_labels_by(
            out,
            if self.cell(0, FILE).is_some() { FILE } else { "row" },
            singly(marks).map(cells),
        )
    }

    /// With its frames' times, so that it fits the video at any rate of frames.
    pub(crate) fn timed(
        &self,
        &StoredMark { first, last, ref label, .. }: &StoredMark,
    ) -> starmesh_io::MarkRecord {
        let time = |row| self.cell(row, self.checkpoint.time_column()?);
        let mark = starmesh_io::MarkRecord::new(label, first, last);
        match time(first).zip(time(last)) {
            Some((start, end)) => mark.with_times(start, end),
            None => mark,
        }
    }
}
