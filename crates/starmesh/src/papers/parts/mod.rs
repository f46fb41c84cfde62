//! What the papers' methods are built from.

pub(super) mod bandwidth;
pub(super) mod clique;
pub(super) mod labels;
pub(super) mod landmarks;
pub(super) mod panels;
