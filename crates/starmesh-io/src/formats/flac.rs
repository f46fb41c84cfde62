//! FLAC, as sound or as the signal file of a WFDB record.

use std::io::ErrorKind;

use claxon::{FlacReader, FlacReaderOptions};

use super::length;
use crate::input::Bytes;
use crate::message::Message;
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
    /// The samples of each channel that have been read.
    count: u64,
    has_ended: bool,
    notice: Option<Message>,
}

impl Flac {
    pub(super) fn open(bytes: Bytes) -> Result<Self> {
        let options = FlacReaderOptions { metadata_only: false, read_vorbis_comment: false };
        let reader = FlacReader::new_ext(bytes, options).map_err(fault)?;
        Ok(Self { reader, buffer: Vec::new(), count: 0, has_ended: false, notice: None })
    }

    /// The samples of each channel, if the header says.
    pub(super) fn stated(&self) -> Option<u64> {
        self.reader.streaminfo().samples
    }

    pub(super) fn channels(&self) -> usize {
        self.reader.streaminfo().channels as usize
    }

    /// Hands the next block's samples to `take`, with the channels interleaved.
    pub(super) fn next_block(&mut self, mut take: impl FnMut(i32)) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        let outcome = self.reader.blocks().read_next_or_eof(std::mem::take(&mut self.buffer));
        let Ok(Some(block)) = outcome else { return self.end(outcome.err()) };
        if block.channels() as usize != self.channels() {
            return Err(Error::data("the number of channels changes"));
        }
        for frame in 0..block.duration() {
            (0..block.channels()).for_each(|channel| take(block.sample(channel, frame)));
        }
        self.count += u64::from(block.duration());
        self.buffer = block.into_buffer();
        Ok(())
    }

    /// Ends the samples where no whole block follows, unless the cause is damage.
    fn end(&mut self, cause: Option<claxon::Error>) -> Result<()> {
        let is_cut = match cause {
            None => false,
            Some(claxon::Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => true,
            // A tag may follow the last block.
            Some(claxon::Error::FormatError(_)) if self.stated() == Some(self.count) => false,
            Some(error) => return Err(fault(error)),
        };
        self.has_ended = true;
        self.notice = length::mismatch(self.stated(), self.count, is_cut, "sample");
        Ok(())
    }
}

impl Blocks for Flac {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        let scale = 0.5_f64.powi(self.reader.streaminfo().bits_per_sample as i32 - 1);
        self.next_block(|sample| samples.push(f64::from(sample) * scale))
    }

    fn take_notice(&mut self) -> Option<Message> {
        self.notice.take()
    }
}

fn fault(error: claxon::Error) -> Error {
    match error {
        claxon::Error::IoError(error) => error.into(),
        claxon::Error::FormatError(cause) => Error::data(format!("the FLAC file is damaged: {cause}")),
        other => Error::foreign(other),
    }
}
