//! Labelling a finished table whole.

use std::collections::HashMap;

use indexmap::IndexMap;
use starmesh::{Propagator, Value};

use crate::{Answered, Keys, Rows};

/// Labels all of `rows` at once. Each key has a graph of its own, unless `keys` share their labels.
pub fn propagate<T: Value>(propagator: Propagator, rows: &Rows<T>, keys: Keys) -> starmesh::Result<Answered> {
    let propagator = propagator.ranges(rows.labels_are_ranges);
    let done = if rows.keys.is_empty() && rows.breaks.is_empty() {
        propagator.propagate(rows.values, rows.width, &rows.labels)
    } else {
        propagator.propagate_apart(rows.values, rows.width, &rows.labels, &graphs_and_series(rows, keys))
    }?;
    Ok(done.into())
}

/// Each row's graph, and its unbroken series, which goes by the place of its first row.
fn graphs_and_series<T>(rows: &Rows<T>, keys: Keys) -> Vec<(usize, usize)> {
    let mut current = HashMap::new();
    let of_row = |place| {
        let new = (if keys == Keys::Apart { current.len() } else { 0 }, place);
        let (graph, series) = current.entry(rows.key(place)).or_insert(new);
        if rows.follows_break(place) {
            *series = place;
        }
        (*graph, *series)
    };
    (0..rows.len()).map(of_row).collect()
}

/// How much of a finished table one prediction has.
#[derive(Debug, Clone, Copy, Default)]
pub struct ClassTotal {
    /// Its rows.
    pub rows: u64,
    /// Its events.
    pub bouts: u64,
}

/// The total of each prediction, in the order first predicted.
pub fn totals(answered: &Answered) -> IndexMap<&str, ClassTotal> {
    let mut totals = IndexMap::<_, ClassTotal>::new();
    answered.events().for_each(|(_, event)| totals.entry(event.class).or_default().bouts += 1);
    let mut predictions = answered.iter().filter_map(|answer| answer.prediction()).peekable();
    while let Some(class) = predictions.next() {
        let more = std::iter::from_fn(|| predictions.next_if_eq(&class)).count();
        totals.entry(class).or_default().rows += 1 + more as u64;
    }
    totals
}
