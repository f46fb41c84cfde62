//! The library through its public API.

mod eval;
mod graph;
mod propagate;
mod review;
mod states;
mod stream;
mod study;
