//! Whether one level stays out, frame after frame. However many there are, it is not lost among them.

use super::levels::{Centre, Levels, Outlier};

/// The deviations at which a shift starts, and under which it ends.
const STARTS: f64 = 4.6;
const ENDS: f64 = 3.0;
/// A class with one level shifted is believed before any class as it is, if the squared deviations of that are
/// so many times those of its other levels, and the second number more.
const BETTER: [f64; 2] = [8.0, 20.0];
/// The same, to keep a shift going.
const STILL_BETTER: [f64; 2] = [1.0, 9.0];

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
        let outliers = Vec::from_iter(classes.map(|class| levels.outlier(frame, centres, class)));
        let mut best =
            outliers.iter().copied().min_by(|a, b| a.deviations.total_cmp(&b.deviations)).unwrap_or_default();
        // A shift may land near another class's level, and is then told by the columns that stayed.
        let misfit = |own: &Outlier| levels.misfit(frame, centres, own.class);
        if best.deviations <= STARTS + leeway && misfit(&best) > ENDS * ENDS {
            let least = outliers.iter().map(misfit).fold(f64::MAX, f64::min);
            let is_better = |own: &&Outlier| {
                let goes_on = self.frames > 0 && own.class == self.outlier.class;
                let [times, more] = if goes_on { STILL_BETTER } else { BETTER };
                own.deviations > ENDS + leeway
                    && times * (misfit(own) - own.deviations.powi(2)) + more < least
            };
            best = outliers.iter().find(is_better).copied().unwrap_or(best);
        }
        let same = levels.outlier_at(frame, centres, best.class, self.outlier.level);
        let (frames, outlier, limit) = match self.frames > 0 && same.deviations > ENDS + leeway {
            true => (self.frames + 1, same, ENDS + leeway),
            false => (usize::from(best.deviations > STARTS + leeway), best, STARTS + leeway),
        };
        let is_between = frames > 0 && levels.is_between(frame, centres, outlier.level);
        *self = Self { frames, outlier, is_between, excess: (outlier.deviations / limit).powi(2) };
    }
}
