//! The cells of a line of delimited text.
//!
//! The `csv` crate is the reference in the tests, but not used here: it has no runs of spaces, takes
//! a quote after a space as text, and accepts broken quoting, which silently merges rows.

use crate::records::{Record, Slot};
use crate::{Error, Result, Separator, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Whole,
    /// The line ends inside quotes, so the row goes on in the next.
    Open,
}

#[derive(Debug)]
pub(crate) struct Splitter {
    /// `None` for runs of spaces.
    separator: Option<u8>,
    /// Where the unfinished quoted cell starts in the record's text.
    open: Option<usize>,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Splitter {
    pub(crate) fn new(separator: Separator) -> Self {
        let separator = match separator {
            Separator::Tab => Some(b'\t'),
            Separator::Semicolon => Some(b';'),
            Separator::Comma => Some(b','),
            Separator::Bar => Some(b'|'),
            Separator::Spaces => None,
        };
        Self { separator, open: None }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Adds the cells of `line` to `record`.
    pub(crate) fn split(&mut self, line: &str, record: &mut Record) -> Result<Split> {
        match self.separator {
            Some(separator) if self.open.is_none() && memchr::memchr(b'"', line.as_bytes()).is_none() => {
                split_plain(line, separator, record)
            }
            _ => self.split_quoted(line, record),
        }
    }

    /// Starts `record` anew with the cells of `line`, in which quotes are text like any other.
    pub(crate) fn split_verbatim(&mut self, line: &str, record: &mut Record) -> Result<Split> {
        self.open = None;
        record.start(record.position);
        split_plain(line, self.separator.unwrap_or(b' '), record)
    }

    fn split_quoted(&mut self, mut rest: &str, record: &mut Record) -> Result<Split> {
        let mut open = self.open.take();
        loop {
            check_width(record)?;
            let start = open.unwrap_or(record.text.len());
            let content = self.skip_padding(rest);
            let in_quotes = if open.take().is_some() { Some(rest) } else { content.strip_prefix('"') };
            if let Some(inside) = in_quotes {
                let Some(after) = unquote(inside, &mut record.text) else {
                    record.text.push('\n');
                    self.open = Some(start);
                    return Ok(Split::Open);
                };
                rest = after;
            } else if let Some(separator) = self.separator {
                let (cell, after) = rest.split_at(rest.find(char::from(separator)).unwrap_or(rest.len()));
                record.text.push_str(cell);
                rest = after;
            } else {
                let (cell, after) = content.split_at(content.find(BLANKS).unwrap_or(content.len()));
                record.text.push_str(cell);
                rest = after;
            }
            record.slots.push(Slot::Text(start, record.text.len()));
            let after = self.skip_padding(rest);
            rest = match self.separator {
                _ if after.is_empty() => return Ok(Split::Whole),
                Some(separator) if after.as_bytes()[0] == separator => &after[1..],
                None if after.len() < rest.len() => after,
                _ => {
                    let cell = record.len();
                    return Err(Error::data(format!(
                        "cell {cell} goes on after its closing quote; write a quote inside quotes twice"
                    )));
                }
            };
        }
    }

    fn skip_padding<'a>(&self, text: &'a str) -> &'a str {
        if self.separator == Some(b'\t') {
            text.trim_start_matches(' ')
        } else {
            text.trim_start_matches(BLANKS)
        }
    }
}

fn split_plain(line: &str, separator: u8, record: &mut Record) -> Result<Split> {
    let base = record.text.len();
    record.text.push_str(line);
    let mut start = base;
    // Cells are a few bytes long, so one bit mask for many of them beats a search for each.
    for (block, bytes) in line.as_bytes().chunks(64).enumerate() {
        let mut found = positions(bytes, separator);
        record.slots.extend((0..found.count_ones()).map(|_| {
            let end = base + 64 * block + found.trailing_zeros() as usize;
            found &= found - 1;
            Slot::Text(std::mem::replace(&mut start, end + 1), end)
        }));
        check_width(record)?;
    }
    record.slots.push(Slot::Text(start, record.text.len()));
    Ok(Split::Whole)
}

/// A bit for each of at most 64 bytes, set where it equals `wanted`.
#[inline]
fn positions(bytes: &[u8], wanted: u8) -> u64 {
    let mut flags = [0; 64];
    match bytes.first_chunk::<64>() {
        // With its length known, this is a few vector instructions.
        Some(whole) => flags = whole.map(|byte| u8::from(byte == wanted)),
        None => flags.iter_mut().zip(bytes).for_each(|(flag, &byte)| *flag = u8::from(byte == wanted)),
    }
    // The product gathers the low bit of each of eight bytes in the top byte.
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, word| mask << 8 | gather(word))
}

/// Copies quoted text to `out`, and returns what follows the closing quote, if there is one.
fn unquote<'a>(mut inside: &'a str, out: &mut String) -> Option<&'a str> {
    while let Some((text, after)) = inside.split_once('"') {
        out.push_str(text);
        let Some(after) = after.strip_prefix('"') else { return Some(after) };
        out.push('"');
        inside = after;
    }
    out.push_str(inside);
    None
}

fn check_width(record: &Record) -> Result<()> {
    if record.len() >= limits::COLUMNS {
        return Err(Error::data(format!("the row has more than the limit of {} columns", limits::COLUMNS)));
    }
    Ok(())
}
