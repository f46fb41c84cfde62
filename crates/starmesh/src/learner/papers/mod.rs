//! The methods of the two papers and of their baselines, one module each.

mod coarse;
mod inductive;
mod parts;
mod quantised;
mod temporal;

pub(super) use coarse::CoarseGrained;
pub(super) use inductive::Inductive;
pub(super) use quantised::Quantised;
pub(super) use temporal::Temporal;
