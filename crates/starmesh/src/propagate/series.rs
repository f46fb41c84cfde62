//! An unbroken run of one stream's rows, with its marks.

use crate::labels::Mark;
use crate::learner::Stretches;
use crate::rows::Rows;

#[derive(Clone, Debug)]
pub(super) struct Series<'a> {
    pub(super) rows: Rows<'a>,
    /// In order, and numbered within the series.
    pub(super) marks: Vec<Mark>,
}

impl Series<'_> {
    /// The `found` answers, but with each marked row given its label.
    pub(super) fn with_marks(&self, found: &Stretches, classes: usize) -> Stretches {
        let (mut all, mut next) = (Stretches::default(), 0);
        let mut copy_up_to = |all: &mut Stretches, end: usize| {
            while all.rows() < end {
                next += found.ends[next..].partition_point(|&end| end <= all.rows());
                all.push_from(&found.verdicts, next, found.ends[next].min(end));
            }
        };
        for mark in &self.marks {
            copy_up_to(&mut all, mark.rows.start);
            all.verdicts.push_given(mark.class, classes);
            all.ends.push(mark.rows.end);
        }
        copy_up_to(&mut all, found.rows());
        all
    }
}
