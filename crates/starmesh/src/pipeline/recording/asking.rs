//! Which rows of a recording are worth a question.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Config;
use crate::learner::{Reasons, Verdicts};
use crate::query::{Budget, margin, worth};

const MOST_WAITING: usize = 1000;
/// A new state is asked about once it has lasted this many windows, by when its reasons have settled.
const STRANGE_WINDOWS: u64 = 3;
const MOST_STRANGERS: usize = 48;

#[derive(Clone, Debug, Default)]
pub(super) struct Asker {
    budget: Budget,
    /// Rows in one window would all teach the same, so none is asked about before this one.
    quiet_until: u64,
    /// The rows that await a label, oldest first.
    pub(super) waiting: VecDeque<u64>,
    /// How many unknown rows have come in a row.
    strange_rows: u64,
    /// The reasons of the new states that have been asked about, as columns and shifts.
    strangers: Vec<(usize, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAsker {
    saved: f64,
    quiet_until: u64,
    waiting: Vec<u64>,
    strange_rows: u64,
    strangers: Vec<(usize, String)>,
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
            self.strange_rows = out.reasons(index).map_or(0, |_| self.strange_rows + 1);
            let is_wanted = match out.reasons(index) {
                Some(reasons) => self.strange_rows == STRANGE_WINDOWS * window as u64 && self.meet(reasons),
                None => row >= self.quiet_until && self.budget.fullness(rate).is_some_and(clears),
            };
            self.budget.pass(rate, is_wanted);
            if is_wanted {
                out.get_mut(index).0.ask = true;
                self.quiet_until = row + window as u64;
                self.waiting.push_back(row);
                self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
            }
        }
    }

    /// Says whether a state is new: its strongest reason was none of those of a state asked about before.
    fn meet(&mut self, reasons: &Reasons) -> bool {
        let signs: Vec<_> = reasons.iter().map(|reason| (reason.column, reason.shift.to_string())).collect();
        let is_new = signs.first().is_some_and(|sign| !self.strangers.contains(sign));
        if is_new {
            self.strangers.extend(signs);
            self.strangers.drain(..self.strangers.len().saturating_sub(MOST_STRANGERS));
        }
        is_new
    }

    /// Once the marks have changed, a state that is still unknown has other reasons.
    pub(super) fn forget_strangers(&mut self) {
        self.strangers.clear();
    }

    pub(super) fn forget_before(&mut self, row: u64) {
        self.waiting.drain(..self.waiting.partition_point(|&asked| asked < row));
    }

    /// Drops the questions about rows that now have a label.
    pub(super) fn settle(&mut self, rows: &RangeInclusive<u64>) {
        self.waiting.retain(|row| !rows.contains(row));
    }

    pub(super) fn save(&self) -> StoredAsker {
        let Self { budget, quiet_until, waiting, strange_rows, strangers } = self.clone();
        StoredAsker { saved: budget.saved(), quiet_until, waiting: waiting.into(), strange_rows, strangers }
    }

    pub(super) fn restored(stored: StoredAsker, next_row: u64) -> Option<Self> {
        let StoredAsker { saved, quiet_until, waiting, strange_rows, strangers } = stored;
        let budget = Budget::restored(saved)?;
        let is_sound = strange_rows <= next_row
            && strangers.len() <= MOST_STRANGERS
            && waiting.len() <= MOST_WAITING
            && waiting.iter().all(|&row| row < next_row);
        is_sound.then(|| Self { budget, quiet_until, waiting: waiting.into(), strange_rows, strangers })
    }
}

/// An answer's margin. A single class has only `unknown` to lead, and its confidence says by how much.
fn lead(answers: &Verdicts, index: usize) -> f32 {
    let (verdict, scores) = answers.get(index);
    margin(scores).max(2.0 * verdict.confidence - 1.0) as f32
}
