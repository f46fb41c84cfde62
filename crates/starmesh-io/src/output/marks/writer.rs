//! A file of marks, written a recording at a time.

use std::io::{self, Write};

use super::part::Part;
use super::tools::{audacity, bids, boris, boris_project, csv, elan, raven, studio, textgrid};
use super::{MarkFormat, MarkRecord, Recorded};
use crate::SortFew;

/// Writes the marks of one recording, or of several if the format [holds keys](MarkFormat::holds_keys).
#[derive(Debug)]
pub struct MarkWriter<W: Write> {
    out: W,
    format: MarkFormat,
    key_column: Option<String>,
    tracks: Vec<String>,
    has_begun: bool,
    csv: csv::Table,
    raven: raven::Sequence,
    boris_project: boris_project::Project,
}

impl<W: Write> MarkWriter<W> {
    /// `key_column` is the data's name for the key. In CSV and BIDS, nothing else tells recordings apart.
    pub fn new(out: W, format: MarkFormat, key_column: Option<&str>) -> Self {
        let key_column = key_column.map(str::to_owned);
        Self {
            out,
            format,
            key_column,
            tracks: Vec::new(),
            has_begun: false,
            csv: Default::default(),
            raven: Default::default(),
            boris_project: Default::default(),
        }
    }

    /// For marks that are each [in one](MarkRecord::in_track) of these tracks, if there are any.
    pub fn with_tracks(self, tracks: &[String]) -> Self {
        Self { tracks: tracks.into(), ..self }
    }

    /// Adds all the marks of a recording, which have been [timed](MarkRecord::timed_in) if the format counts seconds.
    pub fn write(&mut self, recording: &Recorded, marks: &[MarkRecord]) -> io::Result<()> {
        let has_several = self.has_begun || marks.iter().any(|mark| mark.key != marks[0].key);
        if has_several && !self.format.holds_keys() {
            return Err(io::Error::other(
                "this format holds one recording, and the marks are of several keys; csv, bids, raven, boris and \
                 boris-project hold keys",
            ));
        } else if self.format != MarkFormat::Csv && !are_on_one_clock(marks) {
            return Err(io::Error::other(
                "this format holds one recording, and time starts again between the marks; csv holds them by row",
            ));
        }
        let (out, key_column) = (&mut self.out, self.key_column.as_deref());
        let part = &Part {
            recording: *recording,
            marks,
            key_column,
            tracks: &self.tracks,
            is_first: !self.has_begun,
        };
        match self.format {
            MarkFormat::Csv => self.csv.write(out, part),
            MarkFormat::Audacity => audacity::write(out, part),
            MarkFormat::Bids => bids::write(out, part),
            MarkFormat::LabelStudio => studio::write(out, part),
            MarkFormat::Raven => self.raven.write(out, part),
            MarkFormat::Boris => boris::write(out, part),
            MarkFormat::BorisProject => self.boris_project.write(out, part),
            MarkFormat::Elan => elan::write(out, part),
            MarkFormat::TextGrid => textgrid::write(out, part),
        }?;
        self.has_begun = true;
        Ok(())
    }

    /// Completes and flushes the file, which is valid even without a recording.
    pub fn finish(mut self) -> io::Result<W> {
        if self.format == MarkFormat::Csv {
            self.csv.finish(&mut self.out, self.key_column.as_deref())?;
        } else if !self.has_begun {
            self.write(&Recorded::default(), &[])?;
        }
        if self.format == MarkFormat::BorisProject {
            self.boris_project.finish(&mut self.out)?;
        }
        self.out.flush()?;
        Ok(self.out)
    }
}

/// Writes a whole file for a recording of which nothing else is known. See [`MarkWriter`].
pub fn write_marks(
    out: &mut dyn Write,
    format: MarkFormat,
    key_column: Option<&str>,
    marks: &[MarkRecord],
) -> io::Result<()> {
    let mut writer = MarkWriter::new(out, format, key_column);
    writer.write(&Recorded::default(), marks)?;
    writer.finish().map(drop)
}

/// Whether time runs one way through each key's marks.
fn are_on_one_clock(marks: &[MarkRecord]) -> bool {
    let mut starts: Vec<_> =
        marks.iter().filter_map(|mark| Some(((&mark.key, mark.rows[0]), mark.seconds?[0]))).collect();
    starts.sort_few_by_key(|&(place, _)| place);
    starts
        .chunk_by(|a, b| a.0.0 == b.0.0)
        .all(|starts| starts.is_sorted_by(|a, b| a.1 <= b.1) || starts.is_sorted_by(|a, b| a.1 >= b.1))
}
