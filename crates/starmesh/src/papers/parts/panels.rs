//! Wide points are taken a panel of columns at a time, so that what is compared stays in the cache.

use std::ops::Range;

const WIDEST_PANEL: usize = 1024;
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

    /// The columns of each panel of a stripe. Panels start on a whole vector.
    pub(crate) fn of_stripe(self, stripe: usize) -> impl Iterator<Item = Range<usize>> {
        let edge = move |n: usize| (n * self.width / self.count).next_multiple_of(16).min(self.width);
        let each = self.count / self.stripes();
        (stripe * each..(stripe + 1) * each).map(move |n| edge(n)..edge(n + 1))
    }

    pub(crate) fn all(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.stripes()).flat_map(move |stripe| self.of_stripe(stripe))
    }
}
