//! Columns that have no value in a file's first rows.

use std::collections::BTreeMap;

use super::{Reader, Record, Step};

/// How many of a column's cells are enough to tell what it holds.
const CELLS: usize = 32;
const BYTES: usize = 32 << 20;

/// For some columns, the first rows that have a value in them.
pub(crate) type LateRows = BTreeMap<usize, Vec<Record>>;

/// Reads on until each of `columns` has shown enough. A fault is left for the real reading to report.
pub(crate) fn late_rows(
    mut reader: Box<dyn Reader>,
    mut columns: Vec<usize>,
    has_value: impl Fn(&Record, usize) -> bool,
) -> LateRows {
    let (mut found, mut record, mut bytes) = (LateRows::new(), Record::default(), 0);
    while !columns.is_empty() && bytes < BYTES {
        match reader.read(&mut record, true) {
            Ok(Step::Row) => {}
            Ok(Step::Bad(_)) => continue,
            _ => break,
        }
        columns.retain(|&column| {
            if !has_value(&record, column) {
                return true;
            }
            let rows = found.entry(column).or_default();
            rows.push(record.clone());
            bytes += record.bytes();
            rows.len() < CELLS
        });
    }
    found
}
