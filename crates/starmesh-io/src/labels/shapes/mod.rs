//! Marks that are not written as ranges, and how each shape becomes them.

pub(super) mod changes;
pub(crate) mod epochs;
pub(super) mod indicators;
pub(super) mod switches;
pub(super) mod tier_columns;
