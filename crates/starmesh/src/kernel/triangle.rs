//! The compressed graph H of temporal label propagation.
//!
//! Nodes are numbered classes first, then the window from newest to oldest. A window node's row
//! holds its edges to all lower numbers, so eliminating from the top leaves the newest node's edges
//! to the classes. Entries on and past the diagonal are finite junk, which readers mask.

use super::{Aligned, F64_LANES, aligned_zeros};

/// What becomes of the node that leaves the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Eviction {
    /// Definition 2.2: its edges are meshed into the rest.
    StarMesh,
    /// Its edges go with it, as in sliding-window label propagation.
    Delete,
}

#[derive(Clone, Debug)]
pub(crate) struct Triangle {
    pub(super) classes: usize,
    pub(super) nodes: usize,
    pub(super) stride: usize,
    /// The first stored row. Rows are stored in whole blocks, so that tiles need no edge cases.
    pub(super) base: usize,
    values: Aligned<f64>,
}

impl Triangle {
    pub(crate) fn new(tau: usize, classes: usize) -> Self {
        let nodes = classes + tau;
        let (stride, base) = (nodes.next_multiple_of(F64_LANES), classes / F64_LANES * F64_LANES);
        Self { classes, nodes, stride, base, values: aligned_zeros((stride - base) * stride) }
    }

    pub(crate) fn classes(&self) -> usize {
        self.classes
    }

    pub(crate) fn tau(&self) -> usize {
        self.nodes - self.classes
    }

    #[inline(always)]
    fn offset(&self, node: usize) -> usize {
        (node - self.base) * self.stride
    }

    /// All stored rows, from `base` on.
    #[inline(always)]
    pub(super) fn rows(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// The edges of the window node of this age: to each class, then to each newer node.
    #[inline(always)]
    pub(crate) fn edges(&self, age: usize) -> &[f64] {
        &self.values[self.offset(self.classes + age)..][..self.classes + age]
    }

    #[inline(always)]
    pub(crate) fn edges_mut(&mut self, age: usize) -> &mut [f64] {
        let (start, len) = (self.offset(self.classes + age), self.classes + age);
        &mut self.values[start..][..len]
    }
}
