//! Cells as people write them.

pub(crate) mod class;
pub(crate) mod digits;
pub(crate) mod formula;
pub(crate) mod number;
pub(crate) mod rate;
mod spelling;
pub(crate) mod state;
pub(crate) mod time;
pub(crate) mod unit;
