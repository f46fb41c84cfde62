//! How a file of text is encoded and ends its lines, so that a copy can be written in the same way.

use std::io::{self, Read, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::input::Progress;
use crate::records::encoding_named;
use crate::{Input, Result};

/// The end of the first line is looked for in this many bytes.
const HEAD: u64 = 1 << 20;

pub(super) struct Style {
    encoding: &'static Encoding,
    has_bom: bool,
    line_end: &'static str,
}

impl Style {
    pub(super) const PLAIN: Self = Self { encoding: UTF_8, has_bom: false, line_end: "\n" };

    /// An older encoding may lack a class's letters, so it gives way to UTF-8, which the BOM tells a spreadsheet of.
    pub(super) fn of(input: Input, encoding: Option<&str>) -> Result<Self> {
        let mut head = Vec::new();
        input.open(&Progress::default())?.take(HEAD).read_to_end(&mut head)?;
        let (text, encoding, _) = encoding.map_or(Ok(UTF_8), encoding_named)?.decode(&head);
        let from_end = text.trim_start_matches(|letter| letter != '\r' && letter != '\n');
        Ok(Self {
            encoding,
            has_bom: encoding != UTF_8 || Encoding::for_bom(&head).is_some(),
            line_end: ["\r\n", "\r"].into_iter().find(|end| from_end.starts_with(end)).unwrap_or("\n"),
        })
    }

    pub(super) fn start(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.has_bom { self.write("\u{feff}".as_bytes(), out) } else { Ok(()) }
    }

    /// `line` is UTF-8.
    pub(super) fn write_line(&self, line: &[u8], out: &mut dyn Write) -> io::Result<()> {
        self.write(line, out).and_then(|()| self.write(self.line_end.as_bytes(), out))
    }

    fn write(&self, text: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let bytes = match self.encoding {
            encoding if encoding == UTF_16LE => u16::to_le_bytes,
            encoding if encoding == UTF_16BE => u16::to_be_bytes,
            _ => return out.write_all(text),
        };
        out.write_all(&Vec::from_iter(String::from_utf8_lossy(text).encode_utf16().flat_map(bytes)))
    }
}
