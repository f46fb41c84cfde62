//! How one point lies among the nodes and the labels. Nothing here changes the learner.

use super::graph::{Graph, Search};
use super::harmonic::{Harmonic, degree, similarity};
use super::labels::Labels;
use super::metric::Reading;

/// Below this absorption, no usable path leads to a label.
const LEAST_ABSORPTION: f32 = 1e-12;

/// The vectors are reused from point to point. All distances are squared.
#[derive(Default)]
pub(super) struct Query {
    pub(super) reading: Reading,
    /// Its place in the stream, if it has one.
    pub(super) time: Option<u64>,
    pub(super) search: Search,
    pub(super) to_labels: Vec<f32>,
    /// The distance to each class's nearest label.
    pub(super) to_classes: Vec<f32>,
    /// Each class's potential at the point.
    pub(super) potentials: Vec<f32>,
    absorption: f32,
}

impl Query {
    /// Works out the rest from the reading.
    pub(super) fn locate(&mut self, graph: &Graph, labels: &Labels, harmonic: &Harmonic) {
        graph.search(self.reading.site(), &mut self.search);
        self.measure(labels);
        let mut total = harmonic.interpolate(graph, &self.search.nearest, &mut self.potentials);
        // Where a label is nearer than any node, the graph is too coarse, and the label is a neighbour too.
        let (to_node, to_label) = (self.search.nearest.distances[0], least(&self.to_classes));
        if to_label < to_node {
            let around = |(node, _)| graph.neighbours.radius(node, degree(graph.len()));
            let radius = self.search.nearest.iter().next().map_or(to_node, around).min(to_node);
            let radius = radius.min(4.0 * to_label).max(f32::MIN_POSITIVE);
            let near = self.potentials.iter_mut().zip(&self.to_classes).filter(|(_, to)| **to < to_node);
            for (potential, distance) in near {
                let weight = similarity(distance / radius);
                *potential += weight;
                total += weight;
            }
        }
        self.potentials.iter_mut().for_each(|potential| *potential /= total);
        self.absorption = self.potentials.iter().sum();
    }

    /// Finds the distances to the labels and to their classes.
    pub(super) fn measure(&mut self, labels: &Labels) {
        labels.measure(self.reading.site(), &mut self.to_labels);
        self.to_classes.clear();
        self.to_classes.resize(labels.classes(), f32::INFINITY);
        for (label, &distance) in labels.iter().zip(&self.to_labels) {
            let nearest = &mut self.to_classes[label.class()];
            *nearest = nearest.min(distance * label.remoteness());
        }
    }

    /// The chance that a walk from the point finds a label.
    pub(super) fn absorption(&self) -> f32 {
        self.absorption
    }

    pub(super) fn has_path(&self) -> bool {
        self.absorption >= LEAST_ABSORPTION
    }

    /// 1 until the absorption is small, and 0 where there is no path.
    pub(super) fn nearness_to_labels(&self) -> f32 {
        (1.2 * (1.0 - self.absorption.ln() / LEAST_ABSORPTION.ln())).clamp(0.0, 1.0)
    }

    /// Whether no other class has a nearer label.
    pub(super) fn is_nearest(&self, class: usize) -> bool {
        self.to_classes[class] <= least(&self.to_classes)
    }

    /// The squared size of the neighbours' neighbourhoods, over that of the point's own: about 1
    /// inside the data, and near 0 for a point unlike anything seen.
    pub(super) fn typicality(&self, graph: &Graph) -> f32 {
        let (count, nearest) = (degree(graph.len()), &self.search.nearest);
        let radii = nearest.iter().take(count).map(|(node, _)| graph.neighbours.radius(node, count));
        let mean = radii.sum::<f32>() / count.min(graph.len()) as f32;
        (mean / nearest.radius(count)).min(2.0)
    }
}

/// The least of some distances.
pub(super) fn least(distances: &[f32]) -> f32 {
    // Their bits sort as they do, and integer minima may be taken in any order.
    f32::from_bits(distances.iter().fold(f32::INFINITY.to_bits(), |least, value| least.min(value.to_bits())))
}
