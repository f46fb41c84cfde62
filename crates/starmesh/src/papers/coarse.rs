//! Online coarse graining (Farajtabar, Shaban, Rabiee and Rohban 2011, section 5.2).
//!
//! Each point joins its nearest labels and nodes. Past `tau` nodes, the graph is coarse-grained to half
//! that, and a merged node stands at the mean of its points. A class is one node, so it has one unitary
//! eigenvector however many labels arrive.

use serde::{Deserialize, Serialize};

use super::parts::landmarks::{Arrival, Landmarks, StoredLandmarks, are_weights, weigh};
use crate::graph::{Coarse, Coarsening, Graph, GraphError};
use crate::kernel::Triangle;
use crate::learner::{Labelled, Learner, Points};
use crate::regrouping::{Places, regrouped};
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Config, SnapshotError, Warning};

/// Eigenvectors kept beside the unitary ones, as in the paper.
const FURTHER: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct CoarseGrained {
    landmarks: Landmarks,
    tau: usize,
    neighbours: usize,
    /// The number of points in each node.
    counts: Vec<f64>,
    /// `(node, later node, weight)`, self-loops included.
    links: Vec<(usize, usize, f64)>,
    /// Each node's weight to each class.
    class_weights: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct StoredCoarseGrained {
    landmarks: StoredLandmarks,
    counts: Vec<f64>,
    links: Vec<(usize, usize, f64)>,
    class_weights: Vec<Vec<f64>>,
}

impl Stored for StoredCoarseGrained {
    const TAG: &'static str = "coarse-grained";
    const VERSION: u32 = 1;
}

/// A new point's edges.
struct Joins {
    to_nodes: Vec<(usize, f64)>,
    to_classes: Vec<f64>,
}

impl CoarseGrained {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        Self {
            landmarks: Landmarks::new(config, width),
            tau: config.tau(),
            neighbours: config.neighbours(),
            counts: Vec::new(),
            links: Vec::new(),
            class_weights: Vec::new(),
        }
    }

    /// Whatever is as near as the last neighbour is one too, so that no order breaks a tie.
    fn join(&self, arrival: &Arrival) -> Joins {
        let mut all = [&arrival.to_labels[..], &arrival.to_nodes].concat();
        let radius = if all.len() > self.neighbours {
            *all.select_nth_unstable_by(self.neighbours - 1, f64::total_cmp).1
        } else {
            f64::INFINITY
        };
        let to_labels = arrival.to_labels.iter().map(|&d| if d <= radius { d } else { f64::INFINITY });
        let weights = weigh(&arrival.to_nodes, arrival.gamma).into_iter().enumerate();
        Joins {
            to_nodes: weights
                .filter(|&(node, weight)| arrival.to_nodes[node] <= radius && weight > 0.0)
                .collect(),
            to_classes: self.landmarks.class_weights(&to_labels.collect::<Vec<_>>(), arrival.gamma),
        }
    }

    fn answer(&self, arrival: &mut Arrival, joins: &Joins, out: &mut Verdicts) {
        let (mut conductances, classes) = (joins.to_classes.clone(), joins.to_classes.len());
        // The new point comes first, so node `n` has place `n + 1`.
        let mut graph = Triangle::new(self.counts.len() + 1, classes);
        for (place, class_weights) in [&conductances].into_iter().chain(&self.class_weights).enumerate() {
            graph.edges_mut(place)[..classes].copy_from_slice(class_weights);
        }
        for &(node, weight) in &joins.to_nodes {
            graph.edges_mut(node + 1)[classes] = weight;
        }
        for &(node, later, weight) in self.links.iter().filter(|link| link.0 != link.1) {
            graph.edges_mut(later + 1)[classes + 1 + node] = weight;
        }
        graph.solve(&mut conductances);
        self.landmarks.answer(arrival, &conductances, out);
    }

    fn admit(&mut self, point: Points<'_>, joins: Joins) {
        let new = self.counts.len();
        self.links.extend(joins.to_nodes.into_iter().map(|(node, weight)| (node, new, weight)));
        self.class_weights.push(joins.to_classes);
        self.counts.push(1.0);
        self.landmarks.push(point);
        if self.counts.len() > self.tau {
            // Only the eigensolver can fail, and the unitary eigenvectors do not need it.
            if let Ok(coarse) = self.coarsen(FURTHER).or_else(|_| self.coarsen(0)) {
                self.adopt(&coarse);
            }
        }
    }

    /// In the whole graph the classes follow the nodes, and they still do afterwards.
    fn coarsen(&self, further: usize) -> Result<Coarse, GraphError> {
        let (nodes, classes) = (self.counts.len(), self.landmarks.labels.classes());
        let class_weights = self.class_weights.iter().enumerate().flat_map(|(node, class_weights)| {
            class_weights.iter().enumerate().map(move |(class, &weight)| (node, nodes + class, weight))
        });
        let graph = Graph::from_edges(nodes + classes, self.links.iter().copied().chain(class_weights))?;
        let labels: Vec<_> = (0..nodes + classes).map(|node| node.checked_sub(nodes)).collect();
        graph.coarsen(
            &labels,
            &graph.spectrum(&labels, further)?,
            Coarsening::Size(self.tau.div_ceil(2) + classes),
        )
    }

    fn adopt(&mut self, coarse: &Coarse) {
        let classes = self.landmarks.labels.classes();
        let nodes = coarse.graph.nodes() - classes;
        let before = std::mem::replace(&mut self.counts, vec![0.0; nodes]);
        let members = before.iter().zip(&coarse.cluster_of);
        members.clone().for_each(|(count, &new)| self.counts[new] += count);
        let shares = members.enumerate().map(|(old, (count, &new))| (new, old, count / self.counts[new]));
        self.landmarks.recombine(nodes, shares);

        (self.links, self.class_weights) = (Vec::new(), vec![vec![0.0; classes]; nodes]);
        for (node, later, weight) in coarse.graph.edges() {
            match later.checked_sub(nodes) {
                Some(class) => self.class_weights[node][class] = weight,
                None => self.links.push((node, later, weight)),
            }
        }
    }

    fn take_back(&mut self, stored: StoredCoarseGrained, classes: usize) -> Option<()> {
        self.landmarks.restore(stored.landmarks, classes, self.tau)?;
        (self.counts, self.links, self.class_weights) = (stored.counts, stored.links, stored.class_weights);
        let (nodes, classes) = (self.landmarks.len(), self.landmarks.labels.classes());
        let is_sound = self.counts.len() == nodes
            && self.counts.iter().all(|count| (1.0..1e19).contains(count))
            && self.links.iter().all(|&(node, later, _)| node <= later && later < nodes)
            && self.class_weights.iter().map(Vec::len).eq(std::iter::repeat_n(classes, nodes))
            && are_weights(self.links.iter().map(|link| &link.2).chain(self.class_weights.iter().flatten()));
        is_sound.then_some(())
    }
}

impl Learner for CoarseGrained {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, _: usize) {
        for point in points.each() {
            let mut arrival = self.landmarks.measure(point);
            let joins = self.join(&arrival);
            self.answer(&mut arrival, &joins, out);
            self.landmarks.accept(&arrival);
            self.admit(point, joins);
        }
    }

    fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        let arrival = self.landmarks.measure(point);
        let joins = self.join(&arrival);
        self.landmarks.accept(&arrival);
        self.landmarks.labels.insert(point, class, threads);
        self.class_weights
            .iter_mut()
            .for_each(|class_weights| class_weights.resize(self.landmarks.labels.classes(), 0.0));
        joins.to_nodes.into_iter().for_each(|(node, weight)| self.class_weights[node][class] += weight);
    }

    /// Merging has mixed the labels' edges, so a node loses the share that the label has in it now.
    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        let Self { landmarks, class_weights, .. } = self;
        let gamma = landmarks.bandwidth.present_gamma();
        for point in points.each() {
            let Some(listed) = landmarks.labels.find(point, class) else { return };
            for (node, class_weights) in
                class_weights.iter_mut().enumerate().filter(|(_, class_weights)| class_weights[class] > 0.0)
            {
                let (distances, _) = landmarks.distances_of(node);
                class_weights[class] *= landmarks.labels.share_without(listed, class, &distances, gamma);
            }
            landmarks.labels.withdraw(listed, class);
        }
    }

    fn labelled(&self) -> Labelled<'_> {
        self.landmarks.labels.list()
    }

    fn regroup(&mut self, places: &Places) {
        self.landmarks.labels.regroup(places);
        self.class_weights
            .iter_mut()
            .for_each(|class_weights| *class_weights = regrouped(places, class_weights));
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, _: usize) {
        let mut arrival = self.landmarks.measure(point);
        let joins = self.join(&arrival);
        self.answer(&mut arrival, &joins, out);
    }

    fn rescale(&mut self, factors: &[f64]) {
        self.landmarks.rescale(factors);
    }

    fn forget_recent(&mut self) {}

    fn warnings(&self) -> Vec<Warning> {
        self.landmarks.bandwidth.warning().into_iter().collect()
    }

    fn save(&self, sections: &mut Sections) {
        let Self { landmarks, counts, links, class_weights, .. } = self;
        let (counts, links, class_weights) = (counts.clone(), links.clone(), class_weights.clone());
        sections.put(&StoredCoarseGrained { landmarks: landmarks.save(), counts, links, class_weights });
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        self.take_back(sections.take()?, classes).ok_or_else(StoredCoarseGrained::invalid)
    }
}
