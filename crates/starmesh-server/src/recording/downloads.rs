//! What a user can take away from a recording.

use std::io::{self, Write};

use serde::Deserialize;
use starmesh::Model;
use starmesh_driver::{Keys, Models, Reporting};
use starmesh_io::{EventLine, Input, Mark, MarkFormat, OutputFormat, Verdict, write_extended, write_marks};

use super::Recording;
use crate::refusal::{Refusal, Result};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Download {
    /// The file, with the answers added.
    Answers,
    Segments,
    Marks,
    State,
}

impl Recording {
    pub(crate) fn write(&self, download: Download, out: &mut impl Write) -> Result {
        match download {
            Download::Answers => self.write_answers(out),
            Download::Segments => self.write_segments(out),
            Download::Marks => self.write_marks(out),
            Download::State => Ok(out.write_all(&self.replay()?.to_bytes())?),
        }
    }

    /// A model for a new stream, which knows what the marks teach.
    pub(crate) fn model_for_stream(&self) -> Result<Model> {
        let taught = self.replay()?;
        let mut models = taught.fork(Keys::None)?;
        models.set_checkpoint(taught.checkpoint().map_err(Refusal::internal)?.for_new_stream().to_bytes());
        Ok(models.template().clone())
    }

    fn write_marks(&self, out: &mut impl Write) -> Result {
        let document = self.document();
        let pictures = match document.original {
            Some(_) => Some(self.contents(&document)?),
            // Other marks can be had even if the file cannot be read.
            None if document.files[0].name.ends_with(".parquet") => self.contents(&document).ok(),
            None => None,
        };
        Ok(match pictures {
            Some(gallery) if gallery.is_gallery => gallery.write_gallery_marks(&document.marks, out),
            Some(video) if video.is_video() => video.write_video_marks(&document.marks, out),
            _ => {
                let marks = document.marks.iter().map(|mark| Mark::new(&mark.label, mark.first, mark.last));
                write_marks(out, MarkFormat::Csv, None, &marks.collect::<Vec<_>>())
            }
        }?)
    }

    fn write_answers(&self, out: &mut impl Write) -> Result {
        let answers = self.answers()?;
        self.verify()?;
        let verdict = |row| {
            let answer =
                answers.contents.places(row..row + 1).next().and_then(|place| answers.answered.get(place));
            answer.map_or(Verdict::NONE, |said| {
                Verdict::new(said.prediction(), said.confidence(), said.basis().as_str())
            })
        };
        let (file, options) = (Input::path(self.path(&answers.document)), answers.document.reading()?);
        let mut out = Watched { out, failure: None };
        write_extended(file, &options, &answers.contents.checkpoint, verdict, &mut out)
            .map_err(|error| out.failure.map_or_else(|| Refusal::internal(error), Refusal::from))
    }

    fn write_segments(&self, out: &mut impl Write) -> Result {
        let answers = self.answers()?;
        EventLine::write_header(OutputFormat::Csv, Default::default(), out)?;
        let reporting = Reporting::default();
        let mut events = answers.contents.table.events(&answers.answered, &reporting);
        Ok(events.try_for_each(|event| event.line().write(OutputFormat::Csv, out))?)
    }

    /// As `starmesh propagate --state` does.
    fn replay(&self) -> Result<Models> {
        let document = self.document();
        let contents = self.contents(&document)?;
        let mut models = Models::new(contents.options().build()?, Keys::None);
        models.describe_input(&contents.names, contents.sound_rate)?;
        contents.table.replay(&contents.marked(&document.marks), &mut models)?;
        models.set_checkpoint(contents.checkpoint.to_bytes());
        Ok(models)
    }
}

/// Keeps a failure to write, which the reader's errors hold only as words.
struct Watched<W> {
    out: W,
    failure: Option<io::Error>,
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| self.failure.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
