//! One guess at the classes' shapes and speed: a few Student's t components each, moved by online EM.

use super::clusters::{mean, split};
use crate::kernel::{ln, short_dot};
use crate::matrix::largest;
use crate::table::logs::softmax;
use crate::table::scatter::{Scatter, Whitener, rescale};
use crate::table::tuning::tuning;

pub(crate) const WIDEST_FULL: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub(crate) class: usize,
    /// Its share of its class, and the points that it has taken.
    pub(crate) share: f32,
    pub(crate) count: f32,
    pub(crate) mean: Vec<f32>,
    pub(crate) velocity: Vec<f32>,
    pub(crate) shape: Scatter,
    pub(crate) whitener: Whitener,
    pub(crate) log_gain: f32,
    pub(crate) staleness: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Mixture {
    /// The most components in a class.
    pub(crate) parts: usize,
    /// The share of the way that a component moves toward a point of its own.
    rate: f32,
    pub(crate) components: Vec<Component>,
    /// Each column's variance within components, which their shapes shrink toward.
    pub(crate) pooled: Vec<f32>,
    /// The log of a handicap for each class, which keeps one from swallowing another.
    pub(crate) handicaps: Vec<f32>,
    /// Its recent log likelihood, against the best mixture's for each point.
    pub(crate) fit: f32,
    /// How often it has lately been outvoted.
    pub(crate) dissent: f32,
}

/// How one mixture explains one point.
#[derive(Clone, Default)]
pub(crate) struct Explanation {
    pub(super) log_likelihood: f32,
    pub(super) by_class: Vec<f32>,
    by_component: Vec<f32>,
    /// The squared Mahalanobis distance to each component.
    distances: Vec<f32>,
    deviation: Vec<f32>,
}

impl Explanation {
    pub(super) fn class(&self) -> usize {
        largest(&self.by_class)
    }
}

/// Whether a class has all but gone from the stream.
pub(super) fn is_scarce(shares: &[f32], class: usize) -> bool {
    shares[class] * (shares.len() as f32) < tuning().scarce
}

impl Mixture {
    pub(super) fn new(parts: usize, rate: f32, width: usize) -> Self {
        let (components, handicaps) = (Vec::new(), Vec::new());
        Self { parts, rate, components, pooled: vec![0.0; width], handicaps, fit: 0.0, dissent: 0.0 }
    }

    /// `shares` are the classes' shares of the stream. Only components of `class` count, if it is given.
    pub(super) fn explain(&self, point: &[f32], class: Option<usize>, shares: &[f32], out: &mut Explanation) {
        let Explanation { log_likelihood, by_class, by_component, distances, deviation } = out;
        by_component.clear();
        distances.clear();
        for component in &self.components {
            if class.is_some_and(|class| class != component.class) {
                distances.push(0.0);
                by_component.push(f32::MIN);
                continue;
            }
            component.deviation(point, deviation);
            component.whitener.apply(deviation);
            let distance = short_dot(deviation, deviation).min(1e30);
            let tail = 0.5 * (tuning().freedom + point.len() as f32) * ln(1.0 + distance / tuning().freedom);
            distances.push(distance);
            by_component.push(component.log_gain + ln(component.share * shares[component.class]) - tail);
        }
        *log_likelihood = softmax(by_component);
        self.sum_by_class(by_component, by_class);
    }

    fn sum_by_class(&self, by_component: &[f32], by_class: &mut Vec<f32>) {
        by_class.clear();
        by_class.resize(self.handicaps.len(), 0.0);
        self.components
            .iter()
            .zip(by_component)
            .for_each(|(component, part)| by_class[component.class] += part);
    }

    /// Shifts an unlabelled point toward the classes that have lately had less than their share.
    pub(super) fn balance(&mut self, explanation: &mut Explanation, shares: &[f32], gain: f32) {
        let Explanation { by_component, by_class, .. } = explanation;
        by_class.iter_mut().zip(&self.handicaps).for_each(|(factor, handicap)| *factor = handicap.exp());
        by_component
            .iter_mut()
            .zip(&self.components)
            .for_each(|(part, component)| *part *= by_class[component.class]);
        let total: f32 = by_component.iter().sum();
        by_component.iter_mut().for_each(|part| *part /= total);
        self.sum_by_class(by_component, by_class);
        for ((handicap, share), taken) in self.handicaps.iter_mut().zip(shares).zip(&*by_class) {
            *handicap = (0.998 * *handicap + gain * (share - *taken)).clamp(-3.0, 3.0);
        }
        // A scarce class would live on the tails of the others, and creep toward them.
        for (part, Component { class, .. }) in by_component.iter_mut().zip(&self.components) {
            if is_scarce(shares, *class) && by_class[*class] < 0.5 {
                *part = 0.0;
            }
        }
        self.sum_by_class(by_component, by_class);
    }

    pub(super) fn learn(&mut self, point: &[f32], explanation: &mut Explanation) {
        let Explanation { by_class, by_component, distances, deviation, .. } = explanation;
        let shape_rate = (0.25 * self.rate).min(tuning().shape_rate);
        for ((component, &part), distance) in self.components.iter_mut().zip(&*by_component).zip(&*distances)
        {
            component.share = (component.share
                + shape_rate * (part - by_class[component.class] * component.share))
                .max(tuning().least_share);
            if part < 1e-3 {
                continue;
            }
            component.count += part;
            component.deviation(point, deviation);
            let weight = ((tuning().freedom + point.len() as f32) / (tuning().freedom + distance)).min(1.5);
            let step = part * weight * self.rate.max(1.0 / component.count).min(0.6);
            let push = part * weight * tuning().momentum * self.rate * self.rate;
            for (column, &deviation) in deviation.iter().enumerate() {
                component.velocity[column] += push * deviation;
                component.mean[column] += step * deviation + part * component.velocity[column];
                self.pooled[column] += 0.005 * part * (weight * deviation * deviation - self.pooled[column]);
            }
            let renewed = part * shape_rate.max(1.0 / component.count);
            component.shape.blend(deviation, weight, renewed);
            component.staleness += renewed;
            if component.staleness > tuning().stale_shape {
                component.factor(&self.pooled);
            }
        }
    }

    /// Lets the next points of a class outweigh all its earlier ones, and forgets how well those were foretold.
    pub(super) fn loosen(&mut self, class: usize) {
        let own = self.components.iter_mut().filter(|component| component.class == class);
        own.for_each(|component| component.count = component.count.min(2.0));
        self.fit = 0.0;
    }

    /// Replaces a class's components by clusters of these points. [`settle`](Self::settle) must follow.
    pub(super) fn seed(&mut self, class: usize, points: &[&[f32]]) {
        self.handicaps.resize(self.handicaps.len().max(class + 1), 0.0);
        self.handicaps[class] = 0.0;
        self.components.retain(|component| component.class != class);
        for cluster in split(points, self.parts.min(points.len() / 3)) {
            let mut component = Component::at(class, mean(&cluster));
            let mut deviation = Vec::new();
            for point in &cluster {
                component.count += 1.0;
                component.deviation(point, &mut deviation);
                component.shape.blend(&deviation, 1.0, 1.0 / component.count);
            }
            component.share = component.count / points.len() as f32;
            self.components.push(component);
        }
    }

    /// Pools the components' variances afresh. `overall` stands in for a column in which they have none.
    pub(super) fn settle(&mut self, overall: &[f32]) {
        let freedom: f32 =
            self.components.iter().map(|component| component.count - 1.0).sum::<f32>().max(1.0);
        for (column, pooled) in self.pooled.iter_mut().enumerate() {
            *pooled = self
                .components
                .iter()
                .map(|component| component.count / freedom * component.shape.diagonal(column))
                .sum();
            if *pooled == 0.0 {
                *pooled = overall[column];
            }
        }
        self.components.iter_mut().for_each(|component| component.factor(&self.pooled));
    }

    pub(super) fn rescale(&mut self, factors: &[f64]) {
        rescale(&mut self.pooled, factors);
        rescale(&mut self.pooled, factors);
        for component in &mut self.components {
            rescale(&mut component.mean, factors);
            rescale(&mut component.velocity, factors);
            component.shape.rescale(factors);
            component.factor(&self.pooled);
        }
    }
}

impl Component {
    pub(crate) fn at(class: usize, mean: Vec<f32>) -> Self {
        let (shape, velocity) = (Scatter::new(mean.len(), WIDEST_FULL), vec![0.0; mean.len()]);
        let whitener = Whitener(shape.clone());
        Self { class, share: 1.0, count: 0.0, mean, velocity, shape, whitener, log_gain: 0.0, staleness: 0.0 }
    }

    fn deviation(&self, point: &[f32], out: &mut Vec<f32>) {
        out.clear();
        out.extend(point.iter().zip(&self.mean).map(|(value, mean)| value - mean));
    }

    /// The fewer its points and the more its columns, the less a component's own shape is believed.
    fn factor(&mut self, pooled: &[f32]) {
        let width = pooled.len() as f32;
        let shrinkage = ((width + 2.0) / (self.count + width + 2.0)).max(0.01 * width).min(0.9);
        if self.shape.is_full() {
            self.shape.whiten(pooled, shrinkage, &mut self.whitener);
        } else {
            // Among many columns some barely vary, and would rule the distance when they do.
            let least = 0.3 * pooled.iter().sum::<f32>() / width / shrinkage;
            let prior: Vec<f32> = pooled.iter().map(|variance| variance + least).collect();
            self.shape.whiten(&prior, shrinkage, &mut self.whitener);
        }
        (self.log_gain, self.staleness) = (self.whitener.log_gain(), 0.0);
    }
}
