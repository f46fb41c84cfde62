//! WAV and RF64, with whole or floating-point samples.
//!
//! The chunks are read here: `hound` has no 64-bit floats, which SciPy writes, nor files that do not state their length.

use std::io::{self, Read};

use crate::input::Bytes;
use crate::message::{Message, message};
use crate::records::{Blocks, Reader, Sound};
use crate::{Error, Result};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
/// The real format follows in the chunk's extension.
const EXTENSIBLE: u16 = 0xfffe;
const BLOCK_BYTES: usize = 16 << 10;

/// From a sample's bits, in the high end, to its value.
type Convert = fn(u64) -> f64;

struct Wav {
    bytes: Bytes,
    convert: Convert,
    size: usize,
    frame_size: usize,
    /// Unless the samples run to the end of the file.
    bytes_left: Option<u64>,
    block: Vec<u8>,
    notice: Option<Message>,
}

pub(super) fn open(mut bytes: Bytes) -> Result<Box<dyn Reader>> {
    let mut start = [0; 12];
    bytes.read_exact(&mut start)?;
    if !matches!(&start[..4], b"RIFF" | b"RF64") || &start[8..] != b"WAVE" {
        return Err(Error::data("this is not a little-endian WAV file"));
    }
    let (mut format, mut long_length) = (None, None);
    let length = loop {
        let (mut head, mut body) = ([0; 8], [0; 40]);
        bytes.read_exact(&mut head)?;
        let length = number(&head[4..]);
        if head.starts_with(b"data") {
            // A program that writes to a pipe cannot go back to fill the length in.
            break if matches!(length, 0 | 0x7fff_f000..=0x8000_0000 | 0xffff_ffff) {
                long_length
            } else {
                Some(length)
            };
        }
        let kept = length.min(body.len() as u64);
        bytes.read_exact(&mut body[..kept as usize])?;
        io::copy(&mut (&mut bytes).take(length.next_multiple_of(2) - kept), &mut io::sink())?;
        match &head[..4] {
            b"fmt " => format = Some(body),
            b"ds64" => long_length = Some(number(&body[8..16])).filter(|&length| length > 0),
            _ => {}
        }
    };
    let format = format.ok_or_else(|| Error::data("the samples come before their format"))?;
    let [tag, channels, frame_size, real_tag] = [0, 2, 12, 24].map(|at| number(&format[at..at + 2]) as u16);
    let (channels, frame_size) = (usize::from(channels), usize::from(frame_size));
    let size = frame_size.checked_div(channels).filter(|size| size * channels == frame_size).unwrap_or(0);
    let convert: Convert = match (if tag == EXTENSIBLE { real_tag } else { tag }, size) {
        (PCM, 1) => |bits| (bits >> 56) as f64 / 128.0 - 1.0,
        (PCM, 2..=8) => |bits| bits as i64 as f64 / -(i64::MIN as f64),
        (FLOAT, 4) => |bits| f32::from_bits((bits >> 32) as u32).into(),
        (FLOAT, 8) => f64::from_bits,
        (tag, _) => {
            return Err(Error::data(format!(
                "its samples are compressed or damaged (format {tag}); convert it, as with ffmpeg -i FILE plain.wav"
            )));
        }
    };
    let wav = Wav { bytes, convert, size, frame_size, bytes_left: length, block: Vec::new(), notice: None };
    Sound::open(wav, channels, number(&format[4..8]) as u32)
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Blocks for Wav {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        let wanted =
            (BLOCK_BYTES.next_multiple_of(self.frame_size) as u64).min(self.bytes_left.unwrap_or(u64::MAX));
        self.block.clear();
        let found = (&mut self.bytes).take(wanted).read_to_end(&mut self.block)?;
        self.bytes_left = self.bytes_left.map(|left| left - found as u64);
        if (found as u64) < wanted && self.bytes_left.take().is_some() {
            self.notice =
                Some(message!("the sound ends before its header says, as when a recorder is cut off"));
        }
        let whole = self.block[..found - found % self.frame_size].chunks_exact(self.size);
        samples.extend(whole.map(|bytes| (self.convert)(number(bytes) << (64 - 8 * self.size))));
        Ok(())
    }

    fn take_notice(&mut self) -> Option<Message> {
        self.notice.take()
    }
}
