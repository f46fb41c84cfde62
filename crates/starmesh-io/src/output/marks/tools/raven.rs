//! Raven's selection table.

use std::io::{self, Write};
use std::path::Path;

use super::decimal;
use crate::output::marks::cells::write_bare_line;
use crate::output::marks::part::{Part, Timed};
use crate::values::time::rounded;

/// The path comes before the name, since `--labels` goes by the first, and folders may have files of one name.
const COLUMNS: [&str; 11] = [
    "Selection",
    "View",
    "Channel",
    "Begin Time (s)",
    "End Time (s)",
    "Low Freq (Hz)",
    "High Freq (Hz)",
    "Begin Path",
    "Begin File",
    "File Offset (s)",
    "Annotation",
];

/// The files so far. Raven plays them end to end, and its times and numbers run on through them.
#[derive(Debug, Default)]
pub(crate) struct Sequence {
    selections: u64,
    seconds: f64,
}

impl Sequence {
    pub(crate) fn write(&mut self, out: &mut dyn Write, part: &Part) -> io::Result<()> {
        let marks = part.timed()?;
        if part.is_first {
            write_bare_line(
                out,
                COLUMNS.into_iter().chain(part.key_column_beside(&COLUMNS)?).chain(part.track_column()),
            )?;
        }
        let path = part.full_path().unwrap_or_default().display().to_string();
        let file = part.recording.path.and_then(Path::file_name);
        let file = file.map_or(part.recording.key.into(), |name| name.to_string_lossy());
        // An event has no band of its own, so its box is as high as the spectrogram.
        let highest = format!("{:.3}", part.rate().unwrap_or(0.0) / 2.0);
        let before = rounded(self.seconds);
        for &Timed { first, last, mark } in &marks {
            self.selections += 1;
            let number = self.selections.to_string();
            let [begin, end, offset] = [before + first, before + last, first].map(decimal);
            let cells: [&str; COLUMNS.len()] = [
                &number,
                "Spectrogram 1",
                "1",
                &begin,
                &end,
                "0.000",
                &highest,
                &path,
                &file,
                &offset,
                &mark.class,
            ];
            write_bare_line(out, cells.into_iter().chain(part.key_of(mark)).chain(part.track_of(mark)))?;
        }
        let marked = || marks.iter().map(|mark| mark.last).fold(0.0, f64::max) + part.step();
        self.seconds += part.length().unwrap_or_else(marked);
        Ok(())
    }
}
