//! The methods of the two papers and of their baselines, one module each.

mod coarse;
mod inductive;
mod parts;
mod quantised;
mod read_out;
mod temporal;

pub(super) use coarse::CoarseGrained;
pub(super) use inductive::Inductive;
pub(super) use quantised::Quantised;
pub(super) use read_out::Reading;
pub(super) use temporal::Temporal;
