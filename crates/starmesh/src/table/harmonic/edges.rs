//! The weights of the graph's edges, and of those that tie the labels' hosts to their classes.

use super::GROUND;
use crate::kernel::vectorised;
use crate::table::graph::{Graph, LISTED};
use crate::table::labels::Labels;
use crate::table::tuning::tuning;

/// Each node's edges, as shares of all that pulls on it. It is scratch, made for each relaxation.
#[derive(Default)]
pub(crate) struct Edges {
    pub(super) ends: Vec<usize>,
    pub(super) by_node: Vec<(u32, f32)>,
    radii: Vec<f32>,
    list: Vec<(u16, u16, f32)>,
    /// For each node, the sum of its edges to other nodes, and how many labels it hosts.
    degrees: Vec<f32>,
    hosted: Vec<f32>,
}

/// How many neighbours a node has in a graph of this size.
pub(crate) fn degree(nodes: usize) -> usize {
    (2 + nodes / tuning().nodes_a_neighbour).min(tuning().neighbours)
}

/// Nearly `exp(-8 ratio)` for near nodes, with a tail that keeps a far one attached.
#[inline(always)]
pub(crate) fn similarity(ratio: f32) -> f32 {
    (1.0 / (1.0 + tuning().sharpness * ratio.min(64.0))).powi(16)
}

/// How firmly a label is tied to a host this far away: fully, if it is inside the host's neighbourhood.
pub(super) fn attachment(graph: &Graph, host: usize, distance: f32) -> f32 {
    similarity((distance / graph.neighbours.radius(host, degree(graph.len())) - 1.0).max(0.0))
}

impl Edges {
    /// Each node's edges are padded to a multiple of this.
    pub(super) const GROUP: usize = 4;

    pub(super) fn weigh(&mut self, graph: &Graph, labels: &Labels) {
        vectorised(
            #[inline(always)]
            || self.join_nodes(graph),
        );
        self.tie_labels(graph, labels);
        self.group_by_node();
    }

    /// The weight of the edges between nodes of different classes.
    pub(super) fn cut(&self, classes: &[u8]) -> f32 {
        let crossing = self.list.iter().filter(|&&(node, other, _)| {
            classes.get(usize::from(other)).is_some_and(|&class| class != classes[usize::from(node)])
        });
        crossing.map(|&(.., weight)| weight).sum()
    }

    /// An edge's bandwidth is the smaller of its ends' neighbourhoods, so an outlier bridges nothing.
    #[inline(always)]
    fn join_nodes(&mut self, graph: &Graph) {
        let (len, count) = (graph.len(), degree(graph.len()));
        self.radii.clear();
        self.radii.extend((0..len).map(|node| graph.neighbours.radius(node, count)));
        self.degrees.clear();
        self.degrees.resize(len, GROUND);
        self.list.resize(2 * len * count, (0, 0, 0.0));
        let mut listed = 0;
        for node in 0..len {
            let nearest = graph.neighbours.of(node);
            let (mut radii, mut weights) = ([f32::INFINITY; LISTED], [0.0; LISTED]);
            for (radius, (other, _)) in radii.iter_mut().zip(nearest.iter().take(count)) {
                *radius = self.radii[other];
            }
            for place in 0..LISTED {
                weights[place] = similarity(nearest.distances[place] / self.radii[node].min(radii[place]));
            }
            let mut own = 0.0;
            for (place, (other, distance)) in nearest.iter().take(count).enumerate() {
                // Without a branch, which could not be predicted: a mutual edge's reverse is written over.
                let is_mutual = usize::from(distance <= radii[place]);
                let weight = weights[place] * [tuning().one_sided, 1.0][is_mutual];
                self.list[listed] = (node as u16, other as u16, weight);
                self.list[listed + 1] = (other as u16, node as u16, weight);
                listed += 2 - is_mutual;
                own += weight;
                self.degrees[other] += [weight, 0.0][is_mutual];
            }
            self.degrees[node] += own;
        }
        self.list.truncate(listed);
    }

    /// A host is pulled toward a potential of 1, or less if its neighbours host more labels: a stray
    /// wrong label must not count as much as a hundred right ones. Leaves `degrees` as the reciprocal
    /// of all that pulls on each node.
    fn tie_labels(&mut self, graph: &Graph, labels: &Labels) {
        let ties = || {
            labels.iter().filter_map(|label| {
                let (host, distance) = label.host?;
                Some((
                    host,
                    label.class(),
                    label.weight() * label.trust * attachment(graph, host, distance),
                    label.trust,
                ))
            })
        };
        self.hosted.clear();
        self.hosted.resize(graph.len(), 0.0);
        ties().for_each(|(host, _, weight, _)| self.hosted[host] += weight);
        let pull = |hosted: f32| tuning().pull * hosted.min(1.0);
        for (host, class, weight, trust) in ties().filter(|&(.., weight, _)| weight > 1e-12) {
            let (hosted, nearest) = (self.hosted[host], graph.neighbours.of(host));
            let around: f32 = nearest.iter().map(|(other, _)| self.hosted[other]).sum();
            let share = trust * weight / hosted.max(around / nearest.iter().count().max(1) as f32);
            let vertex = (graph.len() + class) as u16;
            self.list.push((host as u16, vertex, self.degrees[host] * pull(hosted) * share));
        }
        for (degree, &hosted) in self.degrees.iter_mut().zip(&self.hosted) {
            *degree = 1.0 / (*degree * (1.0 + tuning().leak + pull(hosted)));
        }
    }

    /// A counting sort, with edges of no weight as padding.
    fn group_by_node(&mut self) {
        self.ends.clear();
        self.ends.resize(self.degrees.len(), 0);
        self.list.iter().for_each(|&(node, ..)| self.ends[usize::from(node)] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            let count = *end;
            start += count.next_multiple_of(Self::GROUP);
            *end = start - count;
        }
        self.by_node.clear();
        self.by_node.resize(start, (0, 0.0));
        for &(node, other, weight) in &self.list {
            let end = &mut self.ends[usize::from(node)];
            self.by_node[*end] = (other.into(), weight * self.degrees[usize::from(node)]);
            *end += 1;
        }
    }
}
