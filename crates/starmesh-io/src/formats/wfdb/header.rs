//! The `.hea` file: a line for the record, then one for each signal.

use super::samples::Packing;
use crate::message::{Position, quoted};
use crate::values::{number, unit};
use crate::{Error, Result};

/// What the format says to assume when a header gives none.
const DEFAULT_FREQUENCY: f64 = 250.0;
const DEFAULT_GAIN: f64 = 200.0;
const DEFAULT_UNIT: &str = "mV";

pub(super) struct Description {
    pub frequency: f64,
    /// Samples of each signal, if stated.
    pub length: Option<u64>,
    pub signals: Vec<Signal>,
    /// The name and length of each segment, if the record is made of other records.
    pub segments: Vec<(String, u64)>,
}

#[derive(Clone)]
pub(super) struct Signal {
    pub name: String,
    pub unit: String,
    pub file: String,
    pub packing: Packing,
    /// Bytes before the file's first sample.
    pub offset: u64,
    /// Samples in a frame.
    pub frame: usize,
    /// Frames by which the file's samples come late.
    pub skew: usize,
    /// The sample before the first, for formats that store differences.
    pub initial: i32,
    gain: f64,
    baseline: f64,
}

impl Signal {
    pub(super) fn physical(&self, sample: i32) -> f64 {
        (f64::from(sample) - self.baseline) / self.gain
    }

    /// Makes its physical values be in `unit`, as those of the record's other segments are.
    pub(super) fn convert_to(&mut self, unit: &str) -> Result<()> {
        let Some((own, wanted)) = unit::symbol(&self.unit).zip(unit::symbol(unit)) else { return Ok(()) };
        self.gain /= unit::ratio(own, wanted).ok_or_else(|| {
            let fault = format!("it is in {} here, and in {} in the record", quoted(own), quoted(wanted));
            Error::data(fault).in_column(&self.name)
        })?;
        Ok(())
    }
}

pub(super) fn parse(text: &str) -> Result<Description> {
    let lines = (1..).map(Position::Line).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (position, line) = lines.next().ok_or_else(|| Error::data("the header is empty"))?;
    let (count, mut description) = record_line(line).map_err(|error| error.at(position))?;
    let segments = line.split_whitespace().next().and_then(|name| name.split_once('/'));
    if let Some((_, segments)) = segments {
        let count: usize = whole(segments, "a number of segments").map_err(|error| error.at(position))?;
        let segments =
            lines.take(count).map(|(position, line)| segment_line(line).map_err(|error| error.at(position)));
        description.segments = segments.collect::<Result<_>>()?;
        let found = description.segments.len();
        if count == 0 || found < count {
            return Err(Error::data(format!("the header claims {count} segments, and describes {found}")));
        }
        return Ok(description);
    }
    for (position, line) in lines.take(count) {
        let signal = signal_line(line, description.signals.len()).map_err(|error| error.at(position))?;
        description.signals.push(signal);
    }
    if count == 0 || description.signals.len() < count {
        let found = description.signals.len();
        return Err(Error::data(format!("the header claims {count} signals, and describes {found}")));
    }
    Ok(description)
}

/// `name samples`
fn segment_line(line: &str) -> Result<(String, u64)> {
    let mut fields = line.split_whitespace();
    let name = beside(fields.next().unwrap_or_default())?;
    Ok((name, whole(fields.next().unwrap_or_default(), "a number of samples")?))
}

fn beside(name: &str) -> Result<String> {
    if name.contains(['/', '\\', ':']) {
        return Err(Error::data("a record's file must lie beside its header, and be named without a folder"));
    }
    Ok(name.to_owned())
}

/// `name[/segments] signals [frequency[/counter] [samples ...]]`
fn record_line(line: &str) -> Result<(usize, Description)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let count = whole(fields.get(1).unwrap_or(&""), "a number of signals")?;
    let frequency = match fields.get(2).and_then(|field| field.split(['/', '(']).next()) {
        Some(field) => {
            number::plain(field).filter(|&hertz| hertz > 0.0).ok_or_else(|| expected("a frequency", field))?
        }
        None => DEFAULT_FREQUENCY,
    };
    let length = fields.get(3).map(|field| whole(field, "a number of samples")).transpose()?;
    Ok((
        count,
        Description {
            frequency,
            length: length.filter(|&length| length > 0),
            signals: Vec::new(),
            segments: Vec::new(),
        },
    ))
}

/// `file format[xframe][:skew][+offset] [gain[(baseline)][/units] [bits [zero [first [sum [block [name]]]]]]]`
fn signal_line(line: &str, index: usize) -> Result<Signal> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let format = *fields.get(1).unwrap_or(&"");
    let (format, offset) = format.split_once('+').unwrap_or((format, "0"));
    let (format, skew) = format.split_once(':').unwrap_or((format, "0"));
    let (format, frame) = format.split_once('x').unwrap_or((format, "1"));
    let packing = Packing::of(format).ok_or_else(|| {
        expected("format 8, 16, 24, 32, 61, 80, 160, 212, 310, 311, 508, 516 or 524", format)
    })?;

    let gain = *fields.get(2).unwrap_or(&"0");
    let (gain, unit) = gain.split_once('/').unwrap_or((gain, DEFAULT_UNIT));
    let zero = *fields.get(4).unwrap_or(&"0");
    let (gain, baseline) =
        gain.split_once('(').map_or((gain, zero), |(gain, rest)| (gain, rest.trim_end_matches(')')));
    let gain = number::plain(gain).ok_or_else(|| expected("a gain", gain))?;
    Ok(Signal {
        name: if fields.len() > 8 { fields[8..].join(" ") } else { format!("signal_{}", index + 1) },
        unit: unit.to_owned(),
        file: beside(fields[0])?,
        frame: whole::<usize>(frame, "a number of samples a frame")?.max(1),
        skew: whole(skew, "a skew")?,
        initial: fields.get(5).unwrap_or(&zero).parse().unwrap_or(0),
        packing,
        offset: whole(offset, "a byte offset")?,
        gain: if gain == 0.0 { DEFAULT_GAIN } else { gain },
        baseline: number::plain(baseline).ok_or_else(|| expected("a baseline", baseline))?,
    })
}

fn whole<T: std::str::FromStr>(field: &str, what: &str) -> Result<T> {
    field.parse().map_err(|_| expected(what, field))
}

fn expected(what: &str, found: &str) -> Error {
    Error::data(format!("expected {what}, found {}", quoted(found)))
}
