//! Verdicts that each serve several rows.

use std::ops::Range;

use super::Verdicts;

/// Answers for consecutive rows. Each verdict serves a stretch of them, so a long signal needs few.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stretches {
    pub(crate) verdicts: Verdicts,
    /// The row after each stretch.
    pub(crate) ends: Vec<usize>,
}

impl Stretches {
    /// `rows` without an answer.
    pub(crate) fn unanswered(rows: usize) -> Self {
        let mut stretches = Self::default();
        stretches.verdicts.push_none();
        stretches.ends.push(rows);
        stretches
    }

    /// Lets the verdict at `index` of `from` serve the rows up to `end`, if there are any.
    pub(crate) fn push_from(&mut self, from: &Verdicts, index: usize, end: usize) {
        if end > self.rows() {
            self.verdicts.push_from(from, index);
            self.ends.push(end);
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(crate) fn rows_of(&self, stretch: usize) -> Range<usize> {
        stretch.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[stretch]
    }
}
