//! The temporal vicinity graph of an endless stream, kept in fixed memory.

use super::error::{GraphError, require, within};
use crate::kernel::{Eviction, Triangle};
use crate::limits::{MAX_CLASSES, MAX_TAU};
use crate::regrouping::{Places, count_after, regrouped};

/// A node with less weight than this to the classes may have lost most of it to underflow.
pub(crate) const LEAST_CONDUCTANCE: f64 = 1e-290;
/// Leaves room to add up weights without overflow.
const MAX_WEIGHT: f64 = 1e100;

/// Algorithm TLP (Wagner et al. 2018) for any similarity: you supply each new node's weights.
///
/// It holds the last `tau` unlabelled nodes and one node a class. Older nodes are star-meshed into
/// those, so each answer is the harmonic solution on the graph of the whole stream (Theorem 5.3).
///
/// ```
/// use starmesh::graph::TemporalGraph;
///
/// let mut graph = TemporalGraph::new(1)?;
/// graph.push_unlabelled(&[], &[3.0, 1.0])?;
/// graph.push_unlabelled(&[1.0], &[])?;
/// // Its only path to the classes runs through a node that has left the window.
/// let scores = graph.push_unlabelled(&[1.0], &[])?;
/// assert_eq!(scores, Some(vec![0.75, 0.25]));
/// # Ok::<(), starmesh::graph::GraphError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TemporalGraph {
    edges: Triangle,
    eviction: Eviction,
    /// How many places of the window hold a node.
    filled: usize,
}

impl TemporalGraph {
    /// An empty graph whose window holds `tau` nodes.
    pub fn new(tau: usize) -> Result<Self, GraphError> {
        require(tau > 0, "tau", "at least 1")?;
        within("tau", tau, MAX_TAU, "each node costs tau^3 / 6 steps")?;
        Ok(Self::with_eviction(tau, Eviction::StarMesh))
    }

    /// Adds an unlabelled node, and returns its harmonic solution: one score a class, summing to 1.
    /// That is `None` if it has no path to a label, or only paths that weigh under 1e-290 together.
    ///
    /// `to_window` has its weights to the previous unlabelled nodes, newest first, and `to_classes`
    /// the sum of its weights to the labelled nodes of each class. Weights left off the end are zero.
    pub fn push_unlabelled(
        &mut self,
        to_window: &[f64],
        to_classes: &[f64],
    ) -> Result<Option<Vec<f64>>, GraphError> {
        self.check(to_window, to_classes.len())?;
        check_weights(to_classes)?;
        self.ensure_classes(to_classes.len());
        let classes = self.classes();
        let mut arrival = vec![0.0; classes + self.edges.tau()];
        arrival[..to_classes.len()].copy_from_slice(to_classes);
        arrival[classes..][..to_window.len()].copy_from_slice(to_window);
        let mut conductances = vec![0.0; classes];
        self.advance(&arrival, 1.0, &mut conductances, 1);
        let total: f64 = conductances.iter().sum();
        Ok((total >= LEAST_CONDUCTANCE).then(|| conductances.iter().map(|own| own / total).collect()))
    }

    /// Adds a labelled node, with its weights to the previous unlabelled nodes, newest first.
    /// Classes are numbered from 0, and may first appear at any time.
    pub fn push_labelled(&mut self, to_window: &[f64], class: usize) -> Result<(), GraphError> {
        self.check(to_window, class.saturating_add(1))?;
        self.tie(to_window, class);
        Ok(())
    }

    /// Multiplies every edge so far by `factor`, from 0 to 1, as section 5.1 of the paper allows.
    pub fn fade(&mut self, factor: f64) -> Result<(), GraphError> {
        require((0.0..=1.0).contains(&factor), "factor", "from 0 to 1")?;
        self.weaken(factor);
        Ok(())
    }

    fn check(&self, to_window: &[f64], classes: usize) -> Result<(), GraphError> {
        within("the number of window weights", to_window.len(), self.filled, "give one for each node there")?;
        within("the number of classes", classes, MAX_CLASSES, "number them from 0")?;
        check_weights(to_window)
    }

    pub(crate) fn with_eviction(tau: usize, eviction: Eviction) -> Self {
        Self { edges: Triangle::new(tau, 0), eviction, filled: 0 }
    }

    pub(crate) fn classes(&self) -> usize {
        self.edges.classes()
    }

    pub(crate) fn ensure_classes(&mut self, classes: usize) {
        if classes > self.classes() {
            self.replace_classes(classes, <[f64]>::to_vec);
        }
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        self.replace_classes(count_after(places, self.classes()), |ties| regrouped(places, ties));
    }

    /// `convert` gives a node's edges to the first of the new classes, from those to the old ones.
    fn replace_classes(&mut self, classes: usize, convert: impl Fn(&[f64]) -> Vec<f64>) {
        let mut new = Triangle::new(self.edges.tau(), classes);
        for age in 0..self.edges.tau() {
            let (to_classes, to_window) = self.edges.edges(age).split_at(self.classes());
            let to_classes = convert(to_classes);
            new.edges_mut(age)[..to_classes.len()].copy_from_slice(&to_classes);
            new.edges_mut(age)[classes..].copy_from_slice(to_window);
        }
        self.edges = new;
    }

    /// Multiplies one node's edge to a class.
    pub(crate) fn loosen(&mut self, age: usize, class: usize, factor: f64) {
        self.edges.edges_mut(age)[class] *= factor;
    }

    /// Merges a labelled node into its class's node (Claim B.1).
    pub(crate) fn tie(&mut self, to_window: &[f64], class: usize) {
        self.ensure_classes(class + 1);
        for (age, weight) in to_window.iter().enumerate() {
            self.edges.edges_mut(age)[class] += weight;
        }
    }

    pub(crate) fn weaken(&mut self, factor: f64) {
        for age in 0..self.edges.tau() {
            self.edges.edges_mut(age).iter_mut().for_each(|edge| *edge *= factor);
        }
    }

    /// See [`Triangle::advance`].
    pub(crate) fn advance(&mut self, arrivals: &[f64], fade: f64, conductances: &mut [f64], threads: usize) {
        let tau = self.edges.tau();
        self.filled = tau.min(self.filled + arrivals.len() / (self.classes() + tau));
        self.edges.advance(arrivals, self.eviction, fade, conductances, threads);
    }

    /// Each window node's edges to the classes and to the newer nodes, newest node first.
    pub(crate) fn weights(&self) -> Vec<f64> {
        (0..self.edges.tau()).flat_map(|age| self.edges.edges(age)).copied().collect()
    }

    /// Takes back what [`weights`](Self::weights) gave, if it fits.
    pub(crate) fn restore(&mut self, mut weights: &[f64], filled: usize) -> Option<()> {
        check_weights(weights).ok()?;
        for age in 0..self.edges.tau() {
            let edges = self.edges.edges_mut(age);
            edges.copy_from_slice(weights.split_off(..edges.len())?);
        }
        self.filled = filled;
        weights.is_empty().then_some(())
    }
}

fn check_weights(weights: &[f64]) -> Result<(), GraphError> {
    require(weights.iter().all(|weight| (0.0..=MAX_WEIGHT).contains(weight)), "a weight", "from 0 to 1e100")
}
