//! The states that recordings show, for a user who has marked few of them or none.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Kind, Recording, Study, resample};
use crate::labels::{Census, Classes, Passage};
use crate::novelty::discovery::{State, Visit, discover};
use crate::propagate::dropouts::Readings;
use crate::propagate::series::Series;
use crate::rows::OwnedRows;
use crate::rows::missing::{BRIDGED, spells};
use crate::{Propagator, Reason, Result};

/// How many of a state's stretches are offered as its marks.
const TYPICAL: usize = 3;

/// A state that [`Propagator::find_states`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundState {
    /// All of it, in order.
    pub stretches: Vec<FoundStretch>,
    /// One to three of those that would make good marks, the most typical first.
    pub typical: Vec<FoundStretch>,
    /// The marked class that it is most like, if there is any.
    pub nearest: Option<String>,
    /// Up to three columns in which it differs from that class, or else from the other states.
    pub reasons: Vec<Reason>,
}

/// Consecutive rows of a [`FoundState`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundStretch {
    /// The place of their recording among those that were given.
    pub recording: usize,
    /// Their numbers within it.
    pub rows: Range<usize>,
}

impl FoundState {
    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.rows.len()).sum()
    }
}

impl Propagator {
    /// Finds the states of some recordings of one kind, largest first. It needs no marks, and no option bears on it.
    ///
    /// States that the marked classes or the background cover are left out, and marked rows are in none.
    ///
    /// ```
    /// use starmesh::study::Recording;
    /// use starmesh::{Options, Propagator};
    ///
    /// let loudness = |row: usize| if row / 500 % 2 == 0 { 0.1 } else { 3.0 };
    /// let motor: Vec<f64> = (0..4000).map(|row| (row as f64).sin() * loudness(row)).collect();
    /// let propagator = Propagator::new(&Options::new().auto_window())?;
    ///
    /// let states = propagator.find_states(&[Recording::new(&motor, 1)?])?;
    /// assert_eq!(states.iter().map(|state| state.stretches.len()).collect::<Vec<_>>(), [4, 4]);
    /// # Ok::<(), starmesh::Error>(())
    /// ```
    pub fn find_states(&self, recordings: &[Recording<'_>]) -> Result<Vec<FoundState>> {
        let Some(kind) = recordings.first().map(Recording::kind) else { return Ok(Vec::new()) };
        let rate = recordings.iter().filter_map(|recording| recording.rate).reduce(f64::min);
        let (medium, mut classes) = (Study::new(self.clone()).medium(kind, rate), Classes::default());
        medium.check(kind.width())?;
        if let Some(name) = &self.background {
            classes.check_background(name, &self.config)?;
            classes.set_background(name);
        }
        let (mixed, mut parts) = (Vec::from_iter(recordings.iter().map(Recording::mixed_down)), Vec::new());
        for (number, (recording, mixed)) in recordings.iter().zip(&mixed).enumerate() {
            kind.check(recording.kind())?;
            let (mut first, ratio) = (0, resample::ratio(recording.rate, rate));
            let group = recording.series(mixed.as_deref(), &mut classes, &self.config)?;
            resample::check(recording.rate, rate)?;
            for series in group {
                let start = first;
                first += series.rows.len;
                parts.extend(Part::new(number, start, series, ratio, kind));
            }
        }
        let all = Vec::from_iter(parts.iter().enumerate().map(|(number, part)| part.as_read(number)));
        let mut census = Census::new(classes.len(), classes.background());
        all.iter().for_each(|series| census.add(&series.marks));
        let states = discover(&all, &census, &medium, self.effort.threads);
        let mut found = Vec::from_iter(states.iter().filter_map(|state| present(state, &parts, &classes)));
        found.sort_by_cached_key(|state| Reverse(state.rows()));
        Ok(found)
    }
}

fn present(state: &State, parts: &[Part<'_>], classes: &Classes) -> Option<FoundState> {
    let placed = |visit: &Visit| {
        let oddness = visit.oddness;
        parts[visit.series].stretches(&visit.rows).into_iter().map(move |stretch| (stretch, oddness))
    };
    let mut all = Vec::from_iter(state.visits.iter().flat_map(placed));
    let stretches = all.iter().map(|(stretch, _)| stretch.clone()).collect();
    // The shorter half are more often mistakes, or cut off.
    all.sort_by_cached_key(|(stretch, _)| Reverse(stretch.rows.len()));
    let least = all.first().map(|_| all[all.len() / 2].0.rows.len())?;
    all.retain(|(stretch, _)| stretch.rows.len() >= least);
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    Some(FoundState {
        stretches,
        typical: all.into_iter().take(TYPICAL).map(|(stretch, _)| stretch).collect(),
        nearest: state.nearest.map(|class| classes.names()[class].clone()),
        reasons: state.reasons.iter().collect(),
    })
}

/// An unbroken part of a recording. It is read without its dropouts, at the rate of the slowest recording.
struct Part<'a> {
    recording: usize,
    /// The number of its first row there.
    first: usize,
    /// With the marks as they are read.
    series: Series<'a>,
    /// The rows as they are read, if those differ.
    copy: Option<OwnedRows>,
    /// The rows of each run of readings, and how many readings come before it.
    readings: Vec<(Range<usize>, usize)>,
    /// The marks and the long dropouts, which are in no state, in order of their starts. They do not overlap.
    holes: Vec<Range<usize>>,
}

impl<'a> Part<'a> {
    /// There is none without a reading.
    fn new(
        recording: usize,
        first: usize,
        series: Series<'a>,
        ratio: Option<f64>,
        kind: Kind,
    ) -> Option<Self> {
        let without_dropouts = Readings::new(std::slice::from_ref(&series), None);
        let read = without_dropouts.series().pop()?;
        let copy = match ratio {
            Some(ratio) => Some(resample::rows(read.rows, ratio, kind)),
            None => (read.rows.len < series.rows.len).then(|| read.rows.into()),
        };
        let rows = copy.as_ref().map_or(series.rows, OwnedRows::rows);
        let marks = resample::marks(&read.marks, ratio.unwrap_or(1.0));
        let marks = Series::of(&Passage::among(&marks, 0, 0, rows)).marks;

        let (mut readings, mut count) = (Vec::new(), 0);
        let mut holes = Vec::from_iter(series.marks.iter().map(|mark| mark.rows.clone()));
        for spell in spells(series.rows) {
            if !spell.is_dropout {
                readings.push((spell.rows.clone(), count));
                count += spell.rows.len();
            } else if spell.rows.len() as u64 > BRIDGED {
                holes.push(spell.rows);
            }
        }
        holes.sort_by_cached_key(|hole| hole.start);
        holes.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        Some(Self { recording, first, series: Series { rows: series.rows, marks }, copy, readings, holes })
    }

    fn as_read(&self, number: usize) -> Passage<'_> {
        Passage {
            rows: self.copy.as_ref().map_or(self.series.rows, OwnedRows::rows),
            ..self.series.whole(number)
        }
    }

    /// Where some of the rows that were read lie in the recording, but for the holes.
    fn stretches(&self, read: &Range<usize>) -> Vec<FoundStretch> {
        let count = self.readings.last().map_or(0, |(rows, before)| before + rows.len());
        let ratio = self.copy.as_ref().map_or(1.0, |copy| count as f64 / copy.rows().len as f64);
        let [start, end] = [read.start, read.end].map(|row| resample::row(row, ratio).min(count));
        if start == end {
            return Vec::new();
        }
        let [mut start, last] = [start, end - 1].map(|reading| {
            let (rows, before) = &self.readings[self.readings.partition_point(|run| run.1 <= reading) - 1];
            rows.start + reading - before
        });
        let later = &self.holes[self.holes.partition_point(|hole| hole.end <= start)..];
        let holes = later.iter().take_while(|hole| hole.start <= last).cloned();
        let between = |hole: Range<usize>| std::mem::replace(&mut start, hole.end)..hole.start;
        let kept =
            holes.chain(std::iter::once(last + 1..last + 1)).map(between).filter(|rows| !rows.is_empty());
        let stretch = |rows: Range<usize>| FoundStretch {
            recording: self.recording,
            rows: self.first + rows.start..self.first + rows.end,
        };
        kept.map(stretch).collect()
    }
}
