//! Spends a budget of questions on the points whose labels are worth the most.

use std::collections::VecDeque;

use super::query::Query;
use super::tuning::tuning;
use crate::query::{Budget, margin, worth};

/// A point's utility is ranked among this many before it.
pub(super) const COMPARED: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Asker {
    rate: f64,
    pub(super) budget: Budget,
    pub(super) utilities: VecDeque<f32>,
}

/// What a point's label would teach: much if the answer is in doubt, if few walks from it find a label,
/// and if other points are like it. In an ordered stream only the margin counts, since the points
/// that follow will be like it, however strange it is.
pub(super) fn utility(scores: &[f32], query: &Query, typicality: f32, order: f32) -> f32 {
    let promise = (1.0 - query.absorption()).max(1e-3) * typicality;
    worth(margin(scores) * query.nearness_to_labels(), promise.powf(tuning().promise * (1.0 - order)))
}

/// How much the answer to a question counts as a test. It was asked because the experts with weight
/// were in doubt, which is unfair to them. In an ordered stream the bar is too wide for that to matter.
pub(super) fn fairness(order: f32) -> f32 {
    (tuning().asked_test + 4.0 * order).min(1.0)
}

impl Asker {
    pub(super) fn new(rate: f64) -> Self {
        Self { rate, budget: Budget::default(), utilities: VecDeque::new() }
    }

    /// Whether to ask about the next point. The bar drops as questions pile up.
    pub(super) fn wants(&self, utility: f32, order: f32) -> bool {
        let breadth = tuning().breadth + order * (tuning().breadth_ordered - tuning().breadth);
        let better = || self.utilities.iter().filter(|&&other| other > utility).count();
        self.budget.in_hand(self.rate).is_some_and(|questions| {
            better() as f64 <= f64::from(breadth) * self.rate * questions * self.utilities.len() as f64
        })
    }

    pub(super) fn note(&mut self, utility: f32, asked: bool) {
        self.budget.pass(self.rate, asked);
        if self.utilities.len() == COMPARED {
            self.utilities.pop_front();
        }
        self.utilities.push_back(utility);
    }
}
