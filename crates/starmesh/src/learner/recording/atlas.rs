//! Labels spread through a graph of a finished recording's stretches, and so reach states that have moved.

use std::ops::Range;

use super::classifier::{Classifier, Place};
use super::cloud::Cloud;
use super::matrix::add_scaled;
use super::ticks::Ticks;
use crate::features::rolling::evenly;
use crate::graph::{Graph, Similarity};
use crate::kernel::with_sixteen;

/// The ticks that make one node, and the fewest from one node to the next.
pub(super) const NODE_TICKS: usize = 16;
pub(super) const NODE_STRIDE: usize = 4;
/// The most marked nodes, and unlabelled ones.
const NODES: [usize; 2] = [256, 768];
const NEIGHBOURS: usize = 12;
/// A walk from the marks goes on with this chance, for at most so many steps.
const ONWARD: f32 = 0.98;
const STEPS: usize = 40;
/// Where less of a class arrives than this share of an even spread, the graph says little.
const FAINT: f32 = 0.3;
/// Its say, against the classifier's.
const WEIGHT: f32 = 0.3;

#[derive(Debug)]
pub(super) struct Atlas {
    nodes: Cloud,
    /// Each node's evidence for each class.
    evidence: Vec<f32>,
    classes: usize,
}

/// The mean of consecutive places.
pub(super) fn pool<'a>(places: impl ExactSizeIterator<Item = &'a Place>) -> Place {
    let (mut mean, share) = (Place::default(), 1.0 / places.len() as f32);
    places.for_each(|place| add_scaled(mean.as_flattened_mut(), share, place.as_flattened()));
    mean
}

impl Atlas {
    /// There is none if the recording is too short to fill a graph.
    pub(super) fn new(classifier: &Classifier, ticks: &Ticks, threads: usize) -> Option<Self> {
        let classes = classifier.classes;
        let mut spans: Vec<Vec<Range<usize>>> = vec![Vec::new(); classes + 1];
        for (run, class) in &ticks.runs {
            let around = |tick: usize| {
                tick.saturating_sub(NODE_TICKS / 2).max(run.start)..run.end.min(tick + NODE_TICKS / 2)
            };
            spans[class.unwrap_or(classes)].extend(run.clone().step_by(NODE_STRIDE).map(around));
        }
        let places: Vec<Place> = (0..ticks.len()).map(|tick| classifier.place(ticks.point(tick))).collect();
        let (mut nodes, mut sources) = (Vec::new(), Vec::new());
        for (class, spans) in spans.iter().enumerate() {
            let chosen =
                evenly(spans.len(), if class < classes { NODES[0].div_ceil(classes) } else { NODES[1] });
            sources.push(nodes.len()..nodes.len() + chosen.len());
            nodes.extend(chosen.map(|at| pool(places[spans[at].clone()].iter())));
        }
        if sources[classes].len() < 4 * NEIGHBOURS {
            return None;
        }
        let nodes: Vec<&[f32]> = nodes.iter().map(|node| node.as_flattened()).collect();
        let (width, points) = (nodes[0].len(), Vec::from_iter(nodes.concat().into_iter().map(f64::from)));
        let graph = Graph::knn(&points, width, NEIGHBOURS, Similarity::Local, threads).ok()?;
        let mut evidence = vec![0.0; nodes.len() * classes];
        let walk = Walk::new(&graph);
        for (class, sources) in sources[..classes].iter().enumerate() {
            for (node, share) in walk.arrivals(sources).into_iter().enumerate() {
                evidence[node * classes + class] = WEIGHT * (share * nodes.len() as f32 + FAINT).ln();
            }
        }
        Some(Self { nodes: Cloud::new(&nodes, width), evidence, classes })
    }

    /// The evidence of the node that is nearest to a pooled place.
    pub(super) fn evidence(&self, place: &Place) -> &[f32] {
        let node = with_sixteen!(|simd| self.nodes.nearest(simd, place.as_flattened()));
        &self.evidence[node * self.classes..][..self.classes]
    }
}

/// Each node's neighbours, with the chance of a step to each.
struct Walk(Vec<Vec<(u32, f32)>>);

impl Walk {
    fn new(graph: &Graph) -> Self {
        let steps = |node: usize| {
            let onward = f64::from(ONWARD) / graph.degree(node).max(f64::MIN_POSITIVE);
            graph.neighbours(node).map(|(to, weight)| (to as u32, (weight * onward) as f32)).collect()
        };
        Self((0..graph.nodes()).map(steps).collect())
    }

    /// For each node, the chance that a walk from it ends at a given one of the sources.
    fn arrivals(&self, sources: &Range<usize>) -> Vec<f32> {
        let start = |node| if sources.contains(&node) { 1.0 / sources.len() as f32 } else { 0.0 };
        let mut shares: Vec<f32> = (0..self.0.len()).map(start).collect();
        for _ in 0..STEPS {
            let onward = |steps: &[(u32, f32)]| {
                steps.iter().map(|&(to, chance)| chance * shares[to as usize]).sum::<f32>()
            };
            shares = self
                .0
                .iter()
                .enumerate()
                .map(|(node, steps)| onward(steps) + (1.0 - ONWARD) * start(node))
                .collect();
        }
        shares
    }
}
