//! Inductive label propagation (Delalleau, Bengio and Le Roux 2005).
//!
//! The training set is the labels and the first `tau` unlabelled points. A later point takes the
//! similarity-weighted mean of their solutions, and teaches nothing.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::parts::clique::{Clique, StoredClique};
use super::parts::landmarks::Arrival;
use crate::graph::harmonic_dense;
use crate::learner::{Labelled, Learner, Points};
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Config, SnapshotError, Warning};

#[derive(Clone, Debug)]
pub(crate) struct Inductive {
    clique: Clique,
    tau: usize,
    /// Each training point's harmonic solution, found when first needed.
    solutions: OnceLock<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct StoredInductive {
    clique: StoredClique,
}

impl Stored for StoredInductive {
    const TAG: &'static str = "inductive";
    const VERSION: u32 = 1;
}

impl Inductive {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        Self { clique: Clique::new(config, width), tau: config.tau(), solutions: OnceLock::new() }
    }

    fn is_training(&self) -> bool {
        self.clique.landmarks.len() < self.tau
    }

    fn answer(&self, arrival: &mut Arrival, out: &mut Verdicts) {
        let conductances =
            if self.is_training() { self.clique.solve(arrival, |_| 1.0) } else { self.regress(arrival) };
        self.clique.landmarks.answer(arrival, &conductances, out);
    }

    fn regress(&self, arrival: &Arrival) -> Vec<f64> {
        let (to_nodes, mut conductances) = self.clique.edges(arrival);
        let solutions = self.solutions.get_or_init(|| self.train());
        for (weight, solution) in to_nodes.iter().zip(solutions.chunks_exact(conductances.len().max(1))) {
            conductances
                .iter_mut()
                .zip(solution)
                .for_each(|(conductance, score)| *conductance += weight * score);
        }
        conductances
    }

    fn train(&self) -> Vec<f64> {
        let width = self.tau + self.clique.landmarks.labels.classes();
        let mut matrix = vec![0.0; self.tau * width];
        for (node, (links, class_weights)) in
            self.clique.links.iter().zip(&self.clique.class_weights).enumerate()
        {
            links.iter().enumerate().for_each(|(earlier, &link)| matrix[earlier * width + node] = link);
            matrix[node * width + self.tau..][..class_weights.len()].copy_from_slice(class_weights);
        }
        harmonic_dense(matrix, width)
    }
}

impl Learner for Inductive {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, _: usize) {
        for point in points.each() {
            let mut arrival = self.clique.landmarks.measure(point);
            if self.clique.accept(&arrival) {
                self.solutions.take();
            }
            self.answer(&mut arrival, out);
            self.clique.landmarks.accept(&arrival);
            if self.is_training() {
                self.clique.push(point, &arrival);
            }
        }
    }

    fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        self.clique.label(point, class, threads);
        self.solutions.take();
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        self.clique.unlabel(points, class);
        self.solutions.take();
    }

    fn labelled(&self) -> Labelled<'_> {
        self.clique.landmarks.labels.list()
    }

    fn regroup(&mut self, places: &Places) {
        self.clique.regroup(places);
        self.solutions.take();
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, threads: usize) {
        let mut arrival = self.clique.landmarks.measure(point);
        if self.clique.is_stale(&arrival) {
            return self.clone().observe(point, out, threads);
        }
        self.answer(&mut arrival, out);
    }

    fn rescale(&mut self, factors: &[f64]) {
        self.clique.rescale(factors);
        self.solutions.take();
    }

    fn forget_recent(&mut self) {}

    fn warnings(&self) -> Vec<Warning> {
        self.clique.landmarks.bandwidth.warning().into_iter().collect()
    }

    fn save(&self, sections: &mut Sections) {
        sections.put(&StoredInductive { clique: self.clique.save() });
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        let StoredInductive { clique } = sections.take()?;
        self.clique.restore(clique, classes, self.tau).ok_or_else(StoredInductive::invalid)
    }
}
