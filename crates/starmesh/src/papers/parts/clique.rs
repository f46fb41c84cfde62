//! A complete graph on the landmarks: the part that `qlp` and `ilp` have in common.

use serde::{Deserialize, Serialize};

use super::landmarks::{Arrival, Landmarks, StoredLandmarks, are_weights, weigh};
use crate::Config;
use crate::kernel::Triangle;
use crate::learner::Points;
use crate::regrouping::Places;

/// The weights are renewed when the estimate of `sigma^2` has moved by this ratio.
const STALE: f64 = 1.25;

#[derive(Clone, Debug)]
pub(crate) struct Clique {
    pub(crate) landmarks: Landmarks,
    /// For each node, its weight to each earlier node, and to each class.
    pub(crate) links: Vec<Vec<f64>>,
    pub(crate) class_weights: Vec<Vec<f64>>,
    /// The `1 / sigma^2` of all those weights.
    gamma: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredClique {
    landmarks: StoredLandmarks,
    links: Vec<Vec<f64>>,
    class_weights: Vec<Vec<f64>>,
    gamma: f64,
}

impl Clique {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        Self {
            landmarks: Landmarks::new(config, width),
            links: Vec::new(),
            class_weights: Vec::new(),
            gamma: 0.0,
        }
    }

    /// Whether the estimate of sigma has left the weights behind.
    pub(crate) fn is_stale(&self, arrival: &Arrival) -> bool {
        arrival.gamma.max(self.gamma) > STALE * arrival.gamma.min(self.gamma)
    }

    /// Lets an arrival count toward sigma, and says whether that renewed the weights.
    pub(crate) fn accept(&mut self, arrival: &Arrival) -> bool {
        self.landmarks.accept(arrival);
        let is_stale = self.is_stale(arrival);
        if is_stale {
            self.gamma = arrival.gamma;
            self.reweigh();
        }
        is_stale
    }

    /// Computes every weight from the points as they now are.
    pub(crate) fn reweigh(&mut self) {
        let edges = |node| {
            let (to_labels, to_nodes) = self.landmarks.distances_of(node);
            (weigh(&to_nodes[..node], self.gamma), self.landmarks.class_weights(&to_labels, self.gamma))
        };
        (self.links, self.class_weights) = (0..self.landmarks.len()).map(edges).unzip();
    }

    /// A new point's weight to each node, and to each class.
    pub(crate) fn edges(&self, arrival: &Arrival) -> (Vec<f64>, Vec<f64>) {
        (weigh(&arrival.to_nodes, self.gamma), self.landmarks.class_weights(&arrival.to_labels, self.gamma))
    }

    /// A new point's harmonic solution, not yet normalised, where each node stands for `count` points.
    pub(crate) fn solve(&self, arrival: &Arrival, count: impl Fn(usize) -> f64) -> Vec<f64> {
        let (to_nodes, mut conductances) = self.edges(arrival);
        let classes = conductances.len();
        let mut graph = Triangle::new(self.links.len() + 1, classes);
        graph.edges_mut(0).copy_from_slice(&conductances);
        for (node, (links, class_weights)) in self.links.iter().zip(&self.class_weights).enumerate() {
            let (edges, own) = (graph.edges_mut(node + 1), count(node));
            edges.iter_mut().zip(class_weights).for_each(|(edge, weight)| *edge = own * weight);
            edges[classes] = own * to_nodes[node];
            for (other, (edge, link)) in edges[classes + 1..].iter_mut().zip(links).enumerate() {
                *edge = own * count(other) * link;
            }
        }
        graph.solve(&mut conductances);
        conductances
    }

    pub(crate) fn push(&mut self, point: Points<'_>, arrival: &Arrival) {
        let (links, class_weights) = self.edges(arrival);
        self.links.push(links);
        self.class_weights.push(class_weights);
        self.landmarks.push(point);
    }

    pub(crate) fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        let arrival = self.landmarks.measure(point);
        self.accept(&arrival);
        self.landmarks.labels.insert(point, class, threads);
        for (class_weights, weight) in self.class_weights.iter_mut().zip(weigh(&arrival.to_nodes, self.gamma))
        {
            class_weights.resize(self.landmarks.labels.classes(), 0.0);
            class_weights[class] += weight;
        }
    }

    pub(crate) fn unlabel(&mut self, points: Points<'_>, class: usize) {
        let labels = &mut self.landmarks.labels;
        for point in points.each() {
            labels.find(point, class).inspect(|&listed| labels.withdraw(listed, class));
        }
        self.reweigh();
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        self.landmarks.labels.regroup(places);
        self.reweigh();
    }

    pub(crate) fn rescale(&mut self, factors: &[f64]) {
        self.landmarks.rescale(factors);
        self.reweigh();
    }

    pub(crate) fn save(&self) -> StoredClique {
        let Self { landmarks, links, class_weights, gamma } = self;
        StoredClique {
            landmarks: landmarks.save(),
            links: links.clone(),
            class_weights: class_weights.clone(),
            gamma: *gamma,
        }
    }

    pub(crate) fn restore(&mut self, stored: StoredClique, classes: usize, tau: usize) -> Option<()> {
        self.landmarks.restore(stored.landmarks, classes, tau)?;
        (self.links, self.class_weights, self.gamma) = (stored.links, stored.class_weights, stored.gamma);
        let (nodes, classes) = (self.landmarks.len(), self.landmarks.labels.classes());
        let is_sound = self.links.iter().map(Vec::len).eq(0..nodes)
            && self.class_weights.iter().map(Vec::len).eq(std::iter::repeat_n(classes, nodes))
            && are_weights(self.links.iter().chain(&self.class_weights).flatten())
            && (0.0..1e100).contains(&self.gamma);
        is_sound.then_some(())
    }
}
