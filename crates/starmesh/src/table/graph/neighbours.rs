//! Each node's nearest other nodes, kept up to date as nodes come and merge.

use std::hint::select_unpredictable;

use super::scan;
use crate::kernel::{Sixteen, with_sixteen};

/// How many neighbours a node lists. The graph uses fewer; the rest fill the gaps that merges leave.
pub(crate) const LISTED: usize = scan::LANES;
/// The most candidates that are ranked at once.
const RANKED: usize = 96;
pub(crate) const VACANT: u16 = u16::MAX;

/// Nodes and their squared distances, nearest first. Vacant places come last, infinitely far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub(crate) nodes: [u16; LISTED],
    pub(crate) distances: [f32; LISTED],
}

impl Default for Nearest {
    fn default() -> Self {
        Self::NONE
    }
}

impl Nearest {
    pub(crate) const NONE: Self = Self { nodes: [VACANT; LISTED], distances: [f32::INFINITY; LISTED] };

    /// The nearest of some nodes, given the squared distance to each.
    pub(crate) fn among(candidates: &[(usize, f32)]) -> Self {
        let mut nearest = Self::NONE;
        let (first, rest) = candidates.split_at(candidates.len().min(RANKED));
        with_sixteen!(|simd| {
            match first.len() {
                ..=32 => nearest.fill::<32>(first),
                33..=48 => nearest.fill::<48>(first),
                49..=64 => nearest.fill::<64>(first),
                _ => nearest.fill::<RANKED>(first),
            }
            for &(node, distance) in rest {
                insert(simd, &mut nearest.nodes, &mut nearest.distances, node, distance);
            }
        });
        nearest
    }

    /// Counts how many candidates come before each. That is more work than sorting, but all in vectors.
    #[inline(always)]
    fn fill<const N: usize>(&mut self, candidates: &[(usize, f32)]) {
        // The bits of distances sort as they do.
        let (mut keys, mut ranks) = ([u32::MAX; N], [0u32; N]);
        keys.iter_mut().zip(candidates).for_each(|(key, (_, distance))| *key = distance.to_bits());
        for (_, distance) in candidates {
            for (rank, &key) in ranks.iter_mut().zip(&keys) {
                *rank += u32::from(distance.to_bits() < key);
            }
        }
        let mut places = [(VACANT, f32::INFINITY); LISTED + 1];
        let (len, ranks) = (candidates.len(), &mut ranks[..candidates.len()]);
        // Equal distances share a rank, which shows in the sum.
        if 2 * ranks.iter().sum::<u32>() as usize + len != len * len {
            let mut ties = [0; RANKED];
            for rank in ranks.iter_mut() {
                ties[*rank as usize] += 1;
                *rank += ties[*rank as usize] - 1;
            }
        }
        for (&(node, distance), &rank) in candidates.iter().zip(&*ranks) {
            places[LISTED.min(rank as usize)] = (node as u16, distance);
        }
        self.nodes = std::array::from_fn(|place| places[place].0);
        self.distances = std::array::from_fn(|place| places[place].1);
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        let places = self.nodes.into_iter().zip(self.distances);
        places.take_while(|&(node, _)| node != VACANT).map(|(node, distance)| (node.into(), distance))
    }

    /// The squared distance that takes in `count` neighbours, or all if there are fewer. Never zero.
    #[inline]
    pub(crate) fn radius(&self, count: usize) -> f32 {
        radius(&self.distances, count)
    }
}

#[inline(always)]
fn radius(distances: &[f32; LISTED], count: usize) -> f32 {
    let farthest = distances[..count].iter().rfind(|distance| distance.is_finite());
    farthest.map_or(f32::INFINITY, |distance| distance.max(f32::MIN_POSITIVE))
}

/// A [`Nearest`] for each node, laid out so that all can be searched at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Neighbours {
    nodes: Vec<[u16; LISTED]>,
    distances: Vec<[f32; LISTED]>,
}

impl Neighbours {
    #[inline]
    pub(crate) fn of(&self, node: usize) -> Nearest {
        Nearest { nodes: self.nodes[node], distances: self.distances[node] }
    }

    /// See [`Nearest::radius`].
    #[inline]
    pub(crate) fn radius(&self, node: usize, count: usize) -> f32 {
        radius(&self.distances[node], count)
    }

    pub(crate) fn push(&mut self, nearest: Nearest) {
        self.nodes.push(nearest.nodes);
        self.distances.push(nearest.distances);
    }

    pub(crate) fn set(&mut self, node: usize, nearest: Nearest) {
        (self.nodes[node], self.distances[node]) = (nearest.nodes, nearest.distances);
    }

    /// Offers a new node to some others, given its squared distance to each.
    pub(crate) fn introduce(&mut self, node: usize, others: &[(usize, f32)]) {
        with_sixteen!(|simd| for &(other, distance) in others {
            if distance < self.distances[other][LISTED - 1] {
                insert(simd, &mut self.nodes[other], &mut self.distances[other], node, distance);
            }
        });
    }

    /// Takes two nodes, or one given twice, out of every list, and empties their own. Adds the nodes
    /// that they were tied to to `former`.
    pub(crate) fn detach(&mut self, pair: [usize; 2], former: &mut Vec<usize>) {
        let (start, gone) = (former.len(), pair.map(|node| node as u16));
        scan::lists_holding(&self.nodes, gone, former);
        with_sixteen!(|simd| for node in gone {
            for &other in &former[start..] {
                remove(simd, &mut self.nodes[other], &mut self.distances[other], node);
            }
        });
        for node in pair {
            former.extend(self.of(node).iter().map(|(other, _)| other));
            self.set(node, Nearest::NONE);
        }
    }
}

/// Nothing branches on the place, which could not be predicted.
#[inline(always)]
fn insert(
    simd: impl Sixteen,
    nodes: &mut [u16; LISTED],
    distances: &mut [f32; LISTED],
    node: usize,
    distance: f32,
) {
    let (old, new) = (*distances, simd.everywhere(distance));
    let place = simd.at_most(old, new).trailing_ones() as u16;
    *distances = simd.greater(moved_back(old, 0.0), simd.lesser(old, new));
    let (old, moved) = (*nodes, moved_back(*nodes, VACANT));
    *nodes = std::array::from_fn(|at| {
        let other = select_unpredictable((at as u16) < place, old[at], moved[at]);
        select_unpredictable(at as u16 == place, node as u16, other)
    });
}

/// Takes a node out of a list, if it is there.
#[inline(always)]
fn remove(simd: impl Sixteen, nodes: &mut [u16; LISTED], distances: &mut [f32; LISTED], node: u16) {
    let places = nodes.iter().zip(0..).map(|(&own, at)| select_unpredictable(own == node, at, LISTED as u16));
    let place = places.fold(u16::MAX, u16::min);
    let (old, moved) = (*nodes, moved_up(*nodes, VACANT));
    *nodes = std::array::from_fn(|at| select_unpredictable((at as u16) < place, old[at], moved[at]));
    let (places, place) = (std::array::from_fn(|at| at as f32), simd.everywhere(place.into()));
    *distances = simd.if_less(places, place, *distances, moved_up(*distances, f32::INFINITY));
}

#[inline(always)]
fn moved_back<T: Copy>(list: [T; LISTED], first: T) -> [T; LISTED] {
    let mut moved = [first; LISTED];
    moved[1..].copy_from_slice(&list[..LISTED - 1]);
    moved
}

#[inline(always)]
fn moved_up<T: Copy>(list: [T; LISTED], last: T) -> [T; LISTED] {
    let mut moved = [last; LISTED];
    moved[..LISTED - 1].copy_from_slice(&list[1..]);
    moved
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn the_nearest_are_the_start_of_a_stable_sort(distances in prop::collection::vec(0..40u8, 0..200)) {
            let distances: Vec<f32> = distances.into_iter().map(f32::from).collect();
            let mut sorted: Vec<_> = distances.iter().copied().enumerate().collect();
            let mut places = Vec::new();
            scan::places_at_most(&distances, scan::bound_on_least(&distances), &mut places);
            let candidates: Vec<_> = places.into_iter().map(|place| sorted[place]).collect();
            sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
            sorted.truncate(LISTED);
            prop_assert_eq!(Nearest::among(&candidates).iter().collect::<Vec<_>>(), sorted);
        }
    }
}
