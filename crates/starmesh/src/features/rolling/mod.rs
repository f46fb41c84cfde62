//! Features of a recording that roll along with its rows, at a cost that does not depend on the window.
//!
//! Rows are summed a *tick* at a time, and a point pools the last few ticks.

mod columns;
mod kernels;
mod level;
mod resonators;
mod spectrum;

use std::fmt::Debug;
use std::ops::Range;

pub(crate) use columns::{Columns, is_orderless};
pub(crate) use spectrum::{Ringing, Spectrum};

use crate::kernel::vectorised;
use crate::rows::Rows;
use kernels::Kernels;
use level::Level;
use resonators::Resonators;

/// How many kinds of feature describe a point.
pub(crate) const KINDS: usize = 4;
/// How many stretches of the marks set the kinds' thresholds.
const SAMPLES: usize = 32;

/// A kind of feature. It reads rows of standardised columns, and its caller holds its memory.
trait Kind: Debug + Send + Sync {
    fn width(&self) -> usize;

    /// Its memory at the start of a run of rows, as if the first had always been there.
    fn start(&self, row: &[f32]) -> Vec<f32>;

    /// Adds the values of each row to `sums`. `clock` counts the rows of the run before these.
    fn add(&self, rows: &[f32], clock: usize, memory: &mut [f32], sums: &mut [f32]);

    /// Turns a window's mean values into features.
    fn finish(&self, _means: &mut [f32]) {}

    /// The variance under which a difference in one of its features means nothing.
    fn resolution(&self) -> f32 {
        0.0
    }
}

/// The time scales of a description.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pace {
    /// Rows a tick.
    pub(crate) hop: usize,
    /// Ticks a point.
    pub(crate) pooled: usize,
    /// The longest pattern that a feature follows, in rows.
    pub(crate) reach: usize,
}

impl Pace {
    pub(crate) fn window(self) -> usize {
        self.hop * self.pooled
    }

    /// The rows that must pass before a point owes nothing to the start of its run.
    pub(crate) fn warm_up(self) -> usize {
        self.window() + self.reach
    }
}

/// Turns runs of rows into points.
#[derive(Debug)]
pub(crate) struct Lens {
    pub(crate) pace: Pace,
    pub(crate) columns: Columns,
    kinds: [Box<dyn Kind>; KINDS],
    /// Where each kind's features lie in a point.
    spans: [Range<usize>; KINDS],
}

/// A lens's place in one run of rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// The standardised rows of the unfinished tick.
    pending: Vec<f32>,
    memories: [Vec<f32>; KINDS],
    /// The sums of the last ticks, as a ring.
    sums: Vec<f32>,
    ticks: usize,
    point: Vec<f32>,
}

impl Lens {
    /// `marked` has the runs of rows that labels describe, and must not be empty.
    pub(crate) fn new(pace: Pace, columns: Columns, marked: &[Rows<'_>]) -> Self {
        let samples = samples(&columns, marked, pace);
        let (width, reach) = (columns.len(), pace.reach);
        let kinds: [Box<dyn Kind>; KINDS] = [
            Box::new(Level::new(width)),
            Box::new(Resonators::new(width, reach, &samples)),
            Box::new(Kernels::of_shapes(width, reach, &samples)),
            Box::new(Kernels::of_postures(width, reach, &samples)),
        ];
        let mut end = 0;
        let spans = kinds.each_ref().map(|kind| {
            end += kind.width();
            end - kind.width()..end
        });
        Self { pace, columns, kinds, spans }
    }

    pub(crate) fn width(&self) -> usize {
        self.spans[KINDS - 1].end
    }

    /// Where one kind's features lie in a point, and the variance under which they mean nothing.
    pub(crate) fn kind(&self, kind: usize) -> (Range<usize>, f32) {
        (self.spans[kind].clone(), self.kinds[kind].resolution())
    }

    /// How many more rows make a point. A run's first row is a tick by itself, so every row has a point.
    pub(crate) fn rows_due(&self, cursor: &Cursor) -> usize {
        if cursor.ticks == 0 { 1 } else { self.pace.hop - cursor.pending.len() / self.columns.len() }
    }

    /// Takes at most [`rows_due`](Self::rows_due) rows, and gives the point that they complete.
    pub(crate) fn push<'a>(&self, cursor: &'a mut Cursor, rows: Rows<'_>) -> Option<&'a [f32]> {
        let is_whole = rows.len == self.rows_due(cursor);
        self.columns.standardise(rows, &mut cursor.pending);
        is_whole.then(|| self.tick(cursor))
    }

    /// Calls `each` with every point of a run, and the number of rows up to it.
    pub(crate) fn describe(&self, run: Rows<'_>, mut each: impl FnMut(usize, &[f32])) {
        let (mut cursor, mut start) = (Cursor::default(), 0);
        for end in (1..=run.len).step_by(self.pace.hop) {
            self.push(&mut cursor, run.slice(start..end)).into_iter().for_each(|point| each(end, point));
            start = end;
        }
    }

    fn tick<'a>(&self, cursor: &'a mut Cursor) -> &'a [f32] {
        let Cursor { pending, memories, sums, ticks, point } = cursor;
        let (Pace { hop, pooled, .. }, width) = (self.pace, self.width());
        if *ticks == 0 {
            *memories = self.kinds.each_ref().map(|kind| kind.start(pending));
            (*sums, *point) = (vec![0.0; pooled * width], vec![0.0; width]);
        }
        let newest = &mut sums[*ticks % pooled * width..][..width];
        newest.fill(0.0);
        let clock = (*ticks * hop + 1).saturating_sub(hop);
        for ((kind, span), memory) in self.kinds.iter().zip(&self.spans).zip(memories) {
            kind.add(pending, clock, memory, &mut newest[span.clone()]);
        }
        let per_row = 1.0 / (*ticks * hop + 1).min(pooled * hop) as f32;
        vectorised(
            #[inline(always)]
            || {
                point.fill(0.0);
                for tick in sums.chunks_exact(width) {
                    point.iter_mut().zip(tick).for_each(|(mean, sum)| *mean += sum * per_row);
                }
            },
        );
        self.kinds.iter().zip(&self.spans).for_each(|(kind, span)| kind.finish(&mut point[span.clone()]));
        pending.clear();
        *ticks += 1;
        point
    }
}

/// The places of up to `most` things, spread evenly through `len` of them.
pub(crate) fn evenly(len: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let taken = len.min(most);
    (0..taken).map(move |n| (2 * n + 1) * len / (2 * taken))
}

/// Standardised stretches of up to twice the reach, whose ends are spread evenly through the runs.
fn samples(columns: &Columns, runs: &[Rows<'_>], pace: Pace) -> Vec<Vec<f32>> {
    let len = 2 * pace.reach;
    let sample = |(run, row): (Rows<'_>, usize)| {
        let (end, mut values) = ((row + 1).max(len.min(run.len)), Vec::new());
        columns.standardise(run.slice(end.saturating_sub(len)..end), &mut values);
        values
    };
    rows_at(runs, SAMPLES).map(sample).collect()
}

/// Up to `most` rows spread evenly through the runs, each as its run and its place there.
pub(crate) fn rows_at<'a>(runs: &[Rows<'a>], most: usize) -> impl Iterator<Item = (Rows<'a>, usize)> {
    let (mut run, mut before) = (0, 0);
    evenly(runs.iter().map(|run| run.len).sum(), most).map(move |row| {
        while row >= before + runs[run].len {
            before += runs[run].len;
            run += 1;
        }
        (runs[run], row - before)
    })
}
