//! How like the marked recordings another is.
//!
//! Another subject moves the features' means and spreads, but they still rise and fall together as they did.
//! In another kind of recording they do not. So a change in their correlations counts for most.

use super::framed::Framed;
use crate::frames::{Framer, Role};
use crate::kernel::dot;
use crate::labels::Passage;
use crate::matrix::{Matrix, evenly, quantile};
use crate::rows::{Rows, rows_at};

/// The most frames, or rows, that stand for a recording.
const SAMPLES: usize = 2048;
const LEAST_DEVIATION: f32 = 0.05;
/// What a shift of one deviation in every mean adds to the distance.
const OF_SHIFT: f32 = 0.35;
/// The correlations of a recording that is so many typical bouts long are half chance.
const FEW_BOUTS: f32 = 2.0;
/// A column is dead if its whole range is within this share of its median step in the marked recordings.
const STILL: f64 = 0.01;
/// Confidence holds up to the first distance, and nothing is left of it at the second.
const FADING: [f64; 2] = [0.8, 1.3];

/// How like the marked recordings of a study another is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Likeness {
    /// From the nearest of them. It is about 0.4 for another subject, and over 1 for another kind of recording.
    pub distance: f64,
    /// The columns that keep changing in the marked recordings, and are constant or missing throughout this one.
    /// Any adds 1 to the distance.
    pub dead_columns: Vec<usize>,
    /// Whether most of it is one bout, far longer than any of that class that was marked. That adds 0.5.
    pub is_one_bout: bool,
}

impl Likeness {
    /// Of a recording that has no reading in any of so many columns.
    pub(crate) fn of_nothing(columns: usize) -> Self {
        Self { distance: 2.0, dead_columns: (0..columns).collect(), is_one_bout: false }
    }

    pub(super) fn in_one_bout(self) -> Self {
        Self { distance: self.distance + 0.5, is_one_bout: true, ..self }
    }

    /// Whether it is probably of another kind, so that its answers are not to be trusted.
    pub fn is_unlike(&self) -> bool {
        self.distance >= 1.0
    }

    /// How far an engine's confidence holds for it, from 0 to 1.
    pub(super) fn familiarity(&self) -> f32 {
        ((FADING[1] - self.distance) / (FADING[1] - FADING[0])).clamp(0.0, 1.0) as f32
    }
}

/// What the marked recordings are like.
#[derive(Debug)]
pub(super) struct Reference {
    features: Vec<usize>,
    recordings: Vec<Statistics>,
    /// Each column that keeps changing, with the range within which it is dead.
    ranges: Vec<(usize, f64)>,
    /// The frames of a typical bout.
    bout: f32,
}

#[derive(Debug)]
struct Statistics {
    means: Vec<f32>,
    deviations: Vec<f32>,
    correlations: Vec<f32>,
}

impl Reference {
    pub(super) fn new(framer: &Framer, framed: &Framed, passages: &[Passage<'_>]) -> Self {
        // The last part only counts missing values.
        let parts = framer.parts.iter().rev().skip(1).filter(|part| part.role != Role::Texture);
        let features: Vec<_> = parts.flat_map(|part| part.span.clone()).collect();
        let recordings = framed.runs.chunk_by(|a, b| a.series == b.series).map(|runs| {
            Statistics::of(framed, runs[0].frames.start..runs[runs.len() - 1].frames.end, &features)
        });
        let runs: Vec<_> = passages.iter().map(|passage| passage.rows).collect();
        let ranges = framer.columns().into_iter().map(|column| (column, STILL * median_step(&runs, column)));
        let ranges = ranges.filter(|&(_, range)| range > 0.0).collect();
        Self { recordings: recordings.collect(), features, ranges, bout: framer.scales.bout() }
    }

    /// Of a recording with these series, and these of their frames.
    pub(super) fn measure(&self, framed: &Framed, all: &[Passage<'_>]) -> Likeness {
        let own = Statistics::of(framed, 0..framed.len(), &self.features);
        let bouts = framed.len() as f32 / self.bout;
        let certainty = (bouts / (bouts + FEW_BOUTS)).sqrt();
        let distances = self.recordings.iter().map(|marked| own.distance_from(marked, certainty));
        let dead = self.ranges.iter().filter(|&&(column, range)| stays_within(range, all, column));
        let dead_columns: Vec<_> = dead.map(|&(column, _)| column).collect();
        let distance = distances.fold(f32::MAX, f32::min) + f32::from(!dead_columns.is_empty());
        Likeness { distance: distance.into(), dead_columns, is_one_bout: false }
    }
}

impl Statistics {
    fn of(framed: &Framed, frames: std::ops::Range<usize>, features: &[usize]) -> Self {
        let sample = evenly(frames.len(), SAMPLES).map(|at| framed.frames.row(frames.start + at));
        let values = sample.flat_map(|frame| features.iter().map(|&feature| frame[feature]));
        let mut points = Matrix::of(values.collect(), features.len());
        let (means, mut deviations) = points.clone().moments();
        deviations.iter_mut().for_each(|deviation| *deviation += LEAST_DEVIATION);
        points.centre();
        for point in points.rows_mut() {
            point.iter_mut().zip(&deviations).for_each(|(value, deviation)| *value /= deviation);
        }
        Self { means, deviations, correlations: points.scatter() }
    }

    /// `certainty` says how far its own correlations are to be believed.
    fn distance_from(&self, marked: &Self, certainty: f32) -> f32 {
        let change = self.correlations.iter().zip(&marked.correlations).map(|(a, b)| (a - b).powi(2));
        let change = change.sum::<f32>() / dot(&marked.correlations, &marked.correlations).max(1.0);
        let shifts = self.means.iter().zip(&marked.means).zip(&marked.deviations);
        let shift = shifts.map(|((a, b), deviation)| ((a - b) / deviation).powi(2)).sum::<f32>();
        certainty * change.sqrt() + OF_SHIFT * (shift / self.means.len() as f32).sqrt()
    }
}

/// From one row to the next. A missing value makes no step.
fn median_step(runs: &[Rows<'_>], column: usize) -> f64 {
    let step =
        |(run, row): (Rows<'_>, usize)| run.value(row, column) - run.value(row.saturating_sub(1), column);
    quantile(rows_at(runs, SAMPLES).map(|at| (step(at).abs() as f32).max(0.0)).collect(), 0.5).into()
}

fn stays_within(range: f64, all: &[Passage<'_>], column: usize) -> bool {
    let values = all.iter().flat_map(|own| (0..own.rows.len).map(move |row| own.rows.value(row, column)));
    let mut values = values.filter(|value| !value.is_nan());
    let first = values.next().unwrap_or_default();
    values.all(|value| (value - first).abs() <= range)
}
