//! The distance to each class's nearest label, with and without regard to its age.

use super::super::query::least;
use super::{Expert, Knowledge, Notes, Query, temper, tuning};

#[derive(Clone, Debug)]
pub(super) struct Nearest;

/// Counts older labels as farther. Those from before the last break, or with no place in time, are all as old.
#[derive(Clone, Debug)]
pub(super) struct Recent;

/// A class's likelihood falls as the fourth power of its distance. They come squared.
fn weigh_distances(distances: &mut [f32]) {
    let nearest = least(distances).clamp(f32::MIN_POSITIVE, f32::MAX);
    distances.iter_mut().for_each(|distance| *distance = nearest / distance.max(nearest));
    temper(distances, 2.0, tuning().least_likelihood);
}

impl Expert for Nearest {
    fn name(&self) -> &'static str {
        "nearest"
    }

    fn prior(&self, knowledge: &Knowledge) -> f32 {
        tuning().nearest_shuffled + knowledge.order() * (tuning().nearest_ordered - tuning().nearest_shuffled)
    }

    fn weigh(&self, _knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        evidence.copy_from_slice(&query.to_classes);
        weigh_distances(evidence);
    }
}

impl Expert for Recent {
    fn name(&self) -> &'static str {
        "recent"
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        let time = |time: Option<u64>| time.unwrap_or(0).max(knowledge.resumed);
        evidence.fill(f32::INFINITY);
        for (label, distance) in knowledge.labels.iter().zip(&query.to_labels) {
            let age = query.time.map_or(0, |now| now.abs_diff(time(label.time))) as i64 as f32;
            let nearest = &mut evidence[label.class()];
            *nearest = nearest.min(distance * label.remoteness() * (age + 1.0).sqrt());
        }
        weigh_distances(evidence);
    }
}
