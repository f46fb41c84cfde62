//! Lines of text from a reader that may be a live pipe.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::message::{Position, message, quoted};
use crate::{Error, Result, limits};

const CHUNK: usize = 128 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Line {
    Ready,
    Pending,
    End,
}

/// A place between two lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Bookmark {
    offset: usize,
    lines_before: u64,
    /// A line ends at CR without awaiting the LF that may follow, which must then be dropped.
    after_cr: bool,
}

pub(crate) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    // Python's spellings, such as `latin-1`, have a hyphen where WHATWG's have none.
    let find = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    find(name).or_else(|| find(&name.replace('-', ""))).ok_or_else(|| {
        Error::usage(message!("--encoding: {} is unknown; try windows-1252 or shift_jis", quoted(name)))
    })
}

/// Splits at LF, CRLF or CR. Unlike `BufRead`, it can tell that no whole line is at hand without blocking.
pub(crate) struct Lines {
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    filled: usize,
    /// No line end lies between `next.offset` and here.
    searched: usize,
    current: Range<usize>,
    next: Bookmark,
    /// Read lines stay in the buffer, so that bookmarks stay valid.
    holding: bool,
    ended: bool,
}

impl Lines {
    /// Starts out holding what it reads, until [`Self::release`].
    pub(crate) fn new(bytes: impl Read + Send + 'static, encoding: Option<&str>) -> Result<Self> {
        let reader = DecodeReaderBytesBuilder::new()
            .encoding(
                encoding.map(encoding_named).transpose()?.filter(|&encoding| encoding != encoding_rs::UTF_8),
            )
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Self {
            reader: Box::new(reader),
            buffer: Vec::new(),
            filled: 0,
            searched: 0,
            current: 0..0,
            next: Bookmark::default(),
            holding: true,
            ended: false,
        })
    }

    /// Moves to the next line. Unless `wait` is set, only bytes that are already here are used.
    pub(crate) fn advance(&mut self, wait: bool) -> Result<Line> {
        loop {
            if self.next.after_cr && self.next.offset < self.filled {
                self.next.offset += usize::from(self.buffer[self.next.offset] == b'\n');
                self.next.after_cr = false;
            }
            let from = self.searched.max(self.next.offset);
            if let Some(length) = memchr::memchr2(b'\n', b'\r', &self.buffer[from..self.filled]) {
                self.next.after_cr = self.buffer[from + length] == b'\r';
                return Ok(self.take(from + length, 1));
            }
            self.searched = self.filled;
            match (self.ended, wait) {
                (true, _) if self.next.offset < self.filled => return Ok(self.take(self.filled, 0)),
                (true, _) => return Ok(Line::End),
                (false, true) => self.fill()?,
                (false, false) => return Ok(Line::Pending),
            }
        }
    }

    fn take(&mut self, end: usize, terminator: usize) -> Line {
        self.current = self.next.offset..end;
        self.next.offset = end + terminator;
        self.next.lines_before += 1;
        Line::Ready
    }

    fn fill(&mut self) -> Result<()> {
        if !self.holding && self.next.offset > 0 {
            self.buffer.copy_within(self.next.offset..self.filled, 0);
            self.filled -= self.next.offset;
            (self.searched, self.next.offset, self.current) =
                (self.searched.saturating_sub(self.next.offset), 0, 0..0);
        }
        let here = Position::Line(self.next.lines_before + 1);
        if self.filled > limits::LINE_BYTES {
            let limit = limits::LINE_BYTES >> 20;
            return Err(Error::data(format!("the line is longer than the limit of {limit} MiB")).at(here));
        }
        if self.buffer.len() < self.filled + CHUNK {
            self.buffer.resize(self.filled + CHUNK, 0);
        }
        match self.reader.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.ended = true,
            Ok(count) => self.filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::from(error).at(here)),
        }
        Ok(())
    }

    /// The text of the lines to come, up to about so many `bytes`, and whether that is all. It ends the current line.
    pub(crate) fn peek(&mut self, bytes: usize) -> (String, bool) {
        while !self.ended && self.filled - self.next.offset < bytes && self.fill().is_ok() {}
        let end = self.filled.min(self.next.offset + bytes);
        (
            String::from_utf8_lossy(&self.buffer[self.next.offset..end]).into_owned(),
            self.ended && end == self.filled,
        )
    }

    pub(crate) fn text(&self) -> Result<&str> {
        str::from_utf8(&self.buffer[self.current.clone()]).map_err(|_| {
            Error::data("the text is not UTF-8; name its encoding, such as --encoding windows-1252")
                .at(self.position())
        })
    }

    pub(crate) fn number(&self) -> u64 {
        self.next.lines_before
    }

    pub(crate) fn position(&self) -> Position {
        Position::Line(self.number())
    }

    /// The place after the current line.
    pub(crate) fn bookmark(&self) -> Bookmark {
        self.next
    }

    pub(crate) fn rewind(&mut self, bookmark: Bookmark) {
        debug_assert!(self.holding);
        (self.next, self.searched) = (bookmark, 0);
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.next.offset
    }

    /// Lets read lines go, which ends the use of bookmarks.
    pub(crate) fn release(&mut self) {
        self.holding = false;
    }
}
