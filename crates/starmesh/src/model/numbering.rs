//! A stream numbers all its rows. Its pipeline sees, and counts, only those that had a reading.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::SnapshotError;
use crate::snapshot::{Sections, Stored};

/// Gaps that nothing needs are dropped after so many more. Past the second number, the oldest go in any case.
const PRUNED_AFTER: usize = 1024;
const MOST_GAPS: usize = 1 << 18;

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
    /// Passes over so many `rows` from `start` on, and says whether it is time to [`prune`](Self::prune).
    pub(super) fn skip(&mut self, start: u64, rows: u64) -> bool {
        if let Some(gap) = self.gaps.last_mut().filter(|gap| gap.end == start) {
            gap.end += rows;
            return false;
        }
        self.gaps.push(Gap { start, end: start + rows, readings: self.readings_before(start) });
        self.gaps.len().is_multiple_of(PRUNED_AFTER)
    }

    /// Stays exact only for the readings from the `oldest` on, and for the rows of some `ranges`, which are in order.
    pub(super) fn prune(&mut self, oldest: u64, ranges: &[RangeInclusive<u64>]) {
        let stale = self.gaps.partition_point(|gap| gap.readings < oldest).saturating_sub(1);
        let is_needed = |&at: &usize| {
            let next = ranges[ranges.partition_point(|rows| *rows.end() < self.gaps[at].start)..].first();
            next.is_some_and(|rows| *rows.start() < self.gaps[at + 1].start)
        };
        let needed: Vec<_> = (0..stale).filter(is_needed).map(|at| self.gaps[at]).collect();
        self.gaps.splice(..stale, needed[needed.len().saturating_sub(MOST_GAPS)..].iter().copied());
    }

    #[inline]
    pub(super) fn readings_before(&self, row: u64) -> u64 {
        let (earlier, later) = self.gaps.split_at(self.gaps.partition_point(|gap| gap.start <= row));
        let readings = earlier.last().map_or(row, |gap| gap.readings + row.saturating_sub(gap.end));
        // Among pruned gaps, a row must at least not pass for one that is still kept.
        later.first().map_or(readings, |next| readings.min(next.readings))
    }

    /// The readings among these rows, if there are any.
    pub(super) fn readings(&self, rows: &RangeInclusive<u64>) -> Option<RangeInclusive<u64>> {
        let earlier = &self.gaps[..self.gaps.partition_point(|gap| gap.start <= *rows.start())];
        let is_gap = earlier.last().is_some_and(|gap| *rows.end() < gap.end);
        let [first, end] = [*rows.start(), rows.end() + 1].map(|row| self.readings_before(row));
        (!is_gap).then(|| first..=end.saturating_sub(1).max(first))
    }

    pub(super) fn row_of(&self, reading: u64) -> u64 {
        let earlier = &self.gaps[..self.gaps.partition_point(|gap| gap.readings <= reading)];
        earlier.last().map_or(reading, |gap| gap.end + (reading - gap.readings))
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        if !self.gaps.is_empty() {
            sections.put(self);
        }
    }

    pub(super) fn restore(sections: &mut Sections, rows: u64) -> Result<Self, SnapshotError> {
        let Self { gaps } = sections.take_optional()?.unwrap_or_default();
        let is_gap = |gap: &Gap| gap.readings <= gap.start && gap.start < gap.end && gap.end <= rows;
        let follows = |a: &Gap, b: &Gap| {
            a.end < b.start && (a.readings + 1..=a.readings + (b.start - a.end)).contains(&b.readings)
        };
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
        let (mut numbering, mut read, marked) = (Numbering::default(), Vec::new(), [0..=40, 5000..=5200]);
        for row in 0..40_000_u64 {
            if row * row % 7 >= 2 {
                read.push(row);
            } else if numbering.skip(row, 1) {
                numbering.prune(read.len().saturating_sub(KEPT) as u64, &marked);
            }
        }
        assert!(numbering.gaps.len() < KEPT);
        for (reading, &row) in (0..).zip(&read) {
            if reading as usize >= read.len() - KEPT || marked.iter().any(|rows| rows.contains(&row)) {
                assert_eq!(numbering.row_of(reading), row);
                assert_eq!(numbering.readings(&(row..=row)), Some(reading..=reading));
            } else {
                assert!(numbering.readings_before(row) < (read.len() - KEPT) as u64);
            }
        }
        assert_eq!(numbering.readings(&(39_990..=39_992)), None);
    }
}
