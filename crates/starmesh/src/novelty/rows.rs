//! How far a frame that stands alone, as a table's row does, may be from its class.
//!
//! Squared distances are compared by their cube roots, which are nearly normal (Wilson and Hilferty 1931).
//! The limit is the widest of three: that of a normal class, that of the labels, and that of the steps.
//! The last two are measured on thirds that were held out of the metric.

use super::levels::{FIRST_CHANGE, metric};
use super::scatter::{Point, Scatter, squares};
use super::tails::student_quantile;

const FOLDS: usize = 3;
/// With fewer degrees of freedom than this, nothing is known of how a class varies.
pub(super) const LEAST_FREEDOM: usize = 8;

/// The squared distance that a frame of a known class passes with probability `false_alarms`.
pub(super) fn limit(scatter: &Scatter, false_alarms: f64) -> f64 {
    let within = scatter.variances();
    let values = within.iter().filter(|&&variance| variance > 0.0).count().max(1) as f64;
    let (spread, freedom) = ((2.0 / (9.0 * values)).sqrt(), scatter.freedom() + scatter.steps.len());
    let normal = values.cbrt() * (1.0 - spread * spread + student_quantile(false_alarms, freedom) * spread);
    let roots = held_out(&Vec::from_iter(scatter.samples()), &within);
    let (of_labels, of_steps) = roots.split_at(roots.len() - scatter.steps.len());
    let measured = [of_labels, of_steps].into_iter().filter(|roots| roots.len() >= LEAST_FREEDOM);
    measured.map(|roots| upper_end(roots, false_alarms)).fold(normal, f64::max).powi(3)
}

/// The cube root of each sample's squared length, in a metric that was made without it.
fn held_out(samples: &[&Point], within: &[f64]) -> Vec<f64> {
    let (width, mut roots) = (within.len(), vec![0.0; samples.len()]);
    let (all, none) = (squares(samples.iter().copied(), width), vec![0.0; width]);
    // Neighbouring steps share a frame, so they are held out together.
    let run = (samples.len() / (4 * FOLDS)).max(1);
    for fold in 0..FOLDS {
        let (out, kept): (Vec<_>, Vec<_>) = (0..samples.len()).partition(|at| at / run % FOLDS == fold);
        let kept = Vec::from_iter(kept.into_iter().map(|at| samples[at]));
        let (own, share) = (squares(kept.iter().copied(), width), kept.len() as f64 / samples.len() as f64);
        let variance = |value: usize| within[value] * own[value] / (share * all[value]).max(1e-300);
        let metric = metric(&Point::from_iter((0..width).map(variance)), &none, &kept);
        for at in out {
            let values = samples[at].iter().zip(&metric.per_deviation);
            let changes =
                values.filter(|&(&value, &per_deviation)| per_deviation == 0.0 && value != 0.0).count();
            let length = metric.whiten(samples[at]).iter().map(|value| value * value).sum::<f64>();
            roots[at] = (length + FIRST_CHANGE.powi(2) * changes as f64).cbrt();
        }
    }
    roots
}

/// What a new value passes with probability `share`, if it is normal like the sample.
fn upper_end(sample: &[f64], share: f64) -> f64 {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean + student_quantile(share, sample.len() - 1) * (variance * (1.0 + 1.0 / count)).sqrt()
}
