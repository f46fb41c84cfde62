//! The stream so far, coarse-grained into a fixed number of centroids, each with its nearest others.
//!
//! A point becomes a node of its own or joins one, whichever adds less to the sum of squared errors
//! (Ward's cost); to make room, the two cheapest neighbours merge. Labels have no say in it.

mod neighbours;
mod order;
mod scan;
mod search;
mod sketches;

pub(super) use neighbours::{LISTED, Nearest, Neighbours};
pub(super) use order::Order;
pub(super) use search::Search;
pub(super) use sketches::Sketches;

use super::scatter::toward;
use super::tuning::tuning;
use crate::kernel::{PointSet, vectorised};

#[derive(Clone, Debug)]
pub(super) struct Graph {
    pub(super) capacity: usize,
    pub(super) centres: PointSet,
    pub(super) sketches: Sketches,
    pub(super) masses: Vec<f32>,
    /// The mean of the numbers of each node's points.
    pub(super) times: Vec<f64>,
    pub(super) neighbours: Neighbours,
    /// The cost of each node's cheapest merge when it was last looked at.
    pub(super) costs: Vec<f32>,
    /// The points so far, and the node that took the latest.
    pub(super) points: u64,
    pub(super) latest: Option<usize>,
    pub(super) order: Order,
}

/// Where a point went.
pub(super) struct Placement {
    pub(super) node: usize,
    /// Whether it made the node, in place of joining it.
    pub(super) is_new: bool,
    /// What made room for it.
    pub(super) merged: Option<Merge>,
}

#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub(super) kept: usize,
    pub(super) freed: usize,
    /// The freed node's share of their mass.
    pub(super) share: f32,
}

impl Graph {
    pub(super) fn new(width: usize, capacity: usize) -> Self {
        Self {
            capacity,
            centres: PointSet::new(width),
            sketches: Sketches::new(width),
            masses: Vec::new(),
            times: Vec::new(),
            neighbours: Neighbours::default(),
            costs: Vec::new(),
            points: 0,
            latest: None,
            order: Order::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.masses.len()
    }

    fn is_full(&self) -> bool {
        self.len() >= self.capacity
    }

    /// Takes in the padded point that was just searched for.
    pub(super) fn add(&mut self, point: &[f32], search: &mut Search) -> Placement {
        if let Some(previous) = self.latest {
            self.order.follow(&search.rough, previous);
        }
        let host = self.cheapest(1.0, &search.nearest);
        let cost = host.map_or(f32::INFINITY, |(_, cost)| cost);
        let pair = if self.is_full() { self.pair_cheaper_than(cost) } else { None };
        let placement = match (pair, host) {
            (Some((kept, freed)), _) => {
                let merged = Some(self.merge(kept, freed, search));
                search.follow_merge(kept, freed, || self.distance(point, kept));
                self.found(freed, point, search);
                Placement { node: freed, is_new: true, merged }
            }
            (None, Some((host, _))) if self.is_full() || cost == 0.0 => {
                self.join(host, point, search);
                Placement { node: host, is_new: false, merged: None }
            }
            (None, _) => {
                let node = self.grow();
                self.found(node, point, search);
                Placement { node, is_new: true, merged: None }
            }
        };
        self.review_cost(placement.node);
        self.latest = Some(placement.node);
        self.points += 1;
        placement
    }

    /// The best of `others` to merge with something of this mass, and Ward's cost of it.
    fn cheapest(&self, mass: f32, others: &Nearest) -> Option<(usize, f32)> {
        let mut best = None;
        for (other, distance) in others.iter() {
            let cost = distance * (mass * self.masses[other] / (mass + self.masses[other]));
            if best.is_none_or(|(_, least)| cost < least) {
                best = Some((other, cost));
            }
        }
        best
    }

    fn review_cost(&mut self, node: usize) -> Option<usize> {
        let best = self.cheapest(self.masses[node], &self.neighbours.of(node));
        self.costs[node] = best.map_or(f32::INFINITY, |(_, cost)| cost);
        best.map(|(partner, _)| partner)
    }

    fn pair_cheaper_than(&mut self, limit: f32) -> Option<(usize, usize)> {
        loop {
            let (node, least) = scan::least_under(&self.costs, limit)?;
            let partner = self.review_cost(node);
            if self.costs[node] <= least {
                return Some((node, partner?));
            }
        }
    }

    /// Adds a node with nothing in it.
    pub(super) fn grow(&mut self) -> usize {
        let node = self.len();
        self.centres.resize(node + 1);
        self.sketches.resize(node + 1);
        self.masses.push(1.0);
        self.times.push(0.0);
        self.neighbours.push(Nearest::NONE);
        self.costs.push(f32::INFINITY);
        node
    }

    /// Makes a free node the point's own.
    fn found(&mut self, node: usize, point: &[f32], search: &Search) {
        let width = self.centres.width();
        self.centres.point_mut(node).copy_from_slice(&point[..width]);
        self.sketches.set(node, &search.sketch);
        (self.masses[node], self.times[node]) = (1.0, self.points as f64);
        self.neighbours.introduce(node, &search.candidates);
        self.neighbours.set(node, search.nearest);
    }

    fn join(&mut self, host: usize, point: &[f32], search: &mut Search) {
        self.masses[host] += 1.0;
        let share = 1.0 / self.masses[host];
        vectorised(
            #[inline(always)]
            || {
                for (centre, value) in self.centres.point_mut(host).iter_mut().zip(point) {
                    *centre = toward(*centre, *value, share);
                }
            },
        );
        self.sketches.shift(host, &search.sketch, share);
        self.times[host] += f64::from(share) * (self.points as f64 - self.times[host]);
        if share > tuning().stir {
            let Search { tied, nearest, .. } = search;
            tied.clear();
            self.neighbours.detach([host; 2], tied);
            tied.extend(nearest.iter().map(|(node, _)| node));
            self.attach(host, search);
        }
    }

    fn merge(&mut self, kept: usize, freed: usize, search: &mut Search) -> Merge {
        self.masses[kept] += self.masses[freed];
        let share = self.masses[freed] / self.masses[kept];
        self.centres.blend(kept, freed, share);
        self.sketches.blend(kept, freed, share);
        self.times[kept] += f64::from(share) * (self.times[freed] - self.times[kept]);
        search.tied.clear();
        self.neighbours.detach([kept, freed], &mut search.tied);
        search.tied.retain(|&node| node != freed);
        self.attach(kept, search);
        self.review_cost(kept);
        Merge { kept, freed, share }
    }

    /// Finds a detached node's neighbours among the nodes that it was tied to, and offers it to them.
    fn attach(&mut self, node: usize, Search { tied, measured, is_tied, .. }: &mut Search) {
        is_tied.resize(self.len(), false);
        is_tied[node] = true;
        tied.retain(|&other| !std::mem::replace(&mut is_tied[other], true));
        tied.iter().chain([&node]).for_each(|&other| is_tied[other] = false);
        self.measure_some(self.centres.padded(node), tied, measured);
        self.neighbours.introduce(node, measured);
        self.neighbours.set(node, Nearest::among(measured));
    }

    /// Mends what the local updates missed: now and then a node finds its neighbours afresh.
    pub(super) fn keep_up(&mut self, search: &mut Search) {
        self.sketches.review(&self.centres, self.points);
        let every = tuning().relist;
        if self.points.is_multiple_of(every) {
            self.relist((self.points / every % self.len() as u64) as usize, search);
        }
    }

    pub(super) fn relist_all(&mut self) {
        let mut search = Search::default();
        (0..self.len()).for_each(|node| self.relist(node, &mut search));
    }

    fn relist(&mut self, node: usize, search: &mut Search) {
        self.search_around(node, search);
        self.neighbours.set(node, search.nearest);
    }

    /// Lets `points` points' worth of time pass.
    pub(super) fn age(&mut self, points: f32) {
        if self.is_full() {
            let kept = (-points / (tuning().mass_memory * self.capacity as f32)).exp();
            self.masses.iter_mut().for_each(|mass| *mass = (*mass * kept).max(1e-6));
            self.costs.iter_mut().for_each(|cost| *cost = (*cost * kept).max(f32::MIN_POSITIVE));
        }
    }

    /// Measures the listed neighbours again, after the centres were moved.
    pub(super) fn remeasure(&mut self) {
        self.sketches.redraw(&self.centres);
        let mut search = Search::default();
        for node in 0..self.len() {
            search.tied.clear();
            search.tied.extend(self.neighbours.of(node).iter().map(|(other, _)| other));
            self.measure_some(self.centres.padded(node), &search.tied, &mut search.candidates);
            self.neighbours.set(node, Nearest::among(&search.candidates));
        }
        self.costs.fill(0.0);
    }
}
