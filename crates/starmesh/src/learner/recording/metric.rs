//! A metric for one kind of feature, in which what varies within a state counts for little.

use std::ops::Range;

use super::matrix::{DIRECTIONS, Directions, Factor, add_scaled, scatter};
use super::ticks::Ticks;
use crate::features::rolling::evenly;
use crate::kernel::{Sixteen, dot};

/// The most ticks behind each estimate.
const SAMPLES: usize = 384;
/// The share of steps that is kept. The largest may cross a change of state.
const STEADY: f32 = 0.8;
/// What counts as noise, beside the scatter in marks and the steps: some of the whole spread, so that
/// no accident sets two marks far apart, and the way that a class's returns stray from its marks.
const OF_SPREAD: f32 = 0.05;
const OF_STRAYING: f32 = 0.2;
const SHRINKAGE: f32 = 0.2;
/// In choosing directions, the weight of the spread between the classes against that of all ticks.
const OF_CLASSES: f32 = 0.3;

/// The second moments of one kind of feature, each in units of its deviation.
pub(super) struct Moments {
    span: Range<usize>,
    centre: Vec<f32>,
    factors: Vec<f32>,
    /// Each class's mean.
    means: Vec<f32>,
    noise: Vec<f32>,
    signal: Vec<f32>,
    resolution: f32,
}

/// Takes one kind's features to a few directions, in each of which the noise is 1.
#[derive(Debug)]
pub(super) struct Projection {
    span: Range<usize>,
    weights: Vec<Directions>,
    origin: Directions,
}

impl Moments {
    /// A step is the difference between two ticks `lag` apart.
    pub(super) fn new(
        ticks: &Ticks,
        (span, resolution): (Range<usize>, f32),
        classes: usize,
        lag: usize,
    ) -> Self {
        let width = span.len();
        let features = |tick: usize| &ticks.point(tick)[span.clone()];
        let sample = evenly(ticks.len(), SAMPLES);
        let (per_tick, mut centre, mut factors) =
            (1.0 / sample.len() as f32, vec![0.0; width], vec![0.0; width]);
        sample.clone().for_each(|tick| add_scaled(&mut centre, per_tick, features(tick)));
        for tick in sample.clone() {
            let deviations = features(tick).iter().zip(&centre).map(|(value, centre)| value - centre);
            factors
                .iter_mut()
                .zip(deviations)
                .for_each(|(sum, deviation)| *sum += per_tick * deviation * deviation);
        }
        factors.iter_mut().for_each(|variance| *variance = 1.0 / (variance.sqrt() + 1e-3));
        let difference = |table: &mut Vec<f32>, a: &[f32], b: &[f32]| {
            table.extend(a.iter().zip(b).zip(&factors).map(|((a, b), factor)| (a - b) * factor));
        };
        let table = &mut Vec::with_capacity(SAMPLES * width);

        sample.for_each(|tick| difference(table, features(tick), &centre));
        let spread = scatter(table, width);

        let (marked, mut means, mut counts) =
            (ticks.marked(), vec![0.0; classes * width], vec![0.0; classes]);
        marked.iter().for_each(|&(_, class)| counts[class] += 1.0);
        for &(tick, class) in &marked {
            add_scaled(&mut means[class * width..][..width], 1.0 / counts[class], features(tick));
        }
        table.clear();
        for (tick, class) in evenly(marked.len(), SAMPLES).map(|at| marked[at]) {
            difference(table, features(tick), &means[class * width..]);
        }
        let mut noise = scatter(table, width);
        noise.iter_mut().for_each(|value| *value *= 0.5);

        // Near ticks mostly share a state, so their differences show what varies within one, with no labels.
        let later: Vec<usize> = ticks.runs.iter().flat_map(|(run, _)| run.clone().skip(lag)).collect();
        table.clear();
        for tick in evenly(later.len(), SAMPLES).map(|at| later[at]) {
            difference(table, features(tick), features(tick - lag));
        }
        add_scaled(&mut noise, 0.25, &scatter(&smallest(table, width), width));
        add_scaled(&mut noise, OF_SPREAD, &spread);

        let present = || means.chunks_exact(width).zip(&counts).filter(|(_, count)| **count > 0.0);
        let (mut middle, per_class) = (vec![0.0; width], 1.0 / present().count() as f32);
        present().for_each(|(mean, _)| add_scaled(&mut middle, per_class, mean));
        table.clear();
        present().for_each(|(mean, _)| difference(table, mean, &middle));
        let mut signal = scatter(table, width);
        add_scaled(&mut signal, (1.0 - OF_CLASSES) / OF_CLASSES, &spread);
        Self { span, centre, factors, means, noise, signal, resolution }
    }

    /// Counts as noise how stretches of unlabelled ticks differ from the classes that they were given.
    pub(super) fn allow_for(&mut self, ticks: &Ticks, stretches: &[&[(usize, usize)]], weight: f32) {
        let width = self.span.len();
        let mut table = vec![0.0; stretches.len() * width];
        for (stray, stretch) in table.chunks_exact_mut(width).zip(stretches) {
            let per_tick = 1.0 / stretch.len() as f32;
            for &(tick, class) in *stretch {
                add_scaled(stray, per_tick, &ticks.point(tick)[self.span.clone()]);
                add_scaled(stray, -per_tick, &self.means[class * width..]);
            }
            stray.iter_mut().zip(&self.factors).for_each(|(value, factor)| *value *= factor);
        }
        add_scaled(&mut self.noise, weight * OF_STRAYING, &scatter(&table, width));
    }

    pub(super) fn projection(&self) -> Projection {
        let (width, mut noise) = (self.span.len(), self.noise.clone());
        let usual = noise.iter().step_by(width + 1).sum::<f32>() / width as f32;
        for (variance, factor) in noise.iter_mut().step_by(width + 1).zip(&self.factors) {
            *variance += SHRINKAGE * (*variance + usual) / 2.0 + self.resolution * factor * factor + 1e-4;
        }
        let mut weights = Factor::new(noise, width).widest(&self.signal);
        for (row, factor) in weights.iter_mut().zip(&self.factors) {
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
        Projection {
            span: self.span.clone(),
            origin: pulp::Scalar::new().combine(&self.centre, &weights),
            weights,
        }
    }
}

/// The rows of a table but the largest.
fn smallest(table: &[f32], width: usize) -> Vec<f32> {
    let mut rows: Vec<_> = table.chunks_exact(width).map(|row| (dot(row, row), row)).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows.truncate((STEADY * rows.len() as f32).ceil() as usize);
    rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>().concat()
}

impl Projection {
    /// How many of its directions are in use.
    pub(super) fn directions(&self) -> usize {
        self.span.len().min(DIRECTIONS)
    }

    #[inline(always)]
    pub(super) fn apply(&self, simd: impl Sixteen, point: &[f32]) -> Directions {
        simd.minus(simd.combine(&point[self.span.clone()], &self.weights), self.origin)
    }
}
