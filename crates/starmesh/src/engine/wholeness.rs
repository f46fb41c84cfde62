//! Whether marks are whole bouts, or typical parts of long states.
//!
//! Whole bouts have a length, a shape and edges to learn, and what borders them is something else. Parts have
//! only a texture. This decides which sources of evidence are trusted, and how readily the chain changes class.
//! Holding out marks to weigh the sources would take twice the time, and is no more accurate.

use crate::frames::{Causality, TimeScales};
use crate::labels::Census;

/// Marks this many grains long are as likely to be either, and so are those whose class goes on into this
/// share of their flanks: in a finished recording, and live, where no frame can foresee a mark.
const EVEN_GRAINS: f32 = 80.0;
const EVEN_FLANKS: [f32; 2] = [0.7, 0.5];

/// From 0 to 1. `going_on` is the share of the marks' flanks that look like the marks, if that is known.
pub(super) fn wholeness(census: &Census, scales: TimeScales, going_on: Option<f32>) -> f32 {
    if scales.has_only_instants {
        return 0.0;
    }
    // Log odds: marks that are short, many or touching are whole, and so are events in a background.
    let odds = -1.5 * (scales.grains as f32 / EVEN_GRAINS).ln().clamp(-2.2, 1.0)
        + (census.marks_a_class() / 2.0).ln()
        + 2.0 * census.marks_a_class().min(3.0).ln()
        + 3.0 * census.touching()
        + if census.background.is_some() { 2.0 } else { 0.0 }
        + going_on.map_or(1.0, |share| {
            8.0 * (1.0 - census.touching())
                * (EVEN_FLANKS[usize::from(scales.causality == Causality::Live)] - share)
        });
    // It reaches both ends, so that a clear case pays for one kind of evidence only.
    (1.2 / (1.0 + (-2.0 * odds).exp()) - 0.1).clamp(0.0, 1.0)
}
