//! Writers of answers, events and marks.

pub(crate) mod events;
pub(crate) mod extended;
pub(crate) mod marks;
mod style;
pub(crate) mod vectors;
pub(crate) mod writer;
