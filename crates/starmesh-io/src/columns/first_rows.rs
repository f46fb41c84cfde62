//! What a file's first rows show of each column.

use std::collections::BTreeSet;

use super::layout::{Column, Layout, Role};
use super::reading::Reading;
use crate::message::message;
use crate::names::{self};
use crate::records::{Cell, Declared, Header, LateRows, Record};
use crate::values::{number, time, unit};
use crate::{Error, Options, Result, limits};

/// Everything that roles are settled from.
#[derive(Clone, Copy)]
pub(crate) struct FirstRows<'a> {
    pub header: &'a Header,
    /// The first rows, of which there is at least one. A pipe is asked for no more.
    pub rows: &'a [&'a Record],
    /// No row comes after them.
    pub is_complete: bool,
    /// For the columns that have no value in them, the first rows that have, if the file could be asked.
    pub late_rows: &'a LateRows,
    /// Rows may come that could not be asked: from a pipe, another file or a later run.
    pub is_open: bool,
    pub options: &'a Options,
    /// The layout of the run that this one continues.
    pub earlier: Option<&'a Layout>,
    /// Columns that a labels file refers to.
    pub referred: &'a [String],
    /// The label column that the options name is in a labels file.
    pub is_label_elsewhere: bool,
}

/// What some rows hold in one column.
#[derive(Debug, Default)]
pub(super) struct Tally {
    numbers: usize,
    pub words: usize,
    pub vector: Option<usize>,
}

impl FirstRows<'_> {
    fn is_missing(&self, text: &str) -> bool {
        number::is_missing(text) || self.options.missing_values.iter().any(|code| code == text)
    }

    pub(crate) fn has_value(&self, row: &Record, index: usize) -> bool {
        match row.cell(index) {
            Cell::Text(text) => !self.is_missing(text.trim()),
            Cell::Number(number) => !number.is_nan(),
            Cell::Vector(_) => true,
        }
    }

    /// The cells of text that are not missing.
    pub(super) fn texts(&self, index: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().filter_map(move |row| match row.cell(index) {
            Cell::Text(text) if !self.is_missing(text.trim()) => Some(text.trim()),
            _ => None,
        })
    }

    pub(super) fn tally(&self, index: usize, skipped: usize) -> Tally {
        let mut tally = Tally::default();
        for row in &self.rows[skipped..] {
            match row.cell(index) {
                Cell::Text(text) if self.is_missing(text.trim()) => {}
                Cell::Text(text) if !is_numeric(text.trim()) => tally.words += 1,
                Cell::Vector(vector) => tally.vector = tally.vector.or(Some(vector.len())),
                _ => tally.numbers += 1,
            }
        }
        tally
    }

    pub(super) fn guess(&self, index: usize) -> (Role, Reading) {
        let plain = |role| (role, Reading::Plain);
        let text = match (self.header.declared[index], self.rows[0].cell(index)) {
            _ if names::is_bookkeeping(&self.header.names[index]) => return plain(Role::Passed),
            (Declared::Aside, _) => return plain(Role::Passed),
            (Declared::Numeric, _) | (_, Cell::Number(_) | Cell::Vector(_)) => {
                return plain(Role::Feature(1));
            }
            (_, Cell::Text(text)) => text.trim(),
        };
        if let Some(unit) = self.unit(index) {
            return (Role::Feature(1), unit);
        } else if self.rows.len() >= 20
            && self.is_complete
            && number::is_number(text)
            && self.texts(index).nth(1).is_none()
            && !self.is_missing(text)
        {
            // Loggers put their serial number in the first row alone.
            return plain(Role::Passed);
        } else if number::is_meant_as_number(text) || number::boolean(text).is_some() {
            return plain(Role::Feature(1));
        }
        let later = self.tally(index, 1);
        let may_get_numbers = text.is_empty() && self.is_open && !names::is_remark(&self.header.names[index]);
        plain(match (later.numbers, later.words) {
            _ if later.vector.is_some() => Role::Feature(1),
            (0, 0) if may_get_numbers => return (Role::Feature(1), Reading::Late),
            (0, 0) if !text.is_empty() && self.is_missing(text) => Role::Feature(1),
            (numbers, words) if numbers > words => Role::Feature(1),
            (0, _) if !self.options.open_keys => Role::PresumedText,
            _ => Role::Passed,
        })
    }

    /// The unit of a column whose cells have one. An unknown word needs several numbers before it to count.
    fn unit(&self, index: usize) -> Option<Reading> {
        let texts = self.texts(index).filter(|&text| text != "0");
        let (digits, first) = texts.clone().take(3).find_map(unit::split)?;
        let split = || texts.clone().filter_map(unit::split);
        let is_spaced = texts.clone().take(3).any(|text| text.contains(char::is_whitespace));
        // `12A` and `3rd` are names, where `12.5A` and `12%` are readings.
        let is_reading =
            is_spaced || digits.contains(['.', ',']) || first.chars().count() > 1 || first == "%";
        let is_unit = unit::is_known(first) && is_reading
            || (is_spaced || unit::is_known(first))
                && split()
                    .filter(|(_, other)| *other == first)
                    .map(|pair| pair.0)
                    .collect::<BTreeSet<_>>()
                    .len()
                    >= 8;
        (is_unit && 2 * split().count() > texts.clone().count()).then(|| Reading::Unit(first.to_owned()))
    }

    /// The values that a column of text has, or is declared to have.
    pub(super) fn values(&self, index: usize) -> Vec<String> {
        let values: BTreeSet<_> = match self.header.allowed.get(&index) {
            Some(allowed) => allowed.iter().map(|value| value.trim()).collect(),
            None => self.texts(index).collect(),
        };
        values.into_iter().map(str::to_owned).collect()
    }

    pub(super) fn category(&self, index: usize) -> Reading {
        let is_open = !self.is_complete && !self.header.allowed.contains_key(&index);
        Reading::Category { values: self.values(index), is_open }
    }

    /// Whether a column of text has a few values that recur, as far as can be seen.
    pub(super) fn has_few_values(&self, index: usize) -> bool {
        let (values, cells) = (self.values(index).len(), self.texts(index).count());
        let recur = 2 * values <= cells || self.rows.len() == 1 && !self.is_complete;
        self.header.allowed.contains_key(&index) && values > 0
            || (1..=limits::CATEGORIES).contains(&values)
                && recur
                && !self.texts(index).take(1).any(time::is_date)
    }

    /// How to read a column that the options or an earlier run make a feature.
    pub(super) fn reading(&self, index: usize, saved: Option<&Column>) -> Result<Reading> {
        if let Some(saved) = saved.filter(|saved| matches!(saved.role, Role::Feature(_))) {
            return Ok(saved.reading.clone());
        } else if let Some(unit) = self.unit(index) {
            return Ok(unit);
        }
        let Tally { numbers, words, .. } = self.tally(index, 0);
        let is_dressed =
            || self.texts(index).take(1).any(|text| number::is_meant_as_number(text) || time::is_date(text));
        if words <= numbers || self.header.declared[index] == Declared::Numeric || is_dressed() {
            return Ok(Reading::Plain);
        } else if self.values(index).len() > limits::CATEGORIES && !self.header.allowed.contains_key(&index) {
            let fault = message!(
                "text can be a feature with up to {} values, and this has more; leave it out of --features",
                limits::CATEGORIES
            );
            return Err(Error::data(fault).in_column(&self.header.names[index]));
        }
        Ok(self.category(index))
    }
}

fn is_numeric(text: &str) -> bool {
    number::is_number(text) || number::either(text).or(number::boolean(text)).is_some()
}
