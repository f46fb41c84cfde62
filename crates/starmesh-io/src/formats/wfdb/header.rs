//! The `.hea` file: a line for the record, then one for each signal.

use super::samples::Packing;
use crate::message::{Position, quoted};
use crate::values::number;
use crate::{Error, Result};

/// What the format says to assume when a header gives none.
const DEFAULT_FREQUENCY: f64 = 250.0;
const DEFAULT_GAIN: f64 = 200.0;

pub(super) struct Description {
    pub frequency: f64,
    /// Samples of each signal, if stated.
    pub length: Option<u64>,
    pub signals: Vec<Signal>,
}

#[derive(Clone)]
pub(super) struct Signal {
    pub name: String,
    pub file: String,
    pub packing: Packing,
    /// Bytes before the file's first sample.
    pub offset: u64,
    gain: f64,
    baseline: f64,
}

impl Signal {
    pub(super) fn physical(&self, sample: i32) -> f64 {
        (f64::from(sample) - self.baseline) / self.gain
    }
}

pub(super) fn parse(text: &str) -> Result<Description> {
    let lines = (1..).map(Position::Line).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (position, line) = lines.next().ok_or_else(|| Error::data("the header is empty"))?;
    let (count, mut description) = record_line(line).map_err(|error| error.at(position))?;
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

/// `name signals [frequency[/counter] [samples ...]]`
fn record_line(line: &str) -> Result<(usize, Description)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    if fields[0].contains('/') {
        return Err(Error::data(
            "the record has several segments; name the segments' own .hea files, in order",
        ));
    }
    let count = whole(fields.get(1).unwrap_or(&""), "a number of signals")?;
    let frequency = match fields.get(2).and_then(|field| field.split(['/', '(']).next()) {
        Some(field) => {
            number::plain(field).filter(|&hertz| hertz > 0.0).ok_or_else(|| expected("a frequency", field))?
        }
        None => DEFAULT_FREQUENCY,
    };
    let length = fields.get(3).map(|field| whole(field, "a number of samples")).transpose()?;
    Ok((count, Description { frequency, length: length.filter(|&length| length > 0), signals: Vec::new() }))
}

/// `file format[xframe][:skew][+offset] [gain[(baseline)][/units] [bits [zero [first [sum [block [name]]]]]]]`
fn signal_line(line: &str, index: usize) -> Result<Signal> {
    let fields: Vec<_> = line.split_whitespace().collect();
    if fields[0].contains(['/', '\\']) {
        return Err(Error::data("a signal file must lie beside its header, and be named without a folder"));
    }
    let format = *fields.get(1).unwrap_or(&"");
    let (format, offset) = format.split_once('+').unwrap_or((format, "0"));
    let (format, skew) = format.split_once(':').unwrap_or((format, "0"));
    let (format, frame) = format.split_once('x').unwrap_or((format, "1"));
    if skew != "0" || frame != "1" {
        return Err(Error::data(
            "signals that are skewed, or have several samples a frame, are not supported",
        ));
    }
    let packing =
        Packing::of(format).ok_or_else(|| expected("format 16, 24, 32, 61, 80, 160 or 212", format))?;

    let gain = fields.get(2).and_then(|field| field.split('/').next()).unwrap_or("0");
    let zero = *fields.get(4).unwrap_or(&"0");
    let (gain, baseline) =
        gain.split_once('(').map_or((gain, zero), |(gain, rest)| (gain, rest.trim_end_matches(')')));
    let gain = number::plain(gain).ok_or_else(|| expected("a gain", gain))?;
    Ok(Signal {
        name: if fields.len() > 8 { fields[8..].join(" ") } else { format!("signal_{}", index + 1) },
        file: fields[0].to_owned(),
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
