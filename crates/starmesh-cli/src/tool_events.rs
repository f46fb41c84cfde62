//! The file of `--events`, in the format of an annotation tool.

use std::path::{Path, PathBuf};

use starmesh_driver::{Draft, Origin, check_format};
use starmesh_io::{Checkpoint, EventLine, MarkFormat, MarkRecord, MarkWriter, Source};

use crate::failure::{Failure, Result};

/// Such a file has whole events in order, so they are gathered until the end.
pub(crate) struct ToolEvents {
    path: PathBuf,
    file: Draft,
    format: MarkFormat,
    stream: Checkpoint,
    marks: Vec<MarkRecord>,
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
        check(format, source)?;
        let file = Draft::new(path).map_err(|error| Failure::in_file(path, error))?;
        Ok(Some(Self { path: path.to_owned(), file, format, stream, marks: Vec::new() }))
    }

    pub(crate) fn add(&mut self, event: &EventLine) {
        self.marks.extend(event.to_mark().map(|mark| mark.timed_in(&self.stream)));
    }

    pub(crate) fn finish(self, source: &Source) -> Result {
        check(self.format, source)?;
        let mut writer = MarkWriter::new(self.file, self.format, self.stream.key_column())
            .with_tracks(source.stream().tracks());
        let written = writer.write(&source.recorded(), &self.marks);
        written.and_then(|()| writer.finish()?.finish()).map_err(|error| Failure::in_file(&self.path, error))
    }
}

fn check(format: MarkFormat, source: &Source) -> Result {
    let origin = Origin::new("", None, source.stream());
    Ok(check_format(format, &origin, origin.stream.key_column().is_some())?)
}
