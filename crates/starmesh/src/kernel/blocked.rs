//! The solve for large windows: star-mesh elimination in panels of rows, with tiles in registers.
//!
//! When its turn comes, node i's edge to j is its first weight plus the sum, over the nodes k
//! already gone, of `(w[k][i] / degree[k]) * w[k][j]`. For a panel of rows that is a matrix product.
//! Nothing is ever subtracted: a degree is the sum of the edges that remain.

use pulp::Simd;

use super::triangle::Triangle;
use super::{F64_LANES, flush};

/// Read from the right place, this keeps the first lanes of a vector and zeroes the others.
const RAMP: [f64; 2 * F64_LANES] = [1., 1., 1., 1., 1., 1., 1., 1., 0., 0., 0., 0., 0., 0., 0., 0.];

pub(super) fn scratch_len(graph: &Triangle) -> usize {
    (graph.stride - graph.base) * (graph.stride + F64_LANES + 1)
}

/// Writes the newest node's edges to the classes once every other node is star-meshed away.
#[inline(always)]
pub(super) fn solve<S: Simd>(simd: S, graph: &Triangle, scratch: &mut [f64], conductances: &mut [f64]) {
    let count = graph.stride - graph.base;
    let (rows, rest) = scratch.split_at_mut(count * graph.stride);
    let (shares, per_degree) = rest.split_at_mut(count * F64_LANES);
    let mut elimination = Elimination { simd, graph, rows, shares, per_degree };
    if S::REGISTER_COUNT >= 32 {
        elimination.run::<8>();
    } else {
        elimination.run::<4>();
    }
    conductances.copy_from_slice(&rows[(graph.classes - graph.base) * graph.stride..][..graph.classes]);
}

/// The slices are indexed by node, from the graph's `base` on.
struct Elimination<'a, S> {
    simd: S,
    graph: &'a Triangle,
    /// Each node's edges at the moment that it goes.
    rows: &'a mut [f64],
    /// For each node that is gone, the share of its degree that went to each node of the panel.
    shares: &'a mut [f64],
    per_degree: &'a mut [f64],
}

impl<S: Simd> Elimination<'_, S> {
    /// Eliminates from the oldest node down, `R` nodes a panel.
    #[inline(always)]
    fn run<const R: usize>(&mut self) {
        let Triangle { classes, nodes, .. } = *self.graph;
        for panel in (classes / R..nodes.div_ceil(R)).rev() {
            let (first, end) = (panel * R, panel * R + R);
            self.share_out::<R>(first);
            let (mut v, len) = (0, end / S::F64_LANES);
            // In sixteen registers a tile of three leaves none to spare, and the compiler may then spill a sum.
            while S::REGISTER_COUNT >= 32 && v + 3 <= len {
                self.tile::<R, 3>(first, v);
                v += 3;
            }
            while v + 2 <= len {
                self.tile::<R, 2>(first, v);
                v += 2;
            }
            if v < len {
                self.tile::<R, 1>(first, v);
            }
            for node in (first.max(classes)..end.min(nodes)).rev() {
                self.finish(node, first);
            }
        }
    }

    #[inline(always)]
    fn share_out<const R: usize>(&mut self, first: usize) {
        let (simd, &Triangle { nodes, stride, base, .. }) = (self.simd, self.graph);
        let gone = (first + R).min(nodes) - base..nodes - base;
        let rows = self.rows[gone.start * stride..].chunks_exact(stride);
        let shares = &mut self.shares.as_chunks_mut::<R>().0[gone.clone()];
        for ((row, shares), &per_degree) in rows.zip(shares).zip(&self.per_degree[gone]) {
            let (edges, shares) = (S::as_simd_f64s(&row[first..][..R]).0, S::as_mut_simd_f64s(shares).0);
            let per_degree = simd.splat_f64s(per_degree);
            for (share, &edge) in shares.iter_mut().zip(edges) {
                *share = flush(simd, simd.mul_f64s(edge, per_degree));
            }
        }
    }

    /// Fills `V` vectors of the panel's rows, from vector `v` on, with the mesh of earlier panels.
    #[inline(always)]
    fn tile<const R: usize, const V: usize>(&mut self, first: usize, v: usize) {
        let (simd, len) = (self.simd, self.graph.stride / S::F64_LANES);
        let (first, count) = (first - self.graph.base, self.graph.nodes - self.graph.base);
        let given = S::as_simd_f64s(self.graph.rows()).0;
        let rows = S::as_mut_simd_f64s(self.rows).0;
        let mut sums = [[simd.splat_f64s(0.0); V]; R];
        for r in 0..R {
            sums[r].copy_from_slice(&given[(first + r) * len + v..][..V]);
        }
        let gone = (first + R).min(count)..count;
        let shares = &self.shares.as_chunks::<R>().0[gone.clone()];
        for (edges, shares) in rows[gone.start * len..].chunks_exact(len).zip(shares) {
            let edges = &edges[v..v + V];
            for r in 0..R {
                let share = simd.splat_f64s(shares[r]);
                for c in 0..V {
                    sums[r][c] = simd.mul_add_e_f64s(share, edges[c], sums[r][c]);
                }
            }
        }
        for r in 0..R {
            rows[(first + r) * len + v..][..V].copy_from_slice(&sums[r]);
        }
    }

    /// Takes the degree of a node whose row is complete, and meshes it into the rest of its panel.
    #[inline(always)]
    fn finish(&mut self, node: usize, first: usize) {
        let (simd, graph) = (self.simd, self.graph);
        let len = node.div_ceil(S::F64_LANES);
        let (below, star) = self.rows.split_at_mut((node - graph.base) * graph.stride);
        let star = &mut S::as_mut_simd_f64s(star).0[..len];
        let real_lanes = node - (len - 1) * S::F64_LANES;
        star[len - 1] = simd.mul_f64s(star[len - 1], S::as_simd_f64s(&RAMP[F64_LANES - real_lanes..]).0[0]);
        let mut sum = simd.splat_f64s(0.0);
        for edges in star.iter_mut() {
            *edges = flush(simd, *edges);
            sum = simd.add_f64s(sum, *edges);
        }
        let per_degree = 1.0 / simd.reduce_sum_f64s(sum).max(f64::MIN_POSITIVE);
        self.per_degree[node - graph.base] = per_degree;
        for other in (first.max(graph.classes)..node).rev() {
            let edge = bytemuck::cast_slice::<_, f64>(star)[other];
            let share = flush(simd, simd.splat_f64s(edge * per_degree));
            let row = S::as_mut_simd_f64s(&mut below[(other - graph.base) * graph.stride..]).0;
            for (edges, &meshed) in row[..len].iter_mut().zip(&*star) {
                *edges = simd.mul_add_e_f64s(share, meshed, *edges);
            }
        }
    }
}
