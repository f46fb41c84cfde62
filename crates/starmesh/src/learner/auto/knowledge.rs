//! What the experts draw on: the graph of the stream, the labels, and their spread over the graph.

use super::When;
use super::budget::Budget;
use super::graph::Graph;
use super::harmonic::{Edges, Harmonic};
use super::labels::{Label, Labels};
use super::metric::Metric;
use super::query::Query;
use super::tuning::tuning;
use crate::Config;

/// The metric is reviewed at every power of two, and then at this interval.
const REVIEW: u64 = 1024;
/// With more classes than this, one label is a smaller part of the whole solution.
const FEW_CLASSES: f32 = 32.0;

#[derive(Clone, Debug)]
pub(super) struct Knowledge {
    pub(super) metric: Metric,
    pub(super) graph: Graph,
    pub(super) labels: Labels,
    pub(super) harmonic: Harmonic,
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
            labels: Labels::new(width, labels),
            harmonic: Harmonic::default(),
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

    /// Adds the stream's next point to the graph, and gives the node that holds it.
    pub(super) fn take_in(&mut self, query: &mut Query) -> usize {
        self.metric.learn(&query.reading, self.graph.points);
        let placement = self.graph.add(query.reading.padded(), &mut query.search);
        self.harmonic.follow(&placement, &query.potentials);
        self.labels.follow(&self.graph, &placement, &query.to_labels);
        self.graph.keep_up(&mut query.search);
        placement.node
    }

    /// The next label, before it has a host.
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
            label.host = self.graph.nearest_around(query.reading.padded(), node);
        }
        self.labels.add(label, query.reading.point());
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

    /// Says whether the graph's turn had come.
    pub(super) fn relax_if_due(&mut self, edges: &mut Edges) -> bool {
        let (now, tuning) = (self.graph.points, tuning());
        let waited = (now - self.relaxed) as f32;
        let is_due = waited > 0.0 && waited >= (tuning.relax_share * now as f32).min(tuning.relax_points);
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
        self.graph.rescale(ratios);
        self.labels.rescale(ratios, &self.graph);
    }
}
