//! What every format yields, a header and then records of cells, and the tools that formats share.

mod constant;
pub(crate) mod fingerprint;
mod late;
mod lines;
mod medium;
pub(crate) mod points;
mod reversed;
mod sample;
mod sound;
mod split;

use std::collections::BTreeMap;
use std::fmt::Write;

pub(crate) use constant::{WithConstants, key_from_name};
pub(crate) use late::{LateRows, late_rows};
pub(crate) use lines::{Bookmark, Line, Lines, encoding_named};
pub(crate) use medium::{Medium, Weights};
pub(crate) use reversed::Reversed;
pub(crate) use sample::Sampled;
pub use sound::Samples;
pub(crate) use sound::{Blocks, Sound};
pub(crate) use split::{Split, Splitter};

use crate::message::{Message, Position, counted, message};
use crate::names::trimmed;
use crate::values::number;
use crate::values::time::Time;
use crate::{Error, Result, Separator};

/// One value of a record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell<'a> {
    /// Text as written, which may spell a number. Empty if the record has no such cell.
    Text(&'a str),
    /// NaN stands for a missing number.
    Number(f64),
    Vector(&'a [f64]),
}

impl Cell<'_> {
    pub(crate) fn write_to(self, out: &mut String) {
        match self {
            Self::Text(text) => out.push_str(text),
            Self::Number(number) if !number.is_nan() => number::write(number, out),
            Self::Number(_) | Self::Vector(_) => {}
        }
    }

    /// The number that it is or spells.
    #[inline]
    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Text(text) => number::either(trimmed(text)),
            Self::Number(number) => Some(number).filter(|number| number.is_finite()),
            Self::Vector(_) => None,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        match self {
            Self::Text(text) => number::is_unlabelled(text.trim()),
            Self::Number(number) => number.is_nan(),
            Self::Vector(_) => false,
        }
    }

    pub(crate) fn to_text(self) -> String {
        let mut text = String::new();
        self.write_to(&mut text);
        text.trim().to_owned()
    }
}

/// A cell as it is stored. The ranges are into the record's `text` and `numbers`.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Slot {
    Text(usize, usize),
    Number(f64),
    Vector(usize, usize),
}

impl Slot {
    pub(crate) const EMPTY: Self = Self::Text(0, 0);
}

/// One row of a file, in buffers that the next row reuses.
#[derive(Debug, Clone, Default)]
pub(crate) struct Record {
    pub text: String,
    pub numbers: Vec<f64>,
    pub slots: Vec<Slot>,
    pub position: Position,
    /// How many cells a row of a table has, if it leaves out its last ones.
    pub short: Option<usize>,
}

impl Record {
    #[inline]
    pub(crate) fn start(&mut self, position: Position) {
        self.text.clear();
        self.numbers.clear();
        self.slots.clear();
        (self.position, self.short) = (position, None);
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(crate) fn cell(&self, index: usize) -> Cell<'_> {
        match self.slots.get(index).copied().unwrap_or(Slot::EMPTY) {
            Slot::Text(start, end) => Cell::Text(&self.text[start..end]),
            Slot::Number(number) => Cell::Number(number),
            Slot::Vector(start, end) => Cell::Vector(&self.numbers[start..end]),
        }
    }

    /// The cells of a record of text, without the spaces around them.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| if let Cell::Text(text) = self.cell(index) { trimmed(text) } else { "" })
    }

    /// Whether no cell holds anything.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.slots.iter().all(|slot| match *slot {
            Slot::Text(start, end) => self.text.as_bytes()[start..end].iter().all(u8::is_ascii_whitespace),
            Slot::Number(number) => number.is_nan(),
            Slot::Vector(..) => false,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&*self.numbers) + size_of_val(&*self.slots)
    }

    pub(crate) fn store_text(&mut self, text: impl std::fmt::Display) -> Slot {
        let start = self.text.len();
        _ = write!(self.text, "{text}");
        Slot::Text(start, self.text.len())
    }

    pub(crate) fn push_text(&mut self, text: impl std::fmt::Display) {
        let slot = self.store_text(text);
        self.slots.push(slot);
    }

    #[inline]
    pub(crate) fn push_number(&mut self, number: f64) {
        self.slots.push(Slot::Number(number));
    }

    pub(crate) fn push_vector(&mut self, numbers: impl IntoIterator<Item = f64>) {
        let start = self.numbers.len();
        self.numbers.extend(numbers);
        self.slots.push(Slot::Vector(start, self.numbers.len()));
    }
}

/// What a format itself says of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declared {
    Nothing,
    Numeric,
    /// Not a feature, unless the user says so.
    Aside,
    /// The class, unless the user names another column or one is called `label`.
    Class,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Header {
    pub names: Vec<String>,
    pub declared: Vec<Declared>,
    /// The file names no columns, so `names` only numbers them.
    pub numbered: bool,
    pub separator: Option<Separator>,
    /// Rows a second, where the file states it.
    pub rate: Option<f64>,
    /// What the file says of each column's unit, as in a line under the header.
    pub units: Vec<String>,
    /// The time of the first row, where the file states it.
    pub start: Option<Time>,
    /// The values that the file allows in some columns of text.
    pub allowed: BTreeMap<usize, Vec<String>>,
    /// The columns that say whose a row is. Unless it is the key, each may have only one value.
    pub identities: Vec<usize>,
    /// The one that is known to have several, and so is the key unless the user names another.
    pub key: Option<usize>,
    /// The file is a long table, and these are its series.
    pub is_widened: bool,
    /// Rows that share a label are one marked stretch.
    pub has_ranges: bool,
    /// The format holds nothing but signals.
    pub is_recording: bool,
    /// Samples a second, if the rows are sound.
    pub sound: Option<f64>,
    pub medium: Medium,
    /// The network that made the rows, if any did.
    pub weights: Option<Weights>,
    /// The names of pictures that have no row.
    pub skipped_pictures: Vec<String>,
}

impl Header {
    /// Whether rows take so long to make that reading far ahead would keep the user waiting.
    pub(crate) fn is_slow(&self) -> bool {
        self.medium == Medium::Video || self.medium == Medium::Images && self.weights.is_some()
    }

    pub(crate) fn numbered(count: usize, declared: Declared) -> Self {
        let columns = (1..=count).map(|number| (format!("column_{number}"), declared));
        Self { numbered: true, ..columns.collect() }
    }

    pub(crate) fn push(&mut self, name: impl Into<String>, declared: Declared) {
        self.names.push(name.into());
        self.declared.push(declared);
    }
}

impl<S: Into<String>> FromIterator<(S, Declared)> for Header {
    fn from_iter<I: IntoIterator<Item = (S, Declared)>>(columns: I) -> Self {
        let mut header = Self::default();
        columns.into_iter().for_each(|(name, declared)| header.push(name, declared));
        header
    }
}

/// The outcome of asking a [`Reader`] for a row.
#[derive(Debug)]
pub(crate) enum Step {
    Row,
    /// A malformed row, after which reading can go on.
    Bad(Error),
    /// No whole row has arrived, and the caller chose not to wait.
    Pending,
    End,
}

/// One open file of some format.
pub(crate) trait Reader: Send {
    fn header(&self) -> &Header;

    /// Reads the next row. After [`Step::Pending`], the same `record` must be passed again.
    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step>;

    /// In sound, reads on if no rows are at hand. An error is left for [`Self::read`].
    fn await_samples(&mut self) {}

    /// In sound, up to `most` rows at once, if any are at hand. They are those that [`Self::read`] would give.
    fn take_samples(&mut self, _most: usize) -> Option<Samples<'_>> {
        None
    }

    /// What the user should know of how the file has been read since the last call.
    fn take_notices(&mut self) -> Vec<Message> {
        Vec::new()
    }
}

pub(crate) fn wrong_width(found: usize, expected: usize, separator: Option<Separator>) -> Error {
    Error::data(message!(
        "the row has {} where the table has {}; mend it, or give --separator or --header-line if the table was misread \
         (its separator was taken to be {})",
        counted(found as u64, "cell"),
        expected,
        separator.unwrap_or(Separator::Comma)
    ))
}
