//! The file of `--events`.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use starmesh_io::{EventLine, OutputFormat};

use crate::failure::{Failure, Result};

/// Takes each line of an event.
type Report<'a> = &'a mut dyn FnMut(EventLine) -> io::Result<()>;

/// Where the lines of events go. Without a file they go nowhere.
pub(crate) struct EventFile(Option<(PathBuf, OutputFormat, BufWriter<File>)>);

impl EventFile {
    /// A run that goes on from earlier rows adds to the file.
    pub(crate) fn open(path: Option<&Path>, goes_on: bool) -> Result<Self> {
        let Some(path) = path else { return Ok(Self(None)) };
        let format =
            path.extension().and_then(|extension| extension.to_str()?.parse().ok()).unwrap_or_default();
        let open = || {
            let file =
                OpenOptions::new().create(true).write(true).append(goes_on).truncate(!goes_on).open(path)?;
            if file.metadata()?.len() == 0 {
                EventLine::write_header(format, &mut &file)?;
            }
            io::Result::Ok(BufWriter::new(file))
        };
        Ok(Self(Some((path.to_owned(), format, open().map_err(|error| Failure::in_file(path, error))?))))
    }

    /// Writes and flushes the lines that `find` reports.
    pub(crate) fn write(&mut self, find: impl FnOnce(Report) -> io::Result<()>) -> Result {
        let Some((path, format, out)) = &mut self.0 else { return Ok(find(&mut |_| Ok(()))?) };
        let written = find(&mut |line| line.write(*format, out));
        written.and_then(|()| out.flush()).map_err(|error| Failure::in_file(path, error))
    }
}
