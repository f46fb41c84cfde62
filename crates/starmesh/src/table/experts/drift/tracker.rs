//! Nobody knows how many clusters a class has or how fast it moves, so nine mixtures guess, and vote
//! by how well they have lately foretold the points. One that falls behind, or that has swapped two
//! classes, starts again from the points that the vote gave to each class.
//!
//! Following has risks of its own, so it takes over from the graph only once the classes have moved.

use std::collections::VecDeque;
use std::ops::Range;

use super::mixture::{Explanation, Mixture, is_scarce};
use super::shift::Shift;
use super::{Knowledge, tuning};
use crate::matrix::largest;
use crate::regrouping::Places;
use crate::table::logs::softmax;
use crate::table::metric::Metric;
use crate::table::scatter::rescale;

const PARTS: [usize; 3] = [1, 2, 4];
const RATES: [f32; 3] = [0.1, 0.03, 0.008];
/// The latest points kept for each class.
pub(super) const KEPT: usize = 96;
/// After this many of a class's labels in a row were foretold wrongly, it starts again from them.
pub(super) const MISSES: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Tracker {
    pub(super) mixtures: Vec<Mixture>,
    /// One component a class that forgets nothing. It goes for good when the classes leave it, since
    /// classes that come back may have changed places.
    pub(super) anchor: Option<Mixture>,
    pub(super) classes: Vec<Trajectory>,
    pub(super) points: u64,
    /// The last point's class, and how often a point has lately had the class of the one before.
    pub(super) previous: usize,
    pub(super) repeats: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trajectory {
    /// Its points so far, with the older ones faded.
    pub(super) count: f32,
    pub(super) recent: VecDeque<Vec<f32>>,
    pub(super) missed: Vec<Vec<f32>>,
    pub(super) shift: Shift,
}

/// What the mixtures make of one point.
#[derive(Default)]
pub(crate) struct Vote {
    /// Whether this is the vote on the present point.
    pub(crate) is_cast: bool,
    pub(super) by_class: Vec<f32>,
    shares: Vec<f32>,
    explanations: Vec<Explanation>,
    scratch: Explanation,
}

fn merit(mixture: &Mixture) -> f32 {
    mixture.fit - tuning().doubling_cost * mixture.parts.ilog2() as f32
}

impl Tracker {
    pub(super) fn new(width: usize) -> Self {
        let guesses = PARTS.into_iter().flat_map(|parts| RATES.map(|rate| Mixture::new(parts, rate, width)));
        let anchor = Some(Mixture::new(1, 0.0, width));
        Self {
            mixtures: guesses.collect(),
            anchor,
            classes: Vec::new(),
            points: 0,
            previous: 0,
            repeats: 0.0,
        }
    }

    /// Starts from the youngest nodes, each in the class that the graph gives it.
    pub(super) fn from_graph(knowledge: &Knowledge) -> Self {
        let Knowledge { metric, graph, labels, harmonic, .. } = knowledge;
        let mut tracker = Self::new(metric.width());
        tracker.widen(labels.classes());
        let mut point = Vec::new();
        let mut nodes: Vec<usize> = (0..graph.len()).collect();
        nodes.sort_by(|&a, &b| graph.times[a].total_cmp(&graph.times[b]));
        for (index, label) in labels.iter().enumerate() {
            metric.whitening.undo(labels.points.padded(index), &mut point);
            tracker.classes[label.class()].keep(&point[..metric.width()]);
        }
        for node in nodes {
            if let Some(trajectory) = harmonic.class_at(node).map(|class| &mut tracker.classes[class]) {
                trajectory.count += graph.masses[node];
                metric.whitening.undo(graph.centres.padded(node), &mut point);
                trajectory.keep(&point[..metric.width()]);
            }
        }
        let total: f32 = graph.masses.iter().sum();
        tracker
            .classes
            .iter_mut()
            .for_each(|trajectory| trajectory.count *= (tuning().share_memory / total).min(1.0));
        let mut shares = Vec::new();
        tracker.shares(&mut shares);
        for mixture in tracker.mixtures.iter_mut().chain(&mut tracker.anchor) {
            restart(mixture, &tracker.classes, 0..labels.classes(), &shares, metric);
        }
        tracker
    }

    /// Makes room for classes that have no points yet.
    pub(super) fn widen(&mut self, classes: usize) {
        self.classes.resize(self.classes.len().max(classes), Trajectory::default());
        for mixture in self.mixtures.iter_mut().chain(&mut self.anchor) {
            mixture.handicaps.resize(self.classes.len(), 0.0);
        }
    }

    /// Drops a point from its class's trajectory, if it is still there. What it taught fades as the class moves on.
    pub(super) fn unlabel(&mut self, point: &[f32], class: usize) {
        let Trajectory { recent, missed, .. } = &mut self.classes[class];
        recent.retain(|kept| kept != point);
        missed.retain(|kept| kept != point);
    }

    pub(super) fn regroup(&mut self, places: &Places, classes: usize) {
        let old = std::mem::replace(&mut self.classes, vec![Trajectory::default(); classes]);
        // Merged classes take turns, so that each has a part in the trajectory.
        for age in (0..KEPT).rev() {
            for (trajectory, place) in old.iter().zip(places) {
                if let Some((point, place)) = trajectory.recent.iter().nth_back(age).zip(*place) {
                    self.classes[place].keep(point);
                }
            }
        }
        for (trajectory, place) in old.iter().zip(places) {
            place.iter().for_each(|&place| self.classes[place].count += trajectory.count);
        }
        for mixture in self.mixtures.iter_mut().chain(&mut self.anchor) {
            mixture.handicaps = vec![0.0; classes];
            mixture.components.retain_mut(|component| {
                places[component.class].inspect(|&place| component.class = place).is_some()
            });
        }
    }

    pub(super) fn has_moved(&self) -> bool {
        self.anchor.is_none()
    }

    fn shares(&self, out: &mut Vec<f32>) {
        let total: f32 = self.classes.iter().map(|class| class.count + 2.0).sum();
        out.clear();
        out.extend(self.classes.iter().map(|class| (class.count + 2.0) / total));
    }

    pub(super) fn vote(&self, point: &[f32], vote: &mut Vote) {
        self.shares(&mut vote.shares);
        vote.by_class.clear();
        vote.by_class.resize(self.classes.len(), 0.0);
        vote.explanations.resize(self.mixtures.len(), Explanation::default());
        let mut says = [0.0; PARTS.len() * RATES.len()];
        says.iter_mut()
            .zip(&self.mixtures)
            .for_each(|(say, mixture)| *say = tuning().vote_points * merit(mixture));
        softmax(&mut says);
        for ((mixture, explanation), say) in self.mixtures.iter().zip(&mut vote.explanations).zip(says) {
            mixture.explain(point, None, &vote.shares, explanation);
            vote.by_class.iter_mut().zip(&explanation.by_class).for_each(|(sum, part)| *sum += say * part);
        }
    }

    /// Lets the share of a class jump, if the points that were voted on show that it has.
    pub(super) fn follow_shares(&mut self, vote: &Vote) {
        let total: f32 = self.classes.iter().map(|trajectory| trajectory.count).sum();
        let mut has_shifted = false;
        for (class, trajectory) in self.classes.iter_mut().enumerate() {
            if let Some(factor) = trajectory.shift.note(vote.by_class[class], vote.shares[class]) {
                if factor > 1.0 && is_scarce(&vote.shares, class) {
                    // The anchor knew it from few points, so its being found elsewhere is no sign of drift.
                    self.anchor.iter_mut().for_each(|anchor| anchor.loosen(class));
                }
                trajectory.count = (trajectory.count + 2.0) * factor;
                has_shifted = true;
            }
        }
        if has_shifted {
            let kept = total / self.classes.iter().map(|trajectory| trajectory.count).sum::<f32>();
            for trajectory in &mut self.classes {
                (trajectory.count, trajectory.shift) = (kept * trajectory.count, Shift::default());
            }
            self.mixtures.iter_mut().chain(&mut self.anchor).for_each(|mixture| mixture.handicaps.fill(0.0));
        }
    }

    /// Learns from the unlabelled point that was just voted on.
    pub(super) fn follow(&mut self, point: &[f32], vote: &mut Vote, metric: &Metric) {
        let class = largest(&vote.by_class);
        // Classes that come in runs cannot be held to their shares from moment to moment.
        let by_chance: f32 = vote.shares.iter().map(|share| share * share).sum();
        let runs = (self.repeats - by_chance) / (1.0 - by_chance).max(1e-3);
        let gain = tuning().hold_shares * (1.0 - 2.0 * runs).clamp(0.0, 1.0);
        self.repeats += (f32::from(class == self.previous) - self.repeats) / tuning().fit_memory;
        self.previous = class;

        let top = vote.explanations.iter().map(|one| one.log_likelihood).fold(f32::MIN, f32::max);
        let judge = |mixture: &mut Mixture, explanation: &Explanation| {
            let behind = (explanation.log_likelihood - top).max(-5.0 - point.len() as f32);
            mixture.fit += (behind - mixture.fit) / tuning().fit_memory;
        };
        if let Some(anchor) = &mut self.anchor {
            anchor.explain(point, None, &vote.shares, &mut vote.scratch);
            judge(anchor, &vote.scratch);
            anchor.balance(&mut vote.scratch, &vote.shares, gain);
            anchor.learn(point, &mut vote.scratch);
        }
        for (mixture, explanation) in self.mixtures.iter_mut().zip(&mut vote.explanations) {
            judge(mixture, explanation);
            mixture.dissent += 0.01 * (f32::from(explanation.class() != class) - mixture.dissent);
            mixture.balance(explanation, &vote.shares, gain);
            mixture.learn(point, explanation);
        }
        let simple = self.mixtures[..RATES.len()].iter().map(|mixture| mixture.fit).fold(f32::MIN, f32::max);
        self.anchor.take_if(|anchor| simple - anchor.fit > tuning().moved * point.len() as f32);
        for (trajectory, part) in self.classes.iter_mut().zip(&vote.by_class) {
            trajectory.count += part - trajectory.count / tuning().share_memory;
        }
        self.classes[class].keep(point);
        self.points += 1;
        if self.points.is_multiple_of(tuning().mixture_review) {
            self.review(
                (self.points / tuning().mixture_review % self.mixtures.len() as u64) as usize,
                vote,
                metric,
            );
        }
    }

    /// Learns from a labelled point. It was just voted on, if its class is known.
    pub(super) fn label(&mut self, point: &[f32], class: usize, vote: &mut Vote, metric: &Metric) {
        let is_missed = class < self.classes.len() && largest(&vote.by_class) != class;
        self.widen(class + 1);
        let trajectory = &mut self.classes[class];
        trajectory.count += 1.0;
        trajectory.keep(point);
        if is_missed && trajectory.recent.len() == KEPT {
            trajectory.missed.push(point.to_vec());
        } else {
            trajectory.missed.clear();
        }
        if trajectory.missed.len() == MISSES {
            trajectory.recent = std::mem::take(&mut trajectory.missed).into();
            self.anchor = None;
        }
        let is_young = trajectory.recent.len() < KEPT;
        self.shares(&mut vote.shares);
        for mixture in self.mixtures.iter_mut().chain(&mut self.anchor) {
            if is_young {
                restart(mixture, &self.classes, class..class + 1, &vote.shares, metric);
            } else {
                mixture.explain(point, Some(class), &vote.shares, &mut vote.scratch);
                mixture.learn(point, &mut vote.scratch);
            }
        }
    }

    fn review(&mut self, index: usize, vote: &mut Vote, metric: &Metric) {
        let mixture = &self.mixtures[index];
        let behind = self.mixtures.iter().map(merit).fold(f32::MIN, f32::max) - merit(mixture);
        if behind > tuning().lost || behind > 0.0 && mixture.dissent > tuning().dissent {
            restart(&mut self.mixtures[index], &self.classes, 0..self.classes.len(), &vote.shares, metric);
            self.mixtures[index].dissent = 0.0;
        }
    }

    pub(super) fn rescale(&mut self, factors: &[f64]) {
        self.mixtures.iter_mut().chain(&mut self.anchor).for_each(|mixture| mixture.rescale(factors));
        for Trajectory { recent, missed, .. } in &mut self.classes {
            recent.iter_mut().chain(missed).for_each(|point| rescale(point, factors));
        }
    }
}

/// Clusters the classes' latest points, then replays the newer half to pick up their motion.
fn restart(
    mixture: &mut Mixture,
    trajectories: &[Trajectory],
    classes: Range<usize>,
    shares: &[f32],
    metric: &Metric,
) {
    for class in classes.clone() {
        mixture.seed(class, &trajectories[class].recent.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }
    mixture.settle(&metric.variances());
    let mut explanation = Explanation::default();
    for class in classes {
        let recent = &trajectories[class].recent;
        for point in recent.range(recent.len().div_ceil(2)..) {
            mixture.explain(point, Some(class), shares, &mut explanation);
            mixture.learn(point, &mut explanation);
        }
    }
}

impl Trajectory {
    fn keep(&mut self, point: &[f32]) {
        let oldest = if self.recent.len() == KEPT { self.recent.pop_front() } else { None };
        let mut slot = oldest.unwrap_or_default();
        point.clone_into(&mut slot);
        self.recent.push_back(slot);
    }
}
