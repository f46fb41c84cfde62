//! How sure an answer is.
//!
//! The chain's own beliefs are far too sure, since its frames overlap and err together. So the scores follow
//! each class's *support*: the mean logarithm of its chance in the frames nearby.

use super::Engine;
use crate::decode::Decoder;
use crate::evidence::PHASES;
use crate::frames::Causality;
use crate::kernel::ln;
use crate::verdicts::{Basis, Verdicts};

/// A class's log odds against the answer are so many times its lead in support, less a head start.
/// That is if the marks are whole bouts, and if they are parts, whose sources give flatter chances.
const SLOPES: [f32; 2] = [1.0, 2.0];
const HEAD_START: f32 = 0.3;
/// The slope of parts grows with the classes to this power, since they share the chances.
const OF_CLASSES: f32 = 0.25;
/// What is left of that slope live, where answers lag, and of any in a series that has no mark.
const LIVE: f32 = 0.8;
pub(super) const UNMARKED_SERIES: f32 = 0.85;

impl Engine {
    /// How steeply confidence rises with support.
    pub(super) fn slope(&self) -> f32 {
        let of_causality = if self.scales().causality == Causality::Live { LIVE } else { 1.0 };
        let of_parts = SLOPES[1] * of_causality * (self.decoder.classes() as f32 / 2.0).powf(OF_CLASSES);
        self.familiarity * (of_parts + self.decoder.wholeness() * (SLOPES[0] - of_parts))
    }
}

/// What some frames' chances add to each class's support.
pub(super) fn support(chances: &[f32]) -> impl Iterator<Item = f32> {
    chances.as_chunks::<PHASES>().0.iter().map(|phases| ln(phases.iter().sum::<f32>() + 1e-4))
}

/// Answers `class`, with scores for so many `classes`. Those that the decoder does not know have none.
pub(super) fn push_answer(
    out: &mut Verdicts,
    decoder: &Decoder,
    class: usize,
    (support, slope): (&[f32], f32),
    classes: usize,
) {
    let odds = |other: usize| match support.get(other).filter(|_| decoder.knows(other)) {
        _ if other == class => 1.0,
        Some(own) => (slope * (own - support[class]) - HEAD_START).min(-0.01).exp().into(),
        None => 0.0,
    };
    out.push(Basis::Blend, (0..classes).map(odds));
}
