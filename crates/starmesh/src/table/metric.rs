//! The space that the learner works in: not too wide, and not ruled by a column in large units.

use super::knees::Knees;
use super::scatter::{Scatter, rescale, toward};
use super::tuning::tuning;
use super::whitening::Whitening;
use crate::Config;
use crate::frames::window::{Features, Spread, median};
use crate::kernel::{PointSet, vectorised};
use crate::learner::Points;
use crate::limits::MAX_VALUE;

/// The steps of wider points have only their variances kept.
const WIDEST_FULL: usize = 128;
/// After this many points the spreads move slowly, and learn from a sample.
const SETTLED: u64 = 1024;
/// Wide rows are read this many columns at a time.
const PIECE: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Metric {
    /// The width of a point as it is given.
    columns: usize,
    /// Of the columns before their factors.
    pub(super) spread: Spread,
    pub(super) factors: Vec<f64>,
    pub(super) knees: Knees,
    pub(super) whitening: Whitening,
    /// Only for points that are windows.
    pub(super) steps: Option<Steps>,
}

/// How each window differs from those just before it, which is how a state varies while it lasts.
#[derive(Clone, Debug)]
pub(super) struct Steps {
    pub(super) scatter: Scatter,
    pub(super) count: f32,
    /// The mean of the latest points, or empty after a break.
    pub(super) from: Vec<f32>,
    /// About how many points that mean follows.
    lag: f32,
}

impl Steps {
    #[inline(always)]
    fn learn(&mut self, point: &[f32], is_sampled: bool) {
        if self.from.is_empty() {
            return self.from.extend(point);
        }
        if is_sampled {
            let step: Vec<f32> = point.iter().zip(&self.from).map(|(value, from)| value - from).collect();
            let sizes =
                step.iter().enumerate().map(|(column, step)| (step * step, self.scatter.diagonal(column)));
            let size =
                sizes.filter(|&(_, usual)| usual > 0.0).map(|(square, usual)| square / usual).sum::<f32>();
            let weight = (tuning().longest_step * point.len() as f32 / size.max(1e-6)).min(1.0);
            self.count = (self.count + 1.0).min(tuning().step_memory);
            self.scatter.blend(&step, weight, 1.0 / self.count);
        }
        self.from
            .iter_mut()
            .zip(point)
            .for_each(|(from, &value)| *from = toward(*from, value, 1.0 / self.lag));
    }

    fn rescale(&mut self, ratios: &[f64]) {
        self.scatter.rescale(ratios);
        rescale(&mut self.from, ratios);
    }
}

/// One point, before and after the factors and knees, and whitened.
#[derive(Default)]
pub(super) struct Reading {
    plain: Vec<f64>,
    scaled: PointSet,
    site: Vec<f32>,
    piece: PointSet,
}

impl Reading {
    /// Whitened and padded.
    pub(super) fn site(&self) -> &[f32] {
        &self.site
    }

    pub(super) fn point(&self) -> &[f32] {
        self.scaled.point(0)
    }

    pub(super) fn padded(&self) -> &[f32] {
        self.scaled.padded(0)
    }
}

impl Metric {
    pub(super) fn new(config: &Config, columns: usize, width: usize) -> Self {
        let steps = config.window().map(|rows| Steps {
            scatter: Scatter::new(width, WIDEST_FULL),
            count: 0.0,
            from: Vec::new(),
            lag: (tuning().step_windows * rows as f32 / config.hop() as f32).max(1.0),
        });
        // A folded column is no log power.
        let knees =
            Knees::new(if columns == width { Features::log_powers(config, width) } else { Vec::new() });
        Self {
            columns,
            spread: Spread::new(width),
            factors: vec![1.0; width],
            knees,
            whitening: Whitening::default(),
            steps,
        }
    }

    /// Learns from the stream's next point, which has this number.
    pub(super) fn learn(&mut self, reading: &Reading, number: u64) {
        // By the golden ratio, so that no period of the stream is in step with the sample.
        if number < SETTLED || number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62 == 0 {
            self.spread.update(&reading.plain);
        }
        if let Some(steps) = &mut self.steps {
            let is_sampled = number.is_multiple_of((steps.lag as u64 / 4).max(1));
            vectorised(
                #[inline(always)]
                || steps.learn(reading.point(), is_sampled),
            );
        }
    }

    pub(super) fn interrupt(&mut self) {
        self.steps.iter_mut().for_each(|steps| steps.from.clear());
    }

    pub(super) fn width(&self) -> usize {
        self.factors.len()
    }

    /// The point that is seen at a padded `site`, unless it was folded.
    pub(super) fn undo(&self, site: &[f32]) -> Option<Vec<f32>> {
        let mut point = Vec::new();
        self.whitening.undo(site, &mut point);
        self.knees.undo(&mut point, &self.factors);
        let plain = |(value, &factor): (f32, &f64)| {
            if factor > 0.0 { (f64::from(value) / factor) as f32 } else { 0.0 }
        };
        (self.columns == self.width()).then(|| point.into_iter().zip(&self.factors).map(plain).collect())
    }

    /// A row that is too wide is folded by a count sketch, which keeps distances in expectation.
    pub(super) fn read(&self, point: Points<'_>, Reading { plain, scaled, site, piece }: &mut Reading) {
        let width = self.width();
        plain.clear();
        scaled.recycle(width, 1);
        if self.columns == width {
            point.write(0, scaled, 0);
            plain.extend(scaled.point(0).iter().copied().map(f64::from));
        } else {
            plain.resize(width, 0.0);
            for start in (0..self.columns).step_by(PIECE) {
                piece.recycle(PIECE.min(self.columns - start), 1);
                point.write(start, piece, 0);
                for (column, &value) in (start..self.columns).zip(piece.point(0)) {
                    let (bucket, sign) = hash(column, width);
                    plain[bucket] += sign * f64::from(value);
                }
            }
            plain.iter_mut().for_each(|value| *value = value.clamp(-MAX_VALUE, MAX_VALUE));
        }
        for ((scaled, value), factor) in scaled.point_mut(0).iter_mut().zip(&*plain).zip(&self.factors) {
            *scaled = (value * factor) as f32;
        }
        self.knees.apply(scaled.point_mut(0), &self.factors);
        self.whitening.apply(scaled.padded(0), site);
    }

    /// Reads a stored point again, from its padded site.
    pub(super) fn recall(&self, site: &[f32], reading: &mut Reading) {
        self.whitening.undo(site, &mut reading.site);
        reading.scaled.recycle(self.width(), 1);
        reading.scaled.point_mut(0).copy_from_slice(&reading.site[..self.width()]);
        reading.site.copy_from_slice(site);
    }

    /// If the factors should change, changes them and gives the ratios of the new to the old.
    pub(super) fn review(&mut self) -> Option<Vec<f64>> {
        let spreads = || (0..self.width()).map(|column| self.spread.of(column));
        let mut varying: Vec<f64> = spreads().filter(|&spread| spread > 0.0).collect();
        let widest = varying.iter().copied().reduce(f64::max)?;
        let typical = median(&mut varying);
        // The more the widest stands out, the nearer to the median all are cut.
        let limit = typical * (tuning().same_unit.powi(2) * typical / widest).max(1.0);
        let factors: Vec<f64> = spreads().map(|spread| (limit / spread).min(1.0)).collect();

        let ratios: Vec<f64> = factors.iter().zip(&self.factors).map(|(new, old)| new / old).collect();
        let stale = tuning().stale_factor;
        ratios.iter().any(|ratio| !(1.0 / stale..=stale).contains(ratio)).then(|| {
            self.steps.iter_mut().for_each(|steps| steps.rescale(&ratios));
            self.factors = factors;
            ratios
        })
    }

    /// Follows a change in the scale of the given columns, and gives the change in its own.
    /// A folded column can only follow its parts on average.
    pub(super) fn rescale(&mut self, ratios: &[f64]) -> Vec<f64> {
        let mut own = ratios.to_vec();
        if self.columns > self.width() {
            let mut sums = vec![(0.0, 0.0); self.width()];
            for (column, ratio) in ratios.iter().enumerate() {
                let (sum, count) = &mut sums[hash(column, self.width()).0];
                (*sum, *count) = (*sum + ratio, *count + 1.0);
            }
            own = sums.into_iter().map(|(sum, count)| if count > 0.0 { sum / count } else { 1.0 }).collect();
        }
        self.spread.rescale(&own);
        self.steps.iter_mut().for_each(|steps| steps.rescale(&own));
        own
    }

    /// For each column after its factor, the range beyond which a value is a spike.
    pub(super) fn bounds(&self) -> Vec<(f32, f32)> {
        let end = |column: usize, value: f64| (self.spread.clip(column, value) * self.factors[column]) as f32;
        (0..self.width()).map(|column| (end(column, -MAX_VALUE), end(column, MAX_VALUE))).collect()
    }

    /// Each column's variance, after its factor.
    pub(super) fn variances(&self) -> Vec<f32> {
        let columns = self.factors.iter().enumerate();
        columns.map(|(column, factor)| (self.spread.of(column) * factor).powi(2) as f32).collect()
    }
}

/// A column's bucket and sign, from the finaliser of SplitMix64.
fn hash(column: usize, buckets: usize) -> (usize, f64) {
    let mut bits = (column as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((((bits >> 32) * buckets as u64) >> 32) as usize, if bits & (1 << 31) == 0 { 1.0 } else { -1.0 })
}
