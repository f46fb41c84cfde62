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
        let mut all = Stretches::default();
        for mark in &self.marks {
            all.extend_from(found, all.rows()..mark.rows.start);
            all.verdicts.push_given(mark.class, classes);
            all.ends.push(mark.rows.end);
        }
        all.extend_from(found, all.rows()..found.rows());
        all
    }
}
