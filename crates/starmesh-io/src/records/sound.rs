//! Sound as rows: the time, and each channel's sample from -1 to 1.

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

/// Rows of sound, of which none is bad or lacks a value.
pub(crate) struct Samples<'a> {
    pub first_row: u64,
    pub times: &'a [f64],
    /// With the channels interleaved.
    pub values: &'a [f64],
}

pub(crate) struct Sound<B> {
    blocks: B,
    header: Header,
    rate: f64,
    /// The frames of the latest block, the time of each, and how many have been read.
    samples: Vec<f64>,
    times: Vec<f64>,
    used: usize,
    /// Whether all of them are fit to be features, as floats need not be.
    are_fit: bool,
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
            times: Vec::new(),
            used: 0,
            are_fit: false,
            next: 0,
        }))
    }

    fn channels(&self) -> usize {
        self.header.names.len() - 1
    }

    /// Times are worked out here, in a loop whose divisions can overlap.
    #[inline(never)]
    fn next_block(&mut self) -> Result<()> {
        self.samples.clear();
        self.times.clear();
        self.used = 0;
        self.blocks.next(&mut self.samples)?;
        self.are_fit =
            self.samples.iter().fold(true, |all, sample| all & (sample.abs() <= limits::MAGNITUDE));
        let (rows, rate) = (self.next..self.next + (self.samples.len() / self.channels()) as u64, self.rate);
        self.times.extend(rows.map(|row| time::rounded(row as f64 / rate)));
        Ok(())
    }
}

impl<B: Blocks + 'static> Reader for Sound<B> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        if self.used == self.times.len() {
            if !wait {
                return Ok(Step::Pending);
            }
            self.next_block().map_err(|error| error.at(record.position))?;
        }
        let (Some(&time), channels) = (self.times.get(self.used), self.channels()) else {
            return Ok(Step::End);
        };
        record.push_number(time);
        self.samples[self.used * channels..][..channels]
            .iter()
            .for_each(|&sample| record.push_number(sample));
        (self.used, self.next) = (self.used + 1, self.next + 1);
        Ok(Step::Row)
    }

    fn take_samples(&mut self, most: usize) -> Option<Samples<'_>> {
        let (rows, channels) = (self.used..self.times.len().min(self.used + most), self.channels());
        if rows.is_empty() || !self.are_fit {
            return None;
        }
        let first_row = self.next;
        (self.used, self.next) = (rows.end, first_row + rows.len() as u64);
        let values = &self.samples[rows.start * channels..rows.end * channels];
        Some(Samples { first_row, times: &self.times[rows], values })
    }

    fn take_notices(&mut self) -> Vec<Message> {
        Vec::from_iter(self.blocks.take_notice())
    }
}
