//! The header: fixed-width text, with each field given for all signals in turn.

use std::io::Read;

use super::annotations::decode;
use crate::message::quoted;
use crate::values::number;
use crate::values::time::Time;
use crate::{Error, Result, limits};

pub(super) struct Description {
    /// Bytes in a sample: 2, or 3 in BDF.
    pub size: usize,
    pub start: Option<Time>,
    /// Unless the recorder never filled it in. It may be stale.
    pub records: Option<u64>,
    /// The seconds that a record spans.
    pub duration: f64,
    pub record_bytes: usize,
    pub signals: Vec<Signal>,
}

pub(super) struct Signal {
    pub name: String,
    pub unit: String,
    /// Where its samples start in a record, and how many there are.
    pub offset: usize,
    pub samples: usize,
    gain: f64,
    zero: f64,
}

impl Signal {
    pub(super) fn is_annotations(&self) -> bool {
        matches!(self.name.as_str(), "EDF Annotations" | "BDF Annotations")
    }

    pub(super) fn bytes<'a>(&self, record: &'a [u8], size: usize) -> &'a [u8] {
        &record[self.offset..][..self.samples * size]
    }

    pub(super) fn physical(&self, record: &[u8], sample: usize, size: usize) -> f64 {
        let bytes = &record[self.offset + sample * size..][..size];
        let at_top = bytes.iter().fold(0, |bits: u32, &byte| bits >> 8 | u32::from(byte) << 24) as i32;
        self.gain * (self.zero + f64::from(at_top >> (32 - 8 * size)))
    }
}

fn text(bytes: &[u8]) -> String {
    // The standard asks for ASCII, and what breaks it is mostly Latin-1.
    encoding_rs::mem::decode_latin1(bytes).trim_matches([' ', '\0']).to_owned()
}

fn value(bytes: &[u8], what: &str) -> Result<f64> {
    number::either(&text(bytes))
        .ok_or_else(|| Error::data(format!("expected {what} in the header, found {}", quoted(&text(bytes)))))
}

/// Whether `bytes` are the start of a header: a version, and a date where one belongs.
pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xffBIOSEMI")
        || bytes.starts_with(b"0       ") && matches!(bytes.get(170..174), Some([b'.', _, _, b'.']))
}

pub(super) fn read(bytes: &mut impl Read) -> Result<Description> {
    let mut fixed = [0; 256];
    bytes.read_exact(&mut fixed)?;
    let size = match &fixed[..8] {
        b"\xffBIOSEMI" => 3,
        version if text(version) == "0" => 2,
        _ => return Err(Error::data("this is not an EDF or BDF file")),
    };
    // The field has four digits, so this is at most 2.6 MB.
    let count = value(&fixed[252..], "a number of signals")?.clamp(0.0, 9999.0) as usize;
    let mut fields = vec![0; 256 * count];
    bytes.read_exact(&mut fields)?;
    let (mut signals, mut record_bytes) = (Vec::new(), 0);
    for index in 0..count {
        let field = |before: usize, width: usize| &fields[before * count + index * width..][..width];
        let [low, high, least, most] =
            [104, 112, 120, 128].map(|before| value(field(before, 8), "a signal's range"));
        let (low, high, least, most) = (low?, high?, least?, most?);
        let samples = value(field(216, 8), "a number of samples")?.min(1e9) as usize;
        let gain = (high - low) / (most - least);
        // Where a range is empty, the samples are left as they are.
        let (gain, zero) = if gain.is_normal() { (gain, high / gain - most) } else { (1.0, 0.0) };
        let unit = match field(96, 8) {
            // Japanese recorders write the prefix micro in Shift JIS.
            [0x83, 0xca, rest @ ..] => format!("u{}", text(rest)),
            unit => decode(unit).trim_matches([' ', '\0']).to_owned(),
        };
        signals.push(Signal { name: text(field(0, 16)), unit, offset: record_bytes, samples, gain, zero });
        record_bytes += samples * size;
        if samples == 0 || record_bytes > limits::LINE_BYTES {
            let limit = limits::LINE_BYTES >> 20;
            return Err(Error::data(format!(
                "a record must have a sample of each signal, and at most {limit} MiB"
            )));
        }
    }
    if count == 0 {
        return Err(Error::data("the header describes no signals"));
    }
    let (date, time) = (text(&fixed[168..176]), text(&fixed[176..184]).replace('.', ":"));
    // Two digits are the years from 1985 on.
    let dated = date
        .rsplit_once('.')
        .map(|(day, year)| format!("{day}.{}{year} {time}", if year < "85" { 20 } else { 19 }));
    Ok(Description {
        size,
        start: dated.and_then(|text| Time::recognise(&text, None)),
        records: number::either(&text(&fixed[236..244]))
            .filter(|&count| count >= 0.0)
            .map(|count| count as u64),
        duration: value(&fixed[244..252], "a record's duration")?,
        record_bytes,
        signals,
    })
}
