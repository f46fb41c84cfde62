//! What each column is for.

pub(crate) mod answers;
pub(crate) mod binding;
pub(crate) mod clock;
pub(crate) mod counters;
pub(crate) mod first_rows;
mod given;
mod guess;
pub(crate) mod layout;
pub(crate) mod reading;
pub(crate) mod roles;
pub(crate) mod units;
