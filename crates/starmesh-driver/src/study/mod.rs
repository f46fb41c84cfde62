//! A study's files, from their marks to their results.
//!
//! The marked ones are [`Gathered`] as a [`Plan`] says, and a [`Labeller`] learns from that. There is one for each
//! track, and together these [`Labellers`] label all files.

mod gathered;
mod labeller;
mod labellers;
mod leave_out;
mod plan;
mod queue;
mod remarks;
mod states;

pub use gathered::Gathered;
pub use labeller::{Labelled, Labeller};
pub use labellers::{Labellers, Wanted};
pub use leave_out::{Fold, LeftOut};
pub use plan::Plan;
pub use remarks::Remarks;
pub use states::StudyStates;
