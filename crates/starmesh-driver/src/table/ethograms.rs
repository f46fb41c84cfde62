//! A finished table's events or marks, as bouts in time.

use std::ops::Range;

use indexmap::IndexMap;
use starmesh::same_class;

use super::{Marks, Table};
use crate::{Bout, Ethogram, Origin, Unit};

/// The places of a bout's first and last rows, its class, and its confidence.
pub(crate) type Stretch<'a> = ([usize; 2], &'a str, f64);

/// The rows of one key: the places of each run of them, and how many came before it.
#[derive(Default)]
struct KeyRuns(Vec<(Range<usize>, usize)>);

impl KeyRuns {
    fn len(&self) -> usize {
        self.0.last().map_or(0, |(places, before)| before + places.len())
    }

    /// How many of its rows come before a place.
    fn rank(&self, place: usize) -> usize {
        let earlier = &self.0[..self.0.partition_point(|(places, _)| places.start < place)];
        earlier.last().map_or(0, |(places, before)| before + place.min(places.end) - places.start)
    }
}

impl Table {
    /// One for each key. The `stretches` are in order of their starts, and those of no class in `classes` are left out.
    pub(crate) fn ethograms<'a>(
        &self,
        stretches: impl Iterator<Item = Stretch<'a>>,
        marks: &Marks,
        classes: &[String],
        origin: &Origin,
    ) -> Vec<Ethogram> {
        let mut keys = IndexMap::<&str, (KeyRuns, Vec<Stretch>)>::new();
        let whole = (self.keys.distinct() == 0).then_some((0..self.len(), &*origin.key));
        for (places, key) in self.keys.runs(self.len()).chain(whole) {
            let (runs, _) = keys.entry(key).or_default();
            runs.0.push((places, runs.len()));
        }
        for stretch in stretches {
            keys.entry(self.keys.at(stretch.0[0]).unwrap_or(&origin.key)).or_default().1.push(stretch);
        }
        let ethogram = |(key, (runs, stretches)): (&str, (KeyRuns, Vec<Stretch>))| {
            let (mut bouts, mut edges) = (Vec::<Bout>::new(), Vec::new());
            for ([first, last], class, confidence) in stretches {
                let Some(class) = classes.iter().position(|known| same_class(known, class)) else { continue };
                let rows = runs.rank(first) as u64..runs.rank(last + 1) as u64;
                let touches = bouts.last().is_some_and(|before| before.rows.end == rows.start);
                let follows = touches && self.breaks.binary_search(&first).is_err();
                let marked = marked_rows(marks, &runs, first..last + 1);
                bouts.push(Bout {
                    class,
                    span: rows.start as f64..rows.end as f64,
                    rows,
                    confidence,
                    marked,
                    follows,
                });
                edges.push([first, last]);
            }
            let mut ethogram =
                Ethogram { key: key.into(), unit: Unit::Rows, length: runs.len() as f64, bouts };
            origin.rate.inspect(|&rate| self.put_in_time(&mut ethogram, &runs, &edges, rate, origin));
            ethogram
        };
        keys.into_iter().map(ethogram).collect()
    }

    /// Turns rows into seconds: by their times, or by the rate where those do not run forward.
    fn put_in_time(
        &self,
        ethogram: &mut Ethogram,
        runs: &KeyRuns,
        edges: &[[usize; 2]],
        rate: f64,
        origin: &Origin,
    ) {
        let seconds =
            |place| origin.stream.seconds_at(self.time_at(place).as_deref(), self.row_at(place) as u64);
        let by_times = || {
            let (first, last) = (runs.0.first()?.0.start, runs.0.last()?.0.end.checked_sub(1)?);
            let places = [first].into_iter().chain(edges.iter().flatten().copied()).chain([last]);
            places
                .map(seconds)
                .collect::<Option<Vec<_>>>()
                .filter(|times| times.is_sorted() && !origin.starts_again)
        };
        let Ethogram { unit, length, bouts, .. } = ethogram;
        *unit = Unit::Seconds;
        let times = by_times();
        let Some([zero, inner @ .., last]) = times.as_deref() else {
            *length /= rate;
            return bouts
                .iter_mut()
                .for_each(|bout| bout.span = bout.span.start / rate..bout.span.end / rate);
        };
        *length = last - zero + rate.recip();
        let (mut next, mut is_followed) = (*length, false);
        for (bout, [start, last]) in bouts.iter_mut().zip(inner.as_chunks().0).rev() {
            bout.span = start - zero..if is_followed { next } else { next.min(last - zero + rate.recip()) };
            (next, is_followed) = (bout.span.start, bout.follows);
        }
    }
}

/// How many of a key's rows at these places are marked.
fn marked_rows(marks: &Marks, runs: &KeyRuns, places: Range<usize>) -> u64 {
    let later = &marks.runs[marks.runs.partition_point(|(run, _)| run.end <= places.start)..];
    let within = later.iter().map(|(run, _)| run).take_while(|run| run.start < places.end);
    within
        .map(|run| (runs.rank(run.end.min(places.end)) - runs.rank(run.start.max(places.start))) as u64)
        .sum()
}
