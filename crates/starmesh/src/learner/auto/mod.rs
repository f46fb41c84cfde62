//! The default method, which takes no bandwidth and no neighbour count. See `docs/methods.md`.
//!
//! The stream is coarse-grained into [`nodes`], labels spread over their graph as a [`field`], and a
//! [`council`] weighs that against simpler witnesses by how well each foretold the labels so far.

mod ask;
mod council;
mod drift;
mod field;
mod hearing;
mod linear;
mod metric;
mod neighbours;
mod nodes;
mod scan;
mod scatter;
mod stored;
mod timing;

use std::cell::Cell;

use super::{Learner, Points, Verdicts};
use crate::kernel::with_scratch;
use crate::snapshot::{Sections, Stored};
use crate::{Config, SnapshotError};
use ask::Asker;
use council::{Council, Evidence};
use drift::Tracker;
use field::{Edges, Field};
use hearing::Hearing;
use linear::Linear;
use metric::Metric;
use nodes::{Arrival, Mark, Nodes};
use stored::StoredAuto;
use timing::Timing;

/// What a node costs beside its centre: its neighbours, potentials and edges, and the solver's scratch.
const NODE_BYTES: usize = 1024;
/// Points are folded until this many nodes fit in the budget, but to no fewer columns than this.
const FEWEST_NODES: usize = 400;
const FEWEST_COLUMNS: usize = 256;
/// Nodes are numbered in 16 bits.
const MOST_NODES: usize = 60_000;
/// The graph is relaxed after this share of the points so far, or this many if that is fewer.
const RELAX_SHARE: f32 = 0.03;
const RELAX_POINTS: f32 = 128.0;
/// One node finds its neighbours afresh in this many points.
const RELIST: u64 = 8;
/// A test counts half after this many unlabelled points: before them the graph cannot show its worth.
const MATURITY: f32 = 100.0;

#[derive(Clone, Debug)]
pub(super) struct Auto {
    metric: Metric,
    nodes: Nodes,
    field: Field,
    linear: Linear,
    timing: Timing,
    council: Council,
    tracker: Option<Tracker>,
    asker: Option<Asker>,
    /// How many labels each class has had. One whose window has not filled yet has had none.
    labels: Vec<u64>,
    /// When the graph was last relaxed, and how far labels have brought the next time forward.
    relaxed: u64,
    urgency: f32,
}

#[derive(Default)]
struct Scratch {
    hearing: Hearing,
    edges: Edges,
    tied: Vec<usize>,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

impl Auto {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        let budget = (config.memory() * f64::from(1 << 20)) as usize;
        let widest = (budget / FEWEST_NODES).saturating_sub(NODE_BYTES) / size_of::<f32>();
        let width = columns.min(widest.max(FEWEST_COLUMNS));
        let capacity = (budget / (width * size_of::<f32>() + NODE_BYTES)).min(MOST_NODES);
        Self {
            metric: Metric::new(columns, width),
            nodes: Nodes::new(width, capacity),
            field: Field::default(),
            linear: Linear::new(width),
            timing: Timing::default(),
            council: Council::default(),
            tracker: config.drift().then(|| Tracker::new(width)),
            asker: config.ask().map(Asker::new),
            labels: Vec::new(),
            relaxed: 0,
            urgency: 0.0,
        }
    }

    fn is_drifting(&self) -> bool {
        self.tracker.as_ref().is_some_and(Tracker::has_moved)
    }

    fn scans_backwards(&self) -> bool {
        self.timing.now % 2 == 1
    }

    fn prior(&self) -> Evidence {
        council::prior(self.timing.order, self.is_drifting())
    }

    /// Gives the verdict on an unlabelled point; and if there is a budget, its worth and whether it was asked about.
    fn answer(&self, point: Points<'_>, hearing: &mut Hearing, out: &mut Verdicts) -> Option<(f32, bool)> {
        hearing.hold(self, point, false);
        let question = self.asker.as_ref().map(|asker| {
            let worth = hearing.worth(self);
            (worth, asker.wants(worth))
        });
        hearing.deliver(self, question.is_some_and(|(_, asked)| asked), out);
        question
    }

    fn observe_one(&mut self, point: Points<'_>, scratch: &mut Scratch, out: &mut Verdicts) {
        let hearing = &mut scratch.hearing;
        if let (Some((worth, asked)), Some(asker)) = (self.answer(point, hearing, out), &mut self.asker) {
            asker.note(worth, asked);
        }
        self.metric.spread.update(&hearing.reading.plain);
        if let Some(tracker) = self.tracker.as_mut().filter(|_| !self.labels.is_empty()) {
            if !tracker.has_moved() {
                // The graph knows best so far, and keeps the mixtures to its classes.
                hearing.vote.by_class.clone_from(&hearing.scores);
            }
            tracker.follow(hearing.reading.point(), &mut hearing.vote, &self.metric);
        }
        self.take_in(None, scratch);
    }

    fn label_one(&mut self, point: Points<'_>, class: usize, scratch: &mut Scratch) {
        let hearing = &mut scratch.hearing;
        hearing.hold(self, point, true);
        let labels: u64 = self.labels.iter().sum();
        if self.labels.get(class).is_some_and(|&of_class| 0 < of_class && of_class < labels) {
            // Labels count a little, so that a stream of nothing else still tests the witnesses.
            let points = (self.timing.now - labels) as f32 + 0.1 * labels as f32;
            self.council.record(&hearing.evidence, &hearing.scores, class, points / (points + MATURITY));
        }
        self.metric.spread.update(&hearing.reading.plain);
        while self.labels.len() <= class {
            self.labels.push(0);
            self.field.add_class(&mut self.nodes);
            self.linear.add_class(self.metric.width());
        }
        hearing.potentials.resize(self.nodes.potentials.width(), 0.0);
        self.labels[class] += 1;
        self.timing.label(class, labels + 1);
        self.linear.learn(&hearing.tame, class);
        if let Some(tracker) = &mut self.tracker {
            tracker.label(hearing.reading.point(), class, &mut hearing.vote, &self.metric);
        }
        // Among many labels one more changes little, so the fits can wait for a few.
        let of_class = self.labels[class];
        if of_class.is_multiple_of((of_class / 64).clamp(1, 16)) {
            self.linear.fit(&self.metric);
            self.council.fit(self.prior(), self.labels.len());
        }
        if of_class.is_multiple_of(16) {
            self.nodes.age_labels(class, 16.0);
        }
        self.take_in(Some(class), scratch);
    }

    /// Adds the point that was just heard to the graph, and does the upkeep that is due.
    fn take_in(&mut self, class: Option<usize>, Scratch { hearing, edges, tied }: &mut Scratch) {
        if let Some(previous) = self.nodes.latest {
            self.timing.follow(&hearing.distances, previous);
        }
        let arrival = Arrival {
            point: hearing.reading.padded(),
            distances: &mut hearing.distances,
            nearest: hearing.nearest,
            potentials: &hearing.potentials,
            mark: class.map(|class| Mark { class: class as u16, count: 1.0, time: self.timing.now }),
        };
        let node = self.nodes.add(arrival, tied);
        self.timing.now += 1;
        let now = self.timing.now;

        if let Some(ratios) = self.metric.review(now) {
            self.change_scale(&ratios);
        }
        if now.is_multiple_of(RELIST) {
            self.nodes.relist(
                (now / RELIST % self.nodes.len() as u64) as usize,
                self.scans_backwards(),
                &mut hearing.distances,
            );
        }
        // A class's first labels change the whole solution; its later ones hardly do.
        let news = class.map_or(0.0, |class| 4.0 / self.labels[class] as f32);
        if let Some(class) = class {
            field::pull(&mut self.nodes, node, class);
        }
        self.urgency += news;
        let waited = (now - self.relaxed) as f32;
        if self.urgency + waited / (RELAX_SHARE * now as f32).min(RELAX_POINTS) >= 1.0 {
            self.field.relax(&mut self.nodes, 1.0 + news, self.timing.order, edges);
            self.nodes.age(waited);
            (self.relaxed, self.urgency) = (now, 0.0);
        }
    }

    fn change_scale(&mut self, ratios: &[f64]) {
        self.nodes.rescale(ratios);
        self.linear.rescale(ratios, &self.metric);
        if let Some(tracker) = &mut self.tracker {
            tracker.rescale(ratios);
        }
    }
}

impl Learner for Auto {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, _threads: usize) {
        with_scratch(&SCRATCH, |scratch| {
            for index in 0..points.len() {
                self.observe_one(points.slice(index..index + 1), scratch, out);
            }
        });
    }

    fn label(&mut self, point: Points<'_>, class: usize, _threads: usize) {
        with_scratch(&SCRATCH, |scratch| {
            self.label_one(point, class, scratch);
        });
    }

    fn example(&mut self, point: Points<'_>, class: usize, threads: usize) {
        let latest_label = self.timing.latest;
        self.forget_recent();
        self.label(point, class, threads);
        (self.nodes.latest, self.timing.latest) = (None, latest_label);
    }

    fn unlabel(&mut self, _points: Points<'_>, _class: usize) {}

    fn regroup(&mut self, _places: &crate::regrouping::Places) {}

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, _threads: usize) {
        with_scratch(&SCRATCH, |scratch| {
            self.answer(point, &mut scratch.hearing, out);
        });
    }

    fn rescale(&mut self, factors: &[f64]) {
        let ratios = self.metric.rescale(factors);
        self.change_scale(&ratios);
    }

    fn forget_recent(&mut self) {
        (self.nodes.latest, self.timing.latest) = (None, None);
    }

    fn save(&self, sections: &mut Sections) {
        sections.put(&StoredAuto::of(self));
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        sections.take::<StoredAuto>()?.fill(self, classes).ok_or_else(StoredAuto::invalid)
    }
}

/// The most bytes that the learner comes to hold.
pub(super) fn memory_bound(config: &Config, width: usize, classes: usize) -> f64 {
    let for_each_class = 4.0 * (4096.0 + width as f64) * if config.drift() { 16.0 } else { 1.0 };
    config.memory() * f64::from(1 << 20) + classes as f64 * for_each_class
}
