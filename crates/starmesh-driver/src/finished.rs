//! Labelling a finished table whole.

use std::collections::HashMap;

use starmesh::{Propagator, Value};

use crate::{Answered, Keys, Rows};

/// Tells a propagator the names of the columns, which may have none, and the rate of the rows if they are sound.
pub fn describe_input(propagator: Propagator, names: &[String], sound_rate: Option<f64>) -> Propagator {
    sound_rate.into_iter().fold(propagator.column_names(names.into()), Propagator::sound_rate)
}

/// Labels all of `rows` at once. Each key has a graph of its own, unless `keys` share their labels.
pub fn propagate<T: Value>(propagator: Propagator, rows: &Rows<T>, keys: Keys) -> starmesh::Result<Answered> {
    let propagator = propagator.ranges(rows.labels_are_ranges);
    let done = if rows.keys.is_empty() && rows.breaks.is_empty() {
        propagator.propagate(rows.values, rows.width, &rows.labels)
    } else {
        let mut ids = SeriesIds::new(keys);
        let places = (0..rows.len()).map(|place| ids.of(place, rows.key(place), rows.follows_break(place)));
        propagator.propagate_apart(rows.values, rows.width, &rows.labels, &Vec::from_iter(places))
    }?;
    Ok(done.into())
}

/// Gives rows, in order, their graph, and their unbroken series, which goes by the place of its first row.
pub(crate) struct SeriesIds<'a> {
    keys: Keys,
    current: HashMap<&'a str, (usize, usize)>,
}

impl<'a> SeriesIds<'a> {
    pub(crate) fn new(keys: Keys) -> Self {
        Self { keys, current: HashMap::new() }
    }

    pub(crate) fn of(&mut self, place: usize, key: &'a str, follows_break: bool) -> (usize, usize) {
        let new = (if self.keys == Keys::Apart { self.current.len() } else { 0 }, place);
        let (graph, series) = self.current.entry(key).or_insert(new);
        if follows_break {
            *series = place;
        }
        (*graph, *series)
    }
}
