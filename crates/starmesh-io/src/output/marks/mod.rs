//! Labelled rows and ranges, as a file for `--labels` or for an annotation tool.

pub(crate) mod cells;
mod part;
mod tiers;
mod tools;
mod writer;

use std::io;
use std::path::Path;

pub use self::tools::MarkFormat;
pub use self::tools::csv::write_labels_by;
pub use self::writer::{MarkWriter, write_marks};
use crate::Checkpoint;

/// The recording that some marks are of.
#[derive(Debug, Clone, Copy, Default)]
pub struct Recorded<'a> {
    /// The key of those marks that have none of their own. It also names a recording that has no path.
    pub key: &'a str,
    /// Its file.
    pub path: Option<&'a Path>,
    /// The rows in a second.
    pub rate: Option<f64>,
    /// Whether the rows are samples of sound.
    pub is_sound: bool,
    /// Its length.
    pub seconds: Option<f64>,
}

/// A mark or an event as a file has it: by the names of its class, key and track, and with its times.
#[derive(Debug, Clone, PartialEq)]
pub struct MarkRecord {
    class: String,
    rows: [u64; 2],
    is_range: bool,
    key: String,
    track: String,
    times: Option<[String; 2]>,
    seconds: Option<[f64; 2]>,
    /// Whether the times come from a rate or a calendar, so that no column of the data has them.
    are_times_worked_out: bool,
}

impl MarkRecord {
    /// A range, which includes both ends.
    pub fn new(class: impl Into<String>, first_row: u64, last_row: u64) -> Self {
        Self {
            class: class.into(),
            rows: [first_row, last_row],
            is_range: true,
            key: String::new(),
            track: String::new(),
            times: None,
            seconds: None,
            are_times_worked_out: false,
        }
    }

    /// A single row.
    pub fn row(class: impl Into<String>, row: u64) -> Self {
        Self { is_range: false, ..Self::new(class, row, row) }
    }

    /// Confines the mark to one key. Its rows then count from that key's first, without skipped ones.
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Puts the mark in one of several tracks.
    pub fn in_track(self, track: impl Into<String>) -> Self {
        Self { track: track.into(), ..self }
    }

    /// Adds the times of the first and the last row, as the input writes them.
    pub fn with_times(self, start: impl Into<String>, end: impl Into<String>) -> Self {
        Self { times: Some([start.into(), end.into()]), ..self }
    }

    /// Adds the seconds from the start of the recording that `stream` describes, which most tools count.
    pub fn timed_in(self, stream: &Checkpoint) -> Self {
        let seconds =
            |end: usize| stream.seconds_at(self.times.as_ref().map(|times| &*times[end]), self.rows[end]);
        // The newest row may have come first.
        let seconds = seconds(0).zip(seconds(1)).map(|(first, last)| [first.min(last), first.max(last)]);
        Self { seconds, are_times_worked_out: stream.has_times() && stream.time_column().is_none(), ..self }
    }

    fn seconds(&self) -> io::Result<[f64; 2]> {
        self.seconds.ok_or_else(|| {
            io::Error::other("this format counts seconds, and the rows have no times and no rate")
        })
    }
}
