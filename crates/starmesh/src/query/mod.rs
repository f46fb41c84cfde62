//! What a label is worth: one rule, for the questions of a live stream and the proposals in a recording.

mod budget;
mod worth;

pub(crate) use budget::Budget;
pub(crate) use worth::{margin, worth};
