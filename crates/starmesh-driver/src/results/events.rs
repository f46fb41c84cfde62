//! The file of events, or one for each key.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use starmesh_io::{EventFields, EventLine, MarkFormat, MarkWriter, OutputFormat, Recorded, SortFew};

use super::{Destinations, Digest, Track};
use crate::error::{Misfit, unwritten};
use crate::{Draft, Error, Ethogram, Origin, Result, Unit};

pub(super) struct EventFiles {
    to: Destinations,
    /// Their names, if there are several.
    tracks: Vec<String>,
    fields: EventFields,
    /// Unless each key has its own.
    file: Option<EventFile>,
}

struct EventFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Plain(Draft, OutputFormat),
    Tool(Box<MarkWriter<Draft>>),
}

/// Refuses an input whose events a tool's format cannot hold. They are `joined` if those of several keys share a file.
pub fn check_format(format: MarkFormat, origin: &Origin, joined: bool) -> Result<()> {
    let refusal = |cause: &str| {
        Err(Error::Destination("events_format", format!("{format} holds one recording{cause}")))
    };
    match format {
        MarkFormat::Csv => Ok(()),
        _ if format.counts_seconds()
            && origin.stream.describe_columns().is_some()
            && !origin.stream.has_times() =>
        {
            Err(Misfit::NoSeconds("events_format").into())
        }
        _ if joined && !format.holds_keys() => refusal(
            "; bids, raven, boris and boris-project hold keys, and `propagate` writes a file for each if its name has \
             {key}",
        ),
        _ if origin.starts_again => Err(Misfit::TimeStartsAgain(format).into()),
        _ => Ok(()),
    }
}

impl EventFiles {
    pub(super) fn open(
        to: &Destinations,
        key_column: Option<&str>,
        tracks: &[Track],
    ) -> Result<Option<Self>> {
        let Some(path) = &to.events else { return Ok(None) };
        let reasons = tracks.iter().any(|track| track.reporting.gives_reasons());
        let fields = EventFields { track: tracks.len() > 1, reasons };
        let files = Self { to: to.clone(), tracks: Track::names(tracks), fields, file: None };
        let file = (!to.has_file_a_key()).then(|| files.create(path, key_column)).transpose()?;
        Ok(Some(Self { file, ..files }))
    }

    fn create(&self, path: &Path, key_column: Option<&str>) -> Result<EventFile> {
        let open = || -> io::Result<Sink> {
            let (mut out, tool) = (Draft::new(path)?, self.to.events_format);
            if tool != MarkFormat::Csv {
                return Ok(Sink::Tool(
                    MarkWriter::new(out, tool, key_column).with_tracks(&self.tracks).into(),
                ));
            }
            let format =
                path.extension().and_then(|extension| extension.to_str()?.parse().ok()).unwrap_or_default();
            EventLine::write_header(format, self.fields, &mut out).map(|()| Sink::Plain(out, format))
        };
        Ok(EventFile { path: path.to_owned(), sink: open().map_err(unwritten(path))? })
    }

    /// Adds one input, with a digest for each track.
    pub(super) fn add(&mut self, digests: &[&Digest]) -> Result<()> {
        let Some(Digest { origin, ethograms, .. }) = digests.first() else { return Ok(()) };
        let mut events = Vec::new();
        for (number, digest) in digests.iter().enumerate() {
            events.extend(
                digest.events.iter().map(|event| (event, self.tracks.get(number).map(String::as_str))),
            );
        }
        events.sort_few_by_key(|(event, _)| event.rows[0]);
        let lines =
            events.into_iter().map(|(event, track)| (event.key.as_deref(), event.line().in_track(track)));
        if let Some(EventFile { path, sink: Sink::Plain(out, format) }) = &mut self.file {
            return lines
                .into_iter()
                .try_for_each(|(_, line)| line.write(*format, out))
                .map_err(unwritten(path));
        }
        let mut keys: IndexMap<_, _> = ethograms.iter().map(|own| (&*own.key, (own, Vec::new()))).collect();
        for (key, line) in lines {
            keys.entry(key.unwrap_or(&origin.key)).and_modify(|(_, own)| own.push(line));
        }
        for (ethogram, lines) in keys.values() {
            if let Some(file) = &mut self.file {
                file.write(origin, ethogram, lines)?;
            } else if let Some(path) = self.to.events_of(&ethogram.key) {
                path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritten(&path))?;
                let mut file = self.create(&path, None)?;
                file.write(origin, ethogram, lines).and_then(|()| file.finish())?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.file.map_or(Ok(()), EventFile::finish)
    }
}

impl EventFile {
    fn write(&mut self, origin: &Origin, ethogram: &Ethogram, lines: &[EventLine]) -> Result<()> {
        let mut lines = lines.iter();
        let written = match &mut self.sink {
            Sink::Plain(out, format) => lines.try_for_each(|line| line.write(*format, out)),
            Sink::Tool(writer) => {
                let marks: Vec<_> =
                    lines.filter_map(|line| Some(line.to_mark()?.timed_in(&origin.stream))).collect();
                let recorded = Recorded {
                    key: &ethogram.key,
                    path: origin.path.as_deref().filter(|_| origin.stream.key_column().is_none()),
                    rate: origin.rate,
                    is_sound: origin.sound_rate.is_some(),
                    seconds: (ethogram.unit == Unit::Seconds).then_some(ethogram.length),
                };
                writer.write(&recorded, &marks)
            }
        };
        written.map_err(unwritten(&self.path))
    }

    fn finish(self) -> Result<()> {
        let draft = match self.sink {
            Sink::Plain(out, _) => Ok(out),
            Sink::Tool(writer) => writer.finish(),
        };
        draft.and_then(Draft::finish).map_err(unwritten(&self.path))
    }
}
