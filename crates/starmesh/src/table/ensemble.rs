//! The experts together: their evidence, weighed by the stacker, makes the classes' scores.

use super::experts::{self, Expert, Notes};
use super::knowledge::Knowledge;
use super::labels::{Label, Labels};
use super::logs::softmax;
use super::query::Query;
use super::stacker::{Stacker, Test, Weights};
use super::tuning::tuning;
use crate::Config;

#[derive(Clone, Debug)]
pub(super) struct Ensemble {
    pub(super) experts: Vec<Box<dyn Expert>>,
    pub(super) stacker: Stacker,
}

/// What the ensemble makes of one point.
#[derive(Default)]
pub(super) struct Forecasts {
    /// For each expert in turn, its evidence for each class.
    pub(super) evidence: Vec<f32>,
    pub(super) scores: Vec<f32>,
    notes: Notes,
}

impl Ensemble {
    pub(super) fn new(config: &Config) -> Self {
        Self { experts: experts::all(config), stacker: Stacker::default() }
    }

    /// The expert that has taken over from the others, if one has.
    pub(super) fn leader(&self) -> Option<usize> {
        self.experts.iter().position(|expert| expert.has_taken_over())
    }

    /// The weights before any test.
    pub(super) fn prior(&self, knowledge: &Knowledge) -> Weights {
        let mut weights = Weights::default();
        match self.leader() {
            Some(leader) => weights[leader] = 1.0,
            None => {
                weights.iter_mut().zip(&self.experts).for_each(|(w, expert)| *w = expert.prior(knowledge))
            }
        }
        weights
    }

    /// An expert without weight is consulted only for a test.
    pub(super) fn consult(&self, knowledge: &Knowledge, query: &Query, is_test: bool, out: &mut Forecasts) {
        let Forecasts { evidence, scores, notes } = out;
        let counts = &knowledge.labels.counts;
        notes.clear();
        scores.clear();
        scores.extend(counts.iter().map(|&count| if count > 0.0 { 0.0 } else { f32::MIN }));
        if knowledge.labels.is_empty() {
            return;
        }
        evidence.resize(self.experts.len() * counts.len(), 0.0);
        let weights = self.stacker.weights(self.prior(knowledge));
        let each = self.experts.iter().zip(evidence.chunks_exact_mut(counts.len())).zip(weights);
        for ((expert, evidence), weight) in each {
            let has_say = weight >= tuning().least_weight;
            if has_say || is_test {
                expert.weigh(knowledge, query, notes, evidence);
            }
            if has_say {
                scores.iter_mut().zip(&*evidence).for_each(|(score, part)| *score += weight * part);
            }
        }
        softmax(scores);
    }

    /// Keeps what was said of a point before its label was seen, if that could have been right or wrong.
    pub(super) fn test(&mut self, labels: &Labels, label: &Label, weight: f32, forecasts: &Forecasts) {
        if labels.can_foretell(label) {
            let test = Test::new(label, &forecasts.evidence, &forecasts.scores);
            self.stacker.record(Test { weight: weight * test.weight, ..test });
        }
    }

    /// Learns from the unlabelled point that it was just consulted on.
    pub(super) fn observe(&mut self, knowledge: &Knowledge, query: &Query, forecasts: &mut Forecasts) {
        self.teach(|expert| expert.observe(knowledge, query, &forecasts.scores, &mut forecasts.notes));
    }

    fn teach(&mut self, mut update: impl FnMut(&mut dyn Expert)) {
        let leader = self.leader();
        self.experts.iter_mut().for_each(|expert| update(expert.as_mut()));
        // The classes have moved since the tests, so an expert that did well in them is now out of date.
        if self.leader() != leader {
            self.stacker = Stacker::default();
        }
    }

    /// Learns from the label that was just added to `knowledge`.
    pub(super) fn learn(&mut self, knowledge: &Knowledge, label: &Label, query: &Query, out: &mut Forecasts) {
        self.teach(|expert| expert.learn(knowledge, label, query, &mut out.notes));
        // Among many labels one more changes little, so the fit can wait for a few.
        if self.stacker.unfitted >= (knowledge.labels.given / 128).clamp(1, 16) {
            self.fit(knowledge, 1);
        }
    }

    /// Does the fitting that was put off.
    pub(super) fn catch_up(&mut self, knowledge: &Knowledge) {
        self.experts.iter_mut().for_each(|expert| expert.catch_up(knowledge));
        if !self.stacker.is_settled {
            self.fit(knowledge, 1);
        }
    }

    pub(super) fn fit(&mut self, knowledge: &Knowledge, steps: usize) {
        let prior = self.prior(knowledge);
        let has_steps = knowledge.metric.steps.is_some();
        let variance = tuning().prior_variance * if has_steps { tuning().windows_variance } else { 1.0 };
        (0..steps).for_each(|_| self.stacker.fit(prior, variance, knowledge.labels.classes()));
    }

    pub(super) fn remake(&mut self, knowledge: &Knowledge) {
        self.experts.iter_mut().for_each(|expert| expert.remake(knowledge));
        self.stacker.is_settled = false;
    }

    /// Follows a review, in which the columns may have been multiplied by `ratios`.
    pub(super) fn rescale(&mut self, knowledge: &Knowledge, ratios: Option<&[f64]>) {
        if let Some(ratios) = ratios {
            self.experts.iter_mut().for_each(|expert| expert.rescale(ratios));
        }
        self.remake(knowledge);
    }
}
