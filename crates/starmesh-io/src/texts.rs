//! The text of a batch's cells. A number is spelled only if somebody reads it.

use std::sync::OnceLock;

use crate::records::Cell;
use crate::values::number;

/// Numbers are spelled this many at a time.
const PAGE: usize = 128;

/// Where a cell is among the [`Texts`].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Place {
    #[default]
    Empty,
    Text(usize, usize),
    Number(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Texts {
    text: String,
    numbers: Vec<f64>,
    pages: Vec<OnceLock<Strings>>,
}

impl Texts {
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.numbers.clear();
        self.pages.clear();
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.numbers)
    }

    /// No number may be stored once one has been read. Out of line, the wait for its result costs more than its work.
    #[inline(always)]
    pub(crate) fn store(&mut self, cell: Cell) -> Place {
        match cell {
            Cell::Number(number) if !number.is_nan() => {
                if self.numbers.len().is_multiple_of(PAGE) {
                    self.pages.push(OnceLock::new());
                }
                self.numbers.push(number);
                Place::Number(self.numbers.len() - 1)
            }
            Cell::Text(text) if !text.is_empty() => {
                self.text.push_str(text);
                Place::Text(self.text.len() - text.len(), self.text.len())
            }
            _ => Place::Empty,
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, place: Place) -> &str {
        match place {
            Place::Empty => "",
            Place::Text(start, end) => &self.text[start..end],
            Place::Number(index) => self.spelled(index),
        }
    }

    #[inline]
    pub(crate) fn number(&self, place: Place) -> Option<f64> {
        if let Place::Number(index) = place { Some(self.numbers[index]) } else { None }
    }

    #[inline(never)]
    fn spelled(&self, index: usize) -> &str {
        let spell = || {
            let mut page = Strings::default();
            for &number in self.numbers[index / PAGE * PAGE..].iter().take(PAGE) {
                page.push_with(|text| number::write(number, text));
            }
            page
        };
        self.pages[index / PAGE].get_or_init(spell).get(index % PAGE)
    }
}

/// Strings end to end, of a batch at most, so that their ends fit 32 bits.
#[derive(Debug, Default)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    pub(crate) fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len() as u32);
    }

    pub(crate) fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start as usize..self.ends[index] as usize).unwrap_or_default()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.ends)
    }
}

impl<'a> FromIterator<&'a str> for Strings {
    fn from_iter<I: IntoIterator<Item = &'a str>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push_with(|text| text.push_str(string)));
        all.text.shrink_to_fit();
        all.ends.shrink_to_fit();
        all
    }
}
