//! An unbroken run of one stream's rows, with its marks.

use crate::labels::{Mark, Passage};
use crate::rows::Rows;
use crate::verdicts::Stretches;

#[derive(Clone, Debug)]
pub(super) struct Series<'a> {
    pub(super) rows: Rows<'a>,
    /// In order, and numbered within the series.
    pub(super) marks: Vec<Mark>,
}

impl<'a> Series<'a> {
    /// A passage by itself, with its marks cut to it.
    pub(super) fn of(passage: &Passage<'a>) -> Self {
        let span = passage.span();
        let within = |row: usize| row.clamp(span.start, span.end) - span.start;
        let cut = |mark: &Mark| Mark { rows: within(mark.rows.start)..within(mark.rows.end), ..*mark };
        Self { rows: passage.rows, marks: passage.marks.iter().map(cut).collect() }
    }

    /// All of it, as the series with this number.
    pub(super) fn whole(&self, series: usize) -> Passage<'a> {
        Passage { series, first: 0, rows: self.rows, marks: self.marks.clone() }
    }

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
