//! The learner of each method.

use crate::learner::Learner;
use crate::{Config, Method, papers, table};

/// A learner that has seen nothing yet, for points of this width.
pub(super) fn new(config: &Config, width: usize) -> Box<dyn Learner> {
    match config.method() {
        Method::Auto => Box::new(table::Auto::new(config, width)),
        Method::Tlp | Method::Swlp | Method::Lolp => {
            Box::new(papers::Reading::new(papers::Temporal::new(config, width), config))
        }
        Method::Qlp => Box::new(papers::Reading::new(papers::Quantised::new(config, width), config)),
        Method::Ilp => Box::new(papers::Reading::new(papers::Inductive::new(config, width), config)),
        Method::Cg => Box::new(papers::Reading::new(papers::CoarseGrained::new(config, width), config)),
    }
}

/// The most bytes that [`new`]'s learner comes to hold, with a few points for its origin and its scratch.
pub(super) fn memory_bound(config: &Config, width: usize, classes: usize) -> f64 {
    let (points, tau) = (4.0 * 128.0 * width as f64, config.tau() as f64);
    points
        + match config.method() {
            Method::Auto => table::memory_bound(config, width, classes),
            _ => width as f64 * (4.0 * 2048.0 + 16.0 * tau) + 16.0 * tau * (tau + classes as f64),
        }
}
