//! The space that the graph and the labels lie in: the points, partly whitened by how neighbours differ.
//!
//! Neighbours mostly share a class, so the directions in which they differ tell classes apart least.

use super::graph::Graph;
use super::scatter::{Scatter, Whitener};
use super::tuning::tuning;
use crate::kernel::{PointSet, products, short_dot, vectorised};
use crate::limits::MAX_VALUE;

/// It is fitted to this many nodes, and this many neighbours of each.
const NODES: usize = 512;
const NEIGHBOURS: usize = 2;
/// It needs this many nodes for each column.
const NODES_A_COLUMN: usize = 4;

/// A matrix and its inverse, row by row. Both are empty until it is first fitted.
#[derive(Clone, Debug, Default)]
pub(super) struct Whitening {
    pub(super) forward: PointSet,
    pub(super) inverse: PointSet,
}

impl Whitening {
    /// Writes where a padded point is seen.
    pub(super) fn apply(&self, point: &[f32], site: &mut Vec<f32>) {
        multiply(&self.forward, point, site);
    }

    /// Writes the padded point that is seen at `site`.
    pub(super) fn undo(&self, site: &[f32], point: &mut Vec<f32>) {
        multiply(&self.inverse, site, point);
    }

    /// A whitening for the graph that is now seen through this one, if there are nodes enough to fit one.
    pub(super) fn refitted(&self, graph: &Graph, order: f32) -> Option<Self> {
        let width = graph.centres.width();
        if !(2..=tuning().widest_whitened).contains(&width) || graph.len() < NODES_A_COLUMN * width {
            return None;
        }
        let (mut scatter, mut count) = (Scatter::new(width, width), 0.0);
        let (mut seen, mut difference) = (Vec::new(), Vec::new());
        for node in (0..graph.len()).step_by(graph.len().div_ceil(NODES)) {
            for (other, _) in graph.neighbours.of(node).iter().take(NEIGHBOURS) {
                seen.clear();
                seen.extend(
                    graph.centres.padded(node).iter().zip(graph.centres.padded(other)).map(|(a, b)| a - b),
                );
                self.undo(&seen, &mut difference);
                // At unit length, so that a spike counts as one pair, and the variances have a mean of 1.
                let square = short_dot(&difference, &difference);
                if (1e-30..f32::MAX).contains(&square) {
                    count += 1.0;
                    vectorised(
                        #[inline(always)]
                        || scatter.blend(&difference[..width], width as f32 / square, 1.0 / count),
                    );
                }
            }
        }
        let mut whitener = Whitener(scatter.clone());
        let (shuffled, ordered) = (tuning().whitening_shrinkage, tuning().whitening_shrinkage_ordered);
        scatter.whiten(&vec![1.0; width], shuffled + order * (ordered - shuffled), &mut whitener);
        let matrix = |change: fn(&Whitener, &mut [f32])| {
            let mut rows = PointSet::new(width);
            rows.resize(width);
            for column in 0..width {
                let mut unit: Vec<f32> = (0..width).map(|row| f32::from(row == column)).collect();
                change(&whitener, &mut unit);
                unit.into_iter().enumerate().for_each(|(row, value)| rows.point_mut(row)[column] = value);
            }
            rows
        };
        Some(Self { forward: matrix(Whitener::apply), inverse: matrix(Whitener::undo) })
    }
}

fn multiply(matrix: &PointSet, vector: &[f32], out: &mut Vec<f32>) {
    out.clear();
    out.extend(vector);
    if matrix.len() > 0 {
        products(vector, matrix, &mut out[..matrix.len()]);
        out.iter_mut().for_each(|value| *value = value.clamp(-MAX_VALUE as f32, MAX_VALUE as f32));
    }
}
