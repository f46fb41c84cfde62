//! When an iterative solver stops.

use super::error::{GraphError, require};

/// When an iterative solver stops.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Stopping {
    /// The largest [`Iterated::error`](super::Iterated::error) that counts as converged.
    pub tolerance: f64,
    /// The most iterations to run.
    pub max_iterations: usize,
}

impl Stopping {
    /// Stops within `tolerance`, or else after `max_iterations`.
    pub fn new(tolerance: f64, max_iterations: usize) -> Self {
        Self { tolerance, max_iterations }
    }

    pub(super) fn check(self) -> Result<(), GraphError> {
        require(self.tolerance > 0.0 && self.tolerance < 1.0, "the tolerance", "above 0 and below 1")
    }
}

impl Default for Stopping {
    fn default() -> Self {
        Self::new(1e-6, 10_000)
    }
}
