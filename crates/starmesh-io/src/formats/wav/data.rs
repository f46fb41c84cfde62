//! Where the samples end.
//!
//! The length in the header is only a hint: a recorder that loses power leaves an old one, and a program that
//! writes to a pipe leaves a placeholder. So the samples run to the end of the file, or to the chunks that end it.

use std::io::Read;

use super::number;
use crate::formats::id3;
use crate::input::Bytes;
use crate::{Error, Result};

/// A chunk's id and size.
const HEAD: usize = 8;
/// How far the file is read ahead, to see whether what looks like a chunk is one.
const LOOK_AHEAD: usize = 16 << 20;

/// What the header says of the samples.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stated {
    /// Their bytes, unless it has a placeholder.
    pub length: Option<u64>,
    /// Whether it leaves room for chunks after them.
    pub has_trailer: bool,
}

/// The body of the `data` chunk.
pub(super) struct Data {
    bytes: Bytes,
    pub stated: Stated,
    /// The bytes of samples that have been passed.
    pub taken: u64,
    /// What has been read after those.
    ahead: Vec<u8>,
    /// How much of that is samples, once their end has been found.
    left: Option<usize>,
}

impl Data {
    pub(super) fn new(bytes: Bytes, stated: Stated) -> Self {
        Self { bytes, stated, taken: 0, ahead: Vec::new(), left: None }
    }

    /// Gives `take` the next `wanted` bytes of samples, or fewer at their end, and says how many they were.
    pub(super) fn read(&mut self, wanted: usize, take: impl FnOnce(&[u8])) -> Result<usize> {
        if self.left.is_none() {
            self.left = self.find_end(wanted)?;
        }
        let count = self.left.map_or(wanted, |left| left.min(wanted));
        take(&self.ahead[..count]);
        self.ahead.drain(..count);
        self.taken += count as u64;
        self.left = self.left.map(|left| left - count);
        Ok(count)
    }

    /// Where the samples end, if that is within `span` bytes.
    fn find_end(&mut self, span: usize) -> Result<Option<usize>> {
        let found = self.peek(0, span + HEAD)?.len();
        let stated = self.stated.length.and_then(|length| length.checked_sub(self.taken));
        if let Some(end) = stated.filter(|&end| end <= span.min(found) as u64).map(|end| end as usize) {
            // A chunk of odd length is padded, though not by every program.
            let padded = end + (self.taken + end as u64) as usize % 2;
            if self.follows_samples(padded)? || self.follows_samples(end)? {
                return Ok(Some(end));
            }
        }
        let mut from = 0;
        while let Some(skipped) = find_metadata(&self.ahead[from..found]) {
            let at = from + skipped;
            if at <= span && self.has_only_chunks_from(at)? {
                return Ok(Some(at));
            }
            from = at + 1;
        }
        Ok((found <= span).then_some(found))
    }

    /// Whether what starts at `at`, where the header ends the samples, is not more of them. It may be cut off.
    fn follows_samples(&mut self, at: usize) -> Result<bool> {
        let has_trailer = self.stated.has_trailer;
        let start = self.peek(at, HEAD + 4)?;
        let id = &start[..start.len().min(4)];
        if id == b"RIFF" && start.ends_with(b"WAVE") {
            return Err(Error::data(
                "a second WAV file is joined to this one; give each as a file of its own",
            ));
        }
        // Taggers made for MP3 add their tags to any file, outside its chunks.
        let is_tag = id3::is_tag(start);
        let is_modest = start.get(4..HEAD).is_none_or(|size| number(size) <= LOOK_AHEAD as u64);
        Ok(id.is_empty()
            || is_tag
            || is_metadata(id)
            || has_trailer && is_modest && is_id(id) && self.ends_within_chunk(at)?
            || self.peek(at, 3)? == b"TAG" && self.peek(at, 129)?.len() == 128
            || self.has_only_chunks_from(at)?)
    }

    /// Whether the file ends before the head of the chunk after that at `at` does.
    fn ends_within_chunk(&mut self, at: usize) -> Result<bool> {
        let size = self.peek(at + 4, 4).map(number)? as usize;
        Ok(self.peek(at + HEAD + size.next_multiple_of(2), HEAD)?.len() < HEAD)
    }

    /// Whether whole chunks lead from `at` exactly to the end of the file.
    fn has_only_chunks_from(&mut self, mut at: usize) -> Result<bool> {
        loop {
            let head = self.peek(at, HEAD)?;
            if head.len() < HEAD || !is_id(&head[..4]) || at as u64 + number(&head[4..]) > LOOK_AHEAD as u64 {
                return Ok(false);
            }
            let size = number(&head[4..]) as usize;
            let end = at + HEAD + size;
            at = end + size % 2;
            if self.peek(at, 1)?.is_empty() {
                return Ok(self.ahead.len() >= end);
            }
        }
    }

    /// Up to `count` bytes from `at` on.
    fn peek(&mut self, at: usize, count: usize) -> Result<&[u8]> {
        let lacking = (at + count).saturating_sub(self.ahead.len());
        (&mut self.bytes).take(lacking as u64).read_to_end(&mut self.ahead)?;
        Ok(&self.ahead[at.min(self.ahead.len())..(at + count).min(self.ahead.len())])
    }
}

fn is_id(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| (b' '..=b'~').contains(byte))
}

/// The first place with such an id. Four printable bytes in a row are rare in sound, and vector code rules them out.
fn find_metadata(bytes: &[u8]) -> Option<usize> {
    const STRIDE: usize = 64;
    (0..bytes.len()).step_by(STRIDE).find_map(|start| {
        let part = &bytes[start..bytes.len().min(start + STRIDE + 3)];
        let may_have_id = part.first_chunk::<{ STRIDE + 3 }>().is_none_or(|part| {
            let fits = part.map(|byte| u8::from(byte.wrapping_sub(b' ') <= b'~' - b' '));
            (0..STRIDE).fold(0, |any, at| any | fits[at] & fits[at + 1] & fits[at + 2] & fits[at + 3]) != 0
        });
        Some(start + may_have_id.then(|| part.windows(4).position(is_metadata))??)
    })
}

/// Whether this is the id of a chunk that recorders and editors are known to put after the samples.
#[rustfmt::skip]
fn is_metadata(id: &[u8]) -> bool {
    matches!(
        id,
        b"LIST" | b"id3 " | b"ID3 " | b"cue " | b"bext" | b"iXML" | b"axml" | b"_PMX" | b"smpl" | b"inst"
            | b"acid" | b"cart" | b"fact" | b"PEAK" | b"DISP" | b"JUNK" | b"PAD " | b"guan" | b"wamd"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_go_on_past_2_and_4_gib() {
        for edge in [0x7fff_effc, 0x7fff_efff, 0x8000_0000, 0xffff_ffff_u64] {
            for length in [None, Some(edge)] {
                let rest = [&[7; 100][..], b"LIST\x04\0\0\0INFO"].concat();
                let stated = Stated { length, has_trailer: false };
                let mut data = Data::new(Box::new(std::io::Cursor::new(rest)), stated);
                data.taken = edge - 50;
                while data.read(16, |bytes| assert!(bytes.iter().all(|&byte| byte == 7))).unwrap() > 0 {}
                assert_eq!(data.taken, edge + 50);
            }
        }
    }
}
