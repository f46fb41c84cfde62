//! PhysioNet's WFDB records: a header, signal files and an annotation file.
//!
//! Each sample becomes a row of `sample`, `time`, the leads in physical units, `mark` and `label`.

mod annotations;
mod beats;
mod header;
mod samples;

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::iter::Peekable;
use std::path::Path;

use annotations::Annotation;
pub(crate) use beats::Beats;
use header::Signal;
use samples::Samples;

use crate::columns::names;
use crate::message::Position;
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::{Error, Result, limits};

pub(crate) struct Wfdb {
    header: Header,
    frequency: f64,
    length: Option<u64>,
    files: Vec<SignalFile>,
    annotations: Peekable<std::vec::IntoIter<Annotation>>,
    next: u64,
}

/// A file in which some signals are interleaved.
struct SignalFile {
    name: String,
    samples: Samples<BufReader<File>>,
    signals: Vec<Signal>,
}

impl Wfdb {
    pub(crate) fn open(path: &Path, annotator: Option<&str>) -> Result<Self> {
        let is_header = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hea"));
        let path = if is_header { path.to_owned() } else { path.with_extension("hea") };
        let described = read_header(&path).map_err(|error| error.in_file(path.display()))?;

        let mut files = Vec::new();
        for signals in described.signals.chunk_by(|a, b| a.file == b.file) {
            let path = path.with_file_name(&signals[0].file);
            files.push(SignalFile::open(&path, signals).map_err(|error| error.in_file(path.display()))?);
        }
        let mut header = Header::from_iter([("sample", Declared::Aside), ("time", Declared::Aside)]);
        header.rate = Some(described.frequency);
        described.signals.iter().for_each(|signal| header.push(&signal.name, Declared::Numeric));

        let path = path.with_extension(annotator.unwrap_or("atr"));
        let mut annotations = Vec::new();
        if annotator.is_some() || path.exists() {
            let read = File::open(&path)
                .map_err(Error::from)
                .and_then(|file| annotations::read(BufReader::new(file)));
            annotations = read.map_err(|error| error.in_file(path.display()))?;
            header.push("mark", Declared::Aside);
            header.push(names::DEFAULT_LABEL, Declared::Aside);
        }
        let annotations = annotations.into_iter().peekable();
        Ok(Self {
            header,
            frequency: described.frequency,
            length: described.length,
            files,
            annotations,
            next: 0,
        })
    }

    fn seconds(&self, sample: u64) -> f64 {
        (sample as f64 / self.frequency * 1e6).round() / 1e6
    }

    /// Adds the current sample's `mark` and `label`: a beat is a label, and any other annotation a mark.
    fn push_annotations(&mut self, record: &mut Record) {
        let (start, mut beat) = (record.text.len(), None);
        while let Some(annotation) = self.annotations.next_if(|annotation| annotation.sample <= self.next) {
            if beat.is_none() && annotation.is_beat() {
                beat = Some(annotation);
            } else {
                let space = if record.text.len() > start { " " } else { "" };
                record.store_text(format_args!("{space}{annotation}"));
            }
        }
        record.slots.push(Slot::Text(start, record.text.len()));
        beat.into_iter().for_each(|beat| record.push_text(beat));
    }
}

impl Reader for Wfdb {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        if Some(self.next) == self.length {
            return Ok(Step::End);
        }
        record.start(Position::Row(self.next));
        record.push_number(self.next as f64);
        record.push_number(self.seconds(self.next));
        for SignalFile { name, samples, signals } in &mut self.files {
            for signal in signals.iter() {
                match samples.next() {
                    Ok(sample) => {
                        record.push_number(sample.map_or(f64::NAN, |sample| signal.physical(sample)))
                    }
                    Err(error)
                        if error.kind() == std::io::ErrorKind::UnexpectedEof && self.length.is_none() =>
                    {
                        return Ok(Step::End);
                    }
                    Err(error) => return Err(Error::from(error).in_file(name).at(record.position)),
                }
            }
        }
        self.push_annotations(record);
        self.next += 1;
        Ok(Step::Row)
    }
}

impl SignalFile {
    fn open(path: &Path, signals: &[Signal]) -> Result<Self> {
        if signals.iter().any(|signal| signal.packing != signals[0].packing) {
            return Err(Error::data("the header gives this one file several formats"));
        }
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(signals[0].offset))?;
        let samples = Samples::new(BufReader::new(file), signals[0].packing);
        Ok(Self { name: path.display().to_string(), samples, signals: signals.to_vec() })
    }
}

fn read_header(path: &Path) -> Result<header::Description> {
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
