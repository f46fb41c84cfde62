//! Each class's centre, and how far from it a point may lie.
//!
//! Squared distances are compared by their cube roots, which are nearly normal (Wilson and Hilferty
//! 1931). A limit is the widest of three: that of a normal class, that of the steps, and that of the
//! class's own labels. The last two are measured on thirds that were held out of the metric.

use super::Example;
use super::tails::{confidence_at, student_quantile};
use crate::graph::squared_distance;
use crate::learner::Mahalanobis;

const FOLDS: usize = 3;
/// With fewer degrees of freedom than this, nothing is known of how a class varies.
const LEAST_FREEDOM: usize = 8;
/// What a value that had never varied counts for when it does, in deviations.
const FIRST_CHANGE: f64 = 10.0;
/// All classes together count as this many held-out points of each.
const POOLED: f64 = 4.0;
/// The steps count as this many residuals in each variance.
const STEPS_AS_RESIDUALS: f64 = 8.0;
const LEAST_SHRINKAGE: f64 = 0.05;

/// How a point stands to the class that it fits best.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub(crate) class: usize,
    /// Its squared distance, as a share of the class's limit.
    pub(crate) excess: f64,
}

impl Finding {
    pub(crate) fn is_unknown(self) -> bool {
        self.excess > 1.0
    }

    /// How sure it is that the point is on its side of the limit.
    pub(crate) fn confidence(self) -> f64 {
        confidence_at(self.excess)
    }
}

#[derive(Clone, Debug)]
struct Centre {
    count: usize,
    /// Where the class is now, and the same in the metric.
    point: Vec<f64>,
    white: Vec<f64>,
    limit: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    metric: Mahalanobis,
    /// The values that have never varied.
    constant: Vec<usize>,
    centres: Vec<Option<Centre>>,
}

impl Fit {
    pub(super) fn new(examples: &[Example], steps: &[Vec<f64>], width: usize, false_alarms: f64) -> Self {
        let steps: Vec<&[f64]> = steps.iter().map(Vec::as_slice).collect();
        let mut fit = Self::unlimited(&examples.iter().collect::<Vec<_>>(), &steps, width);
        let freedom = examples.len() + steps.len() - fit.centres.iter().flatten().count();
        if freedom < LEAST_FREEDOM || examples.is_empty() {
            return fit;
        }
        let (of_examples, of_steps) = fit.held_out(examples, &steps, width);
        let values = (width - fit.constant.len()).max(1) as f64;
        let spread = (2.0 / (9.0 * values)).sqrt();
        let normal =
            values.cbrt() * (1.0 - spread * spread + student_quantile(false_alarms, freedom) * spread);
        let stepped = mean_and_margin(&of_steps, false_alarms).map_or(0.0, |(mean, margin)| mean + margin);
        let pooled = mean_and_margin(&of_examples.concat(), false_alarms);
        for (centre, own) in fit.centres.iter_mut().zip(of_examples) {
            let own_mean =
                |mean: f64| (own.iter().sum::<f64>() + POOLED * mean) / (own.len() as f64 + POOLED);
            let labelled = pooled.map_or(0.0, |(mean, margin)| own_mean(mean) + margin);
            centre.iter_mut().for_each(|centre| centre.limit = normal.max(stepped).max(labelled).powi(3));
        }
        fit
    }

    fn unlimited(examples: &[&Example], steps: &[&[f64]], width: usize) -> Self {
        let mut members = vec![Vec::new(); examples.iter().map(|(class, _)| class + 1).max().unwrap_or(0)];
        examples.iter().for_each(|(class, point)| members[*class].push(point));
        // Summed from the first point, so that a constant value is exactly constant.
        let mean = |points: &[&Vec<f64>], value: usize| {
            let rises = points.iter().map(|point| point[value] - points[0][value]);
            points[0][value] + rises.sum::<f64>() / points.len() as f64
        };
        let means: Vec<Option<Vec<f64>>> = members
            .iter()
            .map(|points| (!points.is_empty()).then(|| (0..width).map(|value| mean(points, value)).collect()))
            .collect();
        let residuals: Vec<_> = examples
            .iter()
            .filter_map(|(class, point)| Some(difference(point, means[*class].as_ref()?)))
            .collect();
        let metric = metric(&residuals, examples.len() - means.iter().flatten().count(), steps, width);
        let centre = |mean: Vec<f64>, count| Centre {
            white: metric.whiten(&mean),
            point: mean,
            count,
            limit: f64::INFINITY,
        };
        let centres = means.into_iter().zip(&members).map(|(mean, points)| Some(centre(mean?, points.len())));
        let constant = (0..width).filter(|&value| metric.per_deviation[value] == 0.0).collect();
        Self { centres: centres.collect(), constant, metric }
    }

    /// The cube roots of the squared distances of each class's points, and of the steps, held out in turn.
    fn held_out(&self, examples: &[Example], steps: &[&[f64]], width: usize) -> (Vec<Vec<f64>>, Vec<f64>) {
        let mut seen = vec![0; self.centres.len()];
        let fold_of = |&(class, _): &Example| {
            seen[class] += 1;
            FOLDS * (seen[class] - 1) / self.centres[class].as_ref().map_or(1, |centre| centre.count)
        };
        let folds: Vec<usize> = examples.iter().map(fold_of).collect();
        let (mut of_examples, mut of_steps) = (vec![Vec::new(); self.centres.len()], Vec::new());
        for fold in 0..FOLDS {
            let part =
                |is_out: bool| examples.iter().zip(&folds).filter(move |(_, own)| (**own == fold) == is_out);
            let out = fold * steps.len() / FOLDS..(fold + 1) * steps.len() / FOLDS;
            let kept_steps = [&steps[..out.start], &steps[out.end..]].concat();
            let fit = Self::unlimited(
                &part(false).map(|(example, _)| example).collect::<Vec<_>>(),
                &kept_steps,
                width,
            );
            for ((class, point), _) in part(true) {
                let distance = |centre| fit.distance(point, &fit.metric.whiten(point), centre).cbrt();
                of_examples[*class].extend(fit.centre(*class).map(distance));
            }
            let zeros = vec![0.0; width];
            let length = |step: &[f64]| {
                squared_distance(&fit.metric.whiten(step), &zeros) + fit.first_changes(step, &zeros)
            };
            of_steps.extend(steps[out].iter().map(|step| length(step).cbrt()));
        }
        (of_examples, of_steps)
    }

    pub(super) fn assess(&self, point: &[f64]) -> Option<Finding> {
        let white = self.metric.whiten(point);
        let known =
            self.centres.iter().enumerate().filter_map(|(class, centre)| Some((class, centre.as_ref()?)));
        let measured =
            known.map(|(class, centre)| (class, self.distance(point, &white, centre), centre.limit));
        // Until there are limits, every excess is zero, and the distance decides.
        let order = |&(_, distance, limit): &(usize, f64, f64)| {
            if limit.is_finite() { distance / limit } else { distance }
        };
        let (class, distance, limit) = measured.min_by(|a, b| order(a).total_cmp(&order(b)))?;
        Some(Finding { class, excess: distance / limit })
    }

    pub(super) fn residual(&self, point: &[f64], class: usize) -> Vec<f64> {
        difference(point, self.centre(class).map_or(point, |centre| &centre.point))
    }

    pub(super) fn deviations(&self, point: &[f64], class: usize) -> impl Iterator<Item = f64> {
        self.residual(point, class).into_iter().zip(&self.metric.per_deviation).map(
            |(residual, &per_deviation)| {
                if per_deviation == 0.0 && residual != 0.0 {
                    FIRST_CHANGE.copysign(residual)
                } else {
                    residual * per_deviation
                }
            },
        )
    }

    fn centre(&self, class: usize) -> Option<&Centre> {
        self.centres.get(class)?.as_ref()
    }

    /// The mean of few points is itself uncertain, which the divisor allows for.
    fn distance(&self, point: &[f64], white: &[f64], centre: &Centre) -> f64 {
        let squares = squared_distance(white, &centre.white) + self.first_changes(point, &centre.point);
        squares / (1.0 + 1.0 / centre.count as f64)
    }

    fn first_changes(&self, a: &[f64], b: &[f64]) -> f64 {
        FIRST_CHANGE.powi(2) * self.constant.iter().filter(|&&value| a[value] != b[value]).count() as f64
    }
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// A sample's mean, and how far above it a new value lies with probability `share`, if it is normal.
fn mean_and_margin(sample: &[f64], share: f64) -> Option<(f64, f64)> {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let margin = || student_quantile(share, sample.len() - 1) * (variance * (1.0 + 1.0 / count)).sqrt();
    (sample.len() >= LEAST_FREEDOM).then(|| (mean, margin()))
}

/// `freedom` is the number of residuals, less one for each mean that was taken from them.
fn metric(residuals: &[Vec<f64>], freedom: usize, steps: &[&[f64]], width: usize) -> Mahalanobis {
    let prior = STEPS_AS_RESIDUALS.min(steps.len() as f64);
    let variance = |value: usize| {
        let labelled: f64 = residuals.iter().map(|residual| residual[value].powi(2)).sum();
        let stepped = steps.iter().map(|step| step[value].powi(2)).sum::<f64>() / steps.len().max(1) as f64;
        // A few labels may agree by chance, but a class varies at least as much as its steps do.
        ((labelled + prior * stepped) / (freedom as f64 + prior).max(1.0)).max(stepped)
    };
    let shrinkage = (width as f64 / (width + freedom + steps.len()) as f64).max(LEAST_SHRINKAGE);
    let all = residuals.iter().map(Vec::as_slice).chain(steps.iter().copied());
    Mahalanobis::new(&Vec::from_iter((0..width).map(variance)), |_| 1.0 - shrinkage, all)
}
