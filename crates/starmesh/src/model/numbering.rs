//! A stream numbers all its rows. Its pipeline sees, and counts, only those that had a reading.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::SnapshotError;
use crate::snapshot::{Sections, Stored};

/// So many gaps are always remembered, for the labels whose rows are no longer kept.
const FEWEST_GAPS: usize = 512;

/// Consecutive rows without a reading.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Gap {
    start: u64,
    end: u64,
    /// The readings before it.
    readings: u64,
}

/// Only a model that has had a gap has this section.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Numbering {
    gaps: Vec<Gap>,
}

impl Stored for Numbering {
    const TAG: &'static str = "gaps";
    const VERSION: u32 = 1;
}

impl Numbering {
    /// Passes over so many `rows` from `start` on. No reading before the `oldest` will be asked for again.
    pub(super) fn skip(&mut self, start: u64, rows: u64, oldest: impl FnOnce() -> u64) {
        if let Some(gap) = self.gaps.last_mut().filter(|gap| gap.end == start) {
            gap.end += rows;
            return;
        }
        self.gaps.push(Gap { start, end: start + rows, readings: self.readings_before(start) });
        if self.gaps.len().is_multiple_of(2 * FEWEST_GAPS) {
            let oldest = oldest();
            let stale = self.gaps.partition_point(|gap| gap.readings < oldest);
            self.gaps.drain(..stale.min(self.gaps.len() - FEWEST_GAPS));
        }
    }

    #[inline]
    pub(super) fn readings_before(&self, row: u64) -> u64 {
        match (self.gap_from(row), self.gaps.first()) {
            (Some(gap), _) => gap.readings + row.saturating_sub(gap.end),
            (None, Some(first)) => first.readings.saturating_sub(first.start - row),
            (None, None) => row,
        }
    }

    /// The readings among these rows, if there are any.
    pub(super) fn readings(&self, rows: &RangeInclusive<u64>) -> Option<RangeInclusive<u64>> {
        let is_gap = self.gap_from(*rows.start()).is_some_and(|gap| *rows.end() < gap.end);
        let [first, end] = [*rows.start(), rows.end() + 1].map(|row| self.readings_before(row));
        (!is_gap).then(|| first..=end.saturating_sub(1).max(first))
    }

    pub(super) fn row_of(&self, reading: u64) -> u64 {
        let earlier = &self.gaps[..self.gaps.partition_point(|gap| gap.readings <= reading)];
        match (earlier.last(), self.gaps.first()) {
            (Some(gap), _) => gap.end + (reading - gap.readings),
            (None, Some(first)) => first.start - (first.readings - reading),
            (None, None) => reading,
        }
    }

    /// The last gap that starts at this row or before.
    fn gap_from(&self, row: u64) -> Option<&Gap> {
        self.gaps[..self.gaps.partition_point(|gap| gap.start <= row)].last()
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        if !self.gaps.is_empty() {
            sections.put(self);
        }
    }

    pub(super) fn restore(sections: &mut Sections, rows: u64) -> Result<Self, SnapshotError> {
        let Self { gaps } = sections.take_optional()?.unwrap_or_default();
        let is_gap = |gap: &Gap| gap.readings <= gap.start && gap.start < gap.end && gap.end <= rows;
        let follows = |a: &Gap, b: &Gap| a.end < b.start && b.readings == a.readings + (b.start - a.end);
        let is_sound = gaps.iter().all(is_gap) && gaps.is_sorted_by(follows);
        is_sound.then_some(Self { gaps }).ok_or_else(Self::invalid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list_of_the_rows_that_were_read_in_bounded_memory() {
        const KEPT: usize = 3000;
        let (mut numbering, mut read) = (Numbering::default(), Vec::new());
        for row in 0..40_000_u64 {
            match row * row % 7 < 2 {
                true => numbering.skip(row, 1, || read.len().saturating_sub(KEPT) as u64),
                false => read.push(row),
            }
        }
        assert!(numbering.gaps.len() < KEPT);
        for (reading, &row) in (0..).zip(&read).skip(read.len() - KEPT) {
            assert_eq!(numbering.row_of(reading), row);
            assert_eq!(numbering.readings(&(row..=row)), Some(reading..=reading));
        }
        assert_eq!(numbering.readings(&(39_990..=39_992)), None);
    }
}
