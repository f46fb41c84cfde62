//! What each column is for.

pub(crate) mod binding;
pub(crate) mod clock;
mod counters;
pub(crate) mod evidence;
mod given;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod reading;
pub(crate) mod roles;
