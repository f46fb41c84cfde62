//! Reads a class from a harmonic solution, as it is or with class mass normalisation (TLP, Appendix C.6).
//!
//! With few labels the solution goes nearly flat, and the class that is a little higher everywhere takes
//! every row. Dividing each class by its running mean leaves what varies from row to row.

use serde::{Deserialize, Serialize};

use crate::learner::{Labelled, Learner, Points};
use crate::limits::is_count;
use crate::regrouping::{Places, regrouped};
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Basis, Config, ReadOut, SnapshotError, Warning};

/// The masses follow about this many answers, since the level of a flat solution wanders.
const MEMORY: f64 = 20.0;
/// The signs of a flat solution follow about this many.
const WARNING_MEMORY: f64 = 100.0;
/// The harmonic read-out keeps its masses only for the warning, from one answer in this many.
const SAMPLED: u64 = 7;
/// It warns once a class has had this share of the answers, and the masses would have changed that share.
const NEARLY_ALL: f64 = 0.9;
const CHANGED: f64 = 0.25;
const LEAST_MASS: f64 = 1e-12;

#[derive(Clone, Debug)]
pub(crate) struct Reading<L> {
    learner: L,
    read_out: ReadOut,
    masses: Masses,
}

#[derive(Clone, Debug, Default)]
struct Masses {
    /// The answers from the graph so far, and how many of them the rest is a mean of.
    answers: u64,
    count: f64,
    /// Each class's mean score, and how often it led.
    scores: Vec<f64>,
    wins: Vec<f64>,
    /// How often normalising changed the leader.
    changes: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredMasses {
    answers: u64,
    count: f64,
    scores: Vec<f64>,
    wins: Vec<f64>,
    changes: f64,
}

impl Stored for StoredMasses {
    const TAG: &'static str = "masses";
    const VERSION: u32 = 1;
}

impl Masses {
    /// A class starts with an even share, which counts as one answer.
    fn of(&self, class: usize, classes: usize) -> f64 {
        self.scores.get(class).map_or(1.0 / classes as f64, |mass| mass.max(LEAST_MASS))
    }

    fn normalised(&self, scores: &[f64]) -> Vec<f64> {
        scores.iter().enumerate().map(|(class, score)| score / self.of(class, scores.len())).collect()
    }

    fn learn(&mut self, scores: &[f64]) {
        self.scores.resize(scores.len(), 1.0 / scores.len() as f64);
        self.wins.resize(scores.len(), 0.0);
        let plain = leader(scores.iter().copied());
        let normalised = scores.iter().zip(&self.scores).map(|(score, mass)| score / mass.max(LEAST_MASS));
        let is_changed = plain != leader(normalised);
        self.count = (self.count + 1.0).min(WARNING_MEMORY);
        // The floor keeps a mean of zeros from becoming subnormal.
        let follow = |mean: &mut f64, value: f64, memory: f64| {
            *mean = (*mean + (value - *mean) / memory.min(self.count + 1.0)).max(1e-30)
        };
        for (class, (mass, wins)) in self.scores.iter_mut().zip(&mut self.wins).enumerate() {
            follow(mass, scores[class], MEMORY);
            follow(wins, f64::from(class == plain), WARNING_MEMORY);
        }
        follow(&mut self.changes, f64::from(is_changed), WARNING_MEMORY);
    }
}

/// The place of the first of the largest weights.
fn leader(weights: impl Iterator<Item = f64>) -> usize {
    weights.enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
}

impl<L> Reading<L> {
    pub(crate) fn new(learner: L, config: &Config) -> Self {
        Self { learner, read_out: config.read_out(), masses: Masses::default() }
    }
}

impl<L: Learner + Clone + 'static> Learner for Reading<L> {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, threads: usize) {
        let start = out.len();
        self.learner.observe(points, out, threads);
        for index in start..out.len() {
            let (verdict, scores) = out.get(index);
            if verdict.basis != Basis::Graph {
                continue;
            }
            self.masses.answers += 1;
            if self.read_out == ReadOut::Mass {
                let weights = self.masses.normalised(scores);
                self.masses.learn(scores);
                out.reweigh(index, &weights);
            } else if self.masses.answers.is_multiple_of(SAMPLED) {
                self.masses.learn(scores);
            }
        }
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, threads: usize) {
        self.learner.predict(point, out, threads);
        let (verdict, scores) = out.get(out.len() - 1);
        if self.read_out == ReadOut::Mass && verdict.basis == Basis::Graph {
            out.reweigh(out.len() - 1, &self.masses.normalised(scores));
        }
    }

    fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        self.learner.label(point, class, threads);
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        self.learner.unlabel(points, class);
    }

    fn labelled(&self) -> Labelled<'_> {
        self.learner.labelled()
    }

    fn regroup(&mut self, places: &Places) {
        self.learner.regroup(places);
        let Masses { scores, wins, .. } = &mut self.masses;
        (*scores, *wins) = (regrouped(places, scores), regrouped(places, wins));
    }

    fn rescale(&mut self, factors: &[f64]) {
        self.learner.rescale(factors);
    }

    fn forget_recent(&mut self) {
        self.learner.forget_recent();
    }

    fn warnings(&self) -> Vec<Warning> {
        let Masses { count, wins, changes, .. } = &self.masses;
        let is_flat = *count >= WARNING_MEMORY / 4.0
            && *changes > CHANGED
            && wins.iter().any(|&wins| wins > NEARLY_ALL);
        let mut warnings = self.learner.warnings();
        warnings.extend((is_flat && self.read_out == ReadOut::Harmonic).then_some(Warning::FlatSolution));
        warnings
    }

    fn save(&self, sections: &mut Sections) {
        self.learner.save(sections);
        let Masses { answers, count, scores, wins, changes } = self.masses.clone();
        sections.put(&StoredMasses { answers, count, scores, wins, changes });
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        self.learner.restore(sections, classes)?;
        let Some(StoredMasses { answers, count, scores, wins, changes }) = sections.take_optional()? else {
            return Ok(());
        };
        let is_sound = is_count(answers)
            && scores.len() == wins.len()
            && scores.len() <= classes
            && scores.iter().chain(&wins).chain([&count, &changes]).all(|value| (0.0..1e4).contains(value));
        self.masses = Masses { answers, count, scores, wins, changes };
        is_sound.then_some(()).ok_or_else(StoredMasses::invalid)
    }
}
