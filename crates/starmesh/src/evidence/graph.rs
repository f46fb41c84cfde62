//! The papers' graph: like frames merge into nodes, as in CG, and the marks spread over those by the
//! harmonic solution, which star-mesh transforms find, as in TLP. So they reach states that have moved.

use super::cloud::Cloud;
use super::{Point, Sample, Source, thin};
use crate::graph::harmonic_dense;
use crate::kernel::{LANES, dot, vectorised, with_sixteen};
use crate::matrix::{Matrix, add_scaled, normalise};

/// The most nodes, and the fewest surveyed frames for each.
const NODES: usize = 192;
const FRAMES_A_NODE: usize = 2;
const NEIGHBOURS: usize = 10;
/// The most marked frames that are tied to one class.
const TIED: usize = 128;
/// A frame's edges to like ones weigh 1 together. These are its edge to the next in time, the edges
/// of all marks to their classes, and its edge to no class, which bounds how far a mark reaches.
const IN_TIME: f32 = 0.3;
const TO_CLASSES: f32 = 0.01;
const LEAK: f32 = 0.03;
/// Where less of a class arrives than this share of its mean, the graph says little.
const FAINT: f32 = 0.3;

#[derive(Debug)]
pub(crate) struct Harmonic {
    /// For each direction of a place, the root of its texture's say.
    scales: Vec<f32>,
    nodes: Cloud,
    /// For each node.
    chances: Matrix,
}

impl Harmonic {
    /// There is none if the `surveyed` frames, which are in order, are too few to fill a graph.
    pub(crate) fn new(
        places: &Matrix,
        says: &[f32],
        samples: &[Sample],
        surveyed: &[usize],
        classes: usize,
    ) -> Option<Self> {
        let count = NODES.min(surveyed.len() / FRAMES_A_NODE);
        if count < 2 * NEIGHBOURS {
            return None;
        }
        let scales: Vec<_> = says.iter().flat_map(|say| [say.sqrt(); LANES]).collect();
        let mut frames = Matrix::with_capacity(surveyed.len(), places.width);
        surveyed.iter().for_each(|&frame| frames.values.extend(scaled(places.row(frame), &scales)));
        let centres = coarse_grain(&frames, count);
        let mut graph = Self { scales, nodes: cloud(&centres), chances: Matrix::zeros(count, classes) };
        let path: Vec<_> = surveyed.iter().map(|&frame| graph.node_of(places.row(frame))).collect();
        let mut sizes = vec![1e-3; count];
        path.iter().for_each(|&node| sizes[node] += 1.0);

        // Merged frames keep their edges (CG, section 3). A row has those to later nodes, to each class, and to none.
        let width = count + classes + 1;
        let mut edges = vec![0.0; count * width];
        let mut join =
            |a: usize, b: usize, weight: f32| edges[a.min(b) * width + a.max(b)] += f64::from(weight);
        likenesses(&centres).for_each(|(a, b, share)| join(a, b, share * sizes[a] / 2.0));
        path.windows(2).for_each(|pair| join(pair[0], pair[1], IN_TIME / 2.0));
        let samples = thin(samples.to_vec(), TIED);
        let per_weight =
            TO_CLASSES * path.len() as f32 / samples.iter().map(|sample| sample.weight).sum::<f32>();
        for sample in samples {
            join(graph.node_of(places.row(sample.frame)), count + sample.class, sample.weight * per_weight);
        }
        sizes.iter().enumerate().for_each(|(node, size)| join(node, width - 1, LEAK * size));

        // Class mass normalisation (Zhu, Ghahramani and Lafferty 2003): with few marks, one class would take all.
        let solution: Vec<_> = harmonic_dense(edges, width).into_iter().map(|share| share as f32).collect();
        let (solution, mut masses) = (Matrix::of(solution, classes + 1), vec![1e-20; classes]);
        solution
            .rows()
            .zip(&sizes)
            .for_each(|(row, size)| add_scaled(&mut masses, size / path.len() as f32, row));
        for (chances, row) in graph.chances.rows_mut().zip(solution.rows()) {
            chances
                .iter_mut()
                .zip(row)
                .zip(&masses)
                .for_each(|((chance, share), mass)| *chance = share / mass + FAINT);
            normalise(chances);
        }
        Some(graph)
    }

    fn node_of(&self, place: &[f32]) -> usize {
        let place: Vec<_> = scaled(place, &self.scales).collect();
        with_sixteen!(|simd| self.nodes.nearest(simd, &place))
    }
}

fn scaled(place: &[f32], scales: &[f32]) -> impl Iterator<Item = f32> {
    place.iter().zip(scales).map(|(value, scale)| value * scale)
}

fn cloud(points: &Matrix) -> Cloud {
    Cloud::new(&Vec::from_iter(points.rows()), points.width)
}

/// The centres of `count` nodes: evenly spaced frames, each moved to the mean of those nearest to it.
fn coarse_grain(frames: &Matrix, count: usize) -> Matrix {
    let (mut centres, mut sizes) = (frames.sample(count), vec![1.0_f32; count]);
    let seeds = cloud(&centres);
    for frame in frames.sample(8 * count).rows() {
        let node = with_sixteen!(|simd| seeds.nearest(simd, frame));
        sizes[node] += 1.0;
        centres
            .row_mut(node)
            .iter_mut()
            .zip(frame)
            .for_each(|(mean, value)| *mean += (value - *mean) / sizes[node]);
    }
    centres
}

/// Each node's nearest others, with shares that sum to 1. Bandwidths are local (Zelnik-Manor and Perona 2004).
fn likenesses(centres: &Matrix) -> impl Iterator<Item = (usize, usize, f32)> {
    let norms: Vec<_> = centres.rows().map(|centre| dot(centre, centre)).collect();
    let nearest = |node: usize| {
        let mut squares = Vec::with_capacity(norms.len());
        vectorised(
            #[inline(always)]
            || {
                for (other, centre) in centres.rows().enumerate().filter(|&(other, _)| other != node) {
                    squares.push((
                        (norms[node] + norms[other] - 2.0 * dot(centres.row(node), centre)).max(1e-12),
                        other,
                    ));
                }
            },
        );
        squares.select_nth_unstable_by_key(NEIGHBOURS - 1, |&(square, other)| (square.to_bits(), other));
        squares.truncate(NEIGHBOURS);
        squares
    };
    let nearest: Vec<_> = (0..norms.len()).map(nearest).collect();
    let widths: Vec<_> = nearest.iter().map(|near| near[NEIGHBOURS - 1].0.sqrt()).collect();
    nearest.into_iter().enumerate().flat_map(move |(node, near)| {
        let weight =
            |&(square, other): &(f32, usize)| (-square / (widths[node] * widths[other])).exp() + 1e-9;
        let mut shares: Vec<_> = near.iter().map(weight).collect();
        normalise(&mut shares);
        near.into_iter().zip(shares).map(move |((_, other), share)| (node, other, share))
    })
}

impl Source for Harmonic {
    fn floor(&self) -> f32 {
        1e-3
    }

    fn chances(&self, point: Point<'_>, chances: &mut [f32]) {
        chances[..self.chances.width].copy_from_slice(self.chances.row(self.node_of(point.place)));
    }
}
