//! Labels that come after their rows.

use std::ops::RangeInclusive;

use starmesh::Result;

use super::{Inner, Models};

impl Models {
    /// See [`starmesh::Model::teach`].
    pub fn teach(&mut self, key: &str, row: u64, class: &str) -> Result<()> {
        match &mut self.0 {
            Inner::One(model) => model.teach(row, class),
            Inner::Keyed(fleet) => fleet.teach(key, row, class),
        }
    }

    /// See [`starmesh::Model::teach_range`].
    pub fn teach_range(&mut self, key: &str, rows: RangeInclusive<u64>, class: &str) -> Result<()> {
        match &mut self.0 {
            Inner::One(model) => model.teach_range(rows, class),
            Inner::Keyed(fleet) => fleet.teach_range(key, rows, class),
        }
    }
}
