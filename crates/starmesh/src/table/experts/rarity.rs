//! How few labels each class has, which the distances hold against it.

use super::{Expert, Knowledge, Notes, Query, ln, map};

#[derive(Clone, Debug)]
pub(super) struct Rarity;

impl Expert for Rarity {
    fn name(&self) -> &'static str {
        "rarity"
    }

    fn weigh(&self, knowledge: &Knowledge, _query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        evidence.copy_from_slice(&knowledge.labels.counts);
        map(
            evidence,
            #[inline(always)]
            |count| -0.5 * ln(count.max(1.0)),
        );
    }
}
