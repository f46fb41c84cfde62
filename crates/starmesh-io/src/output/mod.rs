//! Writers of answers, events and marks.

pub(crate) mod events;
pub(crate) mod extended;
pub(crate) mod marks;
pub(crate) mod vectors;
pub(crate) mod writer;
