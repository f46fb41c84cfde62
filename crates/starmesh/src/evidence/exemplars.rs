//! How far a frame's textures lie from each class's mean, and from its nearest marked frame.

use super::cloud::Cloud;
use super::samples::some;
use super::survey::Survey;
use super::{Point, Sample, Source, soften};
use crate::kernel::{LANES, Lanes, Sixteen, ln, with_sixteen};
use crate::matrix::{Matrix, add_scaled, largest, normalise};

/// The most exemplars of one class, and of all together.
const EXEMPLARS: [usize; 2] = [64, 1024];
/// The weight of the nearest exemplar against the class's mean. A state may be a movement, far from its mean.
const OF_EXEMPLAR: f32 = 0.5;
/// A class's chance falls as its excess distance, plus 1, to this power.
const SHARPNESS: f32 = 1.5;
/// A texture that is farther than this from every class has drifted, and its leads count for less.
const FAMILIAR: f32 = 5.0;

/// A class, as one texture sees it.
#[derive(Debug)]
struct Likeness {
    mean: Lanes,
    exemplars: Cloud,
    /// Taken off every distance to it.
    handicap: f32,
}

#[derive(Debug)]
pub(crate) struct Exemplars {
    /// The classes that have samples.
    classes: Vec<usize>,
    /// For each texture, one for each of those.
    likenesses: Vec<Vec<Likeness>>,
    /// Each texture's say.
    pub(crate) says: Vec<f32>,
}

impl Exemplars {
    /// `directions` says how many each texture has in use. `samples` are by class.
    pub(crate) fn new<P: AsRef<[f32]>>(
        directions: &[usize],
        place: impl Fn(usize) -> P,
        samples: &[Sample],
    ) -> Self {
        let classes: Vec<_> = samples.chunk_by(|a, b| a.class == b.class).collect();
        let most = (EXEMPLARS[1] / classes.len()).clamp(LANES, EXEMPLARS[0]);
        let places = |own: &&[Sample]| Vec::from_iter(some(own, most).map(|sample| place(sample.frame)));
        let places: Vec<_> = classes.iter().map(places).collect();
        let of_texture = |(texture, directions): (usize, usize)| {
            let likeness = |places: &Vec<P>| {
                let seen: Vec<_> =
                    places.iter().map(|place| &place.as_ref()[texture * LANES..][..LANES]).collect();
                let mut mean = [0.0; LANES];
                seen.iter().for_each(|place| add_scaled(&mut mean, 1.0 / seen.len() as f32, place));
                Likeness { mean, exemplars: Cloud::new(&seen, directions), handicap: 0.0 }
            };
            places.iter().map(likeness).collect()
        };
        // A texture with few directions has less say.
        let mut says: Vec<_> =
            directions.iter().copied().map(|directions| (directions as f32).powf(0.2)).collect();
        normalise(&mut says);
        let likenesses = directions.iter().copied().enumerate().map(of_texture).collect();
        Self { classes: classes.iter().map(|own| own[0].class).collect(), likenesses, says }
    }

    /// Adjusts to unlabelled places, which are in order. `evening` is as for [`Survey::handicaps`].
    pub(crate) fn adapt<'a>(&mut self, places: impl Iterator<Item = &'a [f32]> + Clone, evening: f32) {
        for (texture, (likenesses, say)) in self.likenesses.iter_mut().zip(&mut self.says).enumerate() {
            let mut distances = Vec::new();
            with_sixteen!(|simd| {
                for place in places.clone() {
                    for likeness in &*likenesses {
                        distances.push(likeness.distance(simd, &place.as_chunks().0[texture]));
                    }
                }
            });
            let survey = Survey::new(distances, likenesses.len());
            likenesses
                .iter_mut()
                .zip(survey.handicaps(evening))
                .for_each(|(own, handicap)| own.handicap = handicap);
            *say *= survey.merit();
        }
        normalise(&mut self.says);
    }

    /// The class of each of a short stretch's places, by its own evidence and its neighbours'.
    pub(super) fn guess(&self, places: &[Vec<f32>]) -> Vec<usize> {
        let mut logs = Matrix::zeros(places.len(), self.classes.len());
        places.iter().zip(logs.rows_mut()).for_each(|(place, logs)| self.weigh(place, logs));
        let likeliest = |at: usize| {
            let near = logs.rows().take(at + 3).skip(at.saturating_sub(2));
            self.classes[largest(&Matrix::of_rows(near, logs.width).mean())]
        };
        (0..places.len()).map(likeliest).collect()
    }

    /// Adds each class's log likelihood. Its tails are heavy, so that no one texture has a veto.
    fn weigh(&self, place: &[f32], logs: &mut [f32]) {
        let mut distances = vec![0.0; logs.len()];
        with_sixteen!(|simd| {
            for ((likenesses, say), place) in self.likenesses.iter().zip(&self.says).zip(place.as_chunks().0)
            {
                for (distance, likeness) in distances.iter_mut().zip(likenesses) {
                    *distance = likeness.distance(simd, place);
                }
                let least = distances.iter().copied().fold(f32::MAX, f32::min);
                let familiarity = FAMILIAR / least.max(FAMILIAR);
                for (log, distance) in logs.iter_mut().zip(&distances) {
                    *log -= SHARPNESS * say * ln(1.0 + familiarity * (distance - least));
                }
            }
        });
    }
}

impl Likeness {
    #[inline(always)]
    fn distance(&self, simd: impl Sixteen, place: &Lanes) -> f32 {
        let from_mean = simd.minus(*place, self.mean);
        let to_mean = simd.total(simd.times(from_mean, from_mean));
        (OF_EXEMPLAR * self.exemplars.least(simd, place) + (1.0 - OF_EXEMPLAR) * to_mean).sqrt()
            - self.handicap
    }
}

impl Source for Exemplars {
    fn floor(&self) -> f32 {
        1e-3
    }

    fn chances(&self, point: Point<'_>, chances: &mut [f32]) {
        let mut logs = vec![0.0; self.classes.len()];
        self.weigh(point.place, &mut logs);
        soften(&mut logs);
        self.classes.iter().zip(logs).for_each(|(&class, chance)| chances[class] = chance);
    }
}
