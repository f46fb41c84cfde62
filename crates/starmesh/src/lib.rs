//! Labels an endless stream from a handful of labelled rows, in fixed memory.
//!
//! Build a [`Config`] from [`Options`], give it to a [`Model`], and pass it the rows as they come.
//! A [`Fleet`] does that for many streams at once. This crate touches no file, socket or terminal.
//!
//! ```
//! use starmesh::synthetic::Rings;
//! use starmesh::{Method, Model, Options};
//!
//! let config = Options::new().method(Method::Tlp).tau(40).sigma(0.1).build()?;
//! let mut model = Model::new(config);
//!
//! // Two rings, with one label each.
//! for sample in Rings::angular(2, 1000, 0).take(3000) {
//!     let answer = model.observe(&sample.values, sample.label())?;
//!     assert_eq!(answer.prediction(), Some(sample.class.as_str()));
//! }
//! # Ok::<(), starmesh::Error>(())
//! ```

mod ablation;
mod answer;
mod config;
mod decode;
mod engine;
mod error;
pub mod eval;
mod evidence;
mod fleet;
mod frames;
pub mod graph;
mod kernel;
mod labels;
mod learner;
pub mod limits;
mod matrix;
mod model;
mod novelty;
mod papers;
mod pipeline;
mod propagate;
mod query;
mod regrouping;
pub mod review;
mod rows;
mod smoothing;
mod snapshot;
pub mod synthetic;
mod table;
mod verdicts;
mod warning;

pub use answer::{Answer, Answers};
pub use config::{Config, Join, Method, OptionInfo, OptionKind, Options, ReadOut, WindowFeatures};
pub use engine::Choice;
pub use error::{Error, Result, SnapshotError};
pub use fleet::Fleet;
#[doc(hidden)]
pub use frames::real_fft;
pub use labels::{Label, same_class};
pub use model::Model;
pub use novelty::states::NewState;
pub use propagate::{Propagated, Propagator, Solver, Stretch, study};
pub use rows::Value;
pub use smoothing::Event;
pub use verdicts::{Basis, Reason, Shift};
pub use warning::Warning;
