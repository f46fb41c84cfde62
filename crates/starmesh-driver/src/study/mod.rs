//! A study's files, from their marks to their results.
//!
//! The marked ones are [`Gathered`] as a [`Plan`] says, and a [`Labeller`] learns from that and labels them all.

mod gathered;
mod labeller;
mod leave_out;
mod plan;
mod queue;
mod remarks;

pub use gathered::Gathered;
pub use labeller::{Labelled, Labeller, Wanted};
pub use leave_out::{Fold, LeftOut};
pub use plan::Plan;
pub use remarks::Remarks;
