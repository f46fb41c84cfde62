//! Decides from a recording's own frames how far to move its features toward the marked recordings'.
//!
//! That undoes another subject's offsets and gains, as in an ECG. But where the level itself is the class, as in a
//! well log, it blurs the classes. So each distance is tried, and the one that leaves the clearest answers is taken:
//! regularised information maximisation (Gomes, Krause and Perona 2010).

use super::framed::Framed;
use super::scaling::{Moments, Scalings};
use crate::ablation::uses;
use crate::evidence::{Blend, PHASES, Point};
use crate::kernel::ln;
use crate::matrix::{Matrix, evenly};

/// The shares of the way that are tried, after none.
const WAYS: [f32; 2] = [0.5, 1.0];
/// The most frames that they are tried on.
const SAMPLES: usize = 1024;
/// What an even spread over the classes counts, against sure answers. With more, a recording that truly has little
/// of some class is moved until it seems to have the usual share.
const OF_EVENNESS: f32 = 0.3;
/// A recording that varies less than this share of what the marked ones do may hold a single state.
const NARROW: f32 = 0.85;

/// How much some scaled contexts vary in all.
pub(super) fn spread(scaled: Matrix) -> f32 {
    scaled.moments().1.iter().map(|deviation| deviation * deviation).sum::<f32>().sqrt()
}

/// The scalings for a recording with these unscaled `contexts`. The marked ones have the `usual` [`spread`].
pub(super) fn choose(
    marked: &Scalings,
    usual: f32,
    (framed, contexts): (&Framed, &Matrix),
    blend: &Blend,
) -> Scalings {
    let own = Moments::of(contexts, 0..contexts.len());
    let scaled = |scalings: &Scalings| {
        let mut sample = contexts.sample(SAMPLES);
        scalings.apply(0, &mut sample.values);
        sample
    };
    let unmoved = marked.moving(&own, 0.0);
    if spread(scaled(&unmoved)) < NARROW * usual || !uses("rescaling") {
        return unmoved;
    }
    let judged = |scalings: Scalings| (clarity(&scaled(&scalings), framed, blend), scalings);
    let moved = WAYS.iter().map(|&way| judged(marked.moving(&own, way)));
    moved.fold(judged(unmoved), |best, other| if other.0 > best.0 { other } else { best }).1
}

/// High if each frame of an even `sample` has one likely class, and not all the same one.
fn clarity(sample: &Matrix, framed: &Framed, blend: &Blend) -> f32 {
    let mut chances = Matrix::with_capacity(sample.len(), blend.width() / PHASES);
    let (mut phases, scratch) = (vec![0.0; blend.width()], &mut Vec::new());
    for (context, frame) in sample.rows().zip(evenly(framed.len(), SAMPLES)) {
        blend.weigh(Point { context, ..framed.point(frame, frame) }, scratch, &mut phases);
        chances.values.extend(phases.chunks(PHASES).map(|own| own.iter().sum::<f32>()));
    }
    let entropy = |chances: &[f32]| -chances.iter().map(|chance| chance * ln(chance + 1e-6)).sum::<f32>();
    OF_EVENNESS * entropy(&chances.mean()) - entropy(&chances.values) / chances.len() as f32
}
