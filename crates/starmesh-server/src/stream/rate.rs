//! A stream whose options are times, and whose rows may come one by one.
//!
//! Until its times show their rate, it runs on provisional options. Then it is made afresh, and given
//! again the few rows and labels that it has had.

use starmesh_io::{Format, rate_of};

use super::Stream;
use super::intake::Table;
use super::state::State;
use crate::refusal::{Refusal, Result};

/// The changes of time that show a rate, as for a pipe.
const STEPS: usize = 16;
/// The most rows, and the most requests, that may come before those.
const MOST_EARLY: usize = 1000;

impl Stream {
    /// Turns the stream's times into rows, if `table` completes what is needed to see the rate.
    pub(super) fn settle(&mut self, table: &Table) -> Result {
        if !self.state.models.awaits_rate() || table.rows().next().is_none() {
            return Ok(());
        }
        let times: Vec<_> = self.state.trace.times().iter().cloned().chain(table.times()).collect();
        let steps = times.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let column = table.checkpoint.time_column();
        if column.is_some() && steps < STEPS && times.len() < MOST_EARLY {
            return self.check_early();
        }
        let order = self.state.input.for_reader(Format::Csv, false)?.date_order;
        let mut models = self.state.models.clone();
        models.settle(
            column.and_then(|column| rate_of(column, &times[..times.len().min(MOST_EARLY)], order)),
        )?;
        let mut settled = State::new(models.template().clone(), self.state.input.clone())?;
        settled.check_width(table.width)?;
        self.state.early.iter().try_for_each(|entry| settled.replay(entry.clone()))?;
        settled.receipts = std::mem::take(&mut self.state.receipts);
        (self.state, self.is_replaced) = (settled, true);
        Ok(())
    }

    pub(super) fn check_early(&self) -> Result {
        match self.state.early.len() < MOST_EARLY {
            true => Ok(()),
            false => Err(Refusal::conflict(
                "the stream's rows have not shown their rate; create it with input.rate",
            )),
        }
    }

    /// A snapshot could not carry the rows that are to be given again.
    pub(crate) fn check_settled(&self) -> Result {
        match self.state.early.is_empty() {
            true => Ok(()),
            false => {
                Err(Refusal::conflict(format_args!("the stream needs {STEPS} steps in time to see its rate")))
            }
        }
    }
}
