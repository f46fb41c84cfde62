//! What each column is for.

pub(crate) mod binding;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod roles;
