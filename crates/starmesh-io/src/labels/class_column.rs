//! Which column of a labels file holds the classes, where none is named so.

use super::{LabelTable, titles};
use crate::names;
use crate::values::{number, time};

/// Nothing if several could, or none.
pub(super) fn find(table: &LabelTable) -> Option<usize> {
    let is_place = |index: usize| match &table.ends {
        Some(ends) => ends.uses(index),
        None => table.names.get(index).is_some_and(|name| {
            names::same(name, "row") || names::is_time(name) || names::has_word(name, "epoch changed top")
        }),
    };
    if !(0..table.width()).any(is_place) {
        return None;
    }
    let is_filled = |index: usize| table.column(index).any(|cell| !number::is_missing(cell));
    let is_text = |&index: &usize| {
        table
            .column(index)
            .any(|cell| !number::is_missing(cell) && !number::is_number(cell) && !time::is_date(cell))
    };
    let mut rest: Vec<_> = (0..table.width())
        .filter(|&index| !is_place(index) && Some(index) != table.key && is_filled(index))
        .collect();
    // Who speaks is the class only if nothing else is.
    let tiers = table.track_columns();
    if rest.iter().any(|index| !tiers.contains(index) && !is_aside(table, *index)) {
        rest.retain(|index| !tiers.contains(index));
    }
    let texts: Vec<_> = rest.iter().copied().filter(is_text).collect();
    let named = || {
        titles::OTHER_CLASS_NAMES.split_whitespace().filter_map(|name| table.titled(&name.replace('_', " ")))
    };
    let by_name = || named().find(|index| rest.contains(index));
    let found = match (&rest[..], &texts[..]) {
        ([only], _) => Some(*only).filter(|&only| table.ends.is_none() || !is_beside_class(table, only)),
        // A tier or a speaker comes before the times, and the annotation after them.
        _ if table.names.is_empty() => texts
            .iter()
            .chain(rest.last())
            .find(|&&index| table.ends.as_ref().is_some_and(|ends| index > ends.end))
            .or(texts.last())
            .copied(),
        (_, [only]) => by_name().or(Some(*only).filter(|&index| !is_aside(table, index))),
        _ => by_name(),
    };
    // Marks may all have been left without a name.
    let empty = || named().find(|&index| table.column(index).all(str::is_empty));
    found.or_else(|| {
        empty().filter(|_| table.ends.is_some() && texts.iter().all(|&text| is_aside(table, text)))
    })
}

/// Whether the table is of ranges, and has nothing beside them that could be a class.
pub(super) fn is_lacking(table: &LabelTable) -> bool {
    let Some(ends) = table.ends.as_ref().filter(|_| !table.names.is_empty()) else { return false };
    (0..table.width())
        .all(|index| ends.uses(index) || Some(index) == table.key || is_beside_class(table, index))
}

/// Whether a column tells more of a range's place.
fn is_beside_class(table: &LabelTable, column: usize) -> bool {
    table.names.get(column).is_some_and(|name| {
        name.is_empty() && column == 0
            || titles::names_files(name)
            || names::has_word(name, "duration selection view channel freq")
    })
}

fn is_aside(table: &LabelTable, column: usize) -> bool {
    table.title(column).contains("comment") || is_beside_class(table, column)
}
