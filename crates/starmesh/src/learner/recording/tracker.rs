//! Follows a live recording with one fit.

use std::sync::Arc;

use super::Fit;
use super::novelty::Watch;
use crate::features::rolling::Cursor;
use crate::learner::{Basis, Verdicts};
use crate::rows::Rows;
use crate::smoothing::{Chain, likeliest};

/// After this many ticks, a tracker has all but forgotten where it began.
pub(crate) const WARM_TICKS: usize = 64;
/// How much one tick's evidence counts.
const GAIN: f32 = 5.0;
/// The answer changes only for a class that is this many times as likely.
const RELUCTANCE: f32 = 10.0;
/// How quickly each class's support follows the evidence.
const SUPPORT_RATE: f32 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct Tracker {
    fit: Arc<Fit>,
    cursor: Cursor,
    chain: Chain,
    watch: Watch,
    evidence: Vec<f32>,
    /// The recent mean of each class's evidence.
    support: Vec<f32>,
    /// The recent mean of the distance to the nearest class.
    remoteness: f32,
    class: Option<usize>,
    /// The answer for every row until the next tick, once it has been asked for.
    answer: Verdicts,
}

impl Tracker {
    /// For the start of a run of rows.
    pub(crate) fn new(fit: Arc<Fit>) -> Self {
        let classes = fit.classifier.classes;
        Self {
            fit,
            cursor: Cursor::default(),
            chain: Chain::new(classes),
            watch: Watch::default(),
            evidence: Vec::new(),
            support: vec![0.0; classes],
            remoteness: 0.0,
            class: None,
            answer: Verdicts::default(),
        }
    }

    pub(crate) fn interrupt(&mut self) {
        *self = Self::new(self.fit.clone());
    }

    /// Takes the last row's class as known.
    pub(crate) fn pin(&mut self, class: usize) {
        self.chain.pin(class);
        self.watch.lower();
        self.class = Some(class);
        self.answer.clear();
    }

    /// Moves past the rows, and answers for them if there is an `out`, with scores for so many classes.
    pub(crate) fn pass(&mut self, mut rows: Rows<'_>, mut out: Option<(&mut Verdicts, usize)>) {
        while rows.len > 0 {
            let due = self.fit.lens.rows_due(&self.cursor);
            let taken = due.min(rows.len);
            self.repeat_answer(taken.min(due - 1), &mut out);
            self.fit
                .norms
                .iter()
                .for_each(|norms| self.watch.push(norms, rows.slice(0..taken), taken == due));
            if let Some(point) = self.fit.lens.push(&mut self.cursor, rows.slice(0..taken)) {
                self.evidence.clear();
                let remoteness =
                    self.fit.classifier.weigh(&self.fit.classifier.place(point), &mut self.evidence);
                self.remoteness += SUPPORT_RATE * (remoteness - self.remoteness);
                self.step();
                self.repeat_answer(1, &mut out);
            }
            rows = rows.slice(taken..rows.len);
        }
    }

    fn step(&mut self) {
        self.chain.step(&self.evidence, GAIN);
        let (beliefs, best) = (self.chain.beliefs(), likeliest(self.chain.beliefs()));
        self.class = self.class.filter(|&held| RELUCTANCE * beliefs[held] >= beliefs[best]).or(Some(best));
        for (support, evidence) in self.support.iter_mut().zip(&self.evidence) {
            *support += SUPPORT_RATE * (evidence - *support);
        }
        self.answer.clear();
    }

    fn repeat_answer(&mut self, rows: usize, out: &mut Option<(&mut Verdicts, usize)>) {
        let Some((out, classes)) = out.as_mut().filter(|_| rows > 0) else { return };
        if self.answer.len() == 0 || self.answer.get(0).1.len() != *classes {
            self.answer.clear();
            push_answer(&mut self.answer, self.class.unwrap_or(0), &self.support, self.remoteness, *classes);
            self.fit.norms.iter().for_each(|norms| self.watch.judge(norms, &mut self.answer));
        }
        (0..rows).for_each(|_| out.push_from(&self.answer, 0));
    }
}

/// Answers `class`, with scores that follow the classes' support.
///
/// The chain's own beliefs are far too sure, since its ticks overlap and err together. And a lead
/// means less at a `remoteness` where no class has been seen.
pub(super) fn push_answer(
    out: &mut Verdicts,
    class: usize,
    support: &[f32],
    remoteness: f32,
    classes: usize,
) {
    /// A class's log odds against the answer: so many times its lead in support, less a head start.
    const SLOPE: f32 = 5.0;
    const HEAD_START: f32 = 0.7;
    const REMOTE: f32 = 1.5;
    let slope = SLOPE / (1.0 + (remoteness / REMOTE).powi(2));
    let odds = |own: &f32| (slope * (own - support[class]) - HEAD_START).min(-0.01).exp().into();
    out.push(
        Basis::Graph,
        (0..classes).map(|other| if other == class { 1.0 } else { support.get(other).map_or(0.0, odds) }),
    );
}
