//! BORIS's export of aggregated events, with an observation for each recording.

use std::io::{self, Write};

use super::decimal;
use crate::names;
use crate::output::marks::cells::write_line;
use crate::output::marks::part::{Part, Timed};

const SUBJECT: &str = "Subject";
/// Those of BORIS's columns that something is known for, in its order.
const COLUMNS: [&str; 13] = [
    "Observation id",
    "Observation type",
    "Source",
    "Time offset (s)",
    "Media duration (s)",
    "FPS (frame/s)",
    SUBJECT,
    "Behavior",
    "Behavior type",
    "Start (s)",
    "Stop (s)",
    "Duration (s)",
    "Media file name",
];
const UNKNOWN: &str = "NA";

pub(crate) fn write(out: &mut dyn Write, part: &Part) -> io::Result<()> {
    let (recording, marks) = (part.recording, part.timed()?);
    // A key is the subject, but `--labels` looks for it under the data's name.
    let is_subject = part.key_column.is_some_and(|key| names::same(key, SUBJECT));
    let key_column = if is_subject { None } else { part.key_column_beside(&COLUMNS)? };
    if part.is_first {
        write_line(out, b'\t', COLUMNS.into_iter().chain(key_column).chain(part.track_column()))?;
    }
    let path = recording.path.map(|path| path.display().to_string());
    // Several recordings may share a key, but not a path.
    let id = path.as_deref().or(Some(recording.key).filter(|key| !key.is_empty())).unwrap_or(UNKNOWN);
    let source = path.as_ref().map(|path| format!("player #1:{path}"));
    let length = part.length().map(decimal);
    let fps = recording.rate.filter(|_| !recording.is_sound).map(|rate| format!("{rate:.3}"));
    let [path, source, length, fps] =
        [&path, &source, &length, &fps].map(|cell| cell.as_deref().unwrap_or(UNKNOWN));
    marks.into_iter().try_for_each(|Timed { first, last, mark }| {
        let key = part.key_of(mark);
        let subject = key.unwrap_or("No focal subject");
        let (class, kind) = (&mark.class, if mark.is_range { "STATE" } else { "POINT" });
        let [start, stop, duration] = &[first, last, last - first].map(decimal);
        let cells: [&str; COLUMNS.len()] = [
            id,
            "Media file(s)",
            source,
            "0",
            length,
            fps,
            subject,
            class,
            kind,
            start,
            stop,
            duration,
            path,
        ];
        write_line(out, b'\t', cells.into_iter().chain(key_column.and(key)).chain(part.track_of(mark)))
    })
}
