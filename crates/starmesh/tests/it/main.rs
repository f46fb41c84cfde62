//! The library through its public API.

mod eval;
mod graph;
mod propagate;
mod stream;
mod study;
