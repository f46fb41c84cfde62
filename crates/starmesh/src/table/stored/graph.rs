//! The graph and its harmonic solution, as a snapshot holds them.

use serde::{Deserialize, Serialize};

use super::are_sizes;
use crate::kernel::Columns;
use crate::limits::{are_coordinates, is_count};
use crate::snapshot::{refill, require};
use crate::table::graph::{Graph, LISTED, Nearest, Order};
use crate::table::harmonic::Harmonic;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredGraph {
    pub(super) nodes: Vec<StoredNode>,
    /// The directions that sketches are taken along, end to end.
    pub(super) basis: Vec<f32>,
    pub(super) points: u64,
    pub(super) latest: Option<usize>,
    pub(super) ranks: [f32; 6],
    pub(super) order: f32,
    pub(super) divisors: Vec<f32>,
    pub(super) contrast: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredNode {
    pub(super) centre: Vec<f32>,
    /// Empty if there is no basis.
    pub(super) sketch: Vec<f32>,
    pub(super) mass: f32,
    pub(super) time: f64,
    /// Those that are not zero, by class.
    pub(super) potentials: Vec<(usize, f32)>,
    pub(super) neighbours: Vec<(usize, f32)>,
    pub(super) cost: f32,
}

impl StoredGraph {
    pub(super) fn of(graph: &Graph, harmonic: &Harmonic) -> Self {
        let sketches = &graph.sketches;
        let node = |node| StoredNode {
            centre: graph.centres.point(node).to_vec(),
            sketch: sketches.columns.point(node).filter(|_| sketches.are_projected()).collect(),
            mass: graph.masses[node],
            time: graph.times[node],
            potentials: harmonic.potentials.of(node).filter(|&(_, value)| value > 0.0).collect(),
            neighbours: graph.neighbours.of(node).iter().collect(),
            cost: graph.costs[node],
        };
        Self {
            nodes: (0..graph.len()).map(node).collect(),
            basis: sketches.basis.save(0..sketches.basis.len()),
            points: graph.points,
            latest: graph.latest,
            ranks: graph.order.ranks,
            order: graph.order.share,
            divisors: harmonic.divisors.clone(),
            contrast: harmonic.contrast,
        }
    }

    pub(super) fn fill(self, graph: &mut Graph, harmonic: &mut Harmonic, classes: usize) -> Option<()> {
        let (len, width) = (self.nodes.len(), graph.centres.width());
        require(is_count(self.points) && len <= graph.capacity + classes)?;
        require(self.latest.is_none_or(|node| node < len) && self.divisors.len() == classes)?;
        require(are_sizes(self.ranks.iter().chain(&self.divisors).chain([&self.contrast])))?;
        require((0.0..=1.0).contains(&self.order) && graph.sketches.could_have(self.basis.len() / width))?;
        graph.sketches.basis.restore(&self.basis, self.basis.len() / width)?;
        if graph.sketches.are_projected() {
            graph.sketches.columns = Columns::new(graph.sketches.basis.len());
        }
        harmonic.potentials.reshape(len, classes);
        self.nodes.into_iter().try_for_each(|node| node.append_to(graph, harmonic, len, classes))?;
        (graph.points, graph.latest) = (self.points, self.latest);
        graph.order = Order { ranks: self.ranks, share: self.order };
        (harmonic.divisors, harmonic.contrast) = (self.divisors, self.contrast);
        Some(())
    }
}

impl StoredNode {
    /// There will be `len` nodes in all.
    fn append_to(self, graph: &mut Graph, harmonic: &mut Harmonic, len: usize, classes: usize) -> Option<()> {
        let node = graph.grow();
        require(are_coordinates(&self.centre) && self.sketch.iter().all(|value| value.abs() < 1e19))?;
        require(self.mass > 0.0 && self.mass < 1e18 && (0.0..1e19).contains(&self.time))?;
        require(self.cost >= 0.0 && self.neighbours.len() <= LISTED)?;
        let mut nearest = Nearest::NONE;
        for (place, &(other, distance)) in self.neighbours.iter().enumerate() {
            require(other < len && other != node && !nearest.nodes.contains(&(other as u16)))?;
            require(are_sizes([&distance]))?;
            (nearest.nodes[place], nearest.distances[place]) = (other as u16, distance);
        }
        for (class, value) in self.potentials {
            require(class < classes && (0.0..1e6).contains(&value))?;
            harmonic.potentials.offer(node, class, value);
        }
        refill(graph.centres.point_mut(node), &self.centre)?;
        graph.sketches.set(node, if graph.sketches.are_projected() { &self.sketch } else { &self.centre });
        graph.neighbours.set(node, nearest);
        (graph.masses[node], graph.times[node], graph.costs[node]) = (self.mass, self.time, self.cost);
        Some(())
    }
}
