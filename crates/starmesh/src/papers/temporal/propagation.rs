//! From a point's distances to its answer: weights, the graph, and the read-out.

use super::vicinity::Vicinity;
use crate::graph::{LEAST_CONDUCTANCE, TemporalGraph};
use crate::kernel::{Eviction, similarities};
use crate::papers::parts::bandwidth::Bandwidth;
use crate::regrouping::Places;
use crate::verdicts::Verdicts;
use crate::{Basis, Config, Join, Method};

#[derive(Clone, Debug)]
pub(super) struct Propagation {
    pub(super) graph: TemporalGraph,
    pub(super) bandwidth: Bandwidth,
    /// With [`Join::Window`], the age and class of each labelled point in the window.
    /// Its place in the graph is a node without edges.
    pub(super) window_labels: Vec<(usize, usize)>,
    labels_only: bool,
    join: Join,
    /// What is left of an edge after one point.
    fade: f64,
}

/// Scratch memory for a block of points.
#[derive(Default)]
pub(super) struct Weights {
    similarities: Vec<f64>,
    arrivals: Vec<f64>,
    conductances: Vec<f64>,
}

impl Propagation {
    pub(super) fn new(config: &Config, tau: usize) -> Self {
        let eviction = if config.method() == Method::Tlp { Eviction::StarMesh } else { Eviction::Delete };
        Self {
            graph: TemporalGraph::with_eviction(tau, eviction),
            bandwidth: Bandwidth::new(config.sigma()),
            window_labels: Vec::new(),
            labels_only: config.method() == Method::Lolp,
            join: config.join(),
            fade: config.half_life().map_or(1.0, |points| (-1.0 / points).exp2()),
        }
    }

    /// Whether labelled points take a place in the window.
    pub(super) fn labels_pass_through(&self) -> bool {
        self.join == Join::Window
    }

    pub(super) fn empty_window(&mut self) {
        self.graph.weaken(0.0);
        self.window_labels.clear();
    }

    /// Admits a block of unlabelled points, given their rows of distances, and answers for each.
    pub(super) fn answer(
        &mut self,
        vicinity: &Vicinity,
        distances: &[f64],
        scratch: &mut Weights,
        out: &mut Verdicts,
        threads: usize,
    ) {
        // With the paper's two classes known to the compiler, the loops over them go.
        match vicinity.labels.classes() {
            2 => self.answer_among(2, vicinity, distances, scratch, out, threads),
            classes => self.answer_among(classes, vicinity, distances, scratch, out, threads),
        }
    }

    #[inline(always)]
    fn answer_among(
        &mut self,
        classes: usize,
        vicinity: &Vicinity,
        distances: &[f64],
        scratch: &mut Weights,
        out: &mut Verdicts,
        threads: usize,
    ) {
        let labels = &vicinity.labels;
        let (rows, nodes) = (distances.chunks_exact(vicinity.pitch()), classes + vicinity.tau);
        let Weights { similarities, arrivals, conductances } = scratch;
        self.weigh(vicinity, distances, similarities);
        arrivals.resize(rows.len() * nodes, 0.0);
        let weights = similarities.chunks_exact(vicinity.pitch());
        for (arrival, weights) in arrivals.chunks_exact_mut(nodes).zip(weights) {
            let (to_classes, to_window) = arrival.split_at_mut(classes);
            to_window.copy_from_slice(&weights[labels.len()..]);
            if self.join == Join::Window {
                self.pass_window_labels(to_classes, to_window);
            }
        }
        if self.join == Join::Labels {
            labels.sum_by_class(similarities, vicinity.pitch(), arrivals, nodes);
        }

        let (conductances, pitch) = if self.labels_only {
            (arrivals, nodes)
        } else {
            conductances.resize(rows.len() * classes, 0.0);
            self.graph.advance(arrivals, self.fade, conductances, threads);
            (conductances, classes)
        };
        for (index, distances) in rows.enumerate() {
            let conductances = &mut conductances[index * pitch..][..classes];
            if conductances.iter().sum::<f64>() >= LEAST_CONDUCTANCE {
                out.push_slice(Basis::Graph, conductances);
                self.bandwidth.count_answer(None);
            } else {
                labels.push_nearest(distances, out);
                if classes > 0 {
                    self.bandwidth.count_answer(Some(&distances[..labels.len()]));
                }
            }
        }
    }

    /// Admits a labelled point, given its row of distances.
    pub(super) fn label(
        &mut self,
        vicinity: &Vicinity,
        distances: &[f64],
        class: usize,
        scratch: &mut Weights,
    ) {
        self.graph.ensure_classes(class + 1);
        self.weigh(vicinity, distances, &mut scratch.similarities);
        if self.labels_only {
            return;
        }
        if self.fade < 1.0 {
            self.graph.weaken(self.fade);
        }
        let to_window = &mut scratch.similarities[vicinity.labels.len()..][..vicinity.tau];
        if self.join == Join::Labels {
            return self.graph.tie(to_window, class);
        }
        let arrival = &mut scratch.arrivals;
        arrival.resize(self.graph.classes() + vicinity.tau, 0.0);
        // Edges between labelled points are set aside: they change no answer.
        self.pass_window_labels(&mut arrival[..self.graph.classes()], to_window);
        self.graph.tie(to_window, class);
        arrival.fill(0.0);
        self.graph.advance(arrival, 1.0, &mut [], 1);
        self.window_labels.push((0, class));
    }

    /// Cuts a listed label's edges. Star-meshing has mixed them with those of the other labels of its
    /// class, so each node loses the share that the label has in its direct similarity to them all.
    pub(super) fn unlabel(&mut self, vicinity: &Vicinity, listed: usize, class: usize) {
        let gamma = self.bandwidth.present_gamma();
        for age in 0..vicinity.filled {
            let distances = vicinity.distances_to_labels(age);
            self.graph.loosen(age, class, vicinity.labels.share_without(listed, class, &distances, gamma));
            if distances[listed] == 0.0 {
                self.window_labels.retain(|&label| label != (age, class));
            }
        }
    }

    pub(super) fn regroup(&mut self, places: &Places) {
        self.graph.regroup(places);
        self.window_labels.retain_mut(|(_, class)| places[*class].map(|place| *class = place).is_some());
    }

    fn weigh(&mut self, vicinity: &Vicinity, distances: &[f64], out: &mut Vec<f64>) {
        out.resize(distances.len(), 0.0);
        if let Some(gamma) = self.bandwidth.fixed_gamma() {
            return similarities(distances, gamma, out);
        }
        let (pitch, labels) = (vicinity.pitch(), vicinity.labels.len());
        for (row, out) in distances.chunks_exact(pitch).zip(out.chunks_exact_mut(pitch)) {
            let neighbours = match row[labels..].partition_point(|distance| distance.is_finite()) {
                0 => &row[..labels],
                filled => &row[labels..][..filled],
            };
            similarities(row, self.bandwidth.gamma(neighbours), out);
        }
    }

    /// Turns a new point's edges to labelled window points into edges to their classes, and ages them.
    fn pass_window_labels(&mut self, to_classes: &mut [f64], to_window: &mut [f64]) {
        to_classes.fill(0.0);
        self.window_labels.retain_mut(|(age, class)| {
            to_classes[*class] += std::mem::take(&mut to_window[*age]);
            *age += 1;
            *age < to_window.len()
        });
    }
}
