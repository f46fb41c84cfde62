//! Finds the nodes near a point: a pass over their sketches picks a few dozen, which are then measured.

use super::{Graph, LISTED, Nearest, scan};
use crate::kernel::{one_to_many, one_to_some};

/// How a point lies among the nodes. All distances are squared.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) nearest: Nearest,
    pub(super) sketch: Vec<f32>,
    /// To every node, as far as the sketches show.
    pub(super) rough: Vec<f32>,
    /// The nodes that may be near, and their true distances.
    pub(super) candidates: Vec<(usize, f32)>,
    /// Scratch: some nodes, their distances, and a flag for each node that is false between uses.
    pub(super) tied: Vec<usize>,
    pub(super) measured: Vec<(usize, f32)>,
    pub(super) is_tied: Vec<bool>,
}

impl Search {
    /// Takes account of a merge, given how to measure the node that it made.
    pub(super) fn follow_merge(&mut self, kept: usize, freed: usize, distance: impl FnOnce() -> f32) {
        let before = self.candidates.len();
        self.candidates.retain(|&(node, _)| node != kept && node != freed);
        if self.candidates.len() < before {
            self.candidates.push((kept, distance()));
            self.nearest = Nearest::among(&self.candidates);
        }
    }
}

impl Graph {
    /// Finds the nodes nearest to a padded point.
    pub(crate) fn search(&self, point: &[f32], search: &mut Search) {
        self.sketches.draw(point, &mut search.sketch);
        self.search_but(point, None, search);
    }

    /// Finds the other nodes nearest to a node.
    pub(super) fn search_around(&self, node: usize, search: &mut Search) {
        self.sketches.get(node, &mut search.sketch);
        self.search_but(self.centres.padded(node), Some(node), search);
    }

    fn search_but(&self, point: &[f32], except: Option<usize>, search: &mut Search) {
        let Search { nearest, sketch, rough, candidates, tied, .. } = search;
        if sketch.is_empty() {
            rough.resize(self.len(), 0.0);
            one_to_many(point, &self.centres, rough);
        } else {
            self.sketches.measure(sketch, rough);
        }
        if let Some(node) = except {
            rough[node] = f32::INFINITY;
        }
        tied.clear();
        scan::places_at_most(rough, scan::bound_on_least(rough).min(f32::MAX), tied);
        candidates.clear();
        if self.sketches.are_projected() {
            self.measure_some(point, tied, candidates);
        } else {
            candidates.extend(tied.iter().map(|&node| (node, rough[node])));
        }
        *nearest = Nearest::among(candidates);
    }

    pub(super) fn measure_some(&self, point: &[f32], nodes: &[usize], measured: &mut Vec<(usize, f32)>) {
        measured.clear();
        measured.extend(nodes.iter().map(|&node| (node, 0.0)));
        one_to_some(point, &self.centres, measured);
    }

    pub(crate) fn distance(&self, point: &[f32], node: usize) -> f32 {
        let mut measured = [(node, 0.0)];
        one_to_some(point, &self.centres, &mut measured);
        measured[0].1
    }

    /// The nearest to a padded point of a node and its neighbours, and its distance.
    pub(crate) fn nearest_around(&self, point: &[f32], node: usize) -> Option<(usize, f32)> {
        let mut measured = [(node, 0.0); LISTED + 1];
        measured[1..].iter_mut().zip(self.neighbours.of(node).iter()).for_each(|(slot, other)| *slot = other);
        one_to_some(point, &self.centres, &mut measured);
        measured.into_iter().min_by_key(|(_, distance)| distance.to_bits())
    }
}
