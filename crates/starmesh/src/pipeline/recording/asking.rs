//! Which rows of a recording are worth a question.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Config;
use crate::learner::Verdicts;

/// Unspent questions pile up no further than this. With so many in hand, any row will do.
const MOST_SAVED: f64 = 8.0;
const MOST_WAITING: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Asker {
    /// The questions earned and not yet asked.
    saved: f64,
    /// Rows in one window would all teach the same, so none is asked about before this one.
    quiet_until: u64,
    /// The rows that await a label, oldest first.
    pub(super) waiting: VecDeque<u64>,
}

impl Asker {
    /// Marks the questions among the last `rows` answers, of which the first is for the row `first`.
    pub(super) fn consider(
        &mut self,
        config: &Config,
        first: u64,
        rows: usize,
        window: usize,
        out: &mut Verdicts,
    ) {
        let Some(rate) = config.ask() else { return };
        for (row, index) in (first..).zip(out.len() - rows..out.len()) {
            self.saved = (self.saved + rate).min(MOST_SAVED);
            let verdict = out.get_mut(index).0;
            let is_doubtful = verdict.confidence <= 0.5 + 0.5 * self.saved / MOST_SAVED;
            if self.saved >= 1.0 && is_doubtful && row >= self.quiet_until {
                (verdict.ask, self.saved, self.quiet_until) = (true, self.saved - 1.0, row + window as u64);
                self.waiting.push_back(row);
                self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
            }
        }
    }

    pub(super) fn forget_before(&mut self, row: u64) {
        self.waiting.drain(..self.waiting.partition_point(|&asked| asked < row));
    }

    /// Drops the questions about rows that now have a label.
    pub(super) fn settle(&mut self, rows: &RangeInclusive<u64>) {
        self.waiting.retain(|row| !rows.contains(row));
    }

    pub(super) fn is_sound(&self, next_row: u64) -> bool {
        (0.0..=MOST_SAVED).contains(&self.saved)
            && self.waiting.len() <= MOST_WAITING
            && self.waiting.iter().all(|&row| row < next_row)
    }
}
