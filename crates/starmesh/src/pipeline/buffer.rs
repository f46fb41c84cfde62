//! The last rows or points of a stream.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::limits::{are_readings, is_count};
use crate::rows::Rows;

/// Rows are numbered by a clock that, unlike a stream's row numbers, never starts again.
#[derive(Clone, Debug)]
pub(super) struct RowBuffer {
    pub(super) columns: usize,
    /// The most rows that it keeps.
    pub(super) capacity: usize,
    /// The clock of the oldest row that it keeps, and of the next to come.
    pub(super) first: u64,
    pub(super) end: u64,
    /// The kept rows, after some that wait to be dropped in bulk.
    values: Vec<f64>,
    /// The clock at which each run of rows began, from the run that holds `first`.
    starts: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredBuffer {
    first: u64,
    values: Vec<f64>,
    starts: Vec<u64>,
}

impl RowBuffer {
    pub(super) fn new(columns: usize, capacity: usize, clock: u64) -> Self {
        Self { columns, capacity, first: clock, end: clock, values: Vec::new(), starts: vec![clock] }
    }

    pub(super) fn len(&self) -> usize {
        (self.end - self.first) as usize
    }

    pub(super) fn push(&mut self, rows: Rows<'_>) {
        rows.append_to(&mut self.values);
        self.end += rows.len as u64;
        self.first = self.first.max(self.end.saturating_sub(self.capacity as u64));
        let dropped = self.values.len() - self.len() * self.columns;
        if dropped > self.capacity * self.columns / 4 {
            self.values.drain(..dropped);
        }
        let older = self.starts.partition_point(|&start| start <= self.first) - 1;
        self.starts.drain(..older);
    }

    /// The next row does not follow the last.
    pub(super) fn interrupt(&mut self) {
        if self.starts.last() != Some(&self.end) {
            self.starts.push(self.end);
        }
    }

    /// The rows of these clocks, which must be kept.
    pub(super) fn rows(&self, clocks: Range<u64>) -> Rows<'_> {
        let at = |clock: u64| self.values.len() - (self.end - clock) as usize * self.columns;
        Rows::whole(&self.values[at(clocks.start)..at(clocks.end)], self.columns)
    }

    /// The clock at which the run of this kept clock began.
    pub(super) fn start_of(&self, clock: u64) -> u64 {
        self.starts[self.starts.partition_point(|&start| start <= clock).max(1) - 1]
    }

    /// The unbroken runs of kept rows from a clock on. The last is empty if the buffer was just interrupted.
    pub(super) fn runs(&self, from: u64) -> impl Iterator<Item = Range<u64>> {
        let from = from.clamp(self.first, self.end);
        let starts = &self.starts[self.starts.partition_point(|&start| start <= from) - 1..];
        starts
            .iter()
            .zip(starts[1..].iter().chain([&self.end]))
            .map(move |(&start, &end)| start.max(from)..end)
    }

    /// The kept rows of this clock's run that come before it.
    pub(super) fn before(&self, clock: u64) -> Rows<'_> {
        self.rows(self.start_of(clock).max(self.first)..clock)
    }

    /// A copy, followed by what a later buffer has beyond it.
    pub(super) fn continued_by(&self, later: &Self) -> Self {
        let mut joined = if later.first > self.end {
            Self::new(self.columns, self.capacity, later.first)
        } else {
            self.clone()
        };
        for run in later.runs(joined.end) {
            if later.start_of(run.start) == run.start {
                joined.interrupt();
            }
            joined.push(later.rows(run));
        }
        joined
    }

    pub(super) fn save(&self) -> StoredBuffer {
        StoredBuffer {
            first: self.first,
            values: self.rows(self.first..self.end).to_vec(),
            starts: self.starts.clone(),
        }
    }

    /// One of the same size, with what was stored.
    pub(super) fn restored(&self, StoredBuffer { first, values, starts }: StoredBuffer) -> Option<Self> {
        let end = first.checked_add((values.len() / self.columns) as u64).filter(|&end| is_count(end))?;
        let is_sound = values.len().is_multiple_of(self.columns)
            && end - first <= self.capacity as u64
            && are_readings(&values)
            && starts.is_sorted_by(|a, b| a < b)
            && *starts.first()? <= first
            && *starts.last()? <= end;
        is_sound.then_some(Self {
            columns: self.columns,
            capacity: self.capacity,
            first,
            end,
            values,
            starts,
        })
    }
}
