//! How the memory budget is divided, and the most that it lets the graph and the labels take.

use super::harmonic::slots;
use super::tuning::tuning;
use crate::Config;

const MEGABYTE: f64 = (1 << 20) as f64;
/// What a node costs beside its centre: its neighbours, sketch, potentials and edges.
const NODE_BYTES: usize = 1024;
/// The part of that which lasts from point to point. Labels may have the rest.
const KEPT_NODE_BYTES: usize = 384;
/// What a label costs beside its point.
const LABEL_BYTES: usize = 80;
/// Points are folded until this many nodes fit in the budget, but to no fewer columns than this.
const FEWEST_NODES: usize = 400;
const FEWEST_COLUMNS: usize = 256;
/// Nodes are numbered in 16 bits.
const MOST_NODES: usize = 60_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The columns that a point is folded into.
    pub(super) width: usize,
    pub(super) nodes: usize,
    pub(super) labels: usize,
}

impl Budget {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        let bytes = (config.memory() * MEGABYTE) as usize;
        let widest = (bytes / FEWEST_NODES).saturating_sub(NODE_BYTES) / size_of::<f32>();
        let width = columns.min(widest.max(FEWEST_COLUMNS));
        let point = width * size_of::<f32>();
        let most = MOST_NODES.min((config.memory() * tuning().nodes_a_megabyte) as usize);
        let nodes = (bytes / (point + NODE_BYTES)).min(most);
        let labels = (bytes - nodes * (point + KEPT_NODE_BYTES)) / (point + LABEL_BYTES);
        Self { width, nodes, labels: labels.clamp(nodes / 4, nodes) }
    }

    /// The most bytes that the learner holds apart from its experts, scratch included.
    pub(super) fn memory_bound(self, classes: usize) -> usize {
        let Self { width, nodes, labels } = self;
        let point = width.next_multiple_of(16) * size_of::<f32>();
        // Each class may hold a node, if the state is from the first release, and a label past the budget.
        let graph = (nodes + classes) * (point + NODE_BYTES + slots(classes) * size_of::<f32>());
        let labels = (labels + classes) * (point + LABEL_BYTES);
        // The basis of the sketches, the metric, its whitening, and the stacker's tests.
        let fixed = (2 * tuning().sketch_width + 48) * point + (256 << 10);
        graph + labels + fixed
    }
}
