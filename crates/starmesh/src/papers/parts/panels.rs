//! Wide points are taken a panel of columns at a time, so that what is compared stays in the cache.

use std::ops::Range;

use crate::kernel::{Distances, PointSet};

/// The eight points of a tile of distances then fit in 32 kB of cache, with room to spare.
const WIDEST_PANEL: usize = 768;
/// Panels are summed in at most this many fixed groups, however many threads share the groups.
const STRIPES: usize = 8;

/// How the columns of a point are cut. It depends on the width alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Panels {
    width: usize,
    count: usize,
}

impl Panels {
    pub(crate) fn new(width: usize) -> Self {
        let count = match width.div_ceil(WIDEST_PANEL) {
            few @ ..=STRIPES => few.next_power_of_two(),
            many => many.next_multiple_of(STRIPES),
        };
        Self { width, count }
    }

    pub(crate) fn widest(self) -> usize {
        self.width.div_ceil(self.count)
    }

    pub(crate) fn stripes(self) -> usize {
        self.count.min(STRIPES)
    }

    /// The columns of a stripe.
    pub(crate) fn stripe(self, stripe: usize) -> Range<usize> {
        let each = self.count / self.stripes();
        self.start(stripe * each)..self.start((stripe + 1) * each)
    }

    /// The columns of each panel of a stripe.
    pub(crate) fn of_stripe(self, stripe: usize) -> impl Iterator<Item = Range<usize>> {
        let each = self.count / self.stripes();
        (stripe * each..(stripe + 1) * each).map(move |panel| self.start(panel)..self.start(panel + 1))
    }

    /// Panels start on a whole vector.
    fn start(self, panel: usize) -> usize {
        (panel * self.width / self.count).next_multiple_of(16).min(self.width)
    }
}

/// For each point in these `slots` of one set, its squared distances to the `others` of another.
pub(crate) fn distances(from: &PointSet, slots: &[usize], to: &PointSet, others: &[usize]) -> Vec<f64> {
    let (panels, mut sums) = (Panels::new(from.width()), vec![0.0; slots.len() * others.len()]);
    for columns in (0..panels.stripes()).flat_map(|stripe| panels.of_stripe(stripe)) {
        let rows = Vec::from_iter(from.tails(columns.start, slots.iter().copied()));
        let others = Vec::from_iter(to.tails(columns.start, others.iter().copied()));
        Distances { columns: columns.len(), sums: &mut sums, pitch: others.len(), wanted: &mut Vec::new() }
            .add_pairs(&rows, &others);
    }
    sums
}
