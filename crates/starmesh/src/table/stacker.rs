//! Weighs the experts by how well each foretold the labels so far (stacking; Wolpert 1992).
//!
//! A class's score is the softmax of the weighted evidence for it. Every label is first a test, and
//! the weights are the logistic regression of the latest tests, held near a prior and at or above zero.

use std::collections::VecDeque;

use super::labels::Label;
use super::logs::softmax;
use super::noise::split;
use super::tuning::tuning;
use crate::kernel::vectorised;

pub(super) const MOST_EXPERTS: usize = 8;
/// One number for each expert.
pub(super) type Weights = [f32; MOST_EXPERTS];

pub(super) const TESTS: usize = 256;
/// A test keeps this many of the best wrong classes.
pub(super) const RIVALS: usize = 3;
/// The fit is done when no weight moves this far.
const SETTLED: f32 = 0.01;

#[derive(Clone, Debug, Default)]
pub(super) struct Stacker {
    /// What the tests have added to the prior weights.
    pub(super) learned: Weights,
    /// Oldest first.
    pub(super) tests: VecDeque<Test>,
    /// The tests since the last step of the fit, and whether another step would change nothing.
    pub(super) unfitted: u64,
    pub(super) is_settled: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Test {
    /// Those of its label.
    pub(super) serial: u64,
    pub(super) class: u16,
    pub(super) weight: f32,
    /// Each rival, and the evidence for it less that for the true class.
    pub(super) rivals: Vec<(u16, Weights)>,
}

impl Test {
    /// `evidence` has each expert's in turn.
    pub(super) fn new(label: &Label, evidence: &[f32], scores: &[f32]) -> Self {
        let mut rivals = Vec::with_capacity(RIVALS + 1);
        for other in (0..scores.len()).filter(|&other| other != label.class()) {
            if rivals.get(RIVALS - 1).is_none_or(|&last| scores[other] > scores[last]) {
                rivals.insert(rivals.partition_point(|&rival| scores[rival] >= scores[other]), other);
                rivals.truncate(RIVALS);
            }
        }
        // Labels count a little, so that a stream of nothing else still tests the experts.
        let points = (label.arrived as f32 - 0.9 * label.serial as f32).max(0.1 * label.serial as f32);
        let weight = points / (points + tuning().maturity);
        let rivals = rivals.into_iter().map(|rival| (rival as u16, Weights::default())).collect();
        let mut test = Self { serial: label.serial, class: label.class, weight, rivals };
        test.measure(evidence, scores.len());
        test
    }

    /// Takes the rivals' leads from each expert's evidence in turn.
    pub(super) fn measure(&mut self, evidence: &[f32], classes: usize) {
        for (rival, leads) in &mut self.rivals {
            for (lead, evidence) in leads.iter_mut().zip(evidence.chunks_exact(classes)) {
                *lead = evidence[usize::from(*rival)] - evidence[usize::from(self.class)];
            }
        }
    }
}

impl Stacker {
    pub(super) fn weights(&self, prior: Weights) -> Weights {
        std::array::from_fn(|expert| (prior[expert] + self.learned[expert]).max(0.0))
    }

    pub(super) fn record(&mut self, test: Test) {
        if self.tests.len() == TESTS {
            self.tests.pop_front();
        }
        self.tests.push_back(test);
        (self.unfitted, self.is_settled) = (self.unfitted + 1, false);
    }

    /// Takes one projected Newton step. Every class counts alike, however many tests it has.
    pub(super) fn fit(&mut self, prior: Weights, variance: f32, classes: usize) {
        let weights = self.weights(prior);
        // With many classes a test says less: it may only show that one of them is poorly labelled.
        let precision = (classes.max(2) as f32 / 2.0).sqrt() / variance;
        let mut gradient: Weights = std::array::from_fn(|k| precision * (weights[k] - prior[k]));
        let mut hessian = [Weights::default(); MOST_EXPERTS];
        (0..MOST_EXPERTS).for_each(|k| hessian[k][k] = precision);
        vectorised(
            #[inline(always)]
            || self.add_losses(&weights, classes, &mut gradient, &mut hessian),
        );
        let mut step = Weights::default();
        for k in (0..MOST_EXPERTS).cycle().take(8 * MOST_EXPERTS) {
            step[k] = (step[k] - (gradient[k] + dot(&hessian[k], &step)) / hessian[k][k]).max(-weights[k]);
        }
        self.learned = std::array::from_fn(|k| weights[k] + step[k] - prior[k]);
        (self.unfitted, self.is_settled) = (0, step.iter().all(|step| step.abs() < SETTLED));
    }

    #[inline(always)]
    fn add_losses(&self, weights: &Weights, classes: usize, gradient: &mut Weights, hessian: &mut [Weights]) {
        let mut counts = vec![0.0; classes];
        self.tests.iter().for_each(|test| counts[usize::from(test.class)] += 1.0);
        let usual = self.tests.len() as f32 / counts.iter().filter(|&&count| count > 0.0).count() as f32;
        for Test { class, weight, rivals, .. } in &self.tests {
            let weight = weight * (usual + 1.0) / (counts[usize::from(*class)] + 1.0);
            let mut chances = [0.0; RIVALS + 1];
            chances.iter_mut().zip(rivals).for_each(|(chance, (_, lead))| *chance = dot(weights, lead));
            softmax(&mut chances[..=rivals.len()]);
            // A test that the experts are sure is a slip should not turn them against their best.
            let (right, slip) = split(chances[rivals.len()], tuning().test_slips, classes);
            let weight = weight * right / (right + slip + f32::MIN_POSITIVE);
            for ((_, lead), chance) in rivals.iter().zip(chances) {
                // The floor damps the step where a rival is sure, and the loss nearly straight.
                let curvature = weight * chance * (1.0 - chance).max(0.25);
                for k in 0..MOST_EXPERTS {
                    gradient[k] += weight * chance * lead[k];
                    for j in 0..MOST_EXPERTS {
                        hessian[k][j] += curvature * lead[k] * lead[j];
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn dot(a: &Weights, b: &Weights) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
