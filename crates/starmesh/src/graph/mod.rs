//! Label propagation on graphs: a [`Graph`] that is known whole, or a stream's [`TemporalGraph`].
//!
//! Build a [`Graph`] from edges or from points, then solve it or shrink it. Labels are given as one
//! `Option<usize>` a node, with classes numbered from 0.
//!
//! ```
//! use starmesh::graph::Graph;
//!
//! let path = Graph::from_edges(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 2.0)])?;
//! let scores = path.harmonic(&[Some(0), None, None, Some(1)])?;
//! assert_eq!(scores.class(1), Some(0));
//! assert!((scores.row(1)[0] - 0.6).abs() < 1e-12);
//!
//! // Node 2 goes, and node 1 keeps its solution.
//! let smaller = path.short_circuit(&[0, 1, 3])?;
//! assert!((smaller.harmonic(&[Some(0), None, Some(1)])?.row(1)[0] - 0.6).abs() < 1e-12);
//! # Ok::<(), starmesh::graph::GraphError>(())
//! ```
//!
//! "TLP" in these pages is Wagner, Guha, Kasiviswanathan and Mishra 2018, and "CG" is Farajtabar,
//! Shaban, Rabiee and Rohban 2011.

mod coarse;
mod conjugate;
mod direct;
mod error;
mod iterative;
mod knn;
mod neighbours;
mod scores;
mod sparse;
mod spectrum;
mod stars;
mod stopping;
mod temporal;
mod ward;

pub use coarse::{Coarse, Coarsening};
pub use error::GraphError;
pub use iterative::Iterated;
pub use knn::Similarity;
pub(crate) use neighbours::squared_distance;
pub use scores::Scores;
pub use sparse::Graph;
pub use spectrum::{Eigenpair, Spectrum};
pub(crate) use stars::harmonic_dense;
pub use stopping::Stopping;
pub(crate) use temporal::LEAST_CONDUCTANCE;
pub use temporal::TemporalGraph;
