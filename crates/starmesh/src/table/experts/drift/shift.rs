//! Notices that a class has become much rarer or commoner than its share (label shift).
//!
//! The mixtures hold each class to its share, so that none swallows another. If a class has gone away,
//! that drags its components onto the classes that are left, and it may come back under another's name.

use super::tuning;
use crate::kernel::ln;

/// Page's CUSUM, once for a fall in a class's odds and once for a rise.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shift(pub(super) [f32; 2]);

impl Shift {
    /// Weighs a point that has this `chance` of being of a class with this `share`. Gives what the
    /// class's odds should be multiplied by, once the evidence is enough.
    pub(super) fn note(&mut self, chance: f32, share: f32) -> Option<f32> {
        for (evidence, factor) in self.0.iter_mut().zip([1.0 / tuning().shift, tuning().shift]) {
            let ratio = (1.0 + (factor - 1.0) * chance) / (1.0 + (factor - 1.0) * share);
            *evidence = (*evidence + ln(ratio)).max(0.0);
            if *evidence > tuning().shift_evidence {
                *self = Self::default();
                return Some(factor);
            }
        }
        None
    }
}
