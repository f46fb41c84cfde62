//! The default method, which takes no bandwidth and no neighbour count. See `docs/methods.md`.
//!
//! The stream is coarse-grained into a [`graph`], which no label shapes. The [`labels`] are kept beside
//! it, and spread over it as a [`harmonic`] solution. Each of the [`experts`] turns that [`knowledge`]
//! into evidence for the classes, and the [`stacker`] weighs them by how well they foretold the labels.
//! Since all that depends on labels is made from them, a [`correction`] can make it again.

mod ask;
mod budget;
mod correction;
mod experts;
mod graph;
mod harmonic;
mod knowledge;
mod labels;
mod logs;
mod metric;
mod panel;
mod query;
mod scatter;
mod stacker;
mod stored;
mod tuning;

use std::cell::Cell;

pub(crate) use budget::memory_bound;

use super::{Learner, Points, Verdict, Verdicts};
use crate::kernel::with_scratch;
use crate::regrouping::Places;
use crate::snapshot::Sections;
use crate::{Basis, Config, SnapshotError, Warning};
use ask::Asker;
use harmonic::Edges;
use knowledge::Knowledge;
use logs::best;
use panel::{Opinions, Panel};
use query::Query;

#[derive(Clone, Debug)]
pub(super) struct Auto {
    knowledge: Knowledge,
    panel: Panel,
    asker: Option<Asker>,
}

#[derive(Default)]
struct Scratch {
    query: Query,
    opinions: Opinions,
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

impl Auto {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        let knowledge = Knowledge::new(config, columns);
        Self { panel: Panel::new(config), knowledge, asker: config.ask().map(Asker::new) }
    }

    /// Gives the verdict on an unlabelled point; and if there is a budget, its utility and whether it was asked about.
    fn answer(&self, point: Points<'_>, scratch: &mut Scratch, out: &mut Verdicts) -> Option<(f32, bool)> {
        let (Scratch { query, opinions, .. }, knowledge) = (scratch, &self.knowledge);
        query.read(knowledge, point);
        self.panel.consult(knowledge, query, false, opinions);
        let (scores, typicality) = (&opinions.scores, query.typicality(&knowledge.graph));
        let question = self.asker.as_ref().map(|asker| {
            let utility = ask::utility(scores, query.reach(), typicality);
            (utility, asker.wants(utility))
        });
        let ask = question.is_some_and(|(_, asked)| asked);
        if knowledge.labels.is_empty() {
            out.push_copy(Verdict { class: None, basis: Basis::None, ask, confidence: 0.0 }, &[]);
            return question;
        }
        let is_drifting = self.panel.leader().is_some();
        let is_adrift = !is_drifting && !query.has_path() && query.is_nearest(best(scores));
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
        self.panel.observe(&self.knowledge, &scratch.query, &mut scratch.opinions);
        self.knowledge.take_in(&mut scratch.query);
        self.keep_up(true, &mut scratch.edges);
    }

    fn learn(&mut self, point: Points<'_>, class: usize, when: When) {
        with_scratch(&SCRATCH, |Scratch { query, opinions, edges }| {
            let Self { knowledge, panel, .. } = self;
            query.read(knowledge, point);
            let label = knowledge.label_for(class, when);
            query.time = label.time;
            panel.consult(knowledge, query, true, opinions);
            panel.test(&knowledge.labels, &label, opinions);
            knowledge.add_label(label, query, matches!(when, When::Now));
            panel.learn(knowledge, &label, query, opinions);
            self.keep_up(matches!(when, When::Now), edges);
        });
    }

    /// Does the upkeep that is due, after a new point of the stream or a label alone.
    fn keep_up(&mut self, has_point: bool, edges: &mut Edges) {
        let Self { knowledge, panel, .. } = self;
        let is_review = has_point && knowledge.is_review_due();
        if let Some(ratios) = is_review.then(|| knowledge.metric.review(knowledge.order())).flatten() {
            knowledge.rescale(&ratios);
            panel.rescale(knowledge, &ratios);
        } else if is_review {
            panel.remake(knowledge);
        }
        if knowledge.relax_if_due(edges) {
            panel.catch_up(knowledge);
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

    fn example(&mut self, point: Points<'_>, class: usize, _threads: usize) {
        self.learn(point, class, When::Never);
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        with_scratch(&SCRATCH, |scratch| self.take_back(points, class, scratch));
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
        self.panel.rescale(&self.knowledge, &ratios);
    }

    fn forget_recent(&mut self) {
        self.knowledge.interrupt();
    }

    fn stop_time(&mut self) {
        self.knowledge.interrupt();
    }

    fn warning(&self) -> Option<Warning> {
        self.panel.experts.iter().find_map(|expert| expert.warning())
    }

    fn save(&self, sections: &mut Sections) {
        stored::save(self, sections);
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        stored::restore(self, sections, classes)
    }
}
