//! The distance to each class's nearest labels, with and without regard to their age.
//!
//! A class's likelihood falls as the fourth power of its distance. Distances come squared.

use super::{Expert, Knowledge, Notes, Query, temper, tuning};
use crate::table::query::least;

#[derive(Clone, Debug)]
pub(super) struct Nearest;

/// Counts older labels as farther. Those from before the last break, or with no place in time, are all as old.
#[derive(Clone, Debug)]
pub(super) struct Recent;

impl Expert for Nearest {
    fn name(&self) -> &'static str {
        "nearest"
    }

    fn can_validate(&self) -> bool {
        true
    }

    fn prior(&self, knowledge: &Knowledge) -> f32 {
        tuning().nearest_shuffled + knowledge.order() * (tuning().nearest_ordered - tuning().nearest_shuffled)
    }

    /// Labels that are nearly as near have a vote too, so that a stray one is outvoted.
    fn weigh(&self, knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        let nearest = least(&query.to_classes).clamp(f32::MIN_POSITIVE, f32::MAX);
        evidence.fill(0.0);
        for (label, distance) in knowledge.labels.iter().zip(&query.to_labels) {
            let nearness = (nearest / (distance * label.remoteness()).max(nearest)).max(1e-9);
            evidence[label.class()] += label.trust * nearness.powi(3);
        }
        temper(evidence, 2.0 / 3.0, tuning().least_likelihood);
    }
}

impl Expert for Recent {
    fn name(&self) -> &'static str {
        "recent"
    }

    fn can_validate(&self) -> bool {
        true
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        let time = |time: Option<u64>| time.unwrap_or(0).max(knowledge.resumed);
        evidence.fill(f32::INFINITY);
        for (label, distance) in knowledge.labels.iter().zip(&query.to_labels) {
            let age = query.time.map_or(0, |now| now.abs_diff(time(label.time))) as i64 as f32;
            let nearest = &mut evidence[label.class()];
            *nearest = nearest.min(distance * label.remoteness() * (age + 1.0).sqrt());
        }
        let nearest = least(evidence).clamp(f32::MIN_POSITIVE, f32::MAX);
        evidence.iter_mut().for_each(|distance| *distance = nearest / distance.max(nearest));
        temper(evidence, 2.0, tuning().least_likelihood);
    }
}
