//! How alike an engine finds samples of a recording.

use super::Engine;
use crate::matrix::Matrix;
use crate::novelty::likeness::Summary;
use crate::rows::Rows;

impl Engine {
    /// Sums up the frames of some runs of rows. The first so many of each only warm the features.
    pub(crate) fn summary<'a>(&self, runs: impl Iterator<Item = (Rows<'a>, usize)>) -> Summary {
        let (pace, mut summary) = (self.pace(), Summary::default());
        for (rows, lead) in runs {
            let warm_up = lead.min(pace.reach() + (pace.pooled() + 1) * pace.hop);
            let mut frames = Matrix::with_capacity(0, self.framer.width());
            let run = rows.slice(lead - warm_up..rows.len);
            self.framer.describe(run, &mut frames);
            // New states may differ in a column that the engine leaves out.
            let frames = self.lookout.as_ref().map(|lookout| lookout.watched(run, &frames)).unwrap_or(frames);
            summary.merge(&Summary::of(frames.rows().skip((warm_up / pace.hop + 1).min(frames.len() - 1))));
        }
        summary.overlapping(pace.pooled())
    }
}
