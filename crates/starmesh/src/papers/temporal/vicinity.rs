//! The points that a new point is joined to, and its distances to them.

use std::cell::Cell;
use std::ops::Range;

use crate::kernel::{PointSet, pairwise_fetching, spread, with_scratch};
use crate::learner::Points;
use crate::papers::parts::labels::Labels;
use crate::papers::parts::panels::Panels;

/// The values of a block's points, and its distances, each stay within about this many.
const BLOCK_VALUES: usize = 1 << 17;
const LONGEST_BLOCK: usize = 256;
/// Multiply-adds below which a second thread costs more than it saves.
const WORTH_A_THREAD: usize = 4_000_000;

/// Which distances are wanted. The others read as zero.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    All,
    Window,
}

/// Every labelled point, and the window of the last `tau` points.
#[derive(Clone, Debug)]
pub(super) struct Vicinity {
    pub(super) labels: Labels,
    pub(super) tau: usize,
    /// A ring, of which `filled` slots are in use and `next` is overwritten next.
    window: PointSet,
    pub(super) filled: usize,
    next: usize,
    panels: Panels,
}

impl Vicinity {
    pub(super) fn new(tau: usize, width: usize) -> Self {
        let (labels, window) = (Labels::new(width), PointSet::new(width));
        Self { labels, tau, window, filled: 0, next: 0, panels: Panels::new(width) }
    }

    /// The length of a row of distances: the labels, then the window from newest to oldest.
    pub(super) fn pitch(&self) -> usize {
        self.labels.len() + self.tau
    }

    /// How many points to measure at once.
    pub(super) fn block_len(&self) -> usize {
        let widest = self.panels.widest().max(self.pitch());
        (BLOCK_VALUES / widest).clamp(8, LONGEST_BLOCK) / 8 * 8
    }

    /// Gives a row of squared distances for each point, as if the points before it were remembered.
    /// An empty place in the window is infinitely far away. The `next` points are fetched meanwhile.
    pub(super) fn measure<'a>(
        &self,
        points: Points<'_>,
        next: Option<Points<'_>>,
        reach: Reach,
        buffer: &'a mut Vec<f64>,
        threads: usize,
    ) -> &'a [f64] {
        let (pitch, stripes) = (self.pitch(), self.panels.stripes());
        let len = points.len() * pitch;
        let threads = if len * self.window.width() < WORTH_A_THREAD { 1 } else { threads };
        buffer.clear();
        buffer.resize(stripes * len, 0.0);
        if reach == Reach::All || self.filled > 0 || points.len() > 1 {
            spread(threads.min(stripes), buffer.chunks_exact_mut(len).enumerate(), |(stripe, sums)| {
                self.measure_stripe(points, next, reach, stripe, sums, threads / stripes);
            });
        }
        let (distances, others) = buffer.split_at_mut(len);
        for other in others.chunks_exact(len) {
            distances.iter_mut().zip(other).for_each(|(sum, part)| *sum += part);
        }
        for (row, known) in distances.chunks_exact_mut(pitch).zip(self.filled..self.tau) {
            row[self.labels.len() + known..].fill(f64::INFINITY);
        }
        distances
    }

    fn measure_stripe(
        &self,
        points: Points<'_>,
        next: Option<Points<'_>>,
        reach: Reach,
        stripe: usize,
        sums: &mut [f64],
        threads: usize,
    ) {
        thread_local!(static BLOCK: Cell<Option<Box<PointSet>>> = const { Cell::new(None) });
        with_scratch(&BLOCK, |block| {
            let (share, width) = (points.len().div_ceil(threads.max(1)), self.window.width());
            for columns in self.panels.of_stripe(stripe) {
                block.recycle(columns.len(), points.len());
                points.write(columns.start, block, 0);
                let (next, start) = match next {
                    Some(next) if columns.end == width => (next, 0),
                    _ => (points, columns.end),
                };
                spread(threads, sums.chunks_mut(share * self.pitch()).enumerate(), |(n, sums)| {
                    let next = next.bytes(start..width.min(start + columns.len())).skip(n * share);
                    self.add_distances(block, n * share, reach, &columns, sums, next);
                });
            }
        });
    }

    /// Adds one panel's part of the distances of the block's points, from point `first` on.
    fn add_distances<'a>(
        &'a self,
        block: &'a PointSet,
        first: usize,
        reach: Reach,
        columns: &Range<usize>,
        sums: &mut [f64],
        mut next: impl Iterator<Item = &'a [u8]>,
    ) {
        let (pitch, tau, slots) = (self.pitch(), self.tau, self.labels.slots());
        let (new, old) = (block.panel(&(0..columns.len())), self.window.panel(columns));
        let labelled = self.labels.points.panel(columns);
        let (rows, row) = (0..sums.len() / pitch, move |i| new(first + i));
        let add = |i: usize, j: usize, part: f32| sums[i * pitch + j] += f64::from(part);
        if reach == Reach::All {
            let label = move |j| labelled(slots[j]);
            pairwise_fetching(rows.clone(), row, |_| 0..slots.len(), label, add, &mut next);
        }

        // On a time line where the block starts at tau, its point i is joined to times i..i + tau.
        let at_time = move |time: usize| match time.checked_sub(tau) {
            Some(index) => new(index),
            None => old(self.slot(tau - 1 - time)),
        };
        let times =
            |rows: Range<usize>| (first + rows.start).max(tau - self.filled)..first + rows.end - 1 + tau;
        let add = move |i: usize, time: usize, part: f32| {
            let age = (first + i + tau - 1).wrapping_sub(time);
            if age < tau {
                sums[i * pitch + slots.len() + age] += f64::from(part);
            }
        };
        pairwise_fetching(rows, row, times, at_time, add, next);
    }

    #[inline(always)]
    fn slot(&self, age: usize) -> usize {
        if age < self.next { self.next - 1 - age } else { self.next + self.tau - 1 - age }
    }

    /// The squared distances from the window's point of this age to the labels.
    pub(super) fn distances_to_labels(&self, age: usize) -> Vec<f64> {
        self.labels.distances_from(&self.window, self.slot(age))
    }

    /// Moves the window past these points.
    pub(super) fn remember(&mut self, points: Points<'_>, threads: usize) {
        let kept = points.slice(points.len().saturating_sub(self.tau)..points.len());
        // All at once, since growing by steps would copy a window of video frames again and again.
        self.window.resize(self.tau);
        let before_wrap = kept.len().min(self.tau - self.next);
        kept.slice(0..before_wrap).store(&mut self.window, self.next, threads);
        kept.slice(before_wrap..kept.len()).store(&mut self.window, 0, threads);
        self.next = (self.next + kept.len()) % self.tau;
        self.filled = self.tau.min(self.filled + kept.len());
    }

    pub(super) fn empty_window(&mut self) {
        (self.filled, self.next) = (0, 0);
    }

    pub(super) fn rescale(&mut self, factors: &[f64]) {
        self.window.rescale(factors);
        self.labels.points.rescale(factors);
    }

    /// The window's points, oldest first.
    pub(super) fn save_window(&self) -> Vec<f32> {
        self.window.save((0..self.filled).rev().map(|age| self.slot(age)))
    }

    pub(super) fn restore_window(&mut self, points: &[f32]) -> Option<()> {
        self.filled = self.tau.min(points.len() / self.window.width());
        self.next = self.filled % self.tau;
        self.window.restore(points, self.filled)
    }
}
