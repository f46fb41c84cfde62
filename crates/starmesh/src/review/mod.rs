//! Helps a person to review a labelled recording: where to mark next, which marks to look at again, and what to check.

mod accuracy;
mod checks;
mod proposals;
mod slips;

pub use accuracy::{Accuracy, Tally};
pub use checks::check;
pub use proposals::{Proposal, propose};
pub use slips::{Slip, slips};
