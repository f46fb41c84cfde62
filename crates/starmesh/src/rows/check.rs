//! Refuses values that no stage could use.

use std::sync::atomic::{AtomicBool, Ordering};

use super::missing::{Spell, spells};
use super::{Rows, Values};
use crate::kernel::{spread, vectorised};
use crate::limits::MAX_VALUE;
use crate::{Error, Result};

impl Rows<'_> {
    /// Refuses the first value that is infinite or too large, or NaN beside a number unless values `may_be_missing`.
    pub(crate) fn check(self, may_be_missing: bool, threads: usize) -> Result<()> {
        let in_readings = |Spell { rows, is_dropout }| {
            let (at, value) = self.slice(rows.clone()).first_fault(may_be_missing | is_dropout, 1)?;
            Some((rows.start * self.width + at, value))
        };
        match self.first_fault(may_be_missing, threads).and_then(|_| spells(self).find_map(in_readings)) {
            Some((at, value)) => {
                Err(Error::BadValue { row: at / self.width, column: at % self.width, value })
            }
            None => Ok(()),
        }
    }

    fn first_fault(self, may_be_missing: bool, threads: usize) -> Option<(usize, f64)> {
        match self.values {
            Values::Double(values) => first_fault(values, threads, |value| {
                (value.abs() <= MAX_VALUE) | (may_be_missing & value.is_nan())
            }),
            Values::Single(values) => first_fault(values, threads, |value| {
                (value.abs() <= MAX_VALUE as f32) | (may_be_missing & value.is_nan())
            }),
        }
    }
}

fn first_fault<T: Copy + Sync + Into<f64>>(
    values: &[T],
    threads: usize,
    is_sound: impl Fn(T) -> bool + Sync,
) -> Option<(usize, f64)> {
    const SHARE: usize = 1 << 18;
    let faulty = AtomicBool::new(false);
    spread(threads.min(values.len() / SHARE), values.chunks(SHARE), |values| {
        // No early exit, so that the loop is vectorised.
        let sound = vectorised(
            #[inline(always)]
            || values.iter().fold(true, |sound, &value| sound & is_sound(value)),
        );
        if !sound {
            faulty.store(true, Ordering::Relaxed);
        }
    });
    if !faulty.into_inner() {
        return None;
    }
    values.iter().position(|&value| !is_sound(value)).map(|at| (at, values[at].into()))
}
