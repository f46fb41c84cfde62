//! WAV and RF64, with whole or floating-point samples.
//!
//! The chunks are read here: `hound` has no 64-bit floats, which SciPy writes, nor files that do not state their length.

mod data;

use std::io::{self, Read};

use self::data::{Data, Stated};
use super::length;
use crate::input::Bytes;
use crate::message::Message;
use crate::records::{Blocks, Reader, Sound};
use crate::{Error, Result};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
/// The real format follows in the chunk's extension.
const EXTENSIBLE: u16 = 0xfffe;
const BLOCK_BYTES: usize = 16 << 10;

/// Adds the values of some samples, which have so many bytes each.
type Convert = fn(&[u8], usize, &mut Vec<f64>);

struct Wav {
    data: Data,
    convert: Convert,
    size: usize,
    frame_size: usize,
    /// A pipe cannot be expected to state its length.
    is_file: bool,
    has_ended: bool,
    notice: Option<Message>,
}

pub(super) fn open(mut bytes: Bytes, is_file: bool) -> Result<Box<dyn Reader>> {
    let mut start = [0; 12];
    bytes.read_exact(&mut start)?;
    if !matches!(&start[..4], b"RIFF" | b"RF64") || &start[8..] != b"WAVE" {
        return Err(Error::data("this is not a little-endian WAV file"));
    }
    let (mut format, mut long_length) = (None, None);
    // Both leave out the first eight bytes.
    let (mut file_size, mut passed) = (number(&start[4..8]), 4_u64);
    let stated = loop {
        let (mut head, mut body) = ([0; 8], [0; 40]);
        bytes.read_exact(&mut head)?;
        let length = number(&head[4..]);
        passed += 8;
        if head.starts_with(b"data") {
            // A program that writes to a pipe cannot go back to fill the length in, and leaves about 2 or 4 GiB.
            let is_placeholder = matches!(length, 0x7fff_0000..=0x8000_0000 | 0xffff_0000..);
            let length =
                long_length.filter(|_| is_placeholder || length == 0).or((!is_placeholder).then_some(length));
            let has_trailer =
                length.is_some_and(|length| file_size.saturating_sub(passed + length % 2) > length);
            break Stated { length, has_trailer };
        }
        passed += length.next_multiple_of(2);
        let kept = length.min(body.len() as u64);
        bytes.read_exact(&mut body[..kept as usize])?;
        io::copy(&mut (&mut bytes).take(length.next_multiple_of(2) - kept), &mut io::sink())?;
        match &head[..4] {
            b"fmt " => format = Some(body),
            b"ds64" => (file_size, long_length) = (number(&body[..8]), Some(number(&body[8..16]))),
            _ => {}
        }
    };
    let format = format.ok_or_else(|| Error::data("the samples come before their format"))?;
    let [tag, channels, frame_size, real_tag] = [0, 2, 12, 24].map(|at| number(&format[at..at + 2]) as u16);
    let (channels, frame_size) = (usize::from(channels), usize::from(frame_size));
    let size = frame_size.checked_div(channels).filter(|size| size * channels == frame_size).unwrap_or(0);
    let convert: Convert = match (if tag == EXTENSIBLE { real_tag } else { tag }, size) {
        (PCM, 1) => |bytes, _, all| add(bytes, all, |[byte]| f64::from(byte) / 128.0 - 1.0),
        (PCM, 2) => |bytes, _, all| add(bytes, all, |bytes| f64::from(i16::from_le_bytes(bytes)) / 32768.0),
        (PCM, 3) => |bytes, _, all| {
            add(bytes, all, |[a, b, c]| f64::from(i32::from_le_bytes([0, a, b, c])) / -f64::from(i32::MIN));
        },
        (PCM, 4..=8) => |bytes, size, all| {
            let value = |bytes| (number(bytes) << (64 - 8 * size)) as i64 as f64 / -(i64::MIN as f64);
            all.extend(bytes.chunks_exact(size).map(value));
        },
        (FLOAT, 4) => |bytes, _, all| add(bytes, all, |bytes| f32::from_le_bytes(bytes).into()),
        (FLOAT, 8) => |bytes, _, all| add(bytes, all, f64::from_le_bytes),
        (tag, _) => {
            return Err(Error::data(format!(
                "its samples are compressed or damaged (format {tag}); convert it, as with ffmpeg -i FILE plain.wav"
            )));
        }
    };
    let data = Data::new(bytes, stated);
    let wav = Wav { data, convert, size, frame_size, is_file, has_ended: false, notice: None };
    Sound::open(wav, channels, number(&format[4..8]) as u32)
}

/// With the size known, the loop becomes vector code.
fn add<const SIZE: usize>(bytes: &[u8], samples: &mut Vec<f64>, value: impl Fn([u8; SIZE]) -> f64) {
    samples.extend(bytes.as_chunks().0.iter().map(|&sample| value(sample)));
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Blocks for Wav {
    fn next(&mut self, samples: &mut Vec<f64>) -> Result<()> {
        let Self { convert, size, frame_size, .. } = *self;
        let wanted = BLOCK_BYTES.next_multiple_of(frame_size);
        let found = self.data.read(wanted, |block| {
            convert(&block[..block.len() - block.len() % frame_size], size, samples);
        })?;
        if found < wanted && !std::mem::replace(&mut self.has_ended, true) {
            let (frame, taken) = (frame_size as u64, self.data.taken);
            let stated = self.data.stated.length.map(|length| length / frame);
            self.notice = length::mismatch(stated, taken / frame, taken % frame > 0, "sample")
                .filter(|_| self.is_file || stated.is_some() || taken % frame > 0);
        }
        Ok(())
    }

    fn take_notice(&mut self) -> Option<Message> {
        self.notice.take()
    }
}
