//! The two libraries that decode FLAC. `claxon` is over twice as fast, but stops at 24 bits.

use std::io::{self, ErrorKind};

use claxon::FlacReader;
use flac_codec::decode::FlacSampleReader;

use crate::Error;
use crate::input::Bytes;

pub(super) enum Decoder {
    /// With the buffer that its blocks reuse.
    Narrow(FlacReader<Bytes>, Vec<i32>),
    Wide(FlacSampleReader<Bytes>),
}

/// Why no block follows, short of the end.
pub(super) enum Stop {
    Cut,
    Damage(String),
    Failure(io::Error),
}

impl Decoder {
    pub(super) fn new(bytes: Bytes, bits: i32) -> Result<Self, Stop> {
        Ok(match bits {
            ..=24 => Self::Narrow(FlacReader::new(bytes)?, Vec::new()),
            _ => Self::Wide(FlacSampleReader::new(bytes)?),
        })
    }

    /// Hands a block's samples to `take`, with the channels interleaved, and counts them. There are none at the end.
    pub(super) fn next_block(&mut self, mut take: impl FnMut(i32)) -> Result<usize, Stop> {
        match self {
            Self::Narrow(reader, buffer) => {
                let Some(block) = reader.blocks().read_next_or_eof(std::mem::take(buffer))? else {
                    return Ok(0);
                };
                if block.channels() != reader.streaminfo().channels {
                    return Err(Stop::Damage("the number of channels changes".to_owned()));
                }
                for frame in 0..block.duration() {
                    (0..block.channels()).for_each(|channel| take(block.sample(channel, frame)));
                }
                let count = block.len() as usize;
                *buffer = block.into_buffer();
                Ok(count)
            }
            Self::Wide(reader) => {
                let block = reader.fill_buf()?;
                block.iter().copied().for_each(take);
                let count = block.len();
                reader.consume(count);
                Ok(count)
            }
        }
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::UnexpectedEof { Self::Cut } else { Self::Failure(error) }
    }
}

impl From<claxon::Error> for Stop {
    fn from(error: claxon::Error) -> Self {
        match error {
            claxon::Error::IoError(error) => error.into(),
            claxon::Error::FormatError(cause) | claxon::Error::Unsupported(cause) => {
                Self::Damage(cause.to_owned())
            }
        }
    }
}

impl From<flac_codec::Error> for Stop {
    fn from(error: flac_codec::Error) -> Self {
        match error {
            flac_codec::Error::Io(error) => error.into(),
            cause => Self::Damage(cause.to_string()),
        }
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Cut => io::Error::from(ErrorKind::UnexpectedEof).into(),
            Stop::Damage(cause) => Self::data(format!("the FLAC file is damaged: {cause}")),
            Stop::Failure(error) => error.into(),
        }
    }
}
