//! The harmonic solution at the point, with each class divided by its mean.

use super::nearest::Nearest;
use super::{Expert, Knowledge, Notes, Query, temper, tuning};

#[derive(Clone, Debug)]
pub(super) struct Graph;

impl Expert for Graph {
    fn name(&self) -> &'static str {
        "graph"
    }

    /// In an ordered stream the graph's density shows the path that the stream took as much as its classes.
    fn prior(&self, knowledge: &Knowledge) -> f32 {
        tuning().graph_shuffled + knowledge.order() * (tuning().graph_ordered - tuning().graph_shuffled)
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, notes: &mut Notes, evidence: &mut [f32]) {
        if !query.has_path() {
            return Nearest.weigh(knowledge, query, notes, evidence);
        }
        let harmonic = &knowledge.harmonic;
        for ((likelihood, potential), divisor) in
            evidence.iter_mut().zip(&query.potentials).zip(&harmonic.divisors)
        {
            *likelihood = potential / divisor;
        }
        temper(evidence, tuning().lead / harmonic.contrast, tuning().least_likelihood);
    }
}
