//! What the experts draw on: the graph of the stream, the labels, and their spread over the graph.

use super::When;
use super::budget::Budget;
use super::clock::Clock;
use super::graph::Graph;
use super::harmonic::{Edges, Harmonic};
use super::labels::{Label, Labels};
use super::metric::Metric;
use super::noise::NoiseModel;
use super::query::Query;
use super::scatter::rescale;
use super::tuning::tuning;
use super::whitening::Whitening;
use crate::Config;
use crate::kernel::PointSet;
use crate::learner::Points;
use crate::limits::MAX_VALUE;

/// The metric is reviewed at every power of two, and then at this interval.
const REVIEW: u64 = 1024;
/// The whitening is fitted after these many points, and then at the interval of the last.
const REFITS: [u64; 4] = [128, 256, 1024, 16384];
/// With more classes than this, one label is a smaller part of the whole solution.
const FEW_CLASSES: f32 = 32.0;

#[derive(Clone, Debug)]
pub(super) struct Knowledge {
    pub(super) metric: Metric,
    pub(super) graph: Graph,
    pub(super) clock: Clock,
    pub(super) labels: Labels,
    pub(super) harmonic: Harmonic,
    pub(super) noise: NoiseModel,
    /// The number of the first point since the last break.
    pub(super) resumed: u64,
    /// When the graph was last relaxed in its turn, which labels do not move.
    pub(super) relaxed: u64,
    /// How far labels have changed the solution since then. At 1 it is relaxed out of turn.
    pub(super) news: f32,
}

impl Knowledge {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        let Budget { width, nodes, labels } = Budget::new(config, columns);
        Self {
            metric: Metric::new(config, columns, width),
            graph: Graph::new(width, nodes),
            clock: Clock::default(),
            labels: Labels::new(width, labels),
            harmonic: Harmonic::default(),
            noise: NoiseModel::default(),
            resumed: 0,
            relaxed: 0,
            news: 0.0,
        }
    }

    /// The share of points that carry on from the one before: 0 for shuffled rows, 1 for a signal.
    pub(super) fn order(&self) -> f32 {
        tuning().order * self.graph.order.share
    }

    /// The next point does not follow the last one.
    pub(super) fn interrupt(&mut self) {
        self.resumed = self.graph.points;
        self.graph.latest = None;
        self.metric.interrupt();
    }

    /// Finds how the stream's next point lies among the nodes and the labels.
    pub(super) fn read(&self, point: Points<'_>, query: &mut Query) {
        self.metric.read(point, &mut query.reading);
        query.time = Some(self.graph.points);
        self.locate(query);
    }

    /// Works out the rest of a query from its reading.
    pub(super) fn locate(&self, query: &mut Query) {
        query.locate(&self.graph, &self.labels, &self.harmonic);
    }

    /// Adds the stream's next point to the graph, and gives the node that holds it.
    pub(super) fn take_in(&mut self, query: &mut Query) -> usize {
        self.metric.learn(&query.reading, self.graph.points);
        self.clock.advance(query.reading.point());
        let placement = self.graph.add(query.reading.site(), &mut query.search);
        self.harmonic.follow(&placement, &query.potentials);
        self.labels.follow(&self.graph, &placement, &query.to_labels);
        self.graph.keep_up(&mut query.search);
        placement.node
    }

    /// The next label, before it has a host or is validated.
    pub(super) fn label_for(&self, class: usize, when: When) -> Label {
        let now = self.graph.points;
        let time = match when {
            When::Now => Some(now),
            When::Ago(points) => now.checked_sub(points.saturating_add(1)),
            When::Never => None,
        };
        Label::new(class, self.labels.given, now, time)
    }

    pub(super) fn add_label(&mut self, mut label: Label, query: &mut Query, is_next_point: bool) {
        let class = label.class();
        label.host = query.search.nearest.iter().next();
        if is_next_point {
            let node = self.take_in(query);
            label.host = self.graph.nearest_around(query.reading.site(), node);
        }
        if label.time.is_some() {
            self.clock.note();
        }
        self.labels.add(label, &query.reading.site()[..self.metric.width()]);
        self.harmonic.make_room(self.graph.len(), self.labels.classes());
        self.harmonic.pull(&label, &self.graph);
        // A class's first labels change the whole solution; its later ones hardly do.
        let part = (FEW_CLASSES / self.labels.classes() as f32).min(1.0).powi(2);
        self.news += part * tuning().news / self.labels.counts[class].max(1.0);
    }

    pub(super) fn is_review_due(&self) -> bool {
        let now = self.graph.points;
        now >= 4 && (now.is_power_of_two() || now.is_multiple_of(REVIEW))
    }

    /// Renews the metric. Gives the ratios that the columns were multiplied by, if any.
    pub(super) fn review(&mut self) -> Option<Vec<f64>> {
        let ratios = self.metric.review();
        ratios.iter().for_each(|ratios| self.rescale(ratios));
        self.move_knees();
        let now = self.graph.points;
        let is_due = REFITS.contains(&now) || now.is_multiple_of(REFITS[REFITS.len() - 1]);
        // Neighbouring windows share rows, so whitening would magnify what sets one person or day apart.
        let is_due = is_due && self.metric.steps.is_none();
        if let Some(new) = is_due.then(|| self.metric.whitening.refitted(&self.graph, self.order())).flatten()
        {
            let old = std::mem::replace(&mut self.metric.whitening, new);
            self.move_points(&old, |_| {});
            self.graph.relist_all();
        }
        ratios
    }

    /// Says whether the graph's turn had come.
    pub(super) fn relax_if_due(&mut self, edges: &mut Edges) -> bool {
        let (now, tuning) = (self.graph.points, tuning());
        let waited = (now - self.relaxed) as f32;
        let share = tuning.relax_share * (now as f32 / tuning.settled_points).clamp(1.0 / 3.0, 1.0);
        let is_due = waited > 0.0 && waited >= (share * now as f32).min(tuning.relax_points);
        if is_due {
            self.graph.age(waited);
            self.relaxed = now;
        }
        if is_due || self.news >= 1.0 {
            self.relax(1.0 + self.news, edges);
        }
        is_due
    }

    /// `effort` is 1 for the usual number of sweeps.
    pub(super) fn relax(&mut self, effort: f32, edges: &mut Edges) {
        self.harmonic.relax(&self.graph, &self.labels, effort, self.order(), edges);
        self.news = 0.0;
    }

    /// Multiplies each column of the stored points by its ratio.
    pub(super) fn rescale(&mut self, ratios: &[f64]) {
        self.clock.rescale(ratios);
        self.move_points(&self.metric.whitening.clone(), |point| rescale(point, ratios));
    }

    /// Places the knees by the spreads as they are now, and bends the stored points to match.
    fn move_knees(&mut self) {
        let Some(new) = self.metric.knees.renewed(&self.metric.spread) else { return };
        let old = std::mem::replace(&mut self.metric.knees, new.clone());
        let factors = self.metric.factors.clone();
        let rebend = |point: &mut [f32]| {
            old.undo(point, &factors);
            new.apply(point, &factors);
        };
        if let Some(steps) = self.metric.steps.as_mut().filter(|steps| !steps.from.is_empty()) {
            rebend(&mut steps.from);
        }
        self.move_points(&self.metric.whitening.clone(), rebend);
    }

    /// Moves the stored points, which were seen through `old`, to where they are seen after `change`.
    fn move_points(&mut self, old: &Whitening, change: impl Fn(&mut [f32])) {
        let (mut point, mut site) = (Vec::new(), Vec::new());
        let mut move_all = |set: &mut PointSet| {
            for index in 0..set.len() {
                old.undo(set.padded(index), &mut point);
                change(&mut point);
                self.metric.whitening.apply(&point, &mut site);
                let own = set.point_mut(index).iter_mut();
                own.zip(&site).for_each(|(own, site)| *own = site.clamp(-MAX_VALUE as f32, MAX_VALUE as f32));
            }
        };
        move_all(&mut self.graph.centres);
        move_all(&mut self.labels.points);
        self.graph.remeasure();
        self.labels.remeasure(&self.graph);
    }
}
