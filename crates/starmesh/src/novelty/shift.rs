//! Whether one level stays out, frame after frame. However many there are, it is not lost among them.

use super::levels::{Centre, Levels, Outlier};

/// The deviations at which a shift starts, and under which it ends.
const STARTS: f64 = 4.6;
const ENDS: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shifted {
    /// For how many frames.
    pub(super) frames: usize,
    pub(super) outlier: Outlier,
    /// Its squared deviations, as a share of the limit.
    pub(super) excess: f64,
    pub(super) is_between: bool,
}

impl Shifted {
    /// Holds a frame to the best of some `classes`. `leeway` moves the limits out by so many deviations.
    pub(super) fn push(
        &mut self,
        frame: &[f32],
        (levels, centres): (&Levels, &[Centre]),
        classes: impl Iterator<Item = usize>,
        leeway: f64,
    ) {
        let outliers = classes.map(|class| levels.outlier(frame, centres, class));
        let best = outliers.min_by(|a, b| a.deviations.total_cmp(&b.deviations)).unwrap_or_default();
        let same = levels.outlier_at(frame, centres, best.class, self.outlier.level);
        let (frames, outlier, limit) = match self.frames > 0 && same.deviations > ENDS + leeway {
            true => (self.frames + 1, same, ENDS + leeway),
            false => (usize::from(best.deviations > STARTS + leeway), best, STARTS + leeway),
        };
        let is_between = frames > 0 && levels.is_between(frame, centres, outlier.level);
        *self = Self { frames, outlier, is_between, excess: (outlier.deviations / limit).powi(2) };
    }
}
