//! The questions that a live stream may ask.

/// Unspent questions pile up no further than this.
const MOST_SAVED: f64 = 8.0;

/// A token bucket. Each point earns a share of a question, its `rate`, and an asker's bar drops as they pile up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    saved: f64,
}

impl Budget {
    pub(crate) fn restored(saved: f64) -> Option<Self> {
        (0.0..=MOST_SAVED).contains(&saved).then_some(Self { saved })
    }

    /// The questions earned and not yet asked.
    pub(crate) fn saved(self) -> f64 {
        self.saved
    }

    /// The questions in hand at the next point, if there is a whole one.
    pub(crate) fn in_hand(self, rate: f64) -> Option<f64> {
        Some(self.saved + rate).filter(|&questions| questions >= 1.0)
    }

    /// Those as a share of the most that can be saved.
    pub(crate) fn fullness(self, rate: f64) -> Option<f64> {
        self.in_hand(rate).map(|questions| questions / MOST_SAVED)
    }

    /// Moves on by a point. A question that could not be afforded leaves no debt.
    pub(crate) fn pass(&mut self, rate: f64, asked: bool) {
        self.saved = (self.saved + rate - f64::from(asked)).clamp(0.0, MOST_SAVED);
    }
}
