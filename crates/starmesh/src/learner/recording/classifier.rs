//! The evidence of one point for each class.

use super::cloud::Cloud;
use super::matrix::{DIRECTIONS, Directions, add_scaled};
use super::metric::{Moments, Projection};
use super::survey::Survey;
use super::ticks::Ticks;
use crate::features::rolling::{KINDS, evenly};
use crate::kernel::{Sixteen, ln, with_sixteen};

/// The most exemplars of one class, and of all together.
const EXEMPLARS: [usize; 2] = [256, 2048];
/// The weight of the nearest exemplar against the class's mean. A state may be a movement, far from its mean.
const OF_EXEMPLAR: f32 = 0.5;
/// The evidence for a class that has no marks here.
pub(super) const RULED_OUT: f32 = -1e3;

/// A point, in each kind's directions.
pub(super) type Place = [Directions; KINDS];

/// A class, as one kind of feature sees it.
#[derive(Debug)]
struct Portrait {
    mean: Directions,
    exemplars: Cloud,
    /// Taken off every distance to it.
    handicap: f32,
}

#[derive(Debug)]
pub(super) struct Classifier {
    projections: [Projection; KINDS],
    /// A kind with few directions has less say.
    weights: [f32; KINDS],
    /// For each class that has marks.
    portraits: Vec<(usize, [Portrait; KINDS])>,
    pub(super) classes: usize,
}

impl Classifier {
    pub(super) fn new(moments: &[Moments; KINDS], ticks: &Ticks, classes: usize) -> Self {
        let projections = moments.each_ref().map(Moments::projection);
        let weights = projections.each_ref().map(|projection| (projection.directions() as f32).powf(0.2));
        let weights = weights.map(|weight| weight / weights.iter().sum::<f32>());
        let mut classifier = Self { projections, weights, portraits: Vec::new(), classes };
        for marked in ticks.marked().chunk_by(|a, b| a.1 == b.1) {
            // Neighbouring ticks are much alike, so every other one will do.
            let most =
                marked.len().div_ceil(2).max(8).min(EXEMPLARS[0]).min((EXEMPLARS[1] / classes).max(16));
            let place = |at: usize| classifier.place(ticks.point(marked[at].0));
            let places: Vec<Place> = evenly(marked.len(), most).map(place).collect();
            let portraits = std::array::from_fn(|kind| {
                let (seen, mut mean) =
                    (Vec::from_iter(places.iter().map(|place| &place[kind][..])), [0.0; DIRECTIONS]);
                seen.iter().for_each(|place| add_scaled(&mut mean, 1.0 / seen.len() as f32, place));
                let exemplars = Cloud::new(&seen, classifier.projections[kind].directions());
                Portrait { mean, exemplars, handicap: 0.0 }
            });
            classifier.portraits.push((marked[0].1, portraits));
        }
        classifier
    }

    /// Adjusts to unlabelled points, which are in order. `evening` is as for [`Survey::handicaps`].
    pub(super) fn adapt<'a>(&mut self, points: impl Iterator<Item = &'a [f32]>, evening: f32) {
        let places: Vec<Place> = points.map(|point| self.place(point)).collect();
        for kind in 0..KINDS {
            let mut distances = Vec::with_capacity(places.len() * self.portraits.len());
            with_sixteen!(|simd| {
                for place in &places {
                    for (_, portraits) in &self.portraits {
                        distances.push(portraits[kind].distance(simd, &place[kind]));
                    }
                }
            });
            let survey = Survey::new(distances, self.portraits.len());
            for ((_, portraits), handicap) in self.portraits.iter_mut().zip(survey.handicaps(evening)) {
                portraits[kind].handicap = handicap;
            }
            self.weights[kind] *= survey.merit();
        }
        let total: f32 = self.weights.iter().sum();
        self.weights.iter_mut().for_each(|weight| *weight /= total);
    }

    pub(super) fn place(&self, point: &[f32]) -> Place {
        with_sixteen!(|simd| {
            let mut place = Place::default();
            for (directions, projection) in place.iter_mut().zip(&self.projections) {
                *directions = projection.apply(simd, point);
            }
            place
        })
    }

    /// Appends each class's log likelihood. Its tails are heavy, so that no one kind of feature has a veto.
    ///
    /// Returns how far the nearest class is, in deviations a direction, by the kind that finds it farthest.
    pub(super) fn weigh(&self, place: &Place, evidence: &mut Vec<f32>) -> f32 {
        let (start, mut remoteness) = (evidence.len(), 0.0f32);
        // The distances need room, which they borrow from the end of `evidence`.
        evidence.resize(start + self.classes + self.portraits.len(), RULED_OUT);
        let (sums, distances) = evidence[start..].split_at_mut(self.classes);
        self.portraits.iter().for_each(|(class, _)| sums[*class] = 0.0);
        with_sixteen!(|simd| {
            for (kind, place) in place.iter().enumerate() {
                for (distance, (_, portraits)) in distances.iter_mut().zip(&self.portraits) {
                    *distance = portraits[kind].distance(simd, place);
                }
                let least = distances.iter().copied().fold(f32::MAX, f32::min);
                remoteness = remoteness.max(least / (self.projections[kind].directions() as f32).sqrt());
                for (distance, (class, _)) in distances.iter().zip(&self.portraits) {
                    sums[*class] -= self.weights[kind] * ln(1.0 + (distance - least));
                }
            }
        });
        evidence.truncate(start + self.classes);
        remoteness
    }
}

impl Portrait {
    #[inline(always)]
    fn distance(&self, simd: impl Sixteen, place: &Directions) -> f32 {
        let from_mean = simd.minus(*place, self.mean);
        let to_mean = simd.total(simd.times(from_mean, from_mean));
        (OF_EXEMPLAR * self.exemplars.least(simd, place) + (1.0 - OF_EXEMPLAR) * to_mean).sqrt()
            - self.handicap
    }
}
