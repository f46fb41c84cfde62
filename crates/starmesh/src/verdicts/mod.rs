//! Answers as the stages pass them on: by class number, packed end to end.

mod reasons;
mod stretches;

use std::fmt;

pub use reasons::{Reason, Shift};
pub(crate) use reasons::{Reasons, StoredReason};
pub(crate) use stretches::Stretches;

/// The class of a row that fits none.
pub(crate) const UNKNOWN: u16 = u16::MAX - 1;

/// What an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// The row came with a label.
    Given,
    /// Labels reached the row through the graph.
    Graph,
    /// No usable path leads to a label, so the row takes the class of the nearest one.
    Nearest,
    /// Nothing can be said yet.
    None,
    /// The engine of `window=auto` blended its sources of evidence, and decoded them through time.
    Blend,
}

impl Basis {
    /// `given`, `graph`, `nearest`, `blend` or `none`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Graph => "graph",
            Self::Nearest => "nearest",
            Self::None => "none",
            Self::Blend => "blend",
        }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// An answer without its scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Verdict {
    pub(crate) class: Option<u16>,
    pub(crate) basis: Basis,
    pub(crate) ask: bool,
    pub(crate) confidence: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Verdicts {
    /// Each verdict, and where its scores end.
    entries: Vec<(Verdict, usize)>,
    scores: Vec<f64>,
    /// The places of the unknown verdicts, in order, with their reasons.
    reasons: Vec<(usize, Reasons)>,
}

impl Verdicts {
    pub(crate) fn with_capacity(rows: usize, classes: usize) -> Self {
        Self {
            entries: Vec::with_capacity(rows),
            scores: Vec::with_capacity(rows * classes),
            reasons: Vec::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.scores.clear();
        self.reasons.clear();
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> (Verdict, &[f64]) {
        let start = index.checked_sub(1).map_or(0, |previous| self.entries[previous].1);
        let (verdict, end) = self.entries[index];
        (verdict, &self.scores[start..end])
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> (&mut Verdict, &[f64]) {
        let start = index.checked_sub(1).map_or(0, |previous| self.entries[previous].1);
        let (verdict, end) = &mut self.entries[index];
        (verdict, &self.scores[start..*end])
    }

    #[inline]
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        self.entries.iter().map(|(verdict, _)| *verdict)
    }

    /// Adds a verdict as it is.
    #[inline]
    pub(crate) fn push_copy(&mut self, verdict: Verdict, scores: &[f64]) {
        self.scores.extend_from_slice(scores);
        self.entries.push((verdict, self.scores.len()));
    }

    /// Adds a verdict of another list, with its reasons.
    #[inline]
    pub(crate) fn push_from(&mut self, other: &Self, index: usize) {
        self.reasons.extend(other.reasons(index).map(|reasons| (self.entries.len(), *reasons)));
        let (verdict, scores) = other.get(index);
        self.push_copy(verdict, scores);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        (0..other.len()).for_each(|index| self.push_from(other, index));
    }

    /// Makes the last verdict unknown. Its scores still cover the known classes.
    pub(crate) fn flag_unknown(&mut self, confidence: f64, reasons: Reasons) {
        let Some(last) = self.len().checked_sub(1) else { return };
        let verdict = &mut self.entries[last].0;
        (verdict.class, verdict.confidence) = (Some(UNKNOWN), confidence);
        self.reasons.push((last, reasons));
    }

    /// Applies a judgement to the last verdict: it is unknown if there are `reasons`. Where there is only
    /// one class, whether the row fits it is all that there is to be sure of.
    pub(crate) fn judge(&mut self, confidence: f64, reasons: Option<Reasons>) {
        let (verdict, scores) = self.get_mut(self.len() - 1);
        match reasons {
            _ if verdict.class.is_none() => {}
            Some(reasons) => self.flag_unknown(confidence, reasons),
            None if scores.len() == 1 => verdict.confidence = confidence,
            None => {}
        }
    }

    #[inline]
    pub(crate) fn reasons(&self, index: usize) -> Option<&Reasons> {
        let place = self.reasons.binary_search_by_key(&index, |(place, _)| *place).ok()?;
        Some(&self.reasons[place].1)
    }

    /// Gives a verdict other weights for its classes, as [`push`](Self::push) takes them.
    pub(crate) fn reweigh(&mut self, index: usize, weights: &[f64]) {
        let (verdict, end) = &mut self.entries[index];
        let scores = &mut self.scores[*end - weights.len()..*end];
        scores.copy_from_slice(weights);
        (verdict.class, verdict.confidence) = normalise(scores);
    }

    /// Withdraws the class of each verdict that is less confident than `least`.
    pub(crate) fn abstain(&mut self, least: f64) {
        for (verdict, _) in self.entries.iter_mut().filter(|(verdict, _)| verdict.confidence < least) {
            (verdict.class, verdict.basis) = (None, Basis::None);
        }
    }

    pub(crate) fn push_none(&mut self) {
        self.push_copy(Verdict { class: None, basis: Basis::None, ask: false, confidence: 0.0 }, &[]);
    }

    pub(crate) fn push_given(&mut self, class: usize, classes: usize) {
        let one_hot = (0..classes).map(|other| f64::from(other == class));
        self.push(Basis::Given, one_hot).confidence = 1.0;
    }

    /// Adds the verdict of one weight for each class, which must have a positive sum.
    /// Its confidence is the top score; a learner that knows better can change that.
    #[inline]
    pub(crate) fn push(&mut self, basis: Basis, weights: impl IntoIterator<Item = f64>) -> &mut Verdict {
        let start = self.scores.len();
        self.scores.extend(weights);
        let (class, confidence) = normalise(&mut self.scores[start..]);
        let verdict = Verdict { class, basis, ask: false, confidence };
        let last = self.entries.len();
        self.entries.push((verdict, self.scores.len()));
        &mut self.entries[last].0
    }

    /// [`push`](Self::push), in a form that unrolls where the compiler knows the number of weights.
    #[inline(always)]
    pub(crate) fn push_slice(&mut self, basis: Basis, weights: &mut [f64]) {
        let (class, confidence) = normalise(weights);
        self.push_copy(Verdict { class, basis, ask: false, confidence }, weights);
    }
}

/// Makes weights sum to 1, and gives the leading class and the confidence in it.
#[inline]
fn normalise(scores: &mut [f64]) -> (Option<u16>, f64) {
    let total: f64 = scores.iter().sum();
    let (mut class, mut top) = (0, 0.0);
    for (index, score) in scores.iter_mut().enumerate() {
        *score /= total;
        if *score > top {
            (class, top) = (index, *score);
        }
    }
    // With one class to choose from, the answer says nothing.
    (Some(class as u16), if scores.len() > 1 { top } else { 0.0 })
}
