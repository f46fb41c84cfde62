//! The library through its public API.

mod eval;
mod graph;
mod propagate;
mod query;
mod stream;
mod study;
