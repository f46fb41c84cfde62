//! The ID3v2 tags that taggers put before sound of any format.

use std::io::{self, Cursor, Read};

use crate::Result;
use crate::input::Bytes;

const HEADER_BYTES: usize = 10;
const HAS_FOOTER: u8 = 0x10;

pub(super) fn is_tag(start: &[u8]) -> bool {
    matches!(start, [b'I', b'D', b'3', 2..=4, 0, ..])
}

/// What follows the tags, with enough of it at hand to tell its format.
pub(super) fn skip(mut bytes: Bytes) -> Result<Bytes> {
    loop {
        let mut start = Vec::new();
        bytes.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut start)?;
        if !is_tag(&start) || start.len() < HEADER_BYTES {
            bytes.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut start)?;
            return Ok(Box::new(Cursor::new(start).chain(bytes)));
        }
        let size = start[6..].iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f));
        let footer = if start[5] & HAS_FOOTER == 0 { 0 } else { HEADER_BYTES as u64 };
        io::copy(&mut bytes.by_ref().take(size + footer), &mut io::sink())?;
    }
}
