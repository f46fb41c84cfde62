//! Weighs each label by how well the graph and the other labels agree with it.
//!
//! The labels are dealt into folds, and each fold is judged by the harmonic solution of the others, and by
//! a jury of the experts that know them. How sharp those verdicts are, and what share of labels are slips,
//! are fitted to them. So where little is known, or the labels are all right, none is doubted.

use super::experts::{Expert, Notes};
use super::harmonic::{Edges, Harmonic};
use super::knowledge::Knowledge;
use super::labels::{Label, Labels};
use super::logs::{greatest, ln, softmax};
use super::panel::Panel;
use super::query::Query;
use super::tuning::tuning;

const FOLDS: u64 = 4;
const SHARPNESSES: [f32; 7] = [0.25, 0.5, 1.0, 1.5, 2.2, 3.3, 5.0];
const SLIP_RATES: [f32; 6] = [0.004, 0.015, 0.03, 0.06, 0.1, 0.2];
/// A class's label is judged only if the class has this many from other occasions.
const WITNESSES: usize = 2;

/// A label's place and class, and the verdict on its point.
type Case = (usize, usize, Vec<f32>);

/// What the last judging found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Judge {
    pub(super) sharpness: f32,
    pub(super) slip_rate: f32,
    /// How many labels had been given by then.
    pub(super) judged: u64,
}

/// The chances of a label being given rightly and by a slip, if its class has this `chance`.
#[inline(always)]
pub(super) fn split(chance: f32, slip_rate: f32, classes: usize) -> (f32, f32) {
    ((1.0 - slip_rate) * chance, slip_rate * (1.0 - chance) / (classes - 1).max(1) as f32)
}

impl Judge {
    /// [`split`] from a verdict.
    fn chances(self, logs: &[f32], class: usize, scratch: &mut Vec<f32>) -> (f32, f32) {
        scratch.clear();
        scratch.extend(logs.iter().map(|log| self.sharpness * log));
        softmax(scratch);
        split(scratch[class], self.slip_rate, logs.len())
    }

    fn trust(self, logs: &[f32], class: usize) -> f32 {
        let (right, slip) = self.chances(logs, class, &mut Vec::new());
        (right / (right + slip + f32::MIN_POSITIVE)).clamp(tuning().least_trust, 1.0)
    }

    /// The likeliest for these verdicts and the classes that were given with them.
    fn fit(cases: &[Case], judged: u64) -> Self {
        let mut scratch = Vec::new();
        let fits = SHARPNESSES.into_iter().flat_map(|sharpness| {
            let sure = Self { sharpness, slip_rate: 0.0, judged };
            let chances: Vec<f32> =
                cases.iter().map(|(_, class, logs)| sure.chances(logs, *class, &mut scratch).0).collect();
            SLIP_RATES.map(|slip_rate| {
                let judge = Self { slip_rate, ..sure };
                let splits = chances.iter().map(|&chance| split(chance, slip_rate, cases[0].2.len()));
                let prior = -tuning().slip_prior * slip_rate;
                (prior + splits.map(|(right, slip)| ln(right + slip)).sum::<f32>(), judge)
            })
        });
        fits.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::default(), |(_, judge)| judge)
    }
}

/// The points of a range are in one fold, since they stand or fall together.
fn fold(label: &Label) -> u64 {
    ((label.arrived.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) + u64::from(label.class)) % FOLDS
}

/// For each class, when its first few labels arrived. A new class has too few to be judged by.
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
    let floor = tuning().judge_floor * greatest(&logs) + tuning().judge_ground;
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
    pub(super) fn has_labels_to_judge(&self) -> bool {
        let new = self.labels.given - self.judge.judged;
        new > 0 && new * tuning().rejudge >= self.labels.list.len() as u64
    }
}

/// Windows are judged by the graph alone. Their few labels come from bouts that can differ widely.
fn has_jury(knowledge: &Knowledge) -> bool {
    knowledge.metric.steps.is_none()
}

/// The graph's and the jurors' say on a point, as a log likelihood for each class.
fn verdict<'a>(
    knowledge: &Knowledge,
    jury: impl Iterator<Item = (&'a dyn Expert, f32)>,
    query: &Query,
) -> Vec<f32> {
    let mut logs = logs(&knowledge.harmonic, &query.potentials);
    // In an ordered stream the graph falls into strands, and a label's distance from its class says more.
    let (order, tuning) = (if has_jury(knowledge) { knowledge.order() } else { 0.0 }, tuning());
    for (log, distance) in logs.iter_mut().zip(&query.to_classes) {
        let own = tuning.judge_graph * *log - tuning.judge_distance * ln(distance.clamp(1e-30, 1e30));
        *log += order * (own - *log);
    }
    let (mut notes, mut evidence) = (Notes::default(), vec![0.0; logs.len()]);
    for (juror, weight) in jury {
        juror.weigh(knowledge, query, &mut notes, &mut evidence);
        logs.iter_mut().zip(&evidence).for_each(|(log, part)| *log += weight * part);
    }
    logs
}

impl Panel {
    /// The experts that judge labels beside the graph, and their weights.
    fn jury(&self, knowledge: &Knowledge) -> impl Iterator<Item = (&dyn Expert, f32)> {
        let each = self.experts.iter().map(AsRef::as_ref).zip(self.stacker.weights(self.prior(knowledge)));
        let sits = has_jury(knowledge);
        each.filter(move |&(expert, weight)| sits && expert.is_juror() && weight >= tuning().least_weight)
    }

    /// The trust in a label that is about to be added.
    pub(super) fn trust_in(&self, knowledge: &Knowledge, label: &Label, query: &Query) -> f32 {
        let others = knowledge.labels.iter().filter(|other| other.class == label.class);
        // The verdict would already hold the earlier points of its range.
        if let Some(earlier) = others.clone().find(|other| other.came_with(label)) {
            return earlier.trust;
        }
        if knowledge.judge.slip_rate == 0.0 || others.count() < WITNESSES {
            return 1.0;
        }
        knowledge.judge.trust(&verdict(knowledge, self.jury(knowledge), query), label.class())
    }

    /// Renews the trust in every label. The experts must be remade after it.
    pub(super) fn judge_labels(&self, knowledge: &mut Knowledge, edges: &mut Edges) {
        let mut labels = std::mem::replace(&mut knowledge.labels, Labels::new(0, 0));
        let harmonic = std::mem::take(&mut knowledge.harmonic);
        let cases: Vec<_> = (0..FOLDS).flat_map(|fold| self.hear(knowledge, &labels, fold, edges)).collect();
        knowledge.judge = Judge { judged: labels.given, ..Judge::default() };
        if !cases.is_empty() && labels.classes() > 1 {
            knowledge.judge = Judge::fit(&cases, labels.given);
            for (index, class, logs) in &cases {
                // One that stands for several labels has had them agree.
                let label = &mut labels.list[*index];
                label.trust = knowledge.judge.trust(logs, *class).powf(label.count.max(1.0).powi(-2));
            }
            knowledge.news += 1.0;
        }
        (knowledge.labels, knowledge.harmonic) = (labels, harmonic);
    }

    /// Gives `knowledge` the labels of the other folds alone, and hears the verdict on each label of this one.
    fn hear(
        &self,
        knowledge: &mut Knowledge,
        labels: &Labels,
        held_out: u64,
        edges: &mut Edges,
    ) -> Vec<Case> {
        let (order, classes) = (knowledge.order(), labels.classes());
        knowledge.labels = labels.such_as(|label| fold(label) != held_out);
        let known = occasions(knowledge.labels.iter(), classes, WITNESSES);
        let is_judged = |label: &Label| fold(label) == held_out && known[label.class()].len() >= WITNESSES;
        if !labels.iter().any(is_judged) {
            return Vec::new();
        }
        knowledge.harmonic = Harmonic::default();
        knowledge.harmonic.make_room(knowledge.graph.len(), classes);
        knowledge.harmonic.relax(&knowledge.graph, &knowledge.labels, tuning().judge_effort, order, edges);
        let mut jury: Vec<_> =
            self.jury(knowledge).map(|(juror, weight)| (juror.box_clone(), weight)).collect();
        jury.iter_mut().for_each(|(juror, _)| juror.remake(knowledge));
        let mut query = Query::default();
        let judged = labels.iter().enumerate().filter(|(_, label)| is_judged(label));
        let cases = judged.filter_map(|(index, label)| {
            knowledge.harmonic.potentials.sum(
                [(label.host?.0, 1.0)].into_iter(),
                classes,
                &mut query.potentials,
            );
            knowledge.metric.recall(labels.points.padded(index), &mut query.reading);
            query.time = label.time;
            query.measure(&knowledge.labels);
            let jury = jury.iter().map(|(juror, weight)| (juror.as_ref(), *weight));
            Some((index, label.class(), verdict(knowledge, jury, &query)))
        });
        cases.collect()
    }
}
