//! With the option `drift`, each class's centre follows the frames that are nearest to it.

use super::levels::{Centre, Levels, Reading};
use crate::matrix::Matrix;

/// The share of the way to each frame that a centre moves, once it has had enough of them.
const FOLLOWING: f64 = 0.02;

#[derive(Clone, Debug)]
pub(super) struct Drift {
    pub(super) centres: Vec<Centre>,
    /// The frames that each has followed. It may have been far behind at first, and so takes their plain mean.
    counts: Vec<f64>,
}

impl Drift {
    /// The frames after which it has all but forgotten where it began.
    pub(super) const MEMORY: usize = 256;

    pub(super) fn new(centres: Vec<Centre>) -> Self {
        Self { counts: vec![0.0; centres.len()], centres }
    }

    /// Where the centres are after some runs of frames.
    pub(super) fn through(levels: &Levels, runs: &[&Matrix]) -> Vec<Centre> {
        let mut drift = Self::new(levels.centres.clone());
        for reading in runs.iter().flat_map(|run| run.rows()).map(|frame| levels.read(frame)) {
            drift.follow(levels.nearest(&reading, &drift.centres).0, &reading);
        }
        drift.centres
    }

    pub(super) fn follow(&mut self, class: usize, reading: &Reading) {
        self.counts[class] += 1.0;
        self.centres[class].follow(reading, FOLLOWING.max(1.0 / (self.counts[class] + 2.0)));
    }
}
