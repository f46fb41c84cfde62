//! A table's rows, sorted into groups and series, and its answers put back in the table's order.

use std::ops::Range;

use super::series::{Mark, Series};
use crate::classes::Classes;
use crate::learner::Stretches;
use crate::rows::Rows;

/// The rows of one series, as runs of consecutive rows of the table.
#[derive(Clone, Debug)]
pub(super) struct Strand(Vec<Range<usize>>);

/// Sorts rows by their `(group, series)`, and gives the strands of each group.
pub(super) fn groups(places: &[(usize, usize)]) -> Vec<Vec<Strand>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for run in places.chunk_by(|a, b| a == b) {
        let start = runs.last().map_or(0, |before| before.end);
        runs.push(start..start + run.len());
    }
    runs.sort_by_key(|run| places[run.start]);
    let strands = |group: &[Range<usize>]| {
        group.chunk_by(|a, b| places[a.start] == places[b.start]).map(|runs| Strand(runs.to_vec())).collect()
    };
    runs.chunk_by(|a, b| places[a.start].0 == places[b.start].0).map(strands).collect()
}

impl Strand {
    pub(super) fn whole(rows: usize) -> Self {
        Self(std::iter::once(0..rows).collect())
    }

    /// A copy of its values, unless they lie together in the table.
    pub(super) fn gather(&self, table: Rows<'_>) -> Option<Vec<f64>> {
        (self.0.len() > 1).then(|| {
            let mut values = Vec::new();
            self.0.iter().for_each(|run| table.slice(run.clone()).append_to(&mut values));
            values
        })
    }

    pub(super) fn series<'a>(
        &self,
        table: Rows<'a>,
        gathered: Option<&'a [f64]>,
        labels: &[Option<&str>],
        classes: &Classes,
    ) -> Series<'a> {
        let (mut marks, mut start) = (Vec::<Mark>::new(), 0);
        for run in self.0.iter().flat_map(|run| labels[run.clone()].chunk_by(|a, b| a == b)) {
            let rows = start..start + run.len();
            start = rows.end;
            let Some(class) = run[0].and_then(|name| classes.find(name)) else { continue };
            match marks.last_mut().filter(|mark| (mark.rows.end, mark.class) == (rows.start, class)) {
                Some(mark) => mark.rows.end = rows.end,
                None => marks.push(Mark { rows, class }),
            }
        }
        let rows = gathered.map_or(table.slice(self.0[0].clone()), |values| Rows::whole(values, table.width));
        Series { rows, marks }
    }

    /// Turns its own row numbers, asked for in rising order, into the table's.
    pub(super) fn numbering(&self) -> impl FnMut(usize) -> usize {
        let (mut run, mut passed) = (0, 0);
        move |row| {
            while row >= passed + self.0[run].len() {
                (passed, run) = (passed + self.0[run].len(), run + 1);
            }
            self.0[run].start + row - passed
        }
    }
}

/// One list of answers for the whole table, from those of each strand.
pub(super) fn interleave(mut answered: Vec<(&Strand, Stretches)>) -> Stretches {
    if answered.len() == 1 {
        return answered.remove(0).1;
    }
    // Each run of the table, its strand, and its first row there.
    let mut runs = Vec::new();
    for (index, (strand, _)) in answered.iter().enumerate() {
        strand.0.iter().fold(0, |first, run| {
            runs.push((run, index, first));
            first + run.len()
        });
    }
    runs.sort_unstable_by_key(|(run, ..)| run.start);
    let mut all = Stretches::default();
    for (run, index, first) in runs {
        let own = &answered[index].1;
        let mut stretch = own.ends.partition_point(|&end| end <= first);
        while all.rows() < run.end {
            all.push_from(&own.verdicts, stretch, run.end.min(run.start + own.ends[stretch] - first));
            stretch += 1;
        }
    }
    all
}
