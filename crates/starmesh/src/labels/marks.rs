//! Marks, and the rows that they lie in.

use std::ops::Range;

use crate::rows::Rows;

/// Consecutive rows with one label.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub(crate) rows: Range<usize>,
    pub(crate) class: usize,
}

impl Mark {
    /// Appends it, or lengthens the last mark if it carries that on.
    pub(crate) fn join_to(self, marks: &mut Vec<Self>) {
        match marks.last_mut().filter(|last| (last.rows.end, last.class) == (self.rows.start, self.class)) {
            Some(last) => last.rows.end = self.rows.end,
            None => marks.push(self),
        }
    }
}

/// Consecutive rows of one series.
#[derive(Clone, Debug)]
pub(crate) struct Passage<'a> {
    pub(crate) series: usize,
    /// The number of its first row within the series.
    pub(crate) first: usize,
    pub(crate) rows: Rows<'a>,
    /// Those that touch it, in order. They are numbered within the series, and may run past its ends.
    pub(crate) marks: Vec<Mark>,
}

impl<'a> Passage<'a> {
    /// These rows, with those of their series' `marks` that touch them.
    pub(crate) fn among(marks: &[Mark], series: usize, first: usize, rows: Rows<'a>) -> Self {
        let later = &marks[marks.partition_point(|mark| mark.rows.end <= first)..];
        let marks = later.iter().take_while(|mark| mark.rows.start < first + rows.len).cloned().collect();
        Self { series, first, rows, marks }
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.first..self.first + self.rows.len
    }

    /// Its part of a span of the series, which must overlap it.
    pub(crate) fn part(&self, span: Range<usize>) -> Self {
        let span = self.clip(&span);
        Self::among(&self.marks, self.series, span.start, self.rows_of(&span))
    }

    pub(crate) fn rows_of(&self, span: &Range<usize>) -> Rows<'a> {
        let span = self.clip(span);
        self.rows.slice(span.start - self.first..span.end - self.first)
    }

    fn clip(&self, span: &Range<usize>) -> Range<usize> {
        let Range { start, end } = self.span();
        span.start.clamp(start, end)..span.end.clamp(start, end)
    }
}
