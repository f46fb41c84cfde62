//! Verdicts that each serve several rows.

use std::ops::Range;

use super::Verdicts;
use crate::rows::missing::Spell;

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
        stretches.push_none(rows);
        stretches
    }

    /// Leaves the rows up to `end` without an answer.
    pub(crate) fn push_none(&mut self, end: usize) {
        self.verdicts.push_none();
        self.ends.push(end);
    }

    /// Lets the verdict at `index` of `from` serve the rows up to `end`, if there are any.
    pub(crate) fn push_from(&mut self, from: &Verdicts, index: usize, end: usize) {
        if end > self.rows() {
            self.verdicts.push_from(from, index);
            self.ends.push(end);
        }
    }

    /// Appends the answers of some rows of another list.
    pub(crate) fn extend_from(&mut self, from: &Self, rows: Range<usize>) {
        let (first, mut stretch) = (self.rows(), from.ends.partition_point(|&end| end <= rows.start));
        while self.rows() < first + rows.len() {
            self.push_from(&from.verdicts, stretch, first + from.ends[stretch].min(rows.end) - rows.start);
            stretch += 1;
        }
    }

    /// From the answers of the readings among these `spells`, those of all.
    pub(crate) fn with_dropouts(&self, spells: &[Spell]) -> Self {
        let (mut all, mut read) = (Self::default(), 0);
        for Spell { rows, is_dropout } in spells {
            if *is_dropout {
                all.push_none(rows.end);
            } else {
                all.extend_from(self, read..read + rows.len());
                read += rows.len();
            }
        }
        all
    }

    pub(crate) fn one_a_row(&self) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for stretch in 0..self.ends.len() {
            self.rows_of(stretch).for_each(|_| verdicts.push_from(&self.verdicts, stretch));
        }
        verdicts
    }

    pub(crate) fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(crate) fn rows_of(&self, stretch: usize) -> Range<usize> {
        stretch.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[stretch]
    }
}
