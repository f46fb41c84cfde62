//! A table's rows, sorted into groups and series, and its answers put back in the table's order.

use std::collections::BTreeMap;
use std::ops::Range;

use super::series::Series;
use crate::labels::{Classes, Mark};
use crate::rows::Rows;
use crate::verdicts::Stretches;

/// Consecutive rows of a table that have one label, or none, and belong to one series.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stretch<'a> {
    /// How many there are.
    pub rows: usize,
    /// Their class, if they are marked.
    pub label: Option<&'a str>,
    /// Their `(group, series)`: see [`Propagator::propagate_apart`](crate::Propagator::propagate_apart).
    pub place: (usize, usize),
}

/// Joins the rows that are alike.
pub(super) fn stretches<'a>(
    labels: &[Option<&'a str>],
    place_of: impl Fn(usize) -> (usize, usize),
) -> Vec<Stretch<'a>> {
    let mut stretches = Vec::<Stretch<'_>>::new();
    for (row, &label) in labels.iter().enumerate() {
        match (stretches.last_mut(), place_of(row)) {
            (Some(last), place) if (last.label, last.place) == (label, place) => last.rows += 1,
            (_, place) => stretches.push(Stretch { rows: 1, label, place }),
        }
    }
    stretches
}

/// The rows of one series, as runs of consecutive rows of the table, and its marks.
#[derive(Clone, Debug, Default)]
pub(super) struct Subtable {
    runs: Vec<Range<usize>>,
    marks: Vec<Mark>,
    pub(super) rows: usize,
}

/// Sorts rows by their `(group, series)`, and gives the subtables of each group.
pub(super) fn groups(stretches: &[Stretch<'_>], classes: &Classes) -> Vec<Vec<Subtable>> {
    let (mut groups, mut start) = (BTreeMap::<_, BTreeMap<_, Subtable>>::new(), 0);
    for &Stretch { rows, label, place: (group, series) } in
        stretches.iter().filter(|stretch| stretch.rows > 0)
    {
        let subtable = groups.entry(group).or_default().entry(series).or_default();
        subtable.push(start..start + rows, label.and_then(|name| classes.find(name)));
        start += rows;
    }
    groups.into_values().map(|group| group.into_values().collect()).collect()
}

impl Subtable {
    fn push(&mut self, run: Range<usize>, class: Option<usize>) {
        let rows = self.rows..self.rows + run.len();
        self.rows = rows.end;
        match self.runs.last_mut().filter(|last| last.end == run.start) {
            Some(last) => last.end = run.end,
            None => self.runs.push(run),
        }
        class.inspect(|&class| Mark { rows, class }.join_to(&mut self.marks));
    }

    /// A copy of its values, unless they lie together in the table.
    pub(super) fn gather(&self, table: Rows<'_>) -> Option<Vec<f64>> {
        (self.runs.len() > 1).then(|| {
            let mut values = Vec::new();
            self.runs.iter().for_each(|run| table.slice(run.clone()).append_to(&mut values));
            values
        })
    }

    pub(super) fn series<'a>(&self, table: Rows<'a>, gathered: Option<&'a [f64]>) -> Series<'a> {
        Series { rows: table.slice(self.runs[0].clone()).or_copy(gathered), marks: self.marks.clone() }
    }

    /// Turns its own row numbers, asked for in rising order, into the table's.
    pub(super) fn numbering(&self) -> impl FnMut(usize) -> usize {
        let (mut run, mut passed) = (0, 0);
        move |row| {
            while row >= passed + self.runs[run].len() {
                (passed, run) = (passed + self.runs[run].len(), run + 1);
            }
            self.runs[run].start + row - passed
        }
    }
}

/// One list of answers for the whole table, from those of each subtable.
pub(super) fn interleave(mut answered: Vec<(&Subtable, Stretches)>) -> Stretches {
    if answered.len() == 1 {
        return answered.remove(0).1;
    }
    // Each run of the table, its subtable, and its first row there.
    let mut runs = Vec::new();
    for (index, (subtable, _)) in answered.iter().enumerate() {
        subtable.runs.iter().fold(0, |first, run| {
            runs.push((run, index, first));
            first + run.len()
        });
    }
    runs.sort_by_cached_key(|(run, ..)| run.start);
    let mut all = Stretches::default();
    for (run, index, first) in runs {
        all.extend_from(&answered[index].1, first..first + run.len());
    }
    all
}
