//! The time-stamped annotation lists of EDF+.

use std::collections::VecDeque;

use crate::message::quoted;
use crate::values::number;
use crate::values::time::rounded;
use crate::{Error, Result, limits};

#[derive(PartialEq)]
pub(crate) struct Annotation {
    pub onset: f64,
    pub duration: f64,
    pub text: String,
}

/// An onset, in seconds from the start time in the header, a duration, and the texts that share them.
pub(super) struct List<'a> {
    onset: f64,
    duration: f64,
    texts: &'a [u8],
}

impl<'a> List<'a> {
    /// The lists among one record's bytes of an annotation signal.
    pub(super) fn all(bytes: &'a [u8]) -> impl Iterator<Item = Result<Self>> {
        bytes.split(|&byte| byte == 0).filter(|list| !list.is_empty()).map(Self::parse)
    }

    fn parse(bytes: &'a [u8]) -> Result<Self> {
        let end = memchr::memchr(0x14, bytes).unwrap_or(bytes.len());
        let times = String::from_utf8_lossy(&bytes[..end]);
        let (onset, duration) = times.split_once('\x15').unwrap_or((&times, "0"));
        let (onset, duration) = number::plain(onset).zip(number::plain(duration)).ok_or_else(|| {
            Error::data(format!("expected an annotation's onset and duration, found {}", quoted(&times)))
        })?;
        Ok(Self { onset, duration, texts: bytes.get(end + 1..).unwrap_or_default() })
    }

    /// When its record starts, if it is the record's first list and says so, by a first text that is empty.
    pub(super) fn record_start(&self) -> Option<f64> {
        self.texts.first().is_none_or(|&byte| byte == 0x14).then_some(self.onset)
    }

    /// Adds its annotations to `found`, with onsets that count from `origin`.
    pub(super) fn add_to(&self, found: &mut VecDeque<Annotation>, origin: f64) -> Result<()> {
        let (onset, duration) = (rounded(self.onset - origin), self.duration);
        for written in self.texts.split(|&byte| byte == 0x14).map(decode) {
            // MNE writes an annotation of some channels once for each, as `text@@channel`.
            let of_channel = written.rsplit_once("@@").map(|(text, _)| text).filter(|text| !text.is_empty());
            let annotation =
                Annotation { onset, duration, text: of_channel.unwrap_or(&written).trim().into() };
            let is_repeat = of_channel.is_some() && found.back() == Some(&annotation);
            if !annotation.text.is_empty() && !is_repeat {
                found.push_back(annotation);
            }
        }
        if found.len() > limits::ANNOTATIONS {
            let limit = limits::ANNOTATIONS;
            return Err(Error::data(format!("there are more than the limit of {limit} annotations")));
        }
        Ok(())
    }
}

/// The standard asks for UTF-8, and what breaks it is mostly Latin-1, as Windows has it.
pub(super) fn decode(bytes: &[u8]) -> String {
    let latin = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned();
    str::from_utf8(bytes).map_or_else(latin, str::to_owned)
}
