//! What the user said: classes, marks, and the ledger of every label. All else is derived from these.

mod census;
mod classes;
mod example;
pub(crate) mod excerpt;
mod ledger;
mod marks;

pub(crate) use census::Census;
pub use classes::same_class;
pub(crate) use classes::{Classes, check_unreserved};
pub(crate) use example::Example;
pub use ledger::Label;
pub(crate) use ledger::{Audience, Entry, Ledger};
pub(crate) use marks::{Mark, Passage};
