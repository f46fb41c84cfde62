//! How far a spectrum may be from each class's.
//!
//! Bands are compared by amplitude, as a share of the class's. A band can fall silent only once, but can
//! grow without end, so a state's quiet spells count for less than a new noise does.

use super::gauge::RATE;
use crate::kernel::vectorised;

/// The part of a band's variance from tick to tick that also counts between returns of a state.
const OF_TICKS: f32 = 0.05;
/// Unlabelled ticks this far apart show how a state varies. One in so many is used.
const LAG: usize = 16;
const STRIDE: usize = 4;
/// A change of state must not pass for variation, so a step counts for at most this many variances.
const STEP_CAP: f32 = 3.0;
/// What that cap takes from a normal variable's variance, and how many steps the marks count as.
const CAP_ALLOWANCE: f32 = 1.25;
const MARKS_AS_STEPS: f32 = 8.0;
/// The share of a change common to all bands that is forgiven: a state often returns louder or softer.
const COMMON: f32 = 0.8;
/// Keeps the logarithm of a distance from running off near zero.
const OFFSET: f32 = 0.3;
/// The mean and deviation of a known tick's log distance before any is seen, and how many ticks they count as.
const PRIOR: [f32; 3] = [0.6, 0.2, 100.0];
const LEAST_DEVIATION: f32 = 0.05;
/// However long a strange state lasts, it cannot raise the log of the limit past this.
const HIGHEST: f32 = 2.5;
/// The weight of a tick beyond the limit. It counts as if it were on it.
const OF_STRANGE: f32 = 0.2;

#[derive(Debug)]
struct Class {
    per_mean: Vec<f32>,
    per_deviation: Vec<f32>,
}

#[derive(Debug)]
pub(super) struct Bands {
    classes: Vec<Class>,
    limit: f32,
}

impl Bands {
    /// `marked` has each class's runs of amplitudes, `width` a tick, and `unlabelled` has runs of their
    /// running means. `margin` is in deviations of a known tick's log distance.
    pub(super) fn new(marked: &[Vec<Vec<f32>>], unlabelled: &[Vec<f32>], width: usize, margin: f32) -> Self {
        let moments: Vec<_> = marked.iter().map(|runs| moments(runs, width)).collect();
        let pooled = (0..width)
            .map(|band| moments.iter().map(|(_, own)| own[band]).sum::<f32>() / moments.len() as f32);
        let stepped = step_variances(unlabelled, pooled.collect());
        let class = |(mean, own): (Vec<f32>, Vec<f32>)| Class {
            per_mean: mean.iter().map(|mean| mean.recip()).collect(),
            per_deviation: own
                .iter()
                .zip(&stepped)
                .map(|(a, b)| f32::midpoint(*a, *b).sqrt().recip())
                .collect(),
        };
        let mut bands = Self { classes: moments.into_iter().map(class).collect(), limit: 1.0 };
        bands.limit =
            bands.limit_from(unlabelled.iter().flat_map(|run| run.chunks_exact(width).step_by(2)), margin);
        bands
    }

    /// The unlabelled ticks show how far from their marks the known states come back. The limit follows
    /// those that fit, in order, and so stays below a state that never does.
    fn limit_from<'a>(&self, ticks: impl Iterator<Item = &'a [f32]>, margin: f32) -> f32 {
        let [mean, deviation, mut weight] = PRIOR;
        let (mut sum, mut squares) = (weight * mean, weight * (mean * mean + deviation * deviation));
        let limit = |weight: f32, sum: f32, squares: f32| {
            let variance = (squares / weight - (sum / weight).powi(2)).max(0.0) + LEAST_DEVIATION.powi(2);
            (sum / weight + margin * variance.sqrt()).min(HIGHEST)
        };
        for tick in ticks {
            let least =
                (0..self.classes.len()).map(|class| self.excess(tick, class)).fold(f32::MAX, f32::min).ln();
            let most = limit(weight, sum, squares);
            let (share, value) = if least > most { (OF_STRANGE, most) } else { (1.0, least) };
            (weight, sum, squares) = (weight + share, sum + share * value, squares + share * value * value);
        }
        limit(weight, sum, squares).exp()
    }

    pub(super) fn classes(&self) -> usize {
        self.classes.len()
    }

    /// The mean squared deviation from a class, as a share of the limit.
    pub(super) fn excess(&self, bands: &[f32], class: usize) -> f32 {
        let Class { per_mean, per_deviation } = &self.classes[class];
        let (mut sums, mut squares) = ([0.0_f32; 16], [0.0_f32; 16]);
        vectorised(
            #[inline(always)]
            || {
                for ((bands, per_mean), per_deviation) in
                    bands.chunks(16).zip(per_mean.chunks(16)).zip(per_deviation.chunks(16))
                {
                    for (lane, ((band, per_mean), per_deviation)) in
                        bands.iter().zip(per_mean).zip(per_deviation).enumerate()
                    {
                        let deviation = ((band * per_mean - 1.0) * per_deviation).min(1e9);
                        (sums[lane], squares[lane]) =
                            (sums[lane] + deviation, squares[lane] + deviation * deviation);
                    }
                }
            },
        );
        let [mean, square] = [sums, squares].map(|lanes| lanes.iter().sum::<f32>() / bands.len() as f32);
        (OFFSET + square - COMMON * mean * mean) / self.limit
    }

    pub(super) fn deviations(&self, bands: &[f32], class: usize) -> impl Iterator<Item = f32> {
        let Class { per_mean, per_deviation } = &self.classes[class];
        bands.iter().zip(per_mean).zip(per_deviation).map(|((band, a), b)| ((band * a - 1.0) * b).min(1e9))
    }
}

/// Each band's mean, and the variance of its running mean as a share of that.
fn moments(runs: &[Vec<f32>], width: usize) -> (Vec<f32>, Vec<f32>) {
    let per_tick = width as f32 / runs.iter().map(Vec::len).sum::<usize>() as f32;
    let (mut means, mut variances) = (vec![0.0; width], vec![1e-6; width]);
    for tick in runs.iter().flat_map(|run| run.chunks_exact(width)) {
        means.iter_mut().zip(tick).for_each(|(mean, amplitude)| *mean += per_tick * amplitude);
    }
    for run in runs {
        let mut running = vec![0.0; width];
        for tick in run.chunks_exact(width) {
            for (((variance, running), mean), amplitude) in
                variances.iter_mut().zip(&mut running).zip(&means).zip(tick)
            {
                let now = amplitude / mean - 1.0;
                *running += RATE * (now - *running);
                *variance += per_tick * (*running * *running + OF_TICKS * now * now);
            }
        }
    }
    (means, variances)
}

/// The same variance, from the steps between unlabelled ticks, starting from that of the marks.
fn step_variances(runs: &[Vec<f32>], mut variances: Vec<f32>) -> Vec<f32> {
    let (width, mut count) = (variances.len(), MARKS_AS_STEPS);
    for run in runs {
        for (then, now) in run.chunks_exact(width).zip(run.chunks_exact(width).skip(LAG)).step_by(STRIDE) {
            count += 1.0;
            for ((variance, then), now) in variances.iter_mut().zip(then).zip(now) {
                let step = (2.0 * ((now - then) / (now + then)).powi(2)).min(STEP_CAP * *variance);
                *variance += (CAP_ALLOWANCE * step + 1e-6 - *variance) / count;
            }
        }
    }
    variances
}
