//! A parsed batch on its way out: each row gets its label, its missing values and its break, or is found bad.

use super::Stream;
use crate::message::Words;
use crate::{BadRows, Batch, Result};

/// Skipped rows are named one by one up to here, and after that only counted.
const NAMED_BAD_ROWS: u64 = 5;

impl Stream {
    /// Takes parsed rows into the stream. At a bad row that stops it, the batch is cut short.
    pub(super) fn admit(&mut self, batch: &mut Batch) -> Result<()> {
        batch.first_row = self.state.rows;
        if batch.starts_file() {
            self.knows_file = false;
            self.timeline
                .start_file()
                .map_err(|error| error.in_file(&batch.origin.name))
                .and_then(|()| self.marking.start_file(batch))
                .inspect_err(|_| batch.clear())?;
        }
        // Most batches of a single stream have nothing to fill, and only their last row need be remembered.
        let is_whole = batch.shape.key.is_none()
            && self.state.history.waiting.is_empty()
            && self.state.later.shifts.is_empty()
            && self.codes.are_plain(&batch.values);
        let mut outcome = Ok(());
        for index in 0..batch.len() {
            let Err(fault) = self.admit_row(batch, index, is_whole) else { continue };
            let fault = batch.row(index).locate(fault);
            if self.bad_rows == BadRows::Stop || fault.is_lasting() {
                batch.entries.truncate(index);
                outcome = Err(if fault.is_lasting() { fault } else { fault.skippable() });
                break;
            }
            batch.entries[index].start = None;
            batch.set_label(index, "");
            self.counts.bad += 1;
            if self.counts.bad <= NAMED_BAD_ROWS {
                self.notices.push(fault.adding("; the row is skipped").into_message());
            }
        }
        batch.compact();
        if is_whole && !batch.values.is_empty() {
            self.state.last.update("", &batch.values[batch.values.len() - batch.shape.width..]);
            (self.is_untaught, self.blank_rows) = (false, 0);
        }
        if let Some(&(_, file)) = batch.fingerprints.iter().rfind(|(rows, _)| *rows <= batch.len()) {
            self.state.history.files.add(file, std::mem::replace(&mut self.knows_file, true));
        }
        if let Some(last) = batch.entries.last() {
            self.state.rows += batch.len() as u64;
            (self.state.separator, self.state.decimal) = (batch.origin.separator, last.decimal);
        }
        outcome
    }

    #[inline(always)]
    fn admit_row(&mut self, batch: &mut Batch, index: usize, is_whole: bool) -> Result<()> {
        let labelled = self.marking.resolve(batch, index, &self.state.unlabelled);
        if let Some(fault) = batch.entries[index].fault.take() {
            return Err(fault);
        }
        labelled?;
        if !is_whole {
            let Some(start) = batch.entries[index].start else {
                self.count_blank();
                return Ok(());
            };
            // Lifting the values out lets them be changed while the row's text is borrowed.
            let mut values = std::mem::take(&mut batch.values);
            let is_usable = self.fill_gaps(batch.row(index), &mut values[start..start + batch.shape.width]);
            batch.values = values;
            if !is_usable? {
                batch.entries[index].start = None;
                return Ok(());
            }
        }
        batch.entries[index].follows_break = self.timeline.advance(
            &mut self.state.last_times,
            &mut self.state.later.burst,
            batch.row(index),
            &mut self.notices,
        );
        let row = batch.row(index);
        self.marking.count(row);
        row.features()
            .inspect(|features| self.checks.see(features, row.label_as_written(), &mut self.notices));
        Ok(())
    }
}
