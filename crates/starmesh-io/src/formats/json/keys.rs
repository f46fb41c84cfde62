//! The keys of the first objects, which become the columns.

use std::collections::HashMap;

use super::objects::Objects;
use super::{Columns, repeated};
use crate::names::Names;
use crate::records::{Line, Record};
use crate::{Error, Result, limits};

/// How much of a file is looked at.
const ROWS: usize = 1000;
const BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Keys {
    /// In order of appearance, each with the number of rows that have it.
    counts: Vec<(String, usize)>,
    places: HashMap<String, usize>,
    rows: usize,
    in_first_row: usize,
}

impl Keys {
    pub(super) fn add(&mut self, object: &str) -> Result<()> {
        let mut columns = Columns::default();
        columns.read(object, &mut Record::default())?;
        let (names, index) = (&columns.header.names, Names::new(&columns.header.names));
        if let Some((_, key)) = names.iter().enumerate().find(|&(place, key)| index.find(key) != Some(place))
        {
            return Err(repeated(key));
        }
        for name in names.iter().take(limits::COLUMNS.saturating_sub(self.counts.len())) {
            let place = *self.places.entry(name.to_lowercase()).or_insert(self.counts.len());
            match self.counts.get_mut(place) {
                Some((_, count)) => *count += 1,
                None => self.counts.push((name.clone(), 1)),
            }
        }
        self.rows += 1;
        if self.rows == 1 {
            self.in_first_row = self.counts.len();
        }
        Ok(())
    }

    /// Adds the rows after the first, since Spark and others leave out what is null. Faults are left for later.
    pub(super) fn survey(&mut self, mut objects: Objects) -> Result<()> {
        let (mut first, mut bytes, mut count) = (None, 0, 0);
        while count < ROWS && bytes < BYTES && matches!(objects.advance(true), Ok(Line::Ready)) {
            if objects.is_empty() {
                continue;
            }
            let text = objects.text().unwrap_or_default();
            (bytes, count) = (bytes + text.len(), count + 1);
            match first {
                None => first = Some(text.to_owned()),
                Some(_) => _ = self.add(text),
            }
        }
        if count == 1 && first.is_some_and(|text| self.is_whole_table(&text)) {
            return Err(Error::data(
                "this is one object that holds a whole table; save an object for each row, as pandas' to_json(orient=\"records\") does",
            ));
        }
        Ok(())
    }

    /// Whether the only object of a file is by column, by index, or a wrapper around the rows.
    fn is_whole_table(&self, object: &str) -> bool {
        let is_indexed = |name: &&str| {
            name.contains('.')
                && name.split('.').any(|part| part.starts_with(|letter: char| letter.is_ascii_digit()))
        };
        let Ok(serde_json::Value::Object(members)) = serde_json::from_str(object) else { return false };
        let lists: Vec<_> = members.values().filter_map(|value| value.as_array()).collect();
        self.names().filter(is_indexed).count() >= 4
            || lists.iter().any(|list| list.len() > 1 && list[0].is_object())
            || members.contains_key("columns") && members.contains_key("data")
            || lists.len() > 1
                && lists.len() == members.len()
                && lists.iter().all(|list| list.len() == lists[0].len() && list.len() >= 8)
    }

    /// A key that one later row alone has is more likely a slip than a column.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let is_column = |(place, (_, count)): &(usize, &(String, usize))| {
            *place < self.in_first_row || *count > 1 || self.rows < 3
        };
        self.counts.iter().enumerate().filter(is_column).map(|(_, (name, _))| name.as_str())
    }

    /// The keys that at most one row lacks.
    pub(super) fn usual(&self) -> impl Iterator<Item = &str> {
        self.counts[..self.in_first_row]
            .iter()
            .filter(|(_, count)| count + 1 >= self.rows)
            .map(|(name, _)| name.as_str())
    }
}
