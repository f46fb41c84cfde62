//! Cutting JSON text into the objects that are its rows.

use crate::message::Position;
use crate::records::{Line, Lines};
use crate::{Error, Result, limits};

/// Whether `line` opens an array of objects, and is not a table's header such as `[s],[m]`.
pub(crate) fn starts_array(line: &str) -> bool {
    let rest = line.trim().strip_prefix('[').map(str::trim_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['{', ']']))
}

/// Objects come one a line, unless the first line shows them to be in an array or spread over lines.
pub(super) struct Objects {
    lines: Lines,
    scan: Option<Scan>,
    is_first: bool,
    /// The current object is to be given once more.
    is_put_back: bool,
}

/// The search for the braces around each object. What lies within them is left to the JSON parser.
#[derive(Default)]
struct Scan {
    object: String,
    position: Position,
    /// How far the current line has been taken, and the line itself.
    offset: usize,
    line: String,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    in_array: bool,
}

impl Objects {
    pub(super) fn new(mut lines: Lines) -> Self {
        lines.release();
        Self { lines, scan: None, is_first: true, is_put_back: false }
    }

    /// Whether the current object has no key.
    pub(super) fn is_empty(&self) -> bool {
        self.text().is_ok_and(|text| text.split_whitespace().flat_map(str::chars).eq(['{', '}']))
    }

    /// Moves to the next object. Unless `wait` is set, only bytes that are already here are used.
    pub(super) fn advance(&mut self, wait: bool) -> Result<Line> {
        if std::mem::take(&mut self.is_put_back) {
            return Ok(Line::Ready);
        }
        loop {
            let here = self.lines.position();
            if let Some(scan) = &mut self.scan
                && scan.finds_object(here).map_err(|error| error.at(here))?
            {
                return Ok(Line::Ready);
            }
            match (self.lines.advance(wait)?, &self.scan) {
                (Line::End, Some(scan)) if scan.depth > 0 || scan.in_array => {
                    return Err(Error::data("the JSON is truncated: a bracket is never closed").at(here));
                }
                (Line::Ready, _) => {}
                (other, _) => return Ok(other),
            }
            let line = self.lines.text().map(str::trim);
            if matches!(line, Ok("")) {
                continue;
            }
            if std::mem::take(&mut self.is_first)
                && line.as_ref().is_ok_and(|&line| line == "{" || starts_array(line))
            {
                self.scan = Some(Scan::default());
            }
            let Some(scan) = &mut self.scan else { return Ok(Line::Ready) };
            line?.clone_into(&mut scan.line);
            scan.line.push(' ');
            scan.offset = 0;
        }
    }

    pub(super) fn put_back(&mut self) {
        self.is_put_back = true;
    }

    pub(super) fn text(&self) -> Result<&str> {
        self.scan.as_ref().map_or_else(|| self.lines.text(), |scan| Ok(&scan.object))
    }

    /// The line on which the current object starts.
    pub(super) fn position(&self) -> Position {
        self.scan.as_ref().map_or(self.lines.position(), |scan| scan.position)
    }
}

impl Scan {
    /// Goes on through the line, which is at `here`, as far as the end of an object.
    fn finds_object(&mut self, here: Position) -> Result<bool> {
        for letter in self.line[self.offset..].chars() {
            self.offset += letter.len_utf8();
            if self.depth == 0 {
                match (letter, self.in_array) {
                    ('{', _) => {
                        self.object.clear();
                        self.position = here;
                    }
                    ('[', false) | (']', true) => {
                        self.in_array = !self.in_array;
                        continue;
                    }
                    (',' | ' ' | '\t', _) => continue,
                    _ => {
                        return Err(Error::data(format!(
                            "expected an object for each row, found {letter:?}"
                        )));
                    }
                }
            }
            self.object.push(letter);
            match letter {
                '"' if !self.is_escaped => self.in_string = !self.in_string,
                '{' if !self.in_string => self.depth += 1,
                '}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
            self.is_escaped = letter == '\\' && !self.is_escaped;
            if self.depth == 0 {
                return Ok(true);
            } else if self.object.len() > limits::LINE_BYTES {
                let limit = limits::LINE_BYTES >> 20;
                return Err(Error::data(format!("the object is longer than the limit of {limit} MiB")));
            }
        }
        Ok(false)
    }
}
