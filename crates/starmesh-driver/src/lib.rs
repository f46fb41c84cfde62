//! What lies between starmesh's readers and its models, written once for the command, the server and Python.
//!
//! **This crate is internal to those front ends.** It changes with them, and promises nothing to other
//! programs, which should use `starmesh` and `starmesh-io`.
//!
//! A front end turns its input into [`Rows`], gives them to [`Models`] or to [`propagate`], and presents
//! what is [`Answered`]. [`Events`] places each event in the input, and a [`StateFile`] keeps the models.

mod answered;
mod chosen;
mod columns;
mod draft;
mod error;
mod ethogram;
mod events;
mod finished;
pub mod html;
mod models;
mod results;
mod rows;
mod settings;
mod state_file;
mod states;
mod study;
mod table;

pub use answered::Answered;
pub use chosen::Chosen;
pub use columns::{Columns, label_column};
pub use draft::{Draft, destination};
pub use error::{Error, Result};
pub use ethogram::{Agreement, Bout, Budget, Ethogram, Likeness, Report, TooManyBins, Unit};
pub use events::{Events, Reporting, Turns, named_reasons};
pub use finished::{describe_input, propagate};
pub use models::{Correction, Keys, Models};
pub use results::{Destinations, Digest, Results, Track, check_format, is_result, title};
pub use rows::Rows;
pub use settings::{Settings, check_background, is_windowed};
pub use state_file::StateFile;
pub use states::{FoundStates, NamedState, Search};
pub use study::{Fold, Gathered, Labelled, Labeller, Labellers, LeftOut, Plan, Remarks, StudyStates, Wanted};
pub use table::{FoundEvent, Marks, Origin, Span, Table};
