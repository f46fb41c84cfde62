//! Sound as rows: the time, and each channel's sample from -1 to 1.

use std::borrow::Cow;
use std::ops::Range;

use super::{Declared, Header, Reader, Record, Step};
use crate::message::{Message, Position};
use crate::values::time;
use crate::{Error, Result, limits};

/// The samples of some format of sound.
pub(crate) trait Blocks: Send {
    /// Adds some whole frames to `samples`, with the channels interleaved. It adds none at the end.
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()>;

    fn take_notice(&mut self) -> Option<Message> {
        None
    }
}

/// Consecutive rows of sound, of which none is bad, lacks a value or has a label.
#[derive(Debug)]
pub struct Samples<'a> {
    pub(crate) rows: Range<u64>,
    pub(crate) rate: f64,
    pub(crate) values: Cow<'a, [f64]>,
}

impl Samples<'_> {
    /// Their numbers in the file.
    pub fn rows(&self) -> Range<u64> {
        self.rows.clone()
    }

    /// Their features, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A copy that outlasts the next read.
    pub fn into_owned(self) -> Samples<'static> {
        Samples { rows: self.rows, rate: self.rate, values: self.values.into_owned().into() }
    }

    pub(crate) fn times(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.rows().map(|row| time::rounded(row as f64 / self.rate))
    }
}

pub(crate) struct Sound<B> {
    blocks: B,
    header: Header,
    rate: f64,
    /// The frames of the latest block, and how many of its samples have been read.
    samples: Vec<f64>,
    used: usize,
    /// Whether all of them are fit to be features, as floats need not be.
    are_fit: bool,
    /// Why no block follows, until [`Reader::read`] has told it.
    fault: Option<Error>,
    next: u64,
}

impl<B: Blocks + 'static> Sound<B> {
    pub(crate) fn open(blocks: B, channels: usize, rate: u32) -> Result<Box<dyn Reader>> {
        if channels == 0 || rate == 0 {
            return Err(Error::data("the header gives no channels or no rate"));
        }
        let rate = f64::from(rate);
        let mut header =
            Header { rate: Some(rate), sound: Some(rate), is_recording: true, ..Header::default() };
        header.push("time", Declared::Aside);
        (1..=channels).for_each(|channel| header.push(format!("channel_{channel}"), Declared::Numeric));
        Ok(Box::new(Self {
            blocks,
            header,
            rate,
            samples: Vec::new(),
            used: 0,
            are_fit: false,
            fault: None,
            next: 0,
        }))
    }

    fn channels(&self) -> usize {
        self.header.names.len() - 1
    }

    fn is_spent(&self) -> bool {
        self.used == self.samples.len()
    }
}

impl<B: Blocks + 'static> Reader for Sound<B> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        if self.is_spent() && !wait {
            return Ok(Step::Pending);
        }
        self.await_samples();
        if let Some(fault) = self.fault.take() {
            return Err(fault.at(record.position));
        }
        let Some(frame) = self.samples.get(self.used..self.used + self.channels()) else {
            return Ok(Step::End);
        };
        record.push_number(time::rounded(self.next as f64 / self.rate));
        frame.iter().for_each(|&sample| record.push_number(sample));
        (self.used, self.next) = (self.used + frame.len(), self.next + 1);
        Ok(Step::Row)
    }

    fn await_samples(&mut self) {
        if !self.is_spent() || self.fault.is_some() {
            return;
        }
        self.samples.clear();
        self.used = 0;
        self.fault = self.blocks.next(&mut self.samples).inspect_err(|_| self.samples.clear()).err();
        self.are_fit =
            self.samples.iter().fold(true, |all, sample| all & (sample.abs() <= limits::MAGNITUDE));
    }

    fn take_samples(&mut self, most: usize) -> Option<Samples<'_>> {
        let count = most.min((self.samples.len() - self.used) / self.channels());
        if count == 0 || !self.are_fit {
            return None;
        }
        let (rows, values) =
            (self.next..self.next + count as u64, self.used..self.used + count * self.channels());
        (self.used, self.next) = (values.end, rows.end);
        Some(Samples { rows, rate: self.rate, values: self.samples[values].into() })
    }

    fn take_notices(&mut self) -> Vec<Message> {
        Vec::from_iter(self.blocks.take_notice())
    }
}
