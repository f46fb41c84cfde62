//! MNE's annotations in text, whose onsets count from a time in their notes.

use super::MarksFile;
use crate::records::Line;
use crate::values::time::Time;

const ORIGIN: &str = "# orig_time :";

/// Nothing if they count from the recording's start.
pub(in crate::labels) fn origin(file: &MarksFile) -> Option<Time> {
    let mut lines = file.opens_with(ORIGIN).then(|| file.lines().ok())??;
    while lines.advance(true).ok()? == Line::Ready {
        if let Some(time) = lines.text().ok()?.strip_prefix(ORIGIN) {
            return Time::recognise(time.trim(), None);
        }
    }
    None
}
