//! A column of classes for each tier, as ELAN can export them.

use crate::labels::table::Rows;
use crate::labels::{LabelTable, titles};
use crate::names;

/// Turns such a table into one with a row for each annotation, and a column that names its tier.
pub(in crate::labels) fn melt(table: &mut LabelTable) {
    let is_time = |name: &String| {
        ["Begin Time - ", "End Time - ", "Duration - "].iter().any(|own| name.starts_with(own))
    };
    let is_kept = |&column: &usize| {
        let name = &table.names[column];
        is_time(name) || name.is_empty() || titles::names_files(name)
    };
    let is_long = table.names.iter().any(|name| names::same(name, "tier") || names::same(name, "annotation"));
    let (kept, tiers): (Vec<_>, Vec<_>) = (0..table.names.len()).partition(is_kept);
    if !table.names.iter().any(is_time) || is_long {
        return;
    }
    let mut rows = Rows::new();
    for &tier in &tiers {
        for (position, cells) in table.rows.iter().filter(|(_, cells)| !cells[tier].is_empty()) {
            let cells = kept.iter().map(|&column| &cells[column]).chain([&table.names[tier], &cells[tier]]);
            rows.push((*position, cells.cloned().collect()));
        }
    }
    if !rows.is_empty() {
        let names = kept.iter().map(|&column| &*table.names[column]).chain(["tier", "label"]);
        (table.names, table.rows) = (names.map(str::to_owned).collect(), rows);
        (table.class, table.is_class_named, table.key) = (kept.len() + 1, true, None);
    }
}
