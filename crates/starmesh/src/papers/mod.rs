//! The methods of the two papers and of their baselines, one module each.

mod coarse;
mod inductive;
mod parts;
mod quantised;
mod read_out;
mod temporal;

pub(crate) use coarse::CoarseGrained;
pub(crate) use inductive::Inductive;
pub(crate) use quantised::Quantised;
pub(crate) use read_out::Reading;
pub(crate) use temporal::Temporal;
