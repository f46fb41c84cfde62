//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) on the frames' contexts.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{PHASES, Point, Sample, Source};
use crate::kernel::{LANES, Lanes, Sixteen, with_sixteen};
use crate::matrix::Matrix;

/// So many trees are walked in step, so that none waits for its own memory.
const ABREAST: usize = 8;
/// About how many samples one tree draws, and how many of a node's are looked at to choose its split.
const DRAWN: f32 = 1500.0;
const LOOKED_AT: usize = 128;
/// A threshold is drawn between the least and the greatest of so many values.
const ENDS: usize = 4;
/// A split is the best of so many times sixteen.
const TRIES: usize = 2;

/// A point goes to the node `next`, or past the threshold to the one after. A leaf leads to itself.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    feature: u32,
    threshold: f32,
    next: u32,
    /// Where a leaf's shares start. They end with the first that has no weight.
    shares: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Forest {
    /// The roots come first.
    nodes: Vec<Node>,
    trees: usize,
    /// Labels and their weights, which come to 1 over all trees.
    shares: Vec<(u32, f32)>,
}

/// A sample that a tree has drawn. A node's are kept in the order of their labels.
#[derive(Clone, Copy, Default)]
struct Drawn {
    place: u32,
    label: u32,
    weight: f32,
}

struct Grower {
    /// The samples' features, shuffled, so that any sixteen in a row are a random draw.
    table: Matrix,
    /// The feature in each of its columns. Each is there as often as it is relevant.
    features: Vec<u32>,
    fewest: usize,
    random: Pcg64Mcg,
    seen: Vec<Drawn>,
}

impl Forest {
    /// At least so many `trees`, whose leaves have at least `fewest` samples.
    pub(crate) fn grow(
        contexts: &Matrix,
        relevance: &[f32],
        samples: &[Sample],
        trees: usize,
        fewest: usize,
        seed: u64,
    ) -> Self {
        let mut samples = samples.to_vec();
        samples.sort_by_cached_key(Sample::label);
        let mut grower = Grower::new(contexts, relevance, &samples, fewest, seed);
        let trees = trees.next_multiple_of(ABREAST);
        let mut forest = Self { nodes: vec![Node::default(); trees], trees, shares: Vec::new() };
        let per_weight = DRAWN / samples.iter().map(|sample| sample.weight).sum::<f32>();
        for root in 0..trees {
            let draw = |(place, sample): (u32, &Sample)| {
                let chance = (sample.weight * per_weight).min(1.0);
                let drawn = Drawn { place, label: sample.label() as u32, weight: sample.weight / chance };
                (grower.random.random::<f32>() < chance).then_some(drawn)
            };
            let mut drawn: Vec<_> = (0..).zip(&samples).filter_map(draw).collect();
            forest.grow_tree(root, &mut drawn, &mut grower);
        }
        forest
    }

    fn grow_tree(&mut self, root: usize, drawn: &mut [Drawn], grower: &mut Grower) {
        let mut above = vec![Drawn::default(); drawn.len()];
        let mut open = vec![(root, drawn)];
        while let Some((node, own)) = open.pop() {
            let Some((column, threshold)) = grower.best_split(own) else {
                self.nodes[node] = self.leaf(node, own);
                continue;
            };
            let mut counts = [0; 2];
            for at in 0..own.len() {
                let (sample, is_above) =
                    (own[at], grower.table.row(own[at].place as usize)[column] > threshold);
                (own[counts[0]], above[counts[1]]) = (sample, sample);
                counts = [counts[0] + usize::from(!is_above), counts[1] + usize::from(is_above)];
            }
            let (low, high) = own.split_at_mut(counts[0]);
            high.copy_from_slice(&above[..counts[1]]);
            let next = self.nodes.len();
            self.nodes[node] =
                Node { feature: grower.features[column], threshold, next: next as u32, shares: 0 };
            self.nodes.extend([Node::default(); 2]);
            open.extend([(next, low), (next + 1, high)]);
        }
    }

    fn leaf(&mut self, node: usize, own: &[Drawn]) -> Node {
        let (start, total) = (self.shares.len(), weight_of(own) * self.trees as f32);
        self.shares.extend(
            own.chunk_by(|a, b| a.label == b.label).map(|run| (run[0].label, weight_of(run) / total)),
        );
        self.shares.push((0, 0.0));
        Node { feature: 0, threshold: f32::INFINITY, next: node as u32, shares: start as u32 }
    }

    fn vote(&self, context: &[f32], chances: &mut [f32]) {
        for first in (0..self.trees).step_by(ABREAST) {
            let mut walks: [u32; ABREAST] = std::array::from_fn(|tree| (first + tree) as u32);
            loop {
                let mut moved = 0;
                for at in &mut walks {
                    let node = &self.nodes[*at as usize];
                    moved |= node.next ^ *at;
                    *at = node.next + u32::from(context[node.feature as usize] > node.threshold);
                }
                if moved == 0 {
                    break;
                }
            }
            for leaf in walks {
                let shares = self.shares[self.nodes[leaf as usize].shares as usize..].iter();
                shares
                    .take_while(|(_, share)| *share > 0.0)
                    .for_each(|&(label, share)| chances[label as usize] += share);
            }
        }
    }
}

fn weight_of(samples: &[Drawn]) -> f32 {
    samples.iter().map(|sample| sample.weight).sum()
}

impl Grower {
    fn new(contexts: &Matrix, relevance: &[f32], samples: &[Sample], fewest: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let columns = contexts.width.max(4 * LANES) as f32;
        let (per_relevance, mut owed, mut features) =
            (columns / relevance.iter().sum::<f32>(), random.random::<f32>(), Vec::new());
        for (feature, relevance) in (0..).zip(relevance) {
            owed += relevance * per_relevance;
            features.extend(std::iter::repeat_n(feature, owed as usize));
            owed = owed.fract();
        }
        features.shuffle(&mut random);
        // So that the first are drawn as often as the others.
        features.extend_from_within(..LANES - 1);
        let mut table = Matrix::with_capacity(samples.len(), features.len());
        for context in samples.iter().map(|sample| contexts.row(sample.frame)) {
            table.values.extend(features.iter().map(|&feature| context[feature as usize]));
        }
        Self { table, features, fewest, random, seen: Vec::new() }
    }

    /// The column and threshold of the best of some random splits, if any will do.
    fn best_split(&mut self, own: &[Drawn]) -> Option<(usize, f32)> {
        if own.len() < 2 * self.fewest || own[0].label == own[own.len() - 1].label {
            return None;
        }
        let seen = if own.len() > LOOKED_AT {
            let offset = self.random.random_range(0..own.len());
            self.seen.clear();
            self.seen.extend((0..LOOKED_AT).map(|at| own[(at * own.len() + offset) / LOOKED_AT]));
            &self.seen
        } else {
            own
        };
        let fewest = (self.fewest * seen.len()).div_ceil(own.len()) as f32;
        let (mut best, mut purest) = (None, 0.0);
        with_sixteen!(|simd| {
            for _ in 0..TRIES {
                let first = self.random.random_range(0..=self.table.width - LANES);
                let values = |sample: &Drawn| self.table.row(sample.place as usize)[first..].as_chunks().0[0];
                let (mut least, mut most) = (simd.everywhere(f32::MAX), simd.everywhere(f32::MIN));
                for pick in self.random.random::<[u8; ENDS]>() {
                    let end = values(&seen[(usize::from(pick) * seen.len()) >> 8]);
                    (least, most) = (simd.lesser(least, end), simd.greater(most, end));
                }
                let (places, mut shares) = (self.random.random::<u128>().to_le_bytes(), [0.0; LANES]);
                shares.iter_mut().zip(places).for_each(|(share, place)| *share = f32::from(place) / 256.0);
                let thresholds = simd.times_plus(simd.minus(most, least), shares, least);
                let (purities, counts) = purities(simd, seen, values, thresholds);
                for lane in 0..LANES {
                    if purities[lane] > purest && counts[lane].min(seen.len() as f32 - counts[lane]) >= fewest
                    {
                        (best, purest) = (Some((first + lane, thresholds[lane])), purities[lane]);
                    }
                }
            }
        });
        best
    }
}

/// For sixteen splits at once, Gini's purity by phase and by class together, and the samples that lie above.
#[inline(always)]
fn purities(
    simd: impl Sixteen,
    samples: &[Drawn],
    values: impl Fn(&Drawn) -> Lanes,
    thresholds: Lanes,
) -> (Lanes, Lanes) {
    let (zero, one) = (simd.everywhere(0.0), simd.everywhere(1.0));
    // The weight of the label, of the class and of all so far; and as much of each as lies above.
    let (mut weights, mut above, mut counts, mut squares) = ([0.0; 3], [zero; 3], zero, [zero; 2]);
    for (at, sample) in samples.iter().enumerate() {
        let is_above = simd.if_less(thresholds, values(sample), one, zero);
        (weights[0], counts) = (weights[0] + sample.weight, simd.plus(counts, is_above));
        above[0] = simd.times_plus(is_above, simd.everywhere(sample.weight), above[0]);
        let next = samples.get(at + 1).map_or(u32::MAX, |next| next.label);
        for (level, size) in [1, PHASES as u32].into_iter().enumerate() {
            if next / size == sample.label / size {
                break;
            }
            let below = simd.minus(simd.everywhere(weights[level]), above[level]);
            squares = [
                simd.times_plus(below, below, squares[0]),
                simd.times_plus(above[level], above[level], squares[1]),
            ];
            weights[level + 1] += std::mem::take(&mut weights[level]);
            above[level + 1] = simd.plus(above[level + 1], std::mem::take(&mut above[level]));
        }
    }
    let mut purities = zero;
    for lane in 0..LANES {
        let sides = [weights[2] - above[2][lane], above[2][lane]];
        purities[lane] = squares[0][lane] / (sides[0].abs() + 1e-12) + squares[1][lane] / (sides[1] + 1e-12);
    }
    (purities, counts)
}

/// Forests that take turns, a block of frames each. One that was taught by its own answers would repeat
/// their errors, so each learns only from the answers in the others' blocks.
#[derive(Debug)]
pub(crate) struct Forests {
    pub(crate) forests: Vec<Forest>,
    pub(crate) block: usize,
}

impl Source for Forests {
    fn has_phases(&self) -> bool {
        true
    }

    fn floor(&self) -> f32 {
        0.1
    }

    fn chances(&self, point: Point<'_>, chances: &mut [f32]) {
        self.forests[point.number / self.block % self.forests.len()].vote(point.context, chances);
    }
}
