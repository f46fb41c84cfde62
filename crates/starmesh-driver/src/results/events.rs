//! The file of events, or one for each key.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use starmesh_io::{EventLine, MarkFormat, MarkWriter, OutputFormat, Recorded};

use super::{Destinations, Digest, Found, Origin};
use crate::error::{Misfit, unwritten};
use crate::{Draft, Error, Ethogram, Result, Unit};

pub(super) enum EventFiles {
    One(Box<EventFile>),
    /// With whether they give reasons.
    OneAKey(Destinations, bool),
}

pub(super) struct EventFile {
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
        has_reasons: bool,
    ) -> Result<Option<Self>> {
        let open = |path: &Path| match to.has_file_a_key() {
            true => Ok(Self::OneAKey(to.clone(), has_reasons)),
            false => EventFile::open(path, to.events_format, key_column, has_reasons)
                .map(|file| Self::One(file.into())),
        };
        to.events.as_deref().map(open).transpose()
    }

    pub(super) fn add(&mut self, digest: &Digest) -> Result<()> {
        let mut keys: IndexMap<_, _> =
            digest.ethograms.iter().map(|own| (&*own.key, (own, Vec::new()))).collect();
        for event in &digest.events {
            keys.get_mut(event.key.as_deref().unwrap_or(&digest.origin.key))
                .into_iter()
                .for_each(|(_, own)| own.push(event));
        }
        match self {
            Self::One(file) => match &mut file.sink {
                Sink::Plain(out, format) => digest
                    .events
                    .iter()
                    .try_for_each(|event| event.line().write(*format, out))
                    .map_err(unwritten(&file.path)),
                Sink::Tool(_) => keys
                    .values()
                    .try_for_each(|(ethogram, events)| file.write(&digest.origin, ethogram, events)),
            },
            Self::OneAKey(to, has_reasons) => keys.values().try_for_each(|(ethogram, events)| {
                let Some(path) = to.events_of(&ethogram.key) else { return Ok(()) };
                path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritten(&path))?;
                let mut file = EventFile::open(&path, to.events_format, None, *has_reasons)?;
                file.write(&digest.origin, ethogram, events).and_then(|()| file.finish())
            }),
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        if let Self::One(file) = self { file.finish() } else { Ok(()) }
    }
}

impl EventFile {
    fn open(path: &Path, tool: MarkFormat, key_column: Option<&str>, has_reasons: bool) -> Result<Self> {
        let open = || -> io::Result<Sink> {
            let mut out = Draft::new(path)?;
            if tool != MarkFormat::Csv {
                return Ok(Sink::Tool(MarkWriter::new(out, tool, key_column).into()));
            }
            let format =
                path.extension().and_then(|extension| extension.to_str()?.parse().ok()).unwrap_or_default();
            let write =
                if has_reasons { EventLine::write_header_with_reasons } else { EventLine::write_header };
            write(format, &mut out).map(|()| Sink::Plain(out, format))
        };
        Ok(Self { path: path.to_owned(), sink: open().map_err(unwritten(path))? })
    }

    fn write(&mut self, origin: &Origin, ethogram: &Ethogram, events: &[&Found]) -> Result<()> {
        let mut lines = events.iter().map(|event| event.line());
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
