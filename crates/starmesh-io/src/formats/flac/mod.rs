//! FLAC, as sound or as the signal file of a WFDB record.

mod decoder;

use std::io::{self, Cursor, ErrorKind, Read};

use decoder::{Decoder, Stop};

use super::guard::guarded;
use super::length;
use crate::Result;
use crate::input::Bytes;
use crate::message::Message;
use crate::records::{Blocks, Reader, Sound};

const IS_LAST_BLOCK: u8 = 0x80;
/// Where STREAMINFO has the rate in 20 bits, the channels in 3, a sample's bits in 5, and the samples in 36.
const FIELDS: std::ops::Range<usize> = 18..26;
const SAMPLES: u64 = (1 << 36) - 1;

pub(super) fn open(bytes: Bytes) -> Result<Box<dyn Reader>> {
    let flac = Flac::open(bytes)?;
    let (channels, rate) = (flac.channels, flac.rate);
    Sound::open(flac, channels, rate)
}

pub(super) struct Flac {
    decoder: Decoder,
    rate: u32,
    channels: usize,
    bits: i32,
    stated: Option<u64>,
    /// The samples of each channel that have been read.
    count: u64,
    has_ended: bool,
    notice: Option<Message>,
}

impl Flac {
    /// The decoder is shown neither the tags, which may be faulty, nor the length, which may be stale.
    pub(super) fn open(mut bytes: Bytes) -> Result<Self> {
        let mut start = [0; 42];
        bytes.read_exact(&mut start)?;
        if start.starts_with(b"fLaC") && start[4] & IS_LAST_BLOCK == 0 {
            skip_metadata(&mut bytes)?;
        }
        let fields = start[FIELDS].iter().fold(0, |fields, &byte| fields << 8 | u64::from(byte));
        start[4] |= IS_LAST_BLOCK;
        start[FIELDS].copy_from_slice(&(fields & !SAMPLES).to_be_bytes());
        let bits = (fields >> 36 & 0x1f) as i32 + 1;
        Ok(Self {
            decoder: Decoder::new(Box::new(Cursor::new(start).chain(bytes)), bits)?,
            rate: (fields >> 44) as u32,
            channels: (fields >> 41 & 7) as usize + 1,
            bits,
            stated: Some(fields & SAMPLES).filter(|&samples| samples > 0),
            count: 0,
            has_ended: false,
            notice: None,
        })
    }

    /// The samples of each channel, if the header says.
    pub(super) fn stated(&self) -> Option<u64> {
        self.stated
    }

    pub(super) fn channels(&self) -> usize {
        self.channels
    }

    /// Hands the next block's samples to `take`, with the channels interleaved.
    pub(super) fn next_block(&mut self, take: impl FnMut(i32)) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        match guarded("FLAC", || Ok(self.decoder.next_block(take)))? {
            Ok(0) => self.end(false),
            Ok(samples) => self.count += (samples / self.channels) as u64,
            Err(Stop::Cut) => self.end(true),
            // A tag may follow the last block.
            Err(Stop::Damage(_)) if self.stated == Some(self.count) => self.end(false),
            Err(stop) => return Err(stop.into()),
        }
        Ok(())
    }

    fn end(&mut self, is_cut: bool) {
        self.has_ended = true;
        self.notice = length::mismatch(self.stated, self.count, is_cut, "sample");
    }
}

impl Blocks for Flac {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        let scale = 0.5_f64.powi(self.bits - 1);
        self.next_block(|sample| samples.push(f64::from(sample) * scale))
    }

    fn take_notice(&mut self) -> Option<Message> {
        self.notice.take()
    }
}

fn skip_metadata(bytes: &mut Bytes) -> Result<()> {
    let mut block = [0; 4];
    while block[0] & IS_LAST_BLOCK == 0 {
        bytes.read_exact(&mut block)?;
        let size = u32::from_be_bytes([0, block[1], block[2], block[3]]).into();
        if io::copy(&mut bytes.take(size), &mut io::sink())? < size {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
    }
    Ok(())
}
