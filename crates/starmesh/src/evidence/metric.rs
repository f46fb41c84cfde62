//! A metric for each kind of texture, in which what varies within a state counts for little.

use std::ops::Range;

use super::samples::some;
use super::{Exemplars, Sample};
use crate::frames::{Framer, Part, Role};
use crate::kernel::{LANES, Lanes, Sixteen, dot, with_sixteen};
use crate::matrix::{Cholesky, Matrix, add_scaled, evenly, widest_directions};

/// The most frames behind each estimate.
const SAMPLES: usize = 256;
/// The share of steps that is kept. The largest may cross a change of state.
const STEADY: f32 = 0.8;
/// What counts as noise: the scatter in the marks, the steps between near frames, some of the whole
/// spread so that no accident sets two marks far apart, and the way that a class's returns stray from its marks.
const OF_MARKS: f32 = 0.5;
const OF_STEPS: f32 = 0.25;
const OF_SPREAD: f32 = 0.05;
const OF_STRAYING: f32 = 0.2;
const SHRINKAGE: f32 = 0.2;
/// In choosing directions, the weight of the spread between the classes against that of all frames.
const OF_CLASSES: f32 = 0.3;
/// The surveyed frames over which a class's straying is averaged.
const STRAY: usize = 6;

/// Takes each texture to sixteen directions, in each of which the noise is 1.
#[derive(Debug)]
pub(crate) struct Metric(Vec<Directions>);

#[derive(Debug)]
struct Directions {
    span: Range<usize>,
    weights: Vec<Lanes>,
    origin: Lanes,
}

/// The second moments of one texture, each feature in units of its deviation.
struct Moments<'a> {
    part: &'a Part,
    centre: Vec<f32>,
    factors: Vec<f32>,
    /// Each class's mean.
    means: Matrix,
    noise: Vec<f32>,
    signal: Vec<f32>,
}

impl Metric {
    /// `samples` are by class. `surveyed` frames are in order, and each shares few rows with the last.
    /// `straying` is the weight of what they show of how classes return.
    pub(crate) fn new(
        framer: &Framer,
        frames: &Matrix,
        samples: &[Sample],
        surveyed: &[usize],
        straying: f32,
    ) -> Self {
        let textures = framer.parts.iter().filter(|part| part.role == Role::Texture);
        let mut moments: Vec<_> =
            textures.map(|part| Moments::new(part, frames, samples, surveyed)).collect();
        let first = Self(moments.iter().map(Moments::directions).collect());
        if surveyed.len() < 4 * STRAY {
            return first;
        }
        // A first pass shows how the classes stray from their marks. That goes into the metric only:
        // moving the classes themselves would let errors feed on themselves.
        let place = |frame: usize| first.place(frames.row(frame));
        let stretches: Vec<_> = surveyed.chunks_exact(STRAY).collect();
        let exemplars = Exemplars::new(&first.directions(), place, samples);
        let guess = |at: usize| {
            let places: Vec<_> = stretches[at].iter().map(|&frame| place(frame)).collect();
            stretches[at].iter().copied().zip(exemplars.guess(&places)).collect()
        };
        let guesses: Vec<Vec<_>> = evenly(stretches.len(), SAMPLES).map(guess).collect();
        moments.iter_mut().for_each(|moments| moments.allow_for(frames, &guesses, straying));
        Self(moments.iter().map(Moments::directions).collect())
    }

    /// How many directions each texture has in use.
    pub(crate) fn directions(&self) -> Vec<usize> {
        self.0.iter().map(|texture| texture.span.len().min(LANES)).collect()
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len() * LANES
    }

    fn place(&self, frame: &[f32]) -> Vec<f32> {
        let mut place = Vec::with_capacity(self.width());
        self.append_place(frame, &mut place);
        place
    }

    pub(crate) fn append_place(&self, frame: &[f32], out: &mut Vec<f32>) {
        with_sixteen!(|simd| {
            for Directions { span, weights, origin } in &self.0 {
                out.extend(simd.minus(simd.combine(&frame[span.clone()], weights), *origin));
            }
        });
    }
}

impl<'a> Moments<'a> {
    fn new(part: &'a Part, frames: &Matrix, samples: &[Sample], surveyed: &[usize]) -> Self {
        let width = part.span.len();
        let features = |frame: usize| &frames.row(frame)[part.span.clone()];
        let all = || evenly(frames.len(), SAMPLES).map(features);
        let (centre, deviations) = Matrix::of_rows(all(), width).moments();
        let factors: Vec<_> = deviations.iter().map(|deviation| 1.0 / (deviation + 1e-3)).collect();
        let differences = |pairs: &mut dyn Iterator<Item = (&[f32], &[f32])>| {
            let mut table = Matrix::with_capacity(SAMPLES, width);
            for (a, b) in pairs {
                table.values.extend(a.iter().zip(b).zip(&factors).map(|((a, b), factor)| (a - b) * factor));
            }
            table
        };
        let spread = differences(&mut all().map(|frame| (frame, &centre[..]))).scatter();

        let classes: Vec<_> = samples.chunk_by(|a, b| a.class == b.class).collect();
        let mut means = Matrix::zeros(classes[classes.len() - 1][0].class + 1, width);
        for own in &classes {
            let mean = Matrix::of_rows(some(own, SAMPLES).map(|sample| features(sample.frame)), width).mean();
            means.row_mut(own[0].class).copy_from_slice(&mean);
        }
        let mut noise = differences(
            &mut some(samples, SAMPLES).map(|sample| (features(sample.frame), means.row(sample.class))),
        );
        let marked = noise.len() as f32;
        // Near frames mostly share a state, so their differences show what varies within one, with no labels.
        let pairs = evenly(surveyed.len().saturating_sub(1), SAMPLES);
        let steps = differences(&mut pairs.map(|at| (features(surveyed[at]), features(surveyed[at + 1]))));
        let mut steps: Vec<_> = steps.rows().collect();
        steps.sort_by_cached_key(|step| dot(step, step).to_bits());
        steps.truncate((STEADY * steps.len() as f32).ceil() as usize);
        let rows = marked + steps.len() as f32;
        noise.values.iter_mut().for_each(|value| *value *= (OF_MARKS * rows / marked).sqrt());
        let root = (OF_STEPS * rows / steps.len() as f32).sqrt();
        steps.iter().for_each(|step| noise.values.extend(step.iter().map(|value| root * value)));
        let mut noise = noise.scatter();
        add_scaled(&mut noise, OF_SPREAD, &spread);

        let present = || classes.iter().map(|own| means.row(own[0].class));
        let middle = Matrix::of_rows(present(), width).mean();
        let mut signal = differences(&mut present().map(|mean| (mean, &middle[..]))).scatter();
        add_scaled(&mut signal, (1.0 - OF_CLASSES) / OF_CLASSES, &spread);
        Self { part, centre, factors, means, noise, signal }
    }

    /// Counts as noise how stretches of frames differ from the classes that they were given.
    fn allow_for(&mut self, frames: &Matrix, stretches: &[Vec<(usize, usize)>], weight: f32) {
        let mut strays = Matrix::zeros(stretches.len(), self.part.span.len());
        for (stray, stretch) in strays.rows_mut().zip(stretches) {
            let share = 1.0 / stretch.len() as f32;
            for &(frame, class) in stretch {
                add_scaled(stray, share, &frames.row(frame)[self.part.span.clone()]);
                add_scaled(stray, -share, self.means.row(class));
            }
            stray.iter_mut().zip(&self.factors).for_each(|(value, factor)| *value *= factor);
        }
        add_scaled(&mut self.noise, weight * OF_STRAYING, &strays.scatter());
    }

    fn directions(&self) -> Directions {
        let (width, mut noise) = (self.part.span.len(), self.noise.clone());
        let usual = noise.iter().step_by(width + 1).sum::<f32>() / width as f32;
        for (variance, factor) in noise.iter_mut().step_by(width + 1).zip(&self.factors) {
            *variance +=
                SHRINKAGE * (*variance + usual) / 2.0 + self.part.resolution * factor * factor + 1e-4;
        }
        let mut weights = widest_directions(&Cholesky::of_square(&noise, width), &self.signal);
        for (row, factor) in weights.iter_mut().zip(&self.factors) {
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
        let origin = pulp::Scalar::new().combine(&self.centre, &weights);
        Directions { span: self.part.span.clone(), weights, origin }
    }
}
