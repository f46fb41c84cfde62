//! FLAC, as sound or as the signal file of a WFDB record.

use claxon::{FlacReader, FlacReaderOptions};

use crate::input::Bytes;
use crate::records::{Blocks, Reader, Sound};
use crate::{Error, Result};

pub(super) fn open(bytes: Bytes) -> Result<Box<dyn Reader>> {
    let flac = Flac::open(bytes)?;
    let (channels, rate) = (flac.channels(), flac.reader.streaminfo().sample_rate);
    Sound::open(flac, channels, rate)
}

pub(super) struct Flac {
    reader: FlacReader<Bytes>,
    buffer: Vec<i32>,
}

impl Flac {
    pub(super) fn open(bytes: Bytes) -> Result<Self> {
        let options = FlacReaderOptions { metadata_only: false, read_vorbis_comment: false };
        Ok(Self { reader: FlacReader::new_ext(bytes, options).map_err(fault)?, buffer: Vec::new() })
    }

    pub(super) fn channels(&self) -> usize {
        self.reader.streaminfo().channels as usize
    }

    /// Hands the next block's samples to `take`, with the channels interleaved.
    pub(super) fn next_block(&mut self, mut take: impl FnMut(i32)) -> Result<()> {
        let block = self.reader.blocks().read_next_or_eof(std::mem::take(&mut self.buffer)).map_err(fault)?;
        let Some(block) = block else { return Ok(()) };
        if block.channels() as usize != self.channels() {
            return Err(Error::data("the number of channels changes"));
        }
        for frame in 0..block.duration() {
            (0..block.channels()).for_each(|channel| take(block.sample(channel, frame)));
        }
        self.buffer = block.into_buffer();
        Ok(())
    }
}

impl Blocks for Flac {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        let scale = 0.5_f64.powi(self.reader.streaminfo().bits_per_sample as i32 - 1);
        self.next_block(|sample| samples.push(f64::from(sample) * scale))
    }
}

fn fault(error: claxon::Error) -> Error {
    match error {
        claxon::Error::IoError(error) => error.into(),
        other => Error::foreign(other),
    }
}
