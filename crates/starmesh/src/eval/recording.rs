//! A labelled stream, held in memory so that it can be played many times.

use std::borrow::Cow;

use indexmap::IndexSet;

use crate::labels::Classes;
use crate::limits::MAX_KEYS;
use crate::rows::Rows;
use crate::rows::medium::Medium;
use crate::rows::missing::LastValues;
use crate::{Error, Result};

/// Four gigabytes.
const MAX_VALUES: usize = 1 << 29;

/// The rows of one or more streams, with their true classes.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub(super) width: usize,
    values: Vec<f64>,
    pub(super) medium: Medium,
    pub(super) entries: Vec<Entry>,
    pub(super) classes: Classes,
    pub(super) keys: IndexSet<String>,
    /// Each key's rows.
    pub(super) series: Vec<Vec<usize>>,
    is_interrupted: Vec<bool>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) key: usize,
    /// Its place among its key's rows.
    pub(super) place: usize,
    pub(super) class: Option<usize>,
    pub(super) follows_break: bool,
}

impl Recording {
    /// Adds a row. A single stream may use any one key. A row without a class is played but not scored.
    ///
    /// NaN is a missing value. A contender without `window=auto` is given its key's last one instead.
    /// A row that is all NaN has no class.
    pub fn push(&mut self, key: &str, values: &[f64], class: Option<&str>) -> Result<()> {
        if !self.is_empty() && values.len() != self.width {
            return Err(Error::Length { what: "values in a row", expected: self.width, found: values.len() });
        } else if self.values.len() + values.len() > MAX_VALUES {
            return Err(Error::TooLarge { what: "values to evaluate at once", limit: MAX_VALUES });
        } else if self.keys.len() == MAX_KEYS && !self.keys.contains(key) {
            return Err(Error::TooLarge { what: "keys", limit: MAX_KEYS });
        }
        Rows::new(values, values.len())?.check(true, 1)?;
        let class = class.filter(|_| !values.iter().all(|value| value.is_nan()));
        self.classes.check(&[class])?;

        let key = self.keys.get_index_of(key).unwrap_or_else(|| self.keys.insert_full(key.into()).0);
        self.series.resize(self.keys.len(), Vec::new());
        self.is_interrupted.resize(self.keys.len(), false);
        let entry = Entry {
            key,
            place: self.series[key].len(),
            class: class.map(|name| self.classes.number(name)),
            follows_break: std::mem::take(&mut self.is_interrupted[key]),
        };
        self.series[key].push(self.entries.len());
        self.entries.push(entry);
        self.width = values.len();
        self.values.extend(values);
        Ok(())
    }

    /// Says that a key's next row does not follow its last: see [`Model::interrupt`](crate::Model::interrupt).
    pub fn interrupt(&mut self, key: &str) {
        if let Some(key) = self.keys.get_index_of(key) {
            self.is_interrupted[key] = true;
        }
    }

    /// See [`Model::set_column_names`](crate::Model::set_column_names).
    pub fn set_column_names(&mut self, names: Vec<String>) {
        self.medium.names = names.into();
    }

    /// See [`Model::set_sound_rate`](crate::Model::set_sound_rate).
    pub fn set_sound_rate(&mut self, rate: f64) {
        self.medium.sound = Some(rate);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The classes, in the order first seen. Scores refer to them by their place here.
    pub fn classes(&self) -> &[String] {
        self.classes.names()
    }

    /// The keys, in the order first seen.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    /// Each row's true class, if it has one.
    pub fn truth(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.entries.iter().map(|entry| entry.class)
    }

    /// The rows, one after the other. Unless values `may_be_missing`, each gap is filled within its key.
    pub(super) fn values(&self, may_be_missing: bool) -> Cow<'_, [f64]> {
        let all = Rows::whole(&self.values, self.width.max(1));
        if may_be_missing || !all.has_missing() {
            return Cow::Borrowed(&self.values);
        }
        let (mut values, usual) = (self.values.clone(), LastValues::zeros(self.width).looking_ahead(all));
        for rows in &self.series {
            let mut last = rows.iter().rfold(usual.clone(), |first, &row| first.looking_ahead(all.row(row)));
            rows.iter().for_each(|&row| last.fill_row(&mut values[row * self.width..][..self.width]));
        }
        Cow::Owned(values)
    }

    /// The up to `len` rows of one key that end at `row`, without a break among them.
    pub(super) fn window(&self, row: usize, len: usize) -> &[usize] {
        let Entry { key, place, .. } = self.entries[row];
        let rows = &self.series[key][(place + 1).saturating_sub(len)..=place];
        &rows[rows.iter().rposition(|&row| self.entries[row].follows_break).unwrap_or(0)..]
    }
}
