//! What each column is for.

pub(crate) mod answers;
pub(crate) mod binding;
pub(crate) mod clock;
pub(crate) mod counters;
pub(crate) mod evidence;
mod given;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod reading;
pub(crate) mod roles;
pub(crate) mod units;
