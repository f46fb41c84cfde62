//! One recording's part of a file of marks, which is all that a format is told.

use std::io;
use std::iter::zip;
use std::path::PathBuf;

use super::{MarkRecord, Recorded};
use crate::{Format, SortFew, names};

pub(crate) struct Part<'a> {
    pub recording: Recorded<'a>,
    pub marks: &'a [MarkRecord],
    /// The data's name for the key, if the file is to have such a column.
    pub key_column: Option<&'a str>,
    /// Empty unless there are several.
    pub tracks: &'a [String],
    /// Whether nothing comes before it, so that a header is due.
    pub is_first: bool,
}

/// A mark, with the seconds of its first and last row.
#[derive(Clone, Copy)]
pub(super) struct Timed<'a> {
    pub first: f64,
    pub last: f64,
    pub mark: &'a MarkRecord,
}

impl<'a> Part<'a> {
    /// The marks in order of time.
    pub(super) fn timed(&self) -> io::Result<Vec<Timed<'a>>> {
        let timed = |mark: &'a MarkRecord| mark.seconds().map(|[first, last]| Timed { first, last, mark });
        let mut marks = self.marks.iter().map(timed).collect::<io::Result<Vec<_>>>()?;
        marks.sort_few_by(|a, b| a.first.total_cmp(&b.first));
        Ok(marks)
    }

    /// A mark's cell in the key column, if there is one.
    pub(super) fn key_of(&self, mark: &'a MarkRecord) -> Option<&'a str> {
        self.key_column.map(|_| if mark.key.is_empty() { self.recording.key } else { &mark.key })
    }

    /// The title of the column of tracks, if there is one.
    pub(super) fn track_column(&self) -> Option<&'static str> {
        (!self.tracks.is_empty()).then_some("track")
    }

    /// A mark's cell in it.
    pub(super) fn track_of(&self, mark: &'a MarkRecord) -> Option<&'a str> {
        self.track_column().map(|_| &*mark.track)
    }

    /// The key column, unless a reader would take one of a format's own `columns` for it.
    pub(super) fn key_column_beside(&self, columns: &[&str]) -> io::Result<Option<&'a str>> {
        match self.key_column {
            Some(key) if columns.iter().any(|column| names::same(column, key)) => Err(io::Error::other(
                format!("this format has a column {key:?} of its own; give the key another name"),
            )),
            key => Ok(key),
        }
    }

    /// The rows in a second: as stated, or else as most of the marks' ends show it.
    pub(super) fn rate(&self) -> Option<f64> {
        self.recording.rate.filter(is_positive).or_else(|| {
            let ends = self.marks.iter().flat_map(|mark| zip(mark.rows, mark.seconds.into_iter().flatten()));
            let mut ends = Vec::from_iter(ends);
            ends.sort_few_by_key(|&(row, _)| row);
            let rates = ends.windows(2).map(|pair| (pair[1].0 - pair[0].0) as f64 / (pair[1].1 - pair[0].1));
            let mut rates = Vec::from_iter(rates.filter(is_positive));
            rates.sort_by(f64::total_cmp);
            rates.get(rates.len() / 2).copied()
        })
    }

    /// The seconds from one row to the next, or 0 if nothing shows them.
    pub(super) fn step(&self) -> f64 {
        self.rate().map_or(0.0, f64::recip)
    }

    /// The recording's length in seconds, if it is stated.
    pub(super) fn length(&self) -> Option<f64> {
        self.recording.seconds.filter(is_positive)
    }

    /// The path by which a tool finds the recording, wherever the marks are kept.
    pub(super) fn full_path(&self) -> Option<PathBuf> {
        self.recording.path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    /// The MIME type of sound or video. Nothing for a file that no tool can play, such as a table.
    pub(super) fn media_type(&self) -> Option<&'static str> {
        let extension = self.recording.path?.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (extension.parse(), &*extension) {
            (Ok(Format::Wav), _) => Some("audio/x-wav"),
            _ if self.recording.is_sound => Some("audio/*"),
            (_, "mp4" | "m4v") => Some("video/mp4"),
            (_, "mpg" | "mpeg") => Some("video/mpeg"),
            (_, "mov") => Some("video/quicktime"),
            (Ok(Format::Video), _) => Some("video/*"),
            _ => None,
        }
    }
}

fn is_positive(number: &f64) -> bool {
    number.is_normal() && *number > 0.0
}
