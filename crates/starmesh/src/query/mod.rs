//! What to ask of the person who marks: where to mark next, which marks to look at again, and what to check.
//!
//! [`propose`] and the option `ask` of a live stream share one rule for what a label is worth.
//! `docs/marking.md` has the methods and their figures.

mod accuracy;
mod budget;
mod checks;
mod proposals;
mod slips;
mod worth;

pub use accuracy::{Accuracy, Tally};
pub(crate) use budget::Budget;
pub use checks::check;
pub use proposals::{Proposal, propose};
pub use slips::{Slip, slips};
pub(crate) use worth::{margin, worth};
