//! A finished table as one recording for each key.

use std::ops::Range;

use indexmap::IndexMap;
use starmesh::study::Recording;

use super::{Marks, Table};
use crate::{Origin, Span};

/// All of a table, or the rows of one of its keys.
pub(crate) struct KeyRows<'a> {
    whole: &'a Table,
    /// The key, a table of its rows alone, and their places in the whole.
    own: Option<(&'a str, Table, Vec<usize>)>,
    marks: Marks<'a>,
}

impl Table {
    pub(crate) fn by_key<'a>(&'a self, marks: Marks<'a>) -> Vec<KeyRows<'a>> {
        if self.keys.distinct() == 0 {
            return vec![KeyRows { whole: self, own: None, marks }];
        }
        let mut keys = IndexMap::<&str, Vec<usize>>::new();
        self.keys.runs(self.len()).for_each(|(places, key)| keys.entry(key).or_default().extend(places));
        let own_rows = |(key, places): (&'a str, Vec<usize>)| {
            let (mut table, mut own) = (Table { width: self.width, ..Table::default() }, Marks::default());
            for (rank, &place) in places.iter().enumerate() {
                table.values.extend(&Vec::from_iter((0..self.width).map(|at| self.value(place, at))));
                table.breaks.extend(self.breaks.binary_search(&place).is_ok().then_some(rank));
                match (marks.at(place), own.runs.last_mut()) {
                    (Some(class), Some((rows, last))) if (rows.end, *last) == (rank, class) => rows.end += 1,
                    (class, _) => own.runs.extend(class.map(|class| (rank..rank + 1, class))),
                }
            }
            KeyRows { whole: self, own: Some((key, table, places)), marks: own }
        };
        keys.into_iter().map(own_rows).collect()
    }
}

impl KeyRows<'_> {
    pub(crate) fn recording(&self, origin: &Origin) -> starmesh::Result<Recording<'_>> {
        self.own.as_ref().map_or(self.whole, |(_, table, _)| table).recording(&self.marks, origin)
    }

    /// Where some of its rows were in the input.
    pub(crate) fn span(&self, rows: &Range<usize>, file: Option<&str>) -> Span {
        let ends = [rows.start, rows.end - 1].map(|row| self.own.as_ref().map_or(row, |own| own.2[row]));
        Span {
            key: file.or(self.own.as_ref().map(|own| own.0)).map(str::to_owned),
            rows: ends.map(|place| self.whole.row_at(place) as u64),
            times: ends.map(|place| self.whole.time_at(place).map(Into::into)),
        }
    }

    pub(crate) fn marks(&self) -> &[(Range<usize>, &str)] {
        &self.marks.runs
    }
}
