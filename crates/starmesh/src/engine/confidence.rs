//! How sure an answer is.
//!
//! The chain's own beliefs are far too sure, since its frames overlap and err together. So the scores follow
//! each class's *support*: the mean logarithm of its chance in the frames nearby.

use crate::decode::Decoder;
use crate::evidence::PHASES;
use crate::kernel::ln;
use crate::learner::{Basis, Verdicts};

/// A class's log odds against the answer are so many times its lead in support, less a head start.
/// That is if the marks are whole bouts, and if they are parts, whose sources give flatter chances.
const SLOPES: [f32; 2] = [1.0, 2.2];
const HEAD_START: f32 = 0.3;

/// What some frames' chances add to each class's support.
pub(super) fn support(chances: &[f32]) -> impl Iterator<Item = f32> {
    chances.as_chunks::<PHASES>().0.iter().map(|phases| ln(phases.iter().sum::<f32>() + 1e-4))
}

/// Answers `class`, with scores for so many `classes`. Those that the decoder does not know have none.
pub(super) fn push_answer(
    out: &mut Verdicts,
    decoder: &Decoder,
    class: usize,
    support: &[f32],
    classes: usize,
) {
    let slope = SLOPES[1] + decoder.wholeness() * (SLOPES[0] - SLOPES[1]);
    let odds = |other: usize| match support.get(other).filter(|_| decoder.knows(other)) {
        _ if other == class => 1.0,
        Some(own) => (slope * (own - support[class]) - HEAD_START).min(-0.01).exp().into(),
        None => 0.0,
    };
    out.push(Basis::Blend, (0..classes).map(odds));
}
