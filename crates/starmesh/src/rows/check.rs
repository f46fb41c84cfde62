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
        self.checked(may_be_missing, threads).map(drop)
    }

    /// [`check`](Self::check), giving rows that know what it found.
    pub(crate) fn checked(self, may_be_missing: bool, threads: usize) -> Result<Self> {
        if self.first_fault(may_be_missing, threads).is_none() {
            return Ok(Self { is_complete: !may_be_missing, ..self });
        }
        let in_readings = |Spell { rows, is_dropout }| {
            let (at, value) = self.slice(rows.clone()).first_fault(may_be_missing | is_dropout, 1)?;
            Some((rows.start * self.width + at, value))
        };
        match spells(self).find_map(in_readings) {
            Some((at, value)) => {
                Err(Error::BadValue { row: at / self.width, column: at % self.width, value })
            }
            None => Ok(self),
        }
    }

    fn first_fault(self, may_be_missing: bool, threads: usize) -> Option<(usize, f64)> {
        const MAX_SINGLE: f32 = MAX_VALUE as f32;
        match (self.values, may_be_missing) {
            (Values::Double(values), false) => first_fault(values, threads, |value| value.abs() <= MAX_VALUE),
            (Values::Single(values), false) => {
                first_fault(values, threads, |value| value.abs() <= MAX_SINGLE)
            }
            (Values::Double(values), true) => {
                first_fault(values, threads, |value| (value.abs() <= MAX_VALUE) | value.is_nan())
            }
            (Values::Single(values), true) => {
                first_fault(values, threads, |value| (value.abs() <= MAX_SINGLE) | value.is_nan())
            }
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
        // Memory comes faster in four streams than in one. With no early exit, the loop is vectorised.
        let sound = vectorised(
            #[inline(always)]
            || {
                let (len, mut count) = (values.len() / 4, 0);
                let ((a, rest), is) = (values.split_at(len), |value| u32::from(is_sound(value)));
                let (b, c, d) = (&rest[..len], &rest[len..][..len], &rest[2 * len..][..len]);
                for at in 0..len {
                    count += is(a[at]) + is(b[at]) + is(c[at]) + is(d[at]);
                }
                count as usize == 4 * len && values[4 * len..].iter().all(|&value| is_sound(value))
            },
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_found_wherever_it_lies() {
        for at in 0..135 {
            let mut values = [1.0_f32; 135];
            values[at] = f32::INFINITY;
            assert_eq!(Rows::whole(&values, 5).first_fault(at % 2 == 0, 1), Some((at, f64::INFINITY)));
        }
    }
}
