//! The labelled points, kept apart from the graph so that any of them can be taken back.
//!
//! Each is tied to the node nearest to it, its host. Past their budget, the older labels of a class
//! merge by Ward's cost.

use super::graph::{Graph, Placement};
use super::tuning::tuning;
use crate::kernel::{PointSet, one_to_many};
use crate::regrouping::{Places, count_after};

/// A class's labels fade once in this many new ones.
const FADE: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub(super) class: u16,
    /// How many labels it stands for, after fading.
    pub(super) count: f32,
    /// How many labels were given before it, and how many points had come.
    pub(super) serial: u64,
    pub(super) arrived: u64,
    /// The number of its point in the stream, if it has a place there.
    pub(super) time: Option<u64>,
    /// The nearest node, and the squared distance to it.
    pub(super) host: Option<(usize, f32)>,
    /// The chance that it is right, by the other labels.
    pub(super) trust: f32,
    /// The cost of its cheapest merge when it was last looked at.
    pub(super) cost: f32,
}

impl Label {
    pub(super) fn new(class: usize, serial: u64, arrived: u64, time: Option<u64>) -> Self {
        Self { class: class as u16, count: 1.0, serial, arrived, time, host: None, trust: 1.0, cost: 0.0 }
    }

    pub(super) fn class(&self) -> usize {
        self.class.into()
    }

    /// How many right labels it may be taken for.
    pub(super) fn weight(&self) -> f32 {
        self.count * self.trust
    }

    pub(super) fn is_doubted(&self) -> bool {
        self.trust <= tuning().doubted
    }

    /// What its squared distances are multiplied by, since a doubted label counts as farther.
    pub(super) fn remoteness(&self) -> f32 {
        1.0 + tuning().remoteness * (1.0 - self.trust)
    }

    /// Whether both are points of one range.
    pub(super) fn came_with(&self, other: &Self) -> bool {
        (self.class, self.arrived, self.time, other.time) == (other.class, other.arrived, None, None)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Labels {
    pub(super) capacity: usize,
    /// In no order.
    pub(super) list: Vec<Label>,
    pub(super) points: PointSet,
    /// How many labels each class has. One whose window has not filled yet has none.
    pub(super) counts: Vec<f32>,
    /// How many labels were ever given.
    pub(super) given: u64,
}

impl Labels {
    pub(super) fn new(width: usize, capacity: usize) -> Self {
        Self { capacity, list: Vec::new(), points: PointSet::new(width), counts: Vec::new(), given: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn classes(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn iter(&self) -> std::slice::Iter<'_, Label> {
        self.list.iter()
    }

    /// A copy with only some of the labels, and all the classes.
    pub(super) fn such_as(&self, is_kept: impl Fn(&Label) -> bool) -> Self {
        let (counts, given) = (vec![0.0; self.classes()], self.given);
        let mut some = Self { counts, given, ..Self::new(self.points.width(), self.capacity) };
        for (index, label) in self.iter().enumerate().filter(|(_, label)| is_kept(label)) {
            some.push(*label, self.points.point(index));
        }
        some
    }

    /// The labels' places, oldest first.
    pub(super) fn in_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.list.len()).collect();
        order.sort_by_cached_key(|&index| self.list[index].serial);
        order
    }

    /// The squared distance from a padded point to every label.
    pub(super) fn measure(&self, point: &[f32], distances: &mut Vec<f32>) {
        distances.resize(self.list.len(), 0.0);
        one_to_many(point, &self.points, distances);
    }

    /// Whether a new label is a fair test: its class and another are known, and no point of its range is.
    pub(super) fn can_foretell(&self, label: &Label) -> bool {
        self.counts.get(label.class()).is_some_and(|&count| count > 0.0)
            && self.iter().any(|other| other.class != label.class)
            && !self.iter().any(|other| label.came_with(other))
    }

    pub(super) fn add(&mut self, label: Label, point: &[f32]) {
        while self.list.len() >= self.capacity && self.condense() {}
        self.push(label, point);
        self.given += 1;
        if self.list.len() >= self.capacity && self.given.is_multiple_of(FADE) {
            self.fade(label.class);
        }
    }

    /// Adds a label as it is.
    pub(super) fn push(&mut self, label: Label, point: &[f32]) {
        self.points.resize(self.list.len() + 1);
        self.points.point_mut(self.list.len()).copy_from_slice(point);
        self.list.push(label);
        self.counts.resize(self.classes().max(label.class() + 1), 0.0);
        self.counts[label.class()] += label.count;
    }

    fn remove(&mut self, index: usize) {
        self.list.swap_remove(index);
        self.points.swap_remove(index);
    }

    fn recount(&mut self) {
        self.counts.fill(0.0);
        self.list.iter().for_each(|label| self.counts[label.class()] += label.count);
    }

    /// Merges the cheapest two labels of a class, and says whether there were any. The newest
    /// are spared if others will do, since they are the likeliest to be taken back.
    fn condense(&mut self) -> bool {
        let newest = self.given.saturating_sub(self.capacity as u64 / 4);
        self.merge_before(newest) || self.merge_before(self.given)
    }

    fn merge_before(&mut self, serial: u64) -> bool {
        let mut distances = Vec::new();
        loop {
            let older = || self.iter().enumerate().filter(|(_, label)| label.serial < serial);
            let cheapest = older().min_by_key(|(_, label)| label.cost.to_bits());
            let Some((kept, &label)) = cheapest.filter(|(_, label)| label.cost.is_finite()) else {
                return false;
            };
            self.measure(self.points.padded(kept), &mut distances);
            let partners = older().filter(|&(index, other)| index != kept && other.class == label.class);
            let ward = |other: &Label| label.count * other.count / (label.count + other.count);
            let costs = partners.map(|(index, other)| (index, distances[index] * ward(other)));
            let partner = costs.min_by_key(|(_, cost)| cost.to_bits());
            self.list[kept].cost = partner.map_or(f32::INFINITY, |(_, cost)| cost);
            if let Some((freed, _)) = partner.filter(|&(_, cost)| cost <= label.cost) {
                self.merge(kept, freed);
                return true;
            }
        }
    }

    fn merge(&mut self, kept: usize, freed: usize) {
        let (a, b) = (self.list[kept], self.list[freed]);
        let count = a.count + b.count;
        self.points.blend(kept, freed, b.count / count);
        self.list[kept] = Label {
            count,
            time: a.time.max(b.time),
            host: if a.count < b.count { b.host } else { a.host },
            trust: (a.weight() + b.weight()) / count,
            cost: a.cost,
            ..if a.serial < b.serial { b } else { a }
        };
        self.remove(freed);
    }

    /// Lets a class's old labels give way to its new ones.
    fn fade(&mut self, class: u16) {
        let kept = (-(FADE as f32) / (tuning().label_memory * self.capacity as f32)).exp();
        for index in (0..self.list.len()).rev() {
            let label = &mut self.list[index];
            if label.class == class {
                label.count *= kept;
                if label.count < tuning().least_label {
                    self.remove(index);
                }
            }
        }
        self.recount();
    }

    /// Takes a point out of the nearest label of its class, and gives the serial that that had.
    pub(super) fn take_back(&mut self, point: &[f32], class: usize, distances: &mut Vec<f32>) -> Option<u64> {
        let index = self.nearest_of(point, class, distances)?;
        let Label { count, serial, .. } = self.list[index];
        if count < 1.5 {
            self.remove(index);
        } else {
            let mean = self.points.point_mut(index).iter_mut();
            mean.zip(point).for_each(|(mean, value)| *mean += (*mean - value) / (count - 1.0).max(1.0));
            self.list[index].count -= 1.0;
        }
        self.recount();
        Some(serial)
    }

    /// The place of the class's label that is nearest to a padded point; the newest, of equals.
    pub(super) fn nearest_of(&self, point: &[f32], class: usize, distances: &mut Vec<f32>) -> Option<usize> {
        self.measure(point, distances);
        let of_class = (0..self.list.len()).filter(|&index| self.list[index].class() == class);
        of_class.min_by_key(|&index| (distances[index].to_bits(), u64::MAX - self.list[index].serial))
    }

    /// Moves each class to its place, or drops its labels if it has none.
    pub(super) fn regroup(&mut self, places: &Places) {
        for index in (0..self.list.len()).rev() {
            match places[self.list[index].class()] {
                Some(place) => (self.list[index].class, self.list[index].cost) = (place as u16, 0.0),
                None => self.remove(index),
            }
        }
        self.counts.resize(count_after(places, self.classes()), 0.0);
        self.recount();
    }

    /// Keeps each label with its nearest node, after the graph took a point at these `distances`.
    pub(super) fn follow(&mut self, graph: &Graph, placement: &Placement, distances: &[f32]) {
        let Placement { node, is_new, merged } = *placement;
        for (index, (label, &distance)) in self.list.iter_mut().zip(distances).enumerate() {
            let point = || self.points.padded(index);
            match (label.host, merged) {
                (Some((host, _)), Some(merge)) if host == merge.kept || host == merge.freed => {
                    label.host = graph.nearest_around(point(), merge.kept);
                }
                (Some((host, _)), _) if host == node => {
                    label.host = Some((node, graph.distance(point(), node)))
                }
                _ => {}
            }
            if is_new && label.host.is_none_or(|(_, to_host)| distance < to_host) {
                label.host = Some((node, distance));
            }
        }
    }

    /// Finds the hosts again, after the points and the nodes were moved.
    pub(super) fn remeasure(&mut self, graph: &Graph) {
        for (index, label) in self.list.iter_mut().enumerate() {
            label.host =
                label.host.and_then(|(host, _)| graph.nearest_around(self.points.padded(index), host));
            label.cost = 0.0;
        }
    }
}
