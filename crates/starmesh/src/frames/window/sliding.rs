//! The last rows of a stream, and which of them fall on the hop.

use std::collections::VecDeque;

use super::Step;
use crate::limits::are_coordinates;

#[derive(Clone, Debug)]
pub(super) struct Window {
    pub(super) columns: usize,
    pub(super) span: usize,
    pub(super) hop: usize,
    /// Row after row, `span` of them once it is full.
    pub(super) values: VecDeque<f64>,
    /// The rows since it last fell on the hop.
    phase: usize,
}

impl Window {
    pub(super) fn new(columns: usize, span: usize, hop: usize) -> Self {
        Self { columns, span, hop, values: VecDeque::new(), phase: 0 }
    }

    pub(super) fn is_full(&self) -> bool {
        self.values.len() == self.span * self.columns
    }

    pub(super) fn push(&mut self, row: &[f64]) -> Step {
        let was_full = self.is_full();
        if was_full {
            self.values.drain(..self.columns);
            self.phase = (self.phase + 1) % self.hop;
        }
        self.values.extend(row);
        match (was_full, self.is_full(), self.phase) {
            (false, false, _) => Step::Filling,
            (false, true, _) => Step::Filled,
            (true, _, 0) => Step::OnHop,
            (true, ..) => Step::OffHop,
        }
    }

    /// One column, oldest row first.
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.values.range(column..).step_by(self.columns).copied()
    }

    pub(super) fn empty(&mut self) {
        self.values.clear();
        self.phase = 0;
    }

    pub(super) fn pad(&mut self) -> bool {
        let missing = if self.values.is_empty() { 0 } else { self.span * self.columns - self.values.len() };
        (0..missing).for_each(|index| self.values.push_back(self.values[index]));
        missing > 0
    }

    pub(super) fn save(&self) -> (Vec<f64>, usize) {
        (self.values.iter().copied().collect(), self.phase)
    }

    pub(super) fn restore(&mut self, values: Vec<f64>, phase: usize) -> Option<()> {
        let is_sound = values.len().is_multiple_of(self.columns)
            && values.len() <= self.span * self.columns
            && are_coordinates(&values)
            && phase < self.hop;
        (self.values, self.phase) = (values.into(), phase);
        is_sound.then_some(())
    }
}
