//! The tools that marks come from. Each reader gives a [`Sheet`], and knows nothing of the data's rows.

pub(super) mod boris;
mod boris_project;
mod delimited;
pub(super) mod edf;
mod elan;
mod headerless;
pub(super) mod mne;
pub(super) mod raven;
pub(super) mod studio;
mod textgrid;

use std::path::Path;

use super::files::DataFile;
use super::table::Rows;
use crate::input::Progress;
use crate::message::{Message, Position};
use crate::records::{Line, Lines};
use crate::{Input, Options, Result};

/// It gives nothing for a file that is not its tool's.
type Reader = fn(&MarksFile) -> Result<Option<Sheet>>;

/// What none of them takes is a table.
const READERS: [Reader; 5] = [textgrid::read, elan::read, boris_project::read, studio::read, edf::read];

/// Marks as cells of text, under names that say what they are, as in a table that somebody typed.
pub(super) struct Sheet {
    /// Empty if there is no header.
    pub names: Vec<String>,
    pub rows: Rows,
    /// On how it was read.
    pub notices: Vec<Message>,
}

impl Sheet {
    pub(super) fn new<const N: usize>(names: [&str; N]) -> Self {
        Self { names: names.map(str::to_owned).into(), rows: Rows::new(), notices: Vec::new() }
    }

    /// For a file without lines, whose marks go by their numbers.
    pub(super) fn push<const N: usize>(&mut self, cells: [String; N]) {
        self.rows.push((Position::Row(self.rows.len() as u64), cells.into()));
    }
}

/// A file of marks, for the files of `data`.
pub(super) struct MarksFile<'a> {
    pub path: &'a Path,
    pub options: &'a Options,
    pub data: &'a [DataFile],
}

impl MarksFile<'_> {
    pub(super) fn read(&self) -> Result<Sheet> {
        READERS.iter().find_map(|read| read(self).transpose()).unwrap_or_else(|| delimited::read(self))
    }

    fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    fn lines(&self) -> Result<Lines> {
        Lines::new(Input::path(self.path).open(&Progress::default())?, self.options.encoding.as_deref())
    }

    /// Whether one of its first lines has these words. A pipe can be read only once, so it is not asked.
    fn opens_with(&self, words: &str) -> bool {
        let Some(mut lines) = self.path.is_file().then(|| self.lines().ok()).flatten() else { return false };
        (0..3).any(|_| {
            matches!(lines.advance(true), Ok(Line::Ready))
                && lines.text().is_ok_and(|line| line.contains(words))
        })
    }

    /// The lines are held, so the limit on a line bounds the whole.
    fn text(&self) -> Result<String> {
        let (mut lines, mut text) = (self.lines()?, String::new());
        while lines.advance(true)? == Line::Ready {
            text.extend([lines.text()?, "\n"]);
        }
        Ok(text)
    }
}

/// Tells the lines of places in a text, which are asked for in order.
#[derive(Default)]
struct LineCounter {
    offset: usize,
    breaks: u64,
}

impl LineCounter {
    fn at(&mut self, text: &str, offset: usize) -> Position {
        let since = text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.breaks += memchr::memchr_iter(b'\n', since).count() as u64;
        self.offset += since.len();
        Position::Line(self.breaks + 1)
    }
}
