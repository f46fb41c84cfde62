//! Cuts a batch into steps, between which Python can act on Ctrl-C.

use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

const STEP_TIME: Duration = Duration::from_millis(50);
/// Rows can turn costly at any time, as when the first label comes, so cheap ones earn no longer steps.
const MOST_ROWS: usize = 1 << 15;

thread_local!(static IS_IN_HANDLER: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is in a signal handler that interrupted a batch.
pub(crate) fn is_in_handler() -> bool {
    IS_IN_HANDLER.get()
}

/// The number of rows in a step, learned from the steps so far.
#[derive(Clone, Copy)]
pub(crate) struct StepSize(usize);

impl Default for StepSize {
    fn default() -> Self {
        Self(16)
    }
}

impl StepSize {
    pub(crate) fn rows(self) -> usize {
        self.0
    }

    /// Covers `0..rows` in steps of at least `least` rows. Call it without the GIL.
    pub(crate) fn run(
        &mut self,
        rows: usize,
        least: usize,
        mut step: impl FnMut(Range<usize>) -> PyResult<()>,
    ) -> PyResult<()> {
        let (mut start, mut last_check) = (0, Instant::now());
        loop {
            let (end, began) = (rows.min(start + self.0.max(least)), Instant::now());
            step(start..end)?;
            if end - start >= self.0 {
                let growth = STEP_TIME.div_duration_f64(began.elapsed()).min(8.0);
                self.0 = (((end - start) as f64 * growth) as usize).clamp(1, MOST_ROWS);
            }
            if end == rows {
                return Ok(());
            }
            // Taking the GIL can mean waiting for another thread, so quick steps share a check.
            if last_check.elapsed() >= STEP_TIME / 2 {
                let was_in_handler = IS_IN_HANDLER.replace(true);
                let outcome = Python::attach(|py| py.check_signals());
                IS_IN_HANDLER.set(was_in_handler);
                outcome?;
                last_check = Instant::now();
            }
            start = end;
        }
    }
}
