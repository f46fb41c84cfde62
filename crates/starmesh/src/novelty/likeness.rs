//! Whether two stretches are alike, by their frames. Those may be rows, windows' points or the engine's frames.

/// Stretches that are further apart than this are two states. On the spliced recordings it splits as many
/// returns of one state as it joins pairs of different ones.
const LIMIT: f64 = 1.3;
/// A difference counts for little unless it is large beside this share of the variance among all states.
const OF_SPREAD: f64 = 0.1;
/// What so many squared standard errors explain is put down to chance.
const CHANCE: f64 = 2.0;

/// The mean and variance of each feature of some frames. Summaries of any size merge exactly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary(Vec<Moments>);

#[derive(Clone, Copy, Debug, Default)]
struct Moments {
    count: f64,
    mean: f64,
    variance: f64,
}

impl Summary {
    /// The frames have one width. A NaN is passed over.
    pub(crate) fn of<'a, T: Copy + Into<f64> + 'a>(frames: impl IntoIterator<Item = &'a [T]>) -> Self {
        let mut summary = Self::default();
        for frame in frames {
            summary.add(frame.iter().map(|&value| Moments::of(value.into())));
        }
        summary
    }

    /// Becomes the summary of its own frames and the other's.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.add(other.0.iter().copied());
    }

    /// Each feature's mean and deviation, which are NaN if it had no value.
    pub(crate) fn moments(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0
            .iter()
            .map(|own| if own.count > 0.0 { (own.mean, own.variance.sqrt()) } else { (f64::NAN, f64::NAN) })
    }

    fn add(&mut self, more: impl ExactSizeIterator<Item = Moments>) {
        self.0.resize(self.0.len().max(more.len()), Moments::default());
        self.0.iter_mut().zip(more).for_each(|(own, more)| *own = own.with(more));
    }

    /// The same, for frames of which so many in a row share their rows, and so count as one.
    pub(crate) fn overlapping(mut self, frames: usize) -> Self {
        self.0.iter_mut().for_each(|own| own.count = (own.count / frames as f64).max(own.count.min(1.0)));
        self
    }

    /// A few frames say little of how a stretch varies, so its variances lean toward the `usual` ones.
    pub(crate) fn steadied(mut self, usual: &Self) -> Self {
        for (own, usual) in self.0.iter_mut().zip(&usual.0).filter(|(own, _)| own.count > 0.0) {
            own.variance += (usual.variance - own.variance) / own.count;
        }
        self
    }

    /// The sum of the squared differences of the means, in the deviations of both, each at most ten.
    pub(crate) fn deviations_from(&self, other: &Self) -> f64 {
        let squared =
            |(a, b): (&Moments, &Moments)| (a.mean - b.mean).powi(2) / (a.variance + b.variance + 1e-100);
        self.0.iter().zip(&other.0).map(|pair| squared(pair).min(100.0)).sum()
    }

    /// How far it is from the other, as a share of the limit: they are alike if that is under 1.
    ///
    /// `usual` sums up the frames of all known states, and may be empty. The further the two lie from those,
    /// the more they may differ. The mean over the features is of fourth powers, so that a few can decide.
    pub(crate) fn distance(&self, other: &Self, usual: &Self) -> f64 {
        let usual = usual.0.iter().copied().chain(std::iter::repeat(Moments::default()));
        let pairs = self.0.iter().zip(&other.0).zip(usual).filter(|((a, b), _)| a.count * b.count > 0.0);
        let (sum, count) = pairs.fold((0.0, 0.0), |(sum, count), ((a, b), usual)| {
            (sum + a.squared_distance(*b, usual).powi(2), count + 1.0)
        });
        (sum / f64::max(count, 1.0)).sqrt().sqrt() / LIMIT
    }
}

impl std::iter::Sum for Summary {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.for_each(|part| all.merge(&part));
        all
    }
}

impl Moments {
    fn of(value: f64) -> Self {
        if value.is_nan() { Self::default() } else { Self { count: 1.0, mean: value, variance: 0.0 } }
    }

    fn with(self, other: Self) -> Self {
        if other.count == 0.0 {
            return self;
        }
        let (count, step) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count;
        let variance = (1.0 - share) * (self.variance + share * step * step) + share * other.variance;
        Self { count, mean: self.mean + share * step, variance }
    }

    /// Bhattacharyya's distance of two normal variables, scaled so that a shift of one deviation gives 1.
    fn squared_distance(self, other: Self, usual: Self) -> f64 {
        let middle = self.mean.midpoint(other.mean);
        let spread =
            if usual.count > 0.0 { usual.variance + (middle - usual.mean).powi(2) / 4.0 } else { 0.0 };
        let floor = OF_SPREAD * spread + (1e-6 * middle).powi(2) + 1e-100;
        let [a, b] = [self, other].map(|own| own.variance + floor);
        let pooled = a.midpoint(b);
        let distance =
            (self.mean - other.mean).powi(2) / pooled + 2.0 * ((pooled / a).ln() + (pooled / b).ln());
        (distance - CHANCE * (self.count.recip() + other.count.recip())).clamp(0.0, 1e100)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_pcg::Pcg64Mcg;

    use super::*;

    #[test]
    fn returns_of_a_shift_are_alike_and_shifts_of_other_columns_are_not() {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut stretch = |column: usize, shift: f64| {
            let value = |at: usize| {
                random.sample::<f64, _>(StandardNormal) + if at % 10 == column { shift } else { 0.0 }
            };
            Summary::of(Vec::from_iter((0..300).map(value)).chunks(10))
        };
        let (usual, first) = (stretch(0, 0.0), stretch(0, 6.0));
        assert!(first.distance(&stretch(0, 7.0), &usual) < 1.0);
        assert!(first.distance(&stretch(1, 6.0), &usual) > 2.0);
        assert!(first.distance(&stretch(0, -6.0), &Summary::default()) > 2.0);
    }

    #[test]
    fn merged_summaries_equal_that_of_all_the_frames() {
        let values = [1.0, 2.0, f64::NAN, 4.0, 8.0];
        let mut merged = Summary::of(values[..2].chunks(1));
        merged.merge(&Summary::of(values[2..].chunks(1)));
        let Moments { count, mean, variance } = merged.0[0];
        assert!(count == 4.0 && (mean - 3.75).abs() + (variance - 7.1875).abs() < 1e-12);
    }
}
