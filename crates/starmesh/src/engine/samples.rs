//! How alike an engine finds samples of a recording.

use super::Engine;
use crate::matrix::Matrix;
use crate::novelty::likeness::Summary;
use crate::rows::Rows;

impl Engine {
    /// Sums up the frames of some runs of rows. The first so many of each only warm the features.
    pub(crate) fn summary<'a>(&self, runs: impl Iterator<Item = (Rows<'a>, usize)>) -> Summary {
        let (scales, mut summary) = (self.scales(), Summary::default());
        for (rows, lead) in runs {
            let warm_up = lead.min(scales.receptive_field() + (scales.pooled() + 1) * scales.hop);
            let mut frames = Matrix::with_capacity(0, self.framer.width());
            let run = rows.slice(lead - warm_up..rows.len);
            self.framer.describe(run, &mut frames);
            // New states may differ in a column that the engine leaves out.
            let frames = self.novelty.as_ref().map(|novelty| novelty.watched(run, &frames)).unwrap_or(frames);
            summary.merge(&Summary::of(frames.rows().skip((warm_up / scales.hop + 1).min(frames.len() - 1))));
        }
        summary.overlapping(scales.pooled())
    }
}
