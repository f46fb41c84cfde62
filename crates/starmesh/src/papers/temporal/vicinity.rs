//! The points that a new point is joined to, and its distances to them.

use std::borrow::Borrow;
use std::cell::Cell;
use std::ops::Range;

use crate::kernel::{Distances, PointSet, spread, with_scratch};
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
pub(super) enum Targets {
    All,
    Window,
}

/// Every labelled point, and the window of the last `tau` points.
#[derive(Clone, Debug)]
pub(super) struct Vicinity {
    pub(super) labels: Labels,
    pub(super) tau: usize,
    /// A ring, of which `filled` slots are in use and `next` is overwritten next.
    /// Each stripe of columns has its own set, so that threads can renew them side by side.
    window: Vec<PointSet>,
    pub(super) filled: usize,
    next: usize,
    panels: Panels,
}

/// A block of points to measure.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) points: Points<'a>,
    pub(super) targets: Targets,
    pub(super) threads: usize,
}

impl Vicinity {
    pub(super) fn new(tau: usize, width: usize) -> Self {
        let panels = Panels::new(width);
        let window = (0..panels.stripes()).map(|stripe| PointSet::new(panels.stripe(stripe).len())).collect();
        Self { labels: Labels::new(width), tau, window, filled: 0, next: 0, panels }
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

    /// Writes a row of squared distances for each point, as if the points before it were in the window.
    /// An empty place in the window is infinitely far away.
    pub(super) fn measure(&self, request: Request<'_>, distances: &mut Vec<f64>) {
        if request.targets == Targets::Window && self.filled == 0 && request.points.len() == 1 {
            return *distances = [vec![0.0; self.labels.len()], vec![f64::INFINITY; self.tau]].concat();
        }
        self.measure_then(request, self.window.iter(), distances, |_, _, _| ());
    }

    /// [`measure`](Self::measure), and moves the window past the points.
    pub(super) fn admit(&mut self, request: Request<'_>, distances: &mut Vec<f64>) {
        let (mut window, len) = (std::mem::take(&mut self.window), request.points.len());
        // All at once, since growing by steps would copy a window of video frames again and again.
        window.iter_mut().for_each(|stripe| stripe.resize(self.tau));
        // Each panel is renewed while it is still in the cache.
        self.measure_then(request, window.iter_mut(), distances, |stripe, column, block| {
            for index in len.saturating_sub(self.tau)..len {
                let slot = stripe.point_mut((self.next + index) % self.tau);
                slot[column..][..block.width()].copy_from_slice(block.point(index));
            }
        });
        (self.window, self.next) = (window, (self.next + len) % self.tau);
        self.filled = self.tau.min(self.filled + len);
    }

    /// After each panel it calls `done(stripe, the panel's first column there, the points' panel)`.
    fn measure_then<W: Borrow<PointSet> + Send>(
        &self,
        request: Request<'_>,
        window: impl Iterator<Item = W>,
        distances: &mut Vec<f64>,
        done: impl Fn(&mut W, usize, &PointSet) + Sync,
    ) {
        thread_local!(static BLOCK: Cell<Option<Box<PointSet>>> = const { Cell::new(None) });
        let (points, pitch, stripes) = (request.points, self.pitch(), self.panels.stripes());
        let len = points.len() * pitch;
        let threads = if len * self.labels.points.width() < WORTH_A_THREAD { 1 } else { request.threads };
        let request = Request { threads: (threads / stripes).max(1), ..request };
        distances.clear();
        distances.resize(stripes * len, 0.0);
        let jobs = distances.chunks_exact_mut(len).zip(window).enumerate();
        spread(threads.min(stripes), jobs, |(stripe, (sums, mut window))| {
            with_scratch(&BLOCK, |block| {
                let start = self.panels.stripe(stripe).start;
                for columns in self.panels.of_stripe(stripe) {
                    block.recycle(columns.len(), points.len());
                    points.write(columns.start, block, 0);
                    self.add_panel(request, block, window.borrow(), columns.start - start, &columns, sums);
                    done(&mut window, columns.start - start, block);
                }
            });
        });
        let (sums, others) = distances.split_at_mut(len);
        for other in others.chunks_exact(len) {
            sums.iter_mut().zip(other).for_each(|(sum, part)| *sum += part);
        }
        for (row, known) in sums.chunks_exact_mut(pitch).zip(self.filled..self.tau) {
            row[self.labels.len() + known..].fill(f64::INFINITY);
        }
        distances.truncate(len);
    }

    /// Adds one panel's part of the distances. In its stripe of the `window`, it starts at `column`.
    fn add_panel(
        &self,
        Request { points, targets, threads }: Request<'_>,
        block: &PointSet,
        window: &PointSet,
        column: usize,
        columns: &Range<usize>,
        sums: &mut [f64],
    ) {
        let slots = if targets == Targets::All { self.labels.slots() } else { &[] };
        let mut stored = Vec::with_capacity(slots.len() + self.tau + points.len());
        stored.extend(self.labels.points.tails(columns.start, slots.iter().copied()));
        // Any point will do for an empty place.
        stored.extend(block.tails(0, std::iter::repeat_n(0, self.tau - self.filled)));
        stored.extend(window.tails(column, (0..self.filled).rev().map(|age| self.slot(age))));
        stored.extend(block.tails(0, 0..points.len()));
        let (labelled, in_time) = stored.split_at(slots.len());
        let (pitch, share) = (self.pitch(), points.len().div_ceil(threads));
        spread(threads, sums.chunks_mut(share * pitch).enumerate(), |(n, sums)| {
            let (wanted, width) = (&mut Vec::new(), self.labels.points.width());
            if columns.end < width {
                let old = in_time[..self.tau].iter().chain(labelled.iter().take(self.tau));
                wanted.extend(old.map(|point| point.as_ptr().wrapping_add(columns.len()).cast::<u8>()));
                wanted.extend(points.bytes(columns.end..width).map(<[u8]>::as_ptr));
            } else if points.len() == self.block_len() {
                // The next block most likely follows this one in memory.
                wanted.extend(
                    points.bytes(0..width).map(|row| row.as_ptr().wrapping_add(points.len() * row.len())),
                );
                wanted.reverse();
            }
            let (columns, in_time) = (columns.len(), &in_time[n * share..][..self.tau + sums.len() / pitch]);
            Distances { columns, sums, pitch, wanted }.add_pairs(&in_time[self.tau..], labelled);
            Distances { columns, sums: &mut sums[self.labels.len()..], pitch, wanted }
                .add_band(in_time, self.tau);
        });
    }

    fn slot(&self, age: usize) -> usize {
        if age < self.next { self.next - 1 - age } else { self.next + self.tau - 1 - age }
    }

    fn point(&self, age: usize) -> impl Iterator<Item = f32> {
        self.window.iter().flat_map(move |stripe| stripe.point(self.slot(age))).copied()
    }

    /// The squared distances from the window's point of this age to the labels.
    pub(super) fn distances_to_labels(&self, age: usize) -> Vec<f64> {
        let mut whole = PointSet::new(self.labels.points.width());
        whole.resize(1);
        whole.point_mut(0).iter_mut().zip(self.point(age)).for_each(|(place, value)| *place = value);
        self.labels.distances_from(&whole, 0)
    }

    pub(super) fn empty_window(&mut self) {
        (self.filled, self.next) = (0, 0);
    }

    pub(super) fn rescale(&mut self, factors: &[f64]) {
        for (stripe, set) in self.window.iter_mut().enumerate() {
            set.rescale(&factors[self.panels.stripe(stripe)]);
        }
        self.labels.points.rescale(factors);
    }

    /// The window's points, oldest first.
    pub(super) fn save_window(&self) -> Vec<f32> {
        (0..self.filled).rev().flat_map(|age| self.point(age)).collect()
    }

    pub(super) fn restore_window(&mut self, values: &[f32]) -> Option<()> {
        let points = values.chunks_exact(self.labels.points.width());
        (points.len() <= self.tau && points.remainder().is_empty()).then_some(())?;
        (self.filled, self.next) = (points.len(), points.len() % self.tau);
        self.window.iter_mut().enumerate().try_for_each(|(stripe, set)| {
            let parts = points.clone().flat_map(|point| &point[self.panels.stripe(stripe)]);
            set.restore(&Vec::from_iter(parts.copied()), self.filled)
        })
    }
}
