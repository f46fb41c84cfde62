//! The file of `--events`, in the format of an annotation tool.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use starmesh_io::{Checkpoint, EventLine, Mark, MarkFormat, MarkWriter, Source};

use crate::failure::{Failure, Result};

/// Such a file has whole events in order, so they are gathered until the end.
pub(crate) struct ToolEvents {
    path: PathBuf,
    file: File,
    format: MarkFormat,
    stream: Checkpoint,
    marks: Vec<Mark>,
}

impl ToolEvents {
    /// Nothing, unless a tool's `format` is given.
    pub(crate) fn open(
        path: Option<&Path>,
        format: Option<MarkFormat>,
        source: &Source,
    ) -> Result<Option<Self>> {
        let Some((path, format)) = path.zip(format).filter(|&(_, format)| format != MarkFormat::Csv) else {
            return Ok(None);
        };
        let stream = source.checkpoint().clone();
        if format.counts_seconds() && source.width() > 0 && !stream.has_times() {
            return Err(Failure::Usage(format!(
                "--events-format {format} counts seconds; give --time-column or --rate"
            )));
        } else if !format.holds_keys() && stream.key_column().is_some() {
            return Err(Failure::Usage(format!(
                "--events-format {format} holds one recording; bids, raven and boris hold keys"
            )));
        }
        check_one_clock(format, source)?;
        let file = File::create(path).map_err(|error| Failure::in_file(path, error))?;
        Ok(Some(Self { path: path.to_owned(), file, format, stream, marks: Vec::new() }))
    }

    pub(crate) fn add(&mut self, event: &EventLine) {
        self.marks.extend(event.to_mark().map(|mark| mark.timed_in(&self.stream)));
    }

    pub(crate) fn finish(self, source: &Source) -> Result {
        check_one_clock(self.format, source)?;
        let mut writer = MarkWriter::new(BufWriter::new(self.file), self.format, self.stream.key_column());
        let written = writer.write(&source.recorded(), &self.marks);
        written.and_then(|()| writer.finish().map(drop)).map_err(|error| Failure::in_file(&self.path, error))
    }
}

/// The events of recordings that each count from 0 would lie on top of one another.
fn check_one_clock(format: MarkFormat, source: &Source) -> Result {
    if source.stream().time_starts_again() {
        return Err(Failure::Data(format!(
            "--events-format {format} holds one recording, and time starts again in the input; give one file at a \
             time, or leave the flag out for events by row"
        )));
    }
    Ok(())
}
