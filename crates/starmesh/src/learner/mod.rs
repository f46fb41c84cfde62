//! The trait of the methods for points: the default in [`table`](crate::table), and those of the [`papers`](crate::papers).

mod points;

use std::borrow::Cow;
use std::fmt::Debug;

pub(crate) use points::Points;

use crate::regrouping::Places;
use crate::snapshot::Sections;
use crate::verdicts::Verdicts;
use crate::{SnapshotError, Warning};

/// A method of labelling points. Classes are numbered from 0, and their first labels may come in any order.
///
/// What a learner answers and stores must depend only on the sequence of points: not on how they
/// are split between calls, on `threads`, or on whether it was saved and restored on the way.
pub(crate) trait Learner: dyn_clone::DynClone + Debug + Send + Sync {
    /// Answers for each of a run of unlabelled points, and learns from it.
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, threads: usize);

    /// Learns from one labelled point.
    fn label(&mut self, point: Points<'_>, class: usize, threads: usize);

    /// Learns from a labelled point that has no place in time: one of a range's, or another stream's.
    fn untimed(&mut self, point: Points<'_>, class: usize, threads: usize) {
        self.label(point, class, threads);
    }

    /// Learns the class of the point that came `ago` points before the last.
    fn late(&mut self, point: Points<'_>, class: usize, _ago: u64, threads: usize) {
        self.untimed(point, class, threads);
    }

    /// Takes back the points of one label. They are those that were given, though scaled as of now.
    fn unlabel(&mut self, points: Points<'_>, class: usize);

    /// The labelled points that it keeps whole, as they were given. Each class's are in their order.
    fn labelled(&self) -> Labelled<'_>;

    /// Renumbers, merges and removes classes. `places` may list classes that have had no point yet.
    fn regroup(&mut self, places: &Places);

    /// Gives the answer that `observe` would give for one point.
    fn predict(&self, point: Points<'_>, out: &mut Verdicts, threads: usize);

    /// Multiplies each column of every stored point by its factor, as later points will be.
    fn rescale(&mut self, factors: &[f64]);

    /// Drops the short-term memory: the next point does not follow the last one in time.
    fn forget_recent(&mut self);

    /// Says that points are passing which it is only asked about, so its latest label is not recent.
    fn stop_time(&mut self) {}

    /// Whether the label that gave these points looks like a slip.
    fn doubts(&self, _points: Points<'_>, _class: usize) -> bool {
        false
    }

    fn warnings(&self) -> Vec<Warning>;

    fn save(&self, sections: &mut Sections);

    /// Fills a new learner from what `save` wrote, trusting none of it. The model knows `classes`.
    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError>;
}

/// Points, each after its class.
pub(crate) type Labelled<'a> = Vec<(usize, Cow<'a, [f32]>)>;

dyn_clone::clone_trait_object!(Learner);

#[cfg(test)]
pub(crate) mod testing {
    use super::*;
    use crate::kernel::testing::on_every_arch;
    use crate::rows::Rows;

    /// The most by which any score of a learner differs between plain code and vector code.
    pub(crate) fn gap_between_arches(
        new: &(impl Learner + Clone),
        rows: Rows<'_>,
        class_of: impl Fn(usize) -> Option<usize>,
    ) -> f64 {
        let scores = on_every_arch(|| {
            let (mut learner, mut out) = (new.clone(), Verdicts::default());
            let (points, mut start) = (Points::new(rows, rows.row(0).values, &[]), 0);
            for (row, class) in (0..rows.len).filter_map(|row| Some((row, class_of(row)?))) {
                learner.observe(points.slice(start..row), &mut out, 1);
                learner.label(points.slice(row..row + 1), class, 1);
                start = row + 1;
            }
            learner.observe(points.slice(start..rows.len), &mut out, 1);
            Vec::from_iter((0..out.len()).flat_map(|at| out.get(at).1).copied())
        });
        assert!(scores.iter().all(|own| own.len() == scores[0].len() && own.len() >= rows.len));
        let gaps = scores.iter().flat_map(|own| own.iter().zip(&scores[0]).map(|(a, b)| (a - b).abs()));
        gaps.max_by(f64::total_cmp).unwrap()
    }
}
