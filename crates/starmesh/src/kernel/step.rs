//! One step of Algorithm TLP: every window node grows one older, and the oldest is evicted.
//!
//! In an ageing row the classes stay in place, the new node comes in after them, and the other
//! nodes move up by one. Three masks of factors say which is which, and carry the fading too.

use pulp::Simd;

use super::flush;
use super::triangle::{Eviction, Triangle};

pub(super) fn scratch_len(graph: &Triangle) -> usize {
    6 * graph.stride
}

pub(super) struct Step<'a, S: Simd> {
    simd: S,
    stays: &'a [S::f64s],
    enters: &'a [S::f64s],
    moves: &'a [S::f64s],
    /// One for each edge of the evicted node that is meshed into the rest; zero in the padding.
    meshed: &'a [S::f64s],
    /// The evicted node's edges, and each as a share of its degree.
    star: &'a mut [S::f64s],
    shares: &'a mut [S::f64s],
    fade: S::f64s,
    first_lane: S::m64s,
}

impl<'a, S: Simd> Step<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        graph: &Triangle,
        eviction: Eviction,
        fade: f64,
        scratch: &'a mut [f64],
    ) -> Self {
        let (classes, stride) = (graph.classes, graph.stride);
        scratch.fill(0.0);
        scratch[..classes].fill(fade);
        scratch[stride + classes] = 1.0;
        scratch[2 * stride..][classes + 1..stride].fill(fade);
        if eviction == Eviction::StarMesh {
            scratch[3 * stride..][..graph.nodes].fill(1.0);
        }
        let len = stride / S::F64_LANES;
        let (stays, rest) = S::as_mut_simd_f64s(scratch).0.split_at_mut(len);
        let (enters, rest) = rest.split_at_mut(len);
        let (moves, rest) = rest.split_at_mut(len);
        let (meshed, rest) = rest.split_at_mut(len);
        let (star, shares) = rest.split_at_mut(len);
        let first_lane = simd.greater_than_f64s(simd.partial_load_f64s(&[1.0]), simd.splat_f64s(0.0));
        Self { simd, stays, enters, moves, meshed, star, shares, fade: simd.splat_f64s(fade), first_lane }
    }

    /// Vector `v` of a row whose entries have all moved up by one.
    #[inline(always)]
    fn shifted(&self, row: &[S::f64s], v: usize) -> S::f64s {
        // In registers: a load across two recent stores would have to wait for both to retire.
        let rotated = self.simd.rotate_right_f64s(row[v], 1);
        match v.checked_sub(1) {
            Some(before) => {
                self.simd.select_f64s(self.first_lane, self.simd.rotate_right_f64s(row[before], 1), rotated)
            }
            None => rotated,
        }
    }

    /// Vector `v` of a row, one step older.
    #[inline(always)]
    fn aged(&self, row: &[S::f64s], v: usize, to_new: S::f64s) -> S::f64s {
        let simd = self.simd;
        let unmoved = simd.mul_add_e_f64s(self.stays[v], row[v], simd.mul_f64s(self.enters[v], to_new));
        simd.mul_add_e_f64s(self.moves[v], self.shifted(row, v), unmoved)
    }

    #[inline(always)]
    pub(super) fn apply(&mut self, graph: &mut Triangle, arrival: &[f64]) {
        let (simd, &mut Triangle { classes, nodes, stride, base, .. }) = (self.simd, &mut *graph);
        let whole = stride / S::F64_LANES;
        let rows =
            &mut S::as_mut_simd_f64s(graph.rows_mut()).0[(classes - base) * whole..(nodes - base) * whole];
        let mut rows = rows.rchunks_exact_mut(whole);
        let Some(mut older) = rows.next() else { return };

        let (to_new, mut sum) = (simd.splat_f64s(arrival[nodes - 1]), simd.splat_f64s(0.0));
        for v in 0..whole {
            let edges = flush(simd, simd.mul_f64s(self.meshed[v], self.aged(older, v, to_new)));
            self.star[v] = edges;
            sum = if v == 0 { edges } else { simd.add_f64s(sum, edges) };
        }
        let per_degree = simd.splat_f64s(1.0 / simd.reduce_sum_f64s(sum).max(f64::MIN_POSITIVE));
        for v in 0..whole {
            self.shares[v] = flush(simd, simd.mul_f64s(self.star[v], per_degree));
        }

        let (star, shares) = (&self.star[..whole], &bytemuck::cast_slice::<_, f64>(self.shares)[..nodes]);
        let mixed = classes / S::F64_LANES + 1;
        for (node, row) in (classes + 1..nodes).rev().zip(rows) {
            let (share, to_new) = (simd.splat_f64s(shares[node]), simd.splat_f64s(arrival[node - 1]));
            for v in 0..mixed {
                older[v] = simd.mul_add_e_f64s(share, star[v], self.aged(row, v, to_new));
            }
            let end = node.div_ceil(S::F64_LANES);
            if mixed < end {
                // A long row was stored long ago, so it can be loaded from one place earlier.
                let earlier = &bytemuck::cast_slice(row)[mixed * S::F64_LANES - 1..];
                let sources = star[mixed..].iter().zip(S::as_simd_f64s(earlier).0);
                for (edges, (&star, &moved)) in older[mixed..end].iter_mut().zip(sources) {
                    *edges = simd.mul_add_e_f64s(share, star, simd.mul_f64s(self.fade, moved));
                }
            }
            older = row;
        }
        for v in 0..mixed {
            let direct = simd.partial_load_f64s(&arrival[nodes.min(v * S::F64_LANES)..]);
            older[v] = simd.mul_add_e_f64s(simd.splat_f64s(shares[classes]), star[v], direct);
        }
    }
}
