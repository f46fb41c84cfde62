//! The harmonic solution on the graph, kept nearly solved by a few sweeps at a time.
//!
//! Each class has a potential at every node. A node holds the weighted mean of its neighbours', less
//! a small leak, and the host of a label is also pulled toward its class. So the potentials of a node
//! sum to the chance that a walk from it finds a label before it leaks away: its *absorption*.

mod balance;
mod edges;
mod potentials;
mod sweeps;

pub(super) use edges::{Edges, degree, similarity};
pub(super) use potentials::{Potentials, slots};

use super::graph::{Graph, Nearest, Placement};
use super::labels::{Label, Labels};
use super::tuning::tuning;

/// Each node leaks this much outright, which cuts off a far one.
const GROUND: f32 = 1e-10;
const FEWEST_SWEEPS: usize = 3;
/// Smaller potentials are zero, which keeps subnormals out of the sweeps.
const LEAST_POTENTIAL: f32 = 1e-18;

#[derive(Clone, Debug, Default)]
pub(super) struct Harmonic {
    pub(super) potentials: Potentials,
    /// What each class's potentials are divided by; see [`balance`].
    pub(super) divisors: Vec<f32>,
    /// The typical log ratio of a node's best class to its second best.
    pub(super) contrast: f32,
}

impl Harmonic {
    pub(super) fn make_room(&mut self, nodes: usize, classes: usize) {
        self.divisors.resize(classes, 1.0);
        self.potentials.reshape(nodes, classes);
        self.contrast = self.contrast.max(0.01);
    }

    /// The weighted sum of the potentials of a point's neighbours, and the sum of the weights.
    pub(super) fn interpolate(&self, graph: &Graph, nearest: &Nearest, sums: &mut Vec<f32>) -> f32 {
        let count = degree(graph.len());
        let (radius, mut total) = (nearest.radius(count), GROUND);
        let weighted = nearest.iter().take(count).map(|(node, distance)| {
            let weight = similarity(distance / radius.min(graph.neighbours.radius(node, count)));
            total += weight;
            (node, weight)
        });
        self.potentials.sum(weighted, self.divisors.len(), sums);
        total
    }

    /// The class that leads at a node, if any label reaches it.
    pub(super) fn class_at(&self, node: usize) -> Option<usize> {
        let held = self.potentials.of(node).filter(|&(_, potential)| potential > 0.0);
        let likelihoods = held.map(|(class, potential)| (class, potential / self.divisors[class]));
        likelihoods.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(class, _)| class)
    }

    /// Follows the graph as it takes a point with these potentials.
    pub(super) fn follow(&mut self, placement: &Placement, potentials: &[f32]) {
        if let Some(merge) = placement.merged {
            self.potentials.merge(merge);
        }
        if placement.is_new {
            self.potentials.set(placement.node, potentials);
        }
    }

    /// Moves a host's potentials as a new label on it would, until the next relaxation.
    pub(super) fn pull(&mut self, label: &Label, graph: &Graph) {
        let Some((host, distance)) = label.host else { return };
        let pull = tuning().pull * label.trust.powi(2) * edges::attachment(graph, host, distance);
        let mut potentials = Vec::new();
        self.potentials.sum([(host, 1.0 / (1.0 + pull))].into_iter(), self.divisors.len(), &mut potentials);
        potentials[label.class()] += pull / (1.0 + pull);
        self.potentials.set(host, &potentials);
    }

    /// Runs Gauss-Seidel sweeps from the potentials as they stand. `effort` is 1 for the usual number.
    pub(super) fn relax(
        &mut self,
        graph: &Graph,
        labels: &Labels,
        effort: f32,
        order: f32,
        edges: &mut Edges,
    ) {
        if labels.is_empty() || graph.len() == 0 {
            return;
        }
        edges.weigh(graph, labels);
        let updates = effort * tuning().updates + order * tuning().ordered_updates * tuning().updates;
        let sweeps = (updates as usize / graph.len()).clamp(FEWEST_SWEEPS, 40 + 20 * effort as usize);
        sweeps::run(&mut self.potentials, edges, labels.classes(), sweeps);
        self.balance(graph, edges, order);
    }
}
