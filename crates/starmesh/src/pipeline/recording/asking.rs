//! Which rows of a recording are worth a question.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Config;
use crate::query::{Budget, margin, worth};
use crate::verdicts::Verdicts;

const MOST_WAITING: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Asker {
    budget: Budget,
    /// Rows in one window would all teach the same, so none is asked about before this one.
    quiet_until: u64,
    /// The rows that await a label, oldest first.
    pub(super) waiting: VecDeque<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAsker {
    saved: f64,
    quiet_until: u64,
    waiting: Vec<u64>,
    /// Part of the layout, and not read.
    spare: (u64, Vec<(usize, String)>),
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
            // Every row has the same promise, so with a full budget any will do.
            let clears = |fullness: f64| f64::from(worth(lead(out, index), 1.0)) >= 1.0 - fullness;
            // Unknown rows are asked about as new states.
            let is_wanted = out.reasons(index).is_none()
                && row >= self.quiet_until
                && self.budget.fullness(rate).is_some_and(clears);
            self.budget.pass(rate, is_wanted);
            if is_wanted {
                out.get_mut(index).0.ask = true;
                self.quiet_until = row + window as u64;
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

    pub(super) fn save(&self) -> StoredAsker {
        let Self { budget, quiet_until, waiting } = self.clone();
        StoredAsker { saved: budget.saved(), quiet_until, waiting: waiting.into(), spare: Default::default() }
    }

    pub(super) fn restored(stored: StoredAsker, next_row: u64) -> Option<Self> {
        let StoredAsker { saved, quiet_until, waiting, .. } = stored;
        let budget = Budget::restored(saved)?;
        let is_sound = waiting.len() <= MOST_WAITING && waiting.iter().all(|&row| row < next_row);
        is_sound.then(|| Self { budget, quiet_until, waiting: waiting.into() })
    }
}

/// An answer's margin. A single class has only `unknown` to lead, and its confidence says by how much.
fn lead(answers: &Verdicts, index: usize) -> f32 {
    let (verdict, scores) = answers.get(index);
    margin(scores).max(2.0 * verdict.confidence - 1.0) as f32
}
