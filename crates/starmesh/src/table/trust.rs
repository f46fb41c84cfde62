//! Weighs each label by how well the graph and the other labels agree with it.
//!
//! The labels are dealt into folds, and each fold is validated by the harmonic solution of the others, and by
//! those experts that know them. How sharp those verdicts are, and what share of labels are slips,
//! are fitted to them. So where little is known, or the labels are all right, none is doubted.

use super::ensemble::Ensemble;
use super::experts::{Expert, Notes};
use super::harmonic::{Edges, Harmonic};
use super::knowledge::Knowledge;
use super::labels::{Label, Labels};
use super::logs::greatest;
use super::noise::{Case, NoiseModel};
use super::query::Query;
use super::tuning::tuning;
use crate::kernel::ln;

const FOLDS: u64 = 4;
/// A class's label is validated only if the class has this many from other occasions.
const WITNESSES: usize = 2;

/// The points of a range are in one fold, since they stand or fall together.
fn fold(label: &Label) -> u64 {
    ((label.arrived.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) + u64::from(label.class)) % FOLDS
}

/// For each class, when its first few labels arrived. A new class has too few to be validated by.
fn occasions<'a>(labels: impl Iterator<Item = &'a Label>, classes: usize, enough: usize) -> Vec<Vec<u64>> {
    let mut occasions = vec![Vec::new(); classes];
    for label in labels {
        let known = &mut occasions[label.class()];
        if known.len() < enough && !known.contains(&label.arrived) {
            known.push(label.arrived);
        }
    }
    occasions
}

/// The log of each class's potential, against the best's. Few walks from a lonely place find any label,
/// and there the classes are held to be more alike.
fn logs(harmonic: &Harmonic, potentials: &[f32]) -> Vec<f32> {
    let mut logs: Vec<f32> =
        potentials.iter().zip(&harmonic.divisors).map(|(at, divisor)| at / divisor).collect();
    let floor = tuning().validation_floor * greatest(&logs) + tuning().validation_ground;
    logs.iter_mut().for_each(|value| *value = ln(*value + floor));
    logs
}

impl Knowledge {
    /// Whether any label is doubted: a single one, or most of the points of a range.
    pub(super) fn has_doubts(&self) -> bool {
        self.labels.iter().filter(|label| label.is_doubted()).any(|label| {
            let range = self.labels.iter().filter(|other| other.came_with(label));
            label.time.is_some()
                || range.map(|other| if other.is_doubted() { 1 } else { -1 }).sum::<i32>() > 0
        })
    }

    /// Whether enough labels have come to judge them all again.
    pub(super) fn has_labels_to_validate(&self) -> bool {
        let new = self.labels.given - self.noise.validated;
        new > 0 && new * tuning().revalidate >= self.labels.list.len() as u64
    }
}

/// Windows are validated by the graph alone. Their few labels come from bouts that can differ widely.
fn has_validators(knowledge: &Knowledge) -> bool {
    knowledge.metric.steps.is_none()
}

/// The graph's and the validators' say on a point, as a log likelihood for each class.
fn verdict<'a>(
    knowledge: &Knowledge,
    validators: impl Iterator<Item = (&'a dyn Expert, f32)>,
    query: &Query,
) -> Vec<f32> {
    let mut logs = logs(&knowledge.harmonic, &query.potentials);
    // In an ordered stream the graph falls into strands, and a label's distance from its class says more.
    let (order, tuning) = (if has_validators(knowledge) { knowledge.order() } else { 0.0 }, tuning());
    for (log, distance) in logs.iter_mut().zip(&query.to_classes) {
        let own =
            tuning.validation_graph * *log - tuning.validation_distance * ln(distance.clamp(1e-30, 1e30));
        *log += order * (own - *log);
    }
    let (mut notes, mut evidence) = (Notes::default(), vec![0.0; logs.len()]);
    for (validator, weight) in validators {
        validator.weigh(knowledge, query, &mut notes, &mut evidence);
        logs.iter_mut().zip(&evidence).for_each(|(log, part)| *log += weight * part);
    }
    logs
}

impl Ensemble {
    /// The experts that judge labels beside the graph, and their weights.
    fn validators(&self, knowledge: &Knowledge) -> impl Iterator<Item = (&dyn Expert, f32)> {
        let each = self.experts.iter().map(AsRef::as_ref).zip(self.stacker.weights(self.prior(knowledge)));
        let sits = has_validators(knowledge);
        each.filter(move |&(expert, weight)| sits && expert.can_validate() && weight >= tuning().least_weight)
    }

    /// The trust in a label that is about to be added.
    pub(super) fn trust_in(&self, knowledge: &Knowledge, label: &Label, query: &Query) -> f32 {
        let others = knowledge.labels.iter().filter(|other| other.class == label.class);
        // The verdict would already hold the earlier points of its range.
        if let Some(earlier) = others.clone().find(|other| other.came_with(label)) {
            return earlier.trust;
        }
        if knowledge.noise.slip_rate == 0.0 || others.count() < WITNESSES {
            return 1.0;
        }
        knowledge.noise.trust(&verdict(knowledge, self.validators(knowledge), query), label.class())
    }

    /// Renews the trust in every label. The experts must be remade after it.
    pub(super) fn validate_labels(&self, knowledge: &mut Knowledge, edges: &mut Edges) {
        let mut labels = std::mem::replace(&mut knowledge.labels, Labels::new(0, 0));
        let harmonic = std::mem::take(&mut knowledge.harmonic);
        let cases: Vec<_> =
            (0..FOLDS).flat_map(|fold| self.validate_fold(knowledge, &labels, fold, edges)).collect();
        knowledge.noise = NoiseModel { validated: labels.given, ..NoiseModel::default() };
        if !cases.is_empty() && labels.classes() > 1 {
            knowledge.noise = NoiseModel::fit(&cases, labels.given);
            for (index, class, logs) in &cases {
                // One that stands for several labels has had them agree.
                let label = &mut labels.list[*index];
                label.trust = knowledge.noise.trust(logs, *class).powf(label.count.max(1.0).powi(-2));
            }
            knowledge.news += 1.0;
        }
        (knowledge.labels, knowledge.harmonic) = (labels, harmonic);
    }

    /// Gives `knowledge` the labels of the other folds alone, and hears the verdict on each label of this one.
    fn validate_fold(
        &self,
        knowledge: &mut Knowledge,
        labels: &Labels,
        held_out: u64,
        edges: &mut Edges,
    ) -> Vec<Case> {
        let (order, classes) = (knowledge.order(), labels.classes());
        knowledge.labels = labels.such_as(|label| fold(label) != held_out);
        let known = occasions(knowledge.labels.iter(), classes, WITNESSES);
        let is_validated = |label: &Label| fold(label) == held_out && known[label.class()].len() >= WITNESSES;
        if !labels.iter().any(is_validated) {
            return Vec::new();
        }
        knowledge.harmonic = Harmonic::default();
        knowledge.harmonic.make_room(knowledge.graph.len(), classes);
        knowledge.harmonic.relax(
            &knowledge.graph,
            &knowledge.labels,
            tuning().validation_effort,
            order,
            edges,
        );
        let mut validators: Vec<_> = self
            .validators(knowledge)
            .map(|(validator, weight)| (dyn_clone::clone_box(validator), weight))
            .collect();
        validators.iter_mut().for_each(|(validator, _)| validator.remake(knowledge));
        let mut query = Query::default();
        let validated = labels.iter().enumerate().filter(|(_, label)| is_validated(label));
        let cases = validated.filter_map(|(index, label)| {
            knowledge.harmonic.potentials.sum(
                [(label.host?.0, 1.0)].into_iter(),
                classes,
                &mut query.potentials,
            );
            knowledge.metric.recall(labels.points.padded(index), &mut query.reading);
            query.time = label.time;
            query.measure(&knowledge.labels);
            let validators = validators.iter().map(|(validator, weight)| (validator.as_ref(), *weight));
            Some((index, label.class(), verdict(knowledge, validators, &query)))
        });
        cases.collect()
    }
}
