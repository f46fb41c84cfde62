//! Cells as people write them.

pub(crate) mod number;
pub(crate) mod rate;
pub(crate) mod time;
