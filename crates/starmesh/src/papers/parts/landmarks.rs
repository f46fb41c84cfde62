//! What the methods without a window share: the labels, a few unlabelled points, and sigma.

use serde::{Deserialize, Serialize};

use super::bandwidth::{Bandwidth, StoredBandwidth};
use super::labels::{Labels, StoredLabels};
use super::panels::distances;
use crate::graph::LEAST_CONDUCTANCE;
use crate::kernel::{PointSet, similarities};
use crate::learner::Points;
use crate::verdicts::Verdicts;
use crate::{Basis, Config};

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    pub(crate) labels: Labels,
    pub(crate) bandwidth: Bandwidth,
    points: PointSet,
    len: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLandmarks {
    labels: StoredLabels,
    points: Vec<f32>,
    bandwidth: StoredBandwidth,
}

/// A point that has been measured, and has changed nothing yet.
pub(crate) struct Arrival {
    /// Squared distances.
    pub(crate) to_labels: Vec<f64>,
    pub(crate) to_nodes: Vec<f64>,
    /// `1 / sigma^2`, by the estimate that includes this point.
    pub(crate) gamma: f64,
    bandwidth: Bandwidth,
}

impl Landmarks {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        let bandwidth = Bandwidth::new(config.sigma());
        Self { labels: Labels::new(width), bandwidth, points: PointSet::new(width), len: 0 }
    }

    /// The number of unlabelled nodes.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn measure(&self, point: Points<'_>) -> Arrival {
        let mut held = PointSet::new(self.points.width());
        point.store(&mut held, 0, 1);
        let (to_labels, to_nodes) = self.distances_from(&held, 0);
        let mut bandwidth = self.bandwidth.clone();
        let gamma = bandwidth.fixed_gamma().unwrap_or_else(|| {
            // Labels sample the stream fairly, where kept nodes may be its outliers.
            let typical = median_apart(&to_labels).or_else(|| median_apart(&to_nodes));
            bandwidth.gamma(typical.as_slice())
        });
        Arrival { to_labels, to_nodes, gamma, bandwidth }
    }

    /// A node's squared distances to the labels, and to the nodes.
    pub(crate) fn distances_of(&self, node: usize) -> (Vec<f64>, Vec<f64>) {
        self.distances_from(&self.points, node)
    }

    fn distances_from(&self, from: &PointSet, slot: usize) -> (Vec<f64>, Vec<f64>) {
        let to_nodes = distances(from, &[slot], &self.points, &Vec::from_iter(0..self.len));
        (self.labels.distances_from(from, slot), to_nodes)
    }

    /// The total similarity to each class, from the squared distances to the labels.
    pub(crate) fn class_weights(&self, to_labels: &[f64], gamma: f64) -> Vec<f64> {
        let mut class_weights = vec![0.0; self.labels.classes()];
        let (labels, classes) = (to_labels.len().max(1), class_weights.len());
        self.labels.sum_by_class(&weigh(to_labels, gamma), labels, &mut class_weights, classes);
        class_weights
    }

    /// Answers from a point's weight to each class, or else by its nearest label.
    pub(crate) fn answer(&self, arrival: &mut Arrival, conductances: &[f64], out: &mut Verdicts) {
        if conductances.iter().sum::<f64>() >= LEAST_CONDUCTANCE {
            out.push(Basis::Graph, conductances.iter().copied());
            arrival.bandwidth.count_answer(None);
        } else {
            self.labels.push_nearest(&arrival.to_labels, out);
            if !conductances.is_empty() {
                arrival.bandwidth.count_answer(Some(&arrival.to_labels));
            }
        }
    }

    /// Lets an arrival count toward the estimate of sigma.
    pub(crate) fn accept(&mut self, arrival: &Arrival) {
        self.bandwidth.clone_from(&arrival.bandwidth);
    }

    pub(crate) fn push(&mut self, point: Points<'_>) {
        point.store(&mut self.points, self.len, 1);
        self.len += 1;
    }

    /// Replaces the nodes by `len` new ones, to each of which `parts` adds `(new, old, share)`.
    pub(crate) fn recombine(&mut self, len: usize, parts: impl Iterator<Item = (usize, usize, f64)>) {
        let width = self.points.width();
        let mut sums = vec![0.0; len * width];
        for (new, old, share) in parts {
            let point = self.points.save(old..old + 1);
            sums[new * width..]
                .iter_mut()
                .zip(point)
                .for_each(|(sum, value)| *sum += share * f64::from(value));
        }
        let means: Vec<f32> = sums.into_iter().map(|sum| sum as f32).collect();
        self.points.restore(&means, len);
        self.len = len;
    }

    pub(crate) fn rescale(&mut self, factors: &[f64]) {
        self.points.rescale(factors);
        self.labels.points.rescale(factors);
    }

    pub(crate) fn save(&self) -> StoredLandmarks {
        let points = self.points.save(0..self.len);
        StoredLandmarks { labels: self.labels.save(), points, bandwidth: self.bandwidth.save() }
    }

    pub(crate) fn restore(&mut self, stored: StoredLandmarks, classes: usize, tau: usize) -> Option<()> {
        self.len = tau.min(stored.points.len() / self.points.width());
        self.points.restore(&stored.points, self.len)?;
        self.labels.restore(stored.labels, classes)?;
        self.bandwidth.restore(stored.bandwidth)
    }
}

/// The similarity at each squared distance.
pub(crate) fn weigh(distances: &[f64], gamma: f64) -> Vec<f64> {
    let mut weights = vec![0.0; distances.len()];
    similarities(distances, gamma, &mut weights);
    weights
}

/// Whether stored sums of similarities are ones that a stream could have made.
pub(crate) fn are_weights<'a>(weights: impl IntoIterator<Item = &'a f64>) -> bool {
    weights.into_iter().all(|weight| (0.0..1e60).contains(weight))
}

/// The median of a sample of the distances that are not zero.
fn median_apart(distances: &[f64]) -> Option<f64> {
    let sample = distances.iter().step_by(distances.len().div_ceil(32).max(1));
    let mut apart: Vec<f64> = sample.copied().filter(|&distance| distance > 0.0).collect();
    let middle = apart.len().checked_sub(1)? / 2;
    Some(*apart.select_nth_unstable_by(middle, f64::total_cmp).1)
}
