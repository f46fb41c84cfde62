//! How far the levels are from each class's: each by itself, and all together by Mahalanobis distance,
//! which sees a column that has broken its tie to the others.

use super::scatter::{Point, Scatter, difference, mean_of, squares};
use super::{Feature, Measure, pick};
use crate::graph::squared_distance;
use crate::matrix::Mahalanobis;
use crate::verdicts::{Reason, Shift};

/// A state comes back a little way toward the others: this share of the variance between the classes,
/// but at most the second of that within them.
const OF_CLASSES: [f64; 2] = [0.1, 0.3];
/// In a class's own variances, those of all the classes count as this many frames.
const POOLED: f64 = 32.0;
/// The least shrinkage. A plant's columns are tied so tightly that more would hide a broken tie.
const LEAST_SHRINKAGE: f64 = 1e-3;
/// What a value that had never varied counts for when it does by more than rounding, in deviations.
pub(super) const FIRST_CHANGE: f64 = 10.0;
const ROUNDING: f64 = 1e-5;
/// If no level is this many deviations out, it is their ties that have changed.
const PLAIN: f64 = 3.0;

/// Where a class is.
#[derive(Clone, Debug)]
pub(super) struct Centre {
    mean: Point,
    white: Point,
    /// The mean of few frames is itself uncertain, and widens every variance this many times.
    widening: f64,
}

#[derive(Debug)]
pub(super) struct Levels {
    places: Vec<usize>,
    features: Vec<Feature>,
    metric: Mahalanobis,
    pub(super) centres: Vec<Centre>,
    /// For each class. It is zero for a level that has never varied.
    per_deviation: Vec<Point>,
}

/// A frame's levels, as they are and whitened.
pub(super) struct Reading {
    point: Point,
    white: Point,
}

/// The level that is farthest from a class's, and by how many deviations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outlier {
    pub(super) class: usize,
    pub(super) level: usize,
    pub(super) deviations: f64,
}

impl Levels {
    /// Of the `features` at these `places`, each with some more variance for `wandering`.
    /// `returns` says whether states last, and so come back changed.
    pub(super) fn new(
        places: Vec<usize>,
        features: &[Feature],
        scatter: &Scatter,
        wandering: &[f64],
        returns: bool,
    ) -> Self {
        let (width, within) = (places.len(), scatter.variances());
        let means = Vec::from_iter(scatter.classes.iter().map(|class| class.mean.clone()));
        let middle = mean_of(&means);
        let between = squares(&Vec::from_iter(means.iter().map(|mean| difference(mean, &middle))), width);
        let more = Point::from_iter((0..width).map(|level| {
            let strayed = OF_CLASSES[0] * between[level] / means.len() as f64;
            wandering[level] + if returns { strayed.min(OF_CLASSES[1] * within[level]) } else { 0.0 }
        }));
        let metric = metric(&within, &more, &Vec::from_iter(scatter.samples()));
        let (mut centres, mut per_deviation) = (Vec::new(), Vec::new());
        for (class, mean) in scatter.classes.iter().zip(means) {
            let (count, own) = (class.residuals.len() as f64, squares(&class.residuals, width));
            let widening = 1.0 + 1.0 / count;
            let variance =
                |level: usize| (own[level] + POOLED * within[level]) / (count - 1.0 + POOLED) + more[level];
            let factor = |level: usize| {
                if metric.per_deviation[level] > 0.0 { variance(level).sqrt().recip() } else { 0.0 }
            };
            per_deviation.push((0..width).map(factor).collect());
            centres.push(Centre { white: metric.whiten(&mean), mean, widening });
        }
        let features = places.iter().map(|&place| features[place]).collect();
        Self { places, features, metric, centres, per_deviation }
    }

    pub(super) fn width(&self) -> usize {
        self.places.len()
    }

    pub(super) fn read(&self, frame: &[f32]) -> Reading {
        let point = Point::from_iter(pick(frame, &self.places).map(f64::from));
        Reading { white: self.metric.whiten(&point), point }
    }

    /// The nearest of the `centres`, and its squared distance.
    pub(super) fn nearest(&self, reading: &Reading, centres: &[Centre]) -> (usize, f64) {
        let distance = |Centre { mean, white, widening }: &Centre| {
            let values = reading.point.iter().zip(mean).zip(&self.metric.per_deviation);
            let constant = values.filter(|&(_, &per_deviation)| per_deviation == 0.0);
            let changes =
                constant.map(|((&value, &mean), _)| deviation(value, mean, 0.0).powi(2)).sum::<f64>();
            (squared_distance(&reading.white, white) + changes) / widening
        };
        centres.iter().map(distance).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// One level of a frame, against a class.
    pub(super) fn outlier_at(
        &self,
        frame: &[f32],
        centres: &[Centre],
        class: usize,
        level: usize,
    ) -> Outlier {
        let (value, per_deviation) = (frame[self.places[level]].into(), self.per_deviation[class][level]);
        Outlier {
            class,
            level,
            deviations: deviation(value, centres[class].mean[level], per_deviation).abs(),
        }
    }

    pub(super) fn outlier(&self, frame: &[f32], centres: &[Centre], class: usize) -> Outlier {
        let all = (0..self.width()).map(|level| self.outlier_at(frame, centres, class, level));
        all.max_by(|a, b| a.deviations.total_cmp(&b.deviations)).unwrap_or_default()
    }

    /// The sum of the squares of each level's deviations from a class.
    pub(super) fn misfit(&self, frame: &[f32], centres: &[Centre], class: usize) -> f64 {
        (0..self.width()).map(|level| self.outlier_at(frame, centres, class, level).deviations.powi(2)).sum()
    }

    /// Whether a level lies between those of two classes, as a mean does while one gives way to the other.
    pub(super) fn is_between(&self, frame: &[f32], centres: &[Centre], level: usize) -> bool {
        let is_above = |centre: &Centre| f64::from(frame[self.places[level]]) > centre.mean[level];
        centres.iter().any(is_above) && !centres.iter().all(is_above)
    }

    /// With `are_ties`, each level's part in the Mahalanobis distance is told, unless one is plainly out by itself.
    pub(super) fn reasons(
        &self,
        frame: &[f32],
        centres: &[Centre],
        class: usize,
        are_ties: bool,
    ) -> Vec<Reason> {
        let residual = difference(&self.read(frame).point, &centres[class].mean);
        let sizes = (0..self.width()).map(|level| self.outlier_at(frame, centres, class, level).deviations);
        let mut sizes = Point::from_iter(sizes);
        if are_ties && sizes.iter().all(|&size| size < PLAIN) {
            sizes = self.metric.contributions(&residual).map(|part| part.max(0.0).sqrt()).collect();
        }
        let reason = |((feature, residual), size): ((&Feature, f64), f64)| {
            let shift = match feature.measure {
                Measure::Level if residual > 0.0 => Shift::Higher,
                Measure::Level => Shift::Lower,
                _ => Shift::OtherPattern,
            };
            Some(Reason { column: feature.column?, shift, deviations: size.clamp(f64::EPSILON, 1e9) })
        };
        self.features.iter().zip(residual).zip(sizes).filter_map(reason).collect()
    }
}

impl Centre {
    /// Moves this share of the way to a reading.
    pub(super) fn follow(&mut self, reading: &Reading, share: f64) {
        for (own, values) in [(&mut self.mean, &reading.point), (&mut self.white, &reading.white)] {
            own.iter_mut().zip(values).for_each(|(own, value)| *own += share * (value - *own));
        }
    }
}

/// For values with the variances `within` and the correlations of the `samples`, and `more` variance that has none.
pub(super) fn metric(within: &[f64], more: &[f64], samples: &[&Point]) -> Mahalanobis {
    let shrinkage = (within.len() as f64 / samples.len() as f64).powi(3).clamp(LEAST_SHRINKAGE, 1.0);
    let variances =
        Point::from_iter(within.iter().zip(more).map(|(own, more)| (1.0 + shrinkage) * own + more));
    let correlated = |value: usize| within[value] / variances[value].max(1e-300);
    Mahalanobis::new(&variances, correlated, samples.iter().map(|sample| &sample[..]))
}

fn deviation(value: f64, mean: f64, per_deviation: f64) -> f64 {
    let is_change = (value - mean).abs() > ROUNDING * (1.0 + mean.abs());
    match per_deviation {
        0.0 if is_change => FIRST_CHANGE,
        _ => (value - mean) * per_deviation,
    }
}
