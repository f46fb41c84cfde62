//! Temporal label propagation (Wagner et al. 2018), and the two baselines that are parts of it.

mod propagation;
mod vicinity;

use std::cell::Cell;

use propagation::{Propagation, Weights};
use serde::{Deserialize, Serialize};
use vicinity::{Request, Targets, Vicinity};

use super::parts::bandwidth::StoredBandwidth;
use super::parts::labels::StoredLabels;
use crate::kernel::with_scratch;
use crate::learner::{Labelled, Learner, Points};
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Config, Method, SnapshotError, Warning};

/// Labels-only propagation has no use for a window but to estimate sigma.
const LOLP_WINDOW: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Temporal {
    vicinity: Vicinity,
    propagation: Propagation,
}

#[derive(Serialize, Deserialize)]
struct StoredTemporal {
    labels: StoredLabels,
    window: Vec<f32>,
    /// The age and class of each labelled point in the window.
    window_labels: Vec<(usize, usize)>,
    weights: Vec<f64>,
    bandwidth: StoredBandwidth,
}

impl Stored for StoredTemporal {
    const TAG: &'static str = "temporal";
    const VERSION: u32 = 1;
}

#[derive(Default)]
struct Scratch {
    distances: Vec<f64>,
    weights: Weights,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

impl Temporal {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        let tau = if config.method() == Method::Lolp { LOLP_WINDOW } else { config.tau() };
        Self { vicinity: Vicinity::new(tau, width), propagation: Propagation::new(config, tau) }
    }

    fn take_back(&mut self, stored: StoredTemporal, classes: usize) -> Option<()> {
        let Self { vicinity, propagation } = self;
        vicinity.labels.restore(stored.labels, classes)?;
        vicinity.restore_window(&stored.window)?;
        propagation.bandwidth.restore(stored.bandwidth)?;
        let classes = vicinity.labels.classes();
        stored
            .window_labels
            .iter()
            .all(|&(age, class)| age < vicinity.filled && class < classes)
            .then_some(())?;
        propagation.window_labels = stored.window_labels;
        propagation.graph.ensure_classes(classes);
        propagation.graph.restore(&stored.weights, vicinity.filled)
    }
}

impl Learner for Temporal {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, threads: usize) {
        let block_len = self.vicinity.block_len();
        with_scratch(&SCRATCH, |Scratch { distances, weights }| {
            for start in (0..points.len()).step_by(block_len) {
                let points = points.slice(start..points.len().min(start + block_len));
                self.vicinity.admit(Request { points, targets: Targets::All, threads }, distances);
                self.propagation.answer(&self.vicinity, distances, weights, out, threads);
            }
        });
    }

    fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        with_scratch(&SCRATCH, |Scratch { distances, weights }| {
            // Edges between labels change no answer, but until there is a window they are all that sigma has.
            let is_estimated = self.propagation.bandwidth.fixed_gamma().is_none();
            let targets =
                if is_estimated && self.vicinity.filled == 0 { Targets::All } else { Targets::Window };
            let request = Request { points: point, targets, threads };
            if self.propagation.labels_pass_through() {
                self.vicinity.admit(request, distances);
            } else {
                self.vicinity.measure(request, distances);
            }
            self.propagation.label(&self.vicinity, distances, class, weights);
        });
        self.vicinity.labels.insert(point, class, threads);
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        for point in points.each() {
            let Some(listed) = self.vicinity.labels.find(point, class) else { return };
            self.propagation.unlabel(&self.vicinity, listed, class);
            self.vicinity.labels.withdraw(listed, class);
        }
    }

    fn labelled(&self) -> Labelled<'_> {
        self.vicinity.labels.list()
    }

    fn regroup(&mut self, places: &Places) {
        self.vicinity.labels.regroup(places);
        self.propagation.regroup(places);
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, threads: usize) {
        with_scratch(&SCRATCH, |Scratch { distances, weights }| {
            self.vicinity.measure(Request { points: point, targets: Targets::All, threads }, distances);
            self.propagation.clone().answer(&self.vicinity, distances, weights, out, threads);
        });
    }

    fn rescale(&mut self, factors: &[f64]) {
        self.vicinity.rescale(factors);
    }

    fn forget_recent(&mut self) {
        self.vicinity.empty_window();
        self.propagation.empty_window();
    }

    fn warnings(&self) -> Vec<Warning> {
        self.propagation.bandwidth.warning().into_iter().collect()
    }

    fn save(&self, sections: &mut Sections) {
        sections.put(&StoredTemporal {
            labels: self.vicinity.labels.save(),
            window: self.vicinity.save_window(),
            window_labels: self.propagation.window_labels.clone(),
            weights: self.propagation.graph.weights(),
            bandwidth: self.propagation.bandwidth.save(),
        });
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        self.take_back(sections.take()?, classes).ok_or_else(StoredTemporal::invalid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::learner::testing::gap_between_arches;
    use crate::rows::Rows;

    #[test]
    fn vector_and_plain_paths_agree() {
        for (tau, width, classes) in
            [(1, 1, 2), (3, 2, 5), (4, 9, 3), (5, 50, 2), (6, 16, 2), (24, 17, 9), (25, 3, 8), (61, 1100, 3)]
        {
            let values: Vec<f64> = (0..200 * width).map(|n| (n as f64 * 0.37).powi(2).sin()).collect();
            let config = Options::new().method(Method::Tlp).tau(tau).half_life(50.0).build().unwrap();
            let (learner, rows) = (Temporal::new(&config, width), Rows::whole(&values, width));
            let gap = gap_between_arches(&learner, rows, |row| (row % 9 == 0).then_some(row / 9 % classes));
            assert!(gap < 1e-4, "tau {tau}: {gap}");
        }
    }
}
