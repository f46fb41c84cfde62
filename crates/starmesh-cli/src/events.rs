//! The file of `--events`.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use starmesh_io::{EventFields, EventLine, OutputFormat, Source};

use crate::failure::{Failure, Result};
use crate::tool_events::ToolEvents;

/// Takes each line of an event.
pub(crate) type Report<'a> = &'a mut dyn FnMut(EventLine) -> io::Result<()>;

/// Where the lines of events go. Without a file they go nowhere.
pub(crate) struct EventFile(Option<Log>, Option<ToolEvents>);

struct Log {
    path: PathBuf,
    format: OutputFormat,
    out: BufWriter<File>,
    /// The end of the last line that the rows so far have made.
    position: u64,
    /// What lies past it: the lines of a killed run, whose rows may now come again.
    ahead: Option<BufReader<File>>,
}

impl EventFile {
    /// A run that goes on from earlier rows adds to the file. Its state may know the `position` of those rows.
    pub(crate) fn open(
        path: Option<&Path>,
        goes_on: bool,
        position: Option<u64>,
        fields: EventFields,
        tool: Option<ToolEvents>,
    ) -> Result<Self> {
        let open =
            |path| Log::open(path, goes_on, position, fields).map_err(|error| Failure::in_file(path, error));
        Ok(Self(path.filter(|_| tool.is_none()).map(open).transpose()?, tool))
    }

    /// Writes and flushes the lines that `find` reports.
    pub(crate) fn write(&mut self, find: impl FnOnce(Report) -> io::Result<()>) -> Result {
        let Some(log) = &mut self.0 else {
            return Ok(find(&mut |line| {
                self.1.iter_mut().for_each(|tool| tool.add(&line));
                Ok(())
            })?);
        };
        let written = find(&mut |line| log.write(line));
        written.and_then(|()| log.out.flush()).map_err(|error| Failure::in_file(&log.path, error))
    }

    /// Writes the events that have been gathered for a tool.
    pub(crate) fn finish(&mut self, source: &Source) -> Result {
        self.1.take().map_or(Ok(()), |tool| tool.finish(source))
    }

    pub(crate) fn position(&self) -> Option<u64> {
        self.0.as_ref().map(|log| log.position)
    }

    /// A second handle, by which to sync the file, unless it is a pipe or a device.
    pub(crate) fn on_disk(&self) -> Option<File> {
        self.0.as_ref().filter(|log| log.path.is_file())?.out.get_ref().try_clone().ok()
    }
}

/// A state can switch `--unknown`, but a table cannot gain or lose a column part way down.
fn check_header(path: &Path, fields: EventFields) -> io::Result<()> {
    let (mut other, mut start) = (Vec::new(), Vec::new());
    EventLine::write_header(
        OutputFormat::Csv,
        EventFields { reasons: !fields.reasons, ..fields },
        &mut other,
    )?;
    File::open(path)?.take(other.len() as u64).read_to_end(&mut start)?;
    let cause =
        "--unknown has been switched, which adds or removes the column `reasons`; give --events a new file";
    if start == other { Err(io::Error::other(cause)) } else { Ok(()) }
}

impl Log {
    fn open(path: &Path, goes_on: bool, position: Option<u64>, fields: EventFields) -> io::Result<Self> {
        let format =
            path.extension().and_then(|extension| extension.to_str()?.parse().ok()).unwrap_or_default();
        let file =
            OpenOptions::new().create(true).write(true).append(goes_on).truncate(!goes_on).open(path)?;
        let known = file.metadata()?.len();
        if known == 0 {
            EventLine::write_header(format, fields, &mut &file)?;
        } else if format == OutputFormat::Csv {
            check_header(path, fields)?;
        }
        let (position, ahead) = match position.filter(|&position| position < known) {
            Some(position) => {
                let mut ahead = File::open(path)?;
                ahead.seek(SeekFrom::Start(position))?;
                (position, Some(BufReader::new(ahead)))
            }
            None => (file.metadata()?.len(), None),
        };
        Ok(Self { path: path.to_owned(), format, out: BufWriter::new(file), position, ahead })
    }

    /// Writes as much of the line as the file does not have already. Nothing is ever taken out of it.
    fn write(&mut self, event: EventLine) -> io::Result<()> {
        let (mut line, mut there) = (Vec::new(), Vec::new());
        event.write(self.format, &mut line)?;
        if let Some(mut ahead) = self.ahead.take() {
            ahead.by_ref().take(line.len() as u64).read_to_end(&mut there)?;
            if there == line {
                self.ahead = Some(ahead);
            } else if !line.starts_with(&there) {
                there.clear();
                self.go_past(ahead)?;
            }
        }
        self.position += line.len() as u64;
        self.out.write_all(&line[there.len()..])
    }

    /// Other rows have come, so the killed run's lines stand as they are, the last perhaps unfinished.
    fn go_past(&mut self, mut ahead: BufReader<File>) -> io::Result<()> {
        let mut last = [0];
        self.position = ahead.seek(SeekFrom::End(-1))? + 1;
        ahead.read_exact(&mut last)?;
        if last != *b"\n" {
            self.position += 1;
            self.out.write_all(b"\n")?;
        }
        Ok(())
    }
}
