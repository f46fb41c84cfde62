//! The default method, which takes no bandwidth and no neighbour count. See `docs/methods.md`.
//!
//! The stream is coarse-grained into a [`graph`], which no label shapes. The [`labels`] are kept beside
//! it, and spread over it as a [`harmonic`] solution. Each of the [`experts`] turns that [`knowledge`]
//! into evidence for the classes, and the [`stacker`] weighs them by how well they foretold the labels.
//! Since all that depends on labels is made from them, a [`correction`] can make it again.

mod ask;
mod budget;
mod clock;
mod correction;
mod ensemble;
mod experts;
mod graph;
mod harmonic;
mod knees;
mod knowledge;
mod labels;
mod logs;
mod metric;
mod noise;
mod query;
mod scatter;
mod stacker;
mod stored;
mod trust;
mod tuning;
mod whitening;

use std::cell::Cell;

use ask::Asker;
use ensemble::{Ensemble, Forecasts};
use harmonic::Edges;
use knowledge::Knowledge;
use labels::Label;
use query::Query;

use crate::kernel::with_scratch;
use crate::learner::{Labelled, Learner, Points};
use crate::matrix::largest;
use crate::regrouping::Places;
use crate::snapshot::Sections;
use crate::verdicts::{Verdict, Verdicts};
use crate::{Basis, Config, SnapshotError, Warning};

#[derive(Clone, Debug)]
pub(crate) struct Auto {
    knowledge: Knowledge,
    ensemble: Ensemble,
    asker: Option<Asker>,
}

#[derive(Default)]
struct Scratch {
    query: Query,
    forecasts: Forecasts,
    edges: Edges,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

/// Where a labelled point lies in time.
#[derive(Clone, Copy)]
enum When {
    /// It is the stream's next point.
    Now,
    /// It came this many points before the last.
    Ago(u64),
    Never,
}

/// The most bytes that the learner holds for points of this many `columns`.
pub(crate) fn memory_bound(config: &Config, columns: usize, classes: usize) -> f64 {
    let budget = budget::Budget::new(config, columns);
    (budget.memory_bound(classes) + experts::memory_bound(config, budget.width, classes)) as f64
}

impl Auto {
    pub(crate) fn new(config: &Config, columns: usize) -> Self {
        let knowledge = Knowledge::new(config, columns);
        Self { ensemble: Ensemble::new(config), knowledge, asker: config.ask().map(Asker::new) }
    }

    /// Gives the verdict on an unlabelled point; and if there is a budget, its utility and whether it was asked about.
    fn answer(&self, point: Points<'_>, scratch: &mut Scratch, out: &mut Verdicts) -> Option<(f32, bool)> {
        let (Scratch { query, forecasts, .. }, knowledge) = (scratch, &self.knowledge);
        knowledge.read(point, query);
        self.ensemble.consult(knowledge, query, false, forecasts);
        let (scores, typicality) = (&forecasts.scores, query.typicality(&knowledge.graph));
        let question = self.asker.as_ref().map(|asker| {
            let utility = ask::utility(scores, query, typicality, knowledge.order());
            (utility, asker.wants(utility, knowledge.order()))
        });
        let ask = question.is_some_and(|(_, asked)| asked);
        if knowledge.labels.is_empty() {
            out.push_copy(Verdict { class: None, basis: Basis::None, ask, confidence: 0.0 }, &[]);
            return question;
        }
        let is_drifting = self.ensemble.leader().is_some();
        let is_adrift = !is_drifting && !query.has_path() && query.is_nearest(largest(scores));
        let basis = if is_adrift { Basis::Nearest } else { Basis::Graph };
        let verdict = out.push(basis, scores.iter().copied().map(f64::from));
        // Both are 1 in familiar places, and fall to 0 far from the data and far from the labels.
        let near_data = (3.0 * typicality).min(1.0);
        let near_labels = if is_drifting { 1.0 } else { query.nearness_to_labels() };
        verdict.confidence *= f64::from(near_data * near_labels);
        verdict.ask = ask;
        question
    }

    fn observe_one(&mut self, point: Points<'_>, scratch: &mut Scratch, out: &mut Verdicts) {
        if let (Some((utility, asked)), Some(asker)) = (self.answer(point, scratch, out), &mut self.asker) {
            asker.note(utility, asked);
        }
        self.ensemble.observe(&self.knowledge, &scratch.query, &mut scratch.forecasts);
        self.knowledge.take_in(&mut scratch.query);
        self.keep_up(true, &mut scratch.edges);
    }

    fn learn(&mut self, point: Points<'_>, class: usize, when: When) {
        with_scratch(&SCRATCH, |Scratch { query, forecasts, edges }| {
            let Self { knowledge, ensemble, asker } = self;
            knowledge.read(point, query);
            let mut label = knowledge.label_for(class, when);
            query.time = label.time;
            ensemble.consult(knowledge, query, true, forecasts);
            label.trust = ensemble.trust_in(knowledge, &label, query);
            let is_answer = asker.is_some() && matches!(when, When::Ago(_));
            let fairness = if is_answer { ask::fairness(knowledge.order()) } else { 1.0 };
            ensemble.test(&knowledge.labels, &label, fairness, forecasts);
            knowledge.add_label(label, query, matches!(when, When::Now));
            ensemble.learn(knowledge, &label, query, forecasts);
            self.keep_up(matches!(when, When::Now), edges);
        });
    }

    /// Does the upkeep that is due, after a new point of the stream or a label alone.
    fn keep_up(&mut self, has_point: bool, edges: &mut Edges) {
        let Self { knowledge, ensemble, .. } = self;
        if has_point && knowledge.is_review_due() {
            let ratios = knowledge.review();
            if knowledge.has_labels_to_validate() {
                ensemble.validate_labels(knowledge, edges);
            }
            ensemble.rescale(knowledge, ratios.as_deref());
        }
        if knowledge.relax_if_due(edges) {
            ensemble.catch_up(knowledge);
        }
    }
}

impl Learner for Auto {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, _threads: usize) {
        with_scratch(&SCRATCH, |scratch| {
            points.each().for_each(|point| self.observe_one(point, scratch, out))
        });
    }

    fn label(&mut self, point: Points<'_>, class: usize, _threads: usize) {
        self.learn(point, class, When::Now);
    }

    fn late(&mut self, point: Points<'_>, class: usize, ago: u64, _threads: usize) {
        self.learn(point, class, When::Ago(ago));
    }

    fn untimed(&mut self, point: Points<'_>, class: usize, _threads: usize) {
        self.learn(point, class, When::Never);
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        with_scratch(&SCRATCH, |scratch| self.take_back(points, class, scratch));
    }

    fn labelled(&self) -> Labelled<'_> {
        let Knowledge { labels, metric, .. } = &self.knowledge;
        let given =
            |at: usize| Some((labels.list[at].class(), metric.undo(labels.points.padded(at))?.into()));
        labels.in_order().into_iter().filter_map(given).collect()
    }

    fn regroup(&mut self, places: &Places) {
        with_scratch(&SCRATCH, |scratch| self.renumber(places, scratch));
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, _threads: usize) {
        with_scratch(&SCRATCH, |scratch| self.answer(point, scratch, out));
    }

    fn rescale(&mut self, factors: &[f64]) {
        let ratios = self.knowledge.metric.rescale(factors);
        self.knowledge.rescale(&ratios);
        self.ensemble.rescale(&self.knowledge, Some(&ratios));
    }

    fn forget_recent(&mut self) {
        self.knowledge.interrupt();
    }

    fn stop_time(&mut self) {
        self.knowledge.interrupt();
    }

    fn doubts(&self, points: Points<'_>, class: usize) -> bool {
        let Knowledge { metric, labels, .. } = &self.knowledge;
        labels.iter().any(Label::is_doubted)
            && with_scratch(&SCRATCH, |Scratch { query, .. }| {
                let doubted = points.each().filter(|&point| {
                    metric.read(point, &mut query.reading);
                    let index = labels.nearest_of(query.reading.site(), class, &mut query.to_labels);
                    index.is_some_and(|index| labels.list[index].is_doubted())
                });
                2 * doubted.count() > points.len()
            })
    }

    fn warnings(&self) -> Vec<Warning> {
        let doubts = self.knowledge.has_doubts().then_some(Warning::DoubtedLabels);
        self.ensemble.experts.iter().filter_map(|expert| expert.warning()).chain(doubts).collect()
    }

    fn save(&self, sections: &mut Sections) {
        stored::save(self, sections);
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        stored::restore(self, sections, classes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::testing::gap_between_arches;
    use crate::rows::Rows;

    #[test]
    fn vector_and_plain_paths_agree() {
        for (width, classes) in [(3, 2), (40, 20), (5, 70)] {
            let value =
                |n: usize| (n / width % classes * (n % width + 1)) as f64 + (n as f64 * 0.37).powi(2).sin();
            let values: Vec<f64> = (0..300 * width).map(value).collect();
            let (learner, rows) = (Auto::new(&Config::default(), width), Rows::whole(&values, width));
            let gap = gap_between_arches(&learner, rows, |row| (row < classes).then_some(row));
            assert!(gap < 1e-2, "{classes} classes: {gap}");
        }
    }
}
