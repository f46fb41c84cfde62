//! A column of text, as its runs.

use std::ops::Range;

use indexmap::IndexSet;

#[derive(Debug, Default)]
pub(super) struct Coded {
    texts: IndexSet<String>,
    /// The place of each run's first row, and its text.
    runs: Vec<(usize, Option<u32>)>,
}

impl Coded {
    /// Says whether the text is new.
    #[inline]
    pub(super) fn push(&mut self, place: usize, text: Option<&str>) -> bool {
        let known = self.texts.len();
        if self.runs.last().and_then(|&(_, code)| self.text(code)) != text {
            let code = |text: &str| {
                self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32
            };
            self.runs.push((place, text.map(code)));
        }
        self.texts.len() > known
    }

    /// How many different texts it has.
    pub(super) fn distinct(&self) -> usize {
        self.texts.len()
    }

    pub(super) fn at(&self, place: usize) -> Option<&str> {
        self.text(self.runs[..self.runs.partition_point(|&(first, _)| first <= place)].last()?.1)
    }

    /// The runs that have a text, in a column of so many `rows`.
    pub(super) fn runs(&self, rows: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
        let ends = self.runs.iter().skip(1).map(|&(first, _)| first).chain([rows]);
        self.runs.iter().zip(ends).filter_map(|(&(first, code), end)| Some((first..end, self.text(code)?)))
    }

    #[inline]
    fn text(&self, code: Option<u32>) -> Option<&str> {
        self.texts.get_index(code? as usize).map(String::as_str)
    }
}
