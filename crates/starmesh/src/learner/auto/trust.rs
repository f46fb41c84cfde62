//! Weighs each label by how well the graph and the other labels agree with it.
//!
//! The labels are dealt into folds, and each fold is judged by the harmonic solution of the others. How
//! sharp that solution is, and what share of labels are slips, are fitted to those verdicts. So where
//! the graph knows little, or the labels are all right, none is doubted.

use super::harmonic::{Edges, Harmonic};
use super::knowledge::Knowledge;
use super::labels::{Label, Labels};
use super::logs::{greatest, ln, softmax};
use super::tuning::tuning;

const FOLDS: u64 = 4;
const SHARPNESSES: [f32; 7] = [0.25, 0.5, 1.0, 1.5, 2.2, 3.3, 5.0];
const SLIP_RATES: [f32; 6] = [0.004, 0.015, 0.03, 0.06, 0.1, 0.2];
/// A class's label is judged only if the class has this many from other occasions.
const WITNESSES: usize = 2;

/// What the last judging found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Judge {
    pub(super) sharpness: f32,
    pub(super) slip_rate: f32,
    /// How many labels had been given by then.
    pub(super) judged: u64,
}

impl Judge {
    /// The chances of a label being given rightly and by a slip, from the log potentials of the classes.
    fn chances(self, logs: &[f32], class: usize, scratch: &mut Vec<f32>) -> (f32, f32) {
        scratch.clear();
        scratch.extend(logs.iter().map(|log| self.sharpness * log));
        softmax(scratch);
        self.split(scratch[class], logs.len())
    }

    fn split(self, chance: f32, classes: usize) -> (f32, f32) {
        ((1.0 - self.slip_rate) * chance, self.slip_rate * (1.0 - chance) / (classes - 1).max(1) as f32)
    }

    fn trust(self, logs: &[f32], class: usize) -> f32 {
        let (right, slip) = self.chances(logs, class, &mut Vec::new());
        (right / (right + slip + f32::MIN_POSITIVE)).clamp(tuning().least_trust, 1.0)
    }

    /// The likeliest for these log potentials and the classes that were given with them.
    fn fit(cases: &[(usize, usize, Vec<f32>)], judged: u64) -> Self {
        let mut scratch = Vec::new();
        let fits = SHARPNESSES.into_iter().flat_map(|sharpness| {
            let sure = Self { sharpness, slip_rate: 0.0, judged };
            let chances: Vec<f32> =
                cases.iter().map(|(_, class, logs)| sure.chances(logs, *class, &mut scratch).0).collect();
            SLIP_RATES.map(|slip_rate| {
                let judge = Self { slip_rate, ..sure };
                let splits = chances.iter().map(|&chance| judge.split(chance, cases[0].2.len()));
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
    /// The trust in a label that is about to be added, where the potentials are these.
    pub(super) fn trust_in(&self, label: &Label, potentials: &[f32]) -> f32 {
        let others = self.labels.iter().filter(|other| other.class == label.class);
        // The potentials already hold the earlier points of its range.
        if let Some(earlier) = others.clone().find(|other| other.came_with(label)) {
            return earlier.trust;
        }
        if self.judge.slip_rate == 0.0 || others.count() < WITNESSES {
            return 1.0;
        }
        self.judge.trust(&logs(&self.harmonic, potentials), label.class())
    }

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

    pub(super) fn judge_labels(&mut self, edges: &mut Edges) {
        let (order, classes) = (self.order(), self.labels.classes());
        let Self { graph, labels, .. } = self;
        self.judge = Judge { judged: labels.given, ..Judge::default() };
        let mut cases = Vec::new();
        for held_out in 0..FOLDS {
            let mut others = Labels::new(0, 0);
            others.list.extend(labels.iter().filter(|label| fold(label) != held_out));
            others.counts.resize(classes, 0.0);
            let known = occasions(others.iter(), classes, WITNESSES);
            let is_judged =
                |label: &Label| fold(label) == held_out && known[label.class()].len() >= WITNESSES;
            if !labels.iter().any(is_judged) {
                continue;
            }
            let mut harmonic = Harmonic::default();
            harmonic.make_room(graph.len(), classes);
            harmonic.relax(graph, &others, tuning().judge_effort, order, edges);
            let mut potentials = Vec::new();
            for (index, label) in labels.iter().enumerate().filter(|(_, label)| is_judged(label)) {
                if let Some((host, _)) = label.host {
                    harmonic.potentials.sum([(host, 1.0)].into_iter(), classes, &mut potentials);
                    cases.push((index, label.class(), logs(&harmonic, &potentials)));
                }
            }
        }
        if !cases.is_empty() && classes > 1 {
            self.judge = Judge::fit(&cases, labels.given);
            for (index, class, logs) in &cases {
                // One that stands for several labels has had them agree.
                let label = &mut labels.list[*index];
                label.trust = self.judge.trust(logs, *class).powf(label.count.max(1.0).powi(-2));
            }
            self.news += 1.0;
        }
    }
}
