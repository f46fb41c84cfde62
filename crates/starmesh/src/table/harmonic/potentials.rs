//! Each node's potentials, in whole vectors.
//!
//! Past [`MOST_LANES`] classes, a node keeps only its leading ones. Class `c` is on page
//! `c / MOST_LANES`, in lane `c % MOST_LANES`, and each lane holds the strongest of its classes there.

use crate::kernel::{PointSet, vectorised};
use crate::table::graph::Merge;

const LANES: usize = 16;
pub(super) const MOST_LANES: usize = 64;

/// The numbers that a node needs for this many classes.
pub(crate) fn slots(classes: usize) -> usize {
    if classes > MOST_LANES { 2 * MOST_LANES } else { classes.next_multiple_of(LANES) }
}

/// For each node, its lanes' values; and then their pages, if there is more than one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Potentials(pub(super) PointSet);

impl Potentials {
    pub(super) fn is_paged(&self) -> bool {
        self.0.width() > MOST_LANES
    }

    /// Makes room for more nodes or classes.
    pub(crate) fn reshape(&mut self, nodes: usize, classes: usize) {
        self.0.resize(nodes);
        if slots(classes) > self.0.width() {
            let mut wider = PointSet::new(slots(classes));
            wider.resize(nodes);
            for node in 0..nodes {
                wider.point_mut(node)[..self.0.width()].copy_from_slice(self.0.point(node));
            }
            self.0 = wider;
        }
    }

    /// The classes that a node holds, and their potentials. Classes past the last have none.
    pub(crate) fn of(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let (values, pages) = self.0.point(node).split_at(self.0.width().min(MOST_LANES));
        let class = |lane: usize| lane + MOST_LANES * pages.get(lane).map_or(0, |&page| page as usize);
        values.iter().enumerate().map(move |(lane, &value)| (class(lane), value))
    }

    /// The weighted sum of some nodes' potentials, for each of the `classes`.
    pub(crate) fn sum(&self, nodes: impl Iterator<Item = (usize, f32)>, classes: usize, sums: &mut Vec<f32>) {
        sums.clear();
        sums.resize(classes.next_multiple_of(if self.is_paged() { MOST_LANES } else { LANES }), 0.0);
        if self.is_paged() {
            for (node, weight) in nodes {
                self.of(node).for_each(|(class, value)| sums[class] += weight * value);
            }
        } else {
            vectorised(
                #[inline(always)]
                || {
                    for (node, weight) in nodes {
                        let vectors = self.0.point(node).as_chunks::<LANES>().0;
                        for (sums, values) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(vectors) {
                            *sums = std::array::from_fn(|lane| sums[lane] + weight * values[lane]);
                        }
                    }
                },
            );
        }
        sums.truncate(classes);
    }

    /// Gives a node, which may be the next new one, a potential for each class.
    pub(crate) fn set(&mut self, node: usize, potentials: &[f32]) {
        self.0.resize(self.0.len().max(node + 1));
        self.0.point_mut(node).fill(0.0);
        if self.is_paged() {
            potentials.iter().enumerate().for_each(|(class, &value)| self.offer(node, class, value));
        } else {
            self.0.point_mut(node)[..potentials.len()].copy_from_slice(potentials);
        }
    }

    /// Gives a node a class's potential, unless its lane holds a greater one.
    #[inline]
    pub(crate) fn offer(&mut self, node: usize, class: usize, value: f32) {
        let (slots, lane) = (self.0.point_mut(node), class % MOST_LANES);
        if value > slots[lane] {
            slots[lane] = value;
            if let Some(page) = slots.get_mut(MOST_LANES + lane) {
                *page = (class / MOST_LANES) as f32;
            }
        }
    }

    pub(super) fn merge(&mut self, Merge { kept, freed, share }: Merge) {
        // Pages cannot be blended, and the next sweep mends the difference.
        self.0.blend(kept, freed, if self.is_paged() { share.round() } else { share });
    }
}
