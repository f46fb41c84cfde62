//! Measures whether each point lies near the one before.

use super::scan;
use crate::table::tuning::tuning;

/// Ranks are binned by halves: the farther half of the nodes, the next quarter, and so on.
const BINS: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    /// How the last point's node ranked among the nodes nearest to the next, lately.
    pub(crate) ranks: [f32; BINS],
    /// The share of points that carry on from the one before: 0 for shuffled rows, 1 for a signal.
    pub(crate) share: f32,
}

impl Order {
    /// The share of points that were right beside the one before. Unlike `share`, it starts high.
    pub(crate) fn lately(&self) -> f32 {
        (self.ranks[BINS - 1] + self.ranks[BINS - 2] + 16.0) / (self.ranks.iter().sum::<f32>() + 16.0)
    }

    /// Notes how far a point is from every node, and which of them took the point before.
    pub(super) fn follow(&mut self, distances: &[f32], previous: usize) {
        if distances.len() <= 1 << (BINS - 1) {
            return;
        }
        let rank = scan::count_at_most(distances, distances[previous]);
        let bin = ((distances.len() as u32 / rank.max(1)).ilog2() as usize).min(BINS - 1);
        self.ranks.iter_mut().for_each(|count| *count *= 1.0 - 1.0 / tuning().rank_memory);
        self.ranks[bin] += 1.0;
        // The share of this bin that shuffled rows would not explain, by two standard errors.
        let by_chance = self.ranks.iter().sum::<f32>() / (2 << bin.min(BINS - 2)) as f32;
        let carries_on = 1.0 - (by_chance + 2.0 * by_chance.sqrt() + 1.0) / self.ranks[bin];
        self.share += (carries_on.max(0.0) - self.share) / tuning().order_memory;
        for value in self.ranks.iter_mut().chain([&mut self.share]).filter(|value| **value < 1e-9) {
            *value = 0.0;
        }
    }
}
