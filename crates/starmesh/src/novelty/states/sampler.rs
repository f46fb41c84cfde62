//! Samples of unknown rows, and how alike they are.

use std::ops::RangeInclusive;

use crate::labels::Example;
use crate::novelty::likeness::Summary;

/// Two samples are alike if they are at most this share as far from each other as from what is usual.
const OF_STRANGENESS: f64 = 0.5;

/// Whoever still has the last rows.
pub(crate) trait Sampler {
    /// The rows that it takes to tell what a stretch is like. One, if each row stands alone.
    fn piece(&self) -> u64;

    /// What a label of these rows would teach, if any of them is kept.
    fn sample(&self, rows: RangeInclusive<u64>) -> Option<Example>;

    /// Sums up a sample's frames. Frames change with the labels, so summaries are not kept.
    fn summary(&self, sample: &Example) -> Option<Summary>;

    /// Sums up the marked frames of each class.
    fn classes(&self) -> &[Summary];
}

/// Some samples of one state, to be compared with others.
pub(super) struct Comparison<'a> {
    sampler: &'a dyn Sampler,
    /// Their summary, and that of the nearest class. Beside all classes together, any two faults would look alike.
    summaries: Option<(Summary, &'a Summary)>,
}

impl<'a> Comparison<'a> {
    pub(super) fn of<'b>(samples: impl IntoIterator<Item = &'b Example>, sampler: &'a dyn Sampler) -> Self {
        let own: Option<Summary> = samples.into_iter().map(|sample| sampler.summary(sample)).sum();
        let beside_nearest = |own: Summary| {
            let distances = sampler.classes().iter().map(|class| (own.deviations_from(class), class));
            let (_, nearest) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some((own.steadied(nearest), nearest))
        };
        Self { sampler, summaries: own.and_then(beside_nearest) }
    }

    /// How far the others are, as a share of the limit, if they are of the same state.
    pub(super) fn if_alike<'b>(&self, others: impl IntoIterator<Item = &'b Example>) -> Option<f64> {
        let ((own, usual), (other, its_usual)) =
            (self.summaries.as_ref()?, Self::of(others, self.sampler).summaries?);
        let strangeness = own.distance(usual, usual).min(other.distance(its_usual, its_usual));
        Some(own.distance(&other, usual) / (OF_STRANGENESS * strangeness).max(1.0))
            .filter(|&share| share <= 1.0)
    }
}
