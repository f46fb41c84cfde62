//! A group of features, whitened so that what varies within a state counts for little.

use std::f32::consts::FRAC_1_SQRT_2;

use super::pick;
use crate::kernel::{LANES, dot, with_sixteen};
use crate::matrix::{Cholesky, Matrix, Projection, quantile};

/// What counts as noise: the scatter in the marks, the steps between near frames, and a little of the
/// spread between the classes, since a state comes back a little way toward the others.
const OF_MARKS: f32 = 0.4;
const OF_STEPS: f32 = 0.6;
const OF_CLASSES: f32 = 0.03;
/// Marks or steps have less say while there are fewer of them than this.
const ENOUGH: usize = 32;
/// The share of steps that is kept. The largest may cross a change of state.
const STEADY: f32 = 0.75;
const SHRINKAGE: f32 = 0.2;
/// The share of the features' mean variance in what each is shrunk toward.
const OF_OTHERS: f32 = 0.4;
const LEAST_VARIANCE: f32 = 1e-5;

/// Pairs of whole frames whose differences show how a state varies.
pub(super) struct Noise<'a> {
    /// A marked frame, and its class's mean.
    pub(super) marks: Vec<(&'a [f32], &'a [f32])>,
    pub(super) steps: Vec<(&'a [f32], &'a [f32])>,
    /// A class's mean, and the mean of those.
    pub(super) classes: Vec<(&'a [f32], &'a [f32])>,
    /// So many frames in a row tell as much as one.
    pub(super) overlap: usize,
}

#[derive(Debug)]
pub(super) struct View {
    pub(super) places: Vec<usize>,
    /// After it, a frame's usual squared distance from its state's mean is 1.
    whitening: Projection,
    /// Its share of the say.
    pub(super) say: f32,
}

impl View {
    /// The noise must have a mark or a step.
    pub(super) fn new(places: Vec<usize>, say: f32, noise: &Noise<'_>) -> Self {
        let width = places.len();
        let differences = |pairs: &[(&[f32], &[f32])], factor: f32| {
            let values = pairs.iter().flat_map(|(a, b)| pick(a, &places).zip(pick(b, &places)));
            Matrix::of(values.map(|(a, b)| factor * (a - b)).collect(), width)
        };
        let (marks, steps) =
            (differences(&noise.marks, 1.0), steady(differences(&noise.steps, FRAC_1_SQRT_2)));
        let [of_marks, of_steps] = [(OF_MARKS, &marks), (OF_STEPS, &steps)]
            .map(|(weight, rows)| weight * rows.len().min(ENOUGH) as f32);
        let [of_marks, of_steps] = [of_marks, of_steps].map(|weight| weight / (of_marks + of_steps));
        let (classes, mut all) = (differences(&noise.classes, 1.0), Matrix::with_capacity(0, width));
        let count = (marks.len() + steps.len() + classes.len()) as f32;
        for (rows, weight) in [(&marks, of_marks), (&steps, of_steps), (&classes, OF_CLASSES)] {
            let root = (weight * count / rows.len() as f32).sqrt();
            all.values.extend(rows.values.iter().map(|value| root * value));
        }
        // With few rows the correlations are mostly chance, and with few windows even more so.
        let per_feature = count / width as f32;
        let shrinkage = SHRINKAGE
            .max(1.0 / (1.0 + 4.0 * per_feature))
            .max(1.0 - 3.5 * per_feature / noise.overlap as f32);
        let mut whitening = whitening(all.scatter(), width, shrinkage);

        // Each row drew the metric toward itself, so it is measured as if it had been left out.
        let (rows, weight) = if of_steps > of_marks { (&steps, of_steps) } else { (&marks, of_marks) };
        let (leverage, mut white) =
            ((1.0 - shrinkage) * weight / rows.len() as f32, vec![0.0; whitening.width()]);
        let mut held_out = |row: &[f32]| {
            with_sixteen!(|simd| whitening.apply(simd, row, &mut white));
            dot(&white, &white) / (1.0 - leverage * dot(&white, &white)).max(0.1)
        };
        let usual = quantile(rows.sample(64).rows().map(&mut held_out).collect(), 0.5 / STEADY);
        let factor = usual.max(0.01 * width as f32).sqrt().recip();
        whitening.0.iter_mut().flatten().flatten().for_each(|weight| *weight *= factor);
        Self { places, whitening, say }
    }

    pub(super) fn width(&self) -> usize {
        self.whitening.width()
    }

    pub(super) fn whiten(&self, frame: &[f32], scratch: &mut Vec<f32>, out: &mut [f32]) {
        scratch.clear();
        scratch.extend(pick(frame, &self.places));
        with_sixteen!(|simd| self.whitening.apply(simd, scratch, out));
    }
}

/// The smaller steps, with every feature given the same weight.
fn steady(steps: Matrix) -> Matrix {
    let squares = Matrix::of(steps.values.iter().map(|step| step * step).collect(), steps.width);
    let weights = Vec::from_iter(squares.mean().into_iter().map(|variance| 1.0 / (variance + 1e-6)));
    let sizes = Vec::from_iter(squares.rows().map(|row| dot(row, &weights)));
    let most = quantile(sizes.clone(), STEADY);
    let kept = steps.rows().zip(sizes).filter(|&(_, size)| size <= most);
    Matrix::of_rows(kept.map(|(step, _)| step), steps.width)
}

/// The inverse of a shrunk covariance's Cholesky factor. It is triangular, and its zeros are left out.
fn whitening(mut covariance: Vec<f32>, width: usize, shrinkage: f32) -> Projection {
    let variances = Vec::from_iter(covariance.iter().step_by(width + 1).map(|own| own + LEAST_VARIANCE));
    let usual = variances.iter().sum::<f32>() / width as f32;
    covariance.iter_mut().for_each(|value| *value *= 1.0 - shrinkage);
    for (value, own) in covariance.iter_mut().step_by(width + 1).zip(variances) {
        *value += shrinkage * (own + OF_OTHERS * (usual - own));
    }
    let factor = Cholesky::of_square(&covariance, width);
    let mut inverse = Projection::onto(&Matrix::identity(width).in_double(|rows| factor.unwhiten(rows)));
    inverse.0.iter_mut().zip(1..).for_each(|(block, count)| block.truncate(count * LANES));
    inverse
}
