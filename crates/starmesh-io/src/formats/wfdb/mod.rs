//! PhysioNet's WFDB records: a header, signal files and an annotation file.
//!
//! Each sample becomes a row of `sample`, `time`, the leads in physical units, `mark` and `label`.

mod annotations;
mod beats;
mod header;
mod samples;
mod segment;

use std::fs::File;
use std::io::{BufReader, Read};
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use annotations::Annotation;
pub(crate) use beats::Beats;
use header::Description;
use segment::Segment;

use super::length;
use crate::context::Context;
use crate::message::{Message, Position};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Result, limits, names};

/// The column that has the rhythm, if the options make it the label.
const RHYTHM: &str = "rhythm";

pub(crate) struct Wfdb {
    header: Header,
    path: PathBuf,
    frequency: f64,
    leads: Vec<String>,
    units: Vec<String>,
    segment: Segment,
    /// The names and lengths of the segments to come.
    segments: std::vec::IntoIter<(String, u64)>,
    /// Whether segments differ in their signals, which are then told by name.
    is_variable: bool,
    frame: Vec<f64>,
    annotations: Peekable<std::vec::IntoIter<Annotation>>,
    /// The rhythm that the last note began, if rhythms are asked for.
    rhythm: Option<String>,
    next: u64,
    /// The length that the header states, if the signal files go on after it.
    stale_length: Option<u64>,
    notice: Option<Message>,
}

impl Wfdb {
    pub(crate) fn open(path: &Path, context: &Context) -> Result<Self> {
        let is_header = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hea"));
        let path = if is_header { path.to_owned() } else { path.with_extension("hea") };
        let described = read_header(&path)?;
        // The first segment names the signals. If it has no samples, that is all that it is for.
        let first = described.segments.iter().find(|(name, _)| name != "~");
        let layout =
            first.map(|(name, _)| read_header(&path.with_file_name(format!("{name}.hea")))).transpose()?;
        let signals = layout.as_ref().unwrap_or(&described).signals.iter();
        let (leads, units): (Vec<_>, Vec<_>) =
            signals.map(|signal| (signal.name.clone(), signal.unit.clone())).unzip();

        let mut header = Header::from_iter([("sample", Declared::Aside), ("time", Declared::Aside)]);
        header.rate = Some(described.frequency);
        leads.iter().for_each(|lead| header.push(lead, Declared::Numeric));
        header.units = [&[String::new(), String::new()], &units[..]].concat();
        let annotator = context.options.annotator.as_deref();
        let (notes, mut annotations) = (path.with_extension(annotator.unwrap_or("atr")), Vec::new());
        if annotator.is_some() || notes.exists() {
            let file = File::open(&notes).map_err(Error::from);
            let read = file.and_then(|file| annotations::read(BufReader::new(file), described.frequency));
            annotations = read.map_err(|error| error.in_file(notes.display()))?;
            header.push("mark", Declared::Aside);
            header.push(names::DEFAULT_LABEL, Declared::Aside);
            header.has_ranges = names::same(context.label(), RHYTHM);
        }
        if header.has_ranges {
            header.push(RHYTHM, Declared::Aside);
        }
        let mut segment = match described.segments.is_empty() {
            true => Segment::open(&path, &described, |number, _| Some(number))?,
            false => Segment::gap(0),
        };
        Ok(Self {
            stale_length: if segment.is_stale() { segment.forget_length() } else { None },
            notice: None,
            rhythm: header.has_ranges.then(String::new),
            header,
            frequency: described.frequency,
            frame: vec![f64::NAN; leads.len()],
            leads,
            units,
            segment,
            is_variable: first.is_some_and(|&(_, length)| length == 0),
            segments: described.segments.into_iter(),
            path,
            annotations: annotations.into_iter().peekable(),
            next: 0,
        })
    }

    /// Moves to the next frame, and says whether there is one.
    fn advance(&mut self) -> Result<bool> {
        while !self.segment.read(&mut self.frame)? {
            let Some((name, length)) = self.segments.next() else { return Ok(false) };
            self.segment = if name == "~" || length == 0 {
                Segment::gap(length)
            } else {
                let path = self.path.with_file_name(format!("{name}.hea"));
                self.open_segment(&path, length).map_err(|error| error.in_file(path.display()))?
            };
        }
        Ok(true)
    }

    fn open_segment(&self, path: &Path, length: u64) -> Result<Segment> {
        let column = |number, name: &str| match self.is_variable {
            true => self.leads.iter().position(|lead| lead == name),
            false => Some(number).filter(|&number| number < self.leads.len()),
        };
        let mut described = Description { length: Some(length), ..read_header(path)? };
        for (number, signal) in described.signals.iter_mut().enumerate() {
            column(number, &signal.name).map(|lead| signal.convert_to(&self.units[lead])).transpose()?;
        }
        let segment = Segment::open(path, &described, column)?;
        if segment.is_stale() {
            return Err(Error::data(format!(
                "the record's header is stale: this segment has more than the {length} samples that it says"
            )));
        }
        Ok(segment)
    }

    fn seconds(&self, sample: u64) -> f64 {
        (sample as f64 / self.frequency * 1e6).round() / 1e6
    }

    /// Adds the current sample's `mark` and `label`: a beat is a label, and any other annotation a mark.
    fn push_annotations(&mut self, record: &mut Record) {
        let (start, mut beat) = (record.text.len(), None);
        while let Some(annotation) = self.annotations.next_if(|annotation| annotation.sample <= self.next) {
            annotation.change(&mut self.rhythm);
            if beat.is_none() && annotation.is_beat() {
                beat = Some(annotation);
            } else {
                let space = if record.text.len() > start { " " } else { "" };
                record.store_text(format_args!("{space}{annotation}"));
            }
        }
        record.slots.push(Slot::Text(start, record.text.len()));
        match beat {
            Some(beat) => record.push_text(beat),
            None => record.slots.push(Slot::EMPTY),
        }
        self.rhythm.iter().for_each(|rhythm| record.push_text(rhythm));
    }
}

impl Reader for Wfdb {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        if !self.advance().map_err(|error| error.at(record.position))? {
            let stated = self.stale_length.take();
            self.notice =
                stated.and_then(|stated| length::mismatch(Some(stated), self.next, false, "sample"));
            return Ok(Step::End);
        }
        record.push_number(self.next as f64);
        record.push_number(self.seconds(self.next));
        self.frame.iter().for_each(|&value| record.push_number(value));
        self.push_annotations(record);
        self.next += 1;
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        Vec::from_iter(self.notice.take())
    }
}

fn read_header(path: &Path) -> Result<Description> {
    parse_header(path).map_err(|error| error.in_file(path.display()))
}

fn parse_header(path: &Path) -> Result<Description> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::HEADER_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::HEADER_BYTES {
        return Err(Error::data(format!(
            "the header is longer than the limit of {} bytes",
            limits::HEADER_BYTES
        )));
    }
    header::parse(&String::from_utf8_lossy(&bytes))
}
