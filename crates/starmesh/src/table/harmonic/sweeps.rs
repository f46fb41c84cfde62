//! Over-relaxed Gauss-Seidel sweeps, a vector of classes at a time.

use pulp::{Simd, WithSimd};

use super::potentials::MOST_LANES;
use super::{Edges, LEAST_POTENTIAL, Potentials};
use crate::kernel::arch;
use crate::table::tuning::tuning;

/// Each class is a vertex after the nodes, at potential 1, which the hosts of its labels have an edge to.
pub(super) fn run(potentials: &mut Potentials, edges: &Edges, classes: usize, count: usize) {
    let nodes = edges.ends.len();
    potentials.0.resize(nodes + classes);
    (0..classes).for_each(|class| potentials.offer(nodes + class, class, 1.0));
    arch().dispatch(Sweeps { potentials, edges, classes, count });
    potentials.0.resize(nodes);
}

struct Sweeps<'a> {
    potentials: &'a mut Potentials,
    edges: &'a Edges,
    classes: usize,
    count: usize,
}

impl WithSimd for Sweeps<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (vertices, is_paged) = (self.potentials.0.len(), self.potentials.is_paged());
        let (slots, stride) = self.potentials.0.slots_mut(0..vertices);
        let slots = S::as_mut_simd_f32s(slots).0;
        let sweep = Sweep { simd, edges: self.edges, stride: stride / S::F32_LANES };
        if is_paged {
            for vector in 0..MOST_LANES / S::F32_LANES {
                for _ in 0..self.count {
                    sweep.paged(&mut slots[vector..]);
                }
            }
            return;
        }
        // Two vectors at once share the reading of the edges.
        let vectors = self.classes.div_ceil(S::F32_LANES);
        for vector in (0..vectors).step_by(2) {
            for remaining in (0..self.count).rev() {
                let step = if remaining > 0 { tuning().over_relaxation } else { 1.0 };
                match vectors - vector {
                    1 => sweep.whole::<1>(&mut slots[vector..], step),
                    _ => sweep.whole::<2>(&mut slots[vector..], step),
                }
            }
        }
    }
}

struct Sweep<'a, S> {
    simd: S,
    edges: &'a Edges,
    /// The vectors from one vertex's slots to the next's.
    stride: usize,
}

impl<S: Simd> Sweep<'_, S> {
    /// Updates the first `V` vectors of each node, where each lane is one class.
    #[inline(always)]
    fn whole<const V: usize>(&self, slots: &mut [S::f32s], step: f32) {
        let (&Self { simd, edges, stride }, mut start) = (self, 0);
        let (zero, quarter, step) = (simd.splat_f32s(0.0), simd.splat_f32s(0.25), simd.splat_f32s(step));
        for (node, &end) in edges.ends.iter().enumerate() {
            // Several sums, so that none waits for its last addition.
            let mut sums = [[zero; V]; Edges::GROUP];
            let own = &edges.by_node[std::mem::replace(&mut start, end)..end];
            for group in own.as_chunks::<{ Edges::GROUP }>().0 {
                for (sums, &(other, share)) in sums.iter_mut().zip(group) {
                    let at = other as usize * stride;
                    for (sum, &potential) in sums.iter_mut().zip(&slots[at..at + V]) {
                        *sum = simd.mul_add_e_f32s(simd.splat_f32s(share), potential, *sum);
                    }
                }
            }
            for (v, slot) in slots[node * stride..][..V].iter_mut().enumerate() {
                let target = simd
                    .add_f32s(simd.add_f32s(sums[0][v], sums[1][v]), simd.add_f32s(sums[2][v], sums[3][v]));
                let new = simd.mul_add_e_f32s(step, simd.sub_f32s(target, *slot), *slot);
                // An overshoot must not turn a potential negative.
                *slot = self.flushed(simd.max_f32s(new, simd.mul_f32s(quarter, target)));
            }
        }
    }

    /// Updates the first vector of each node, where each lane keeps the leader among several classes.
    #[inline(always)]
    fn paged(&self, slots: &mut [S::f32s]) {
        let (&Self { simd, edges, stride }, mut start) = (self, 0);
        let (zero, to_page) = (simd.splat_f32s(0.0), MOST_LANES / S::F32_LANES);
        for (node, &end) in edges.ends.iter().enumerate() {
            let (mut sum, mut page) = (zero, zero);
            for &(other, share) in &edges.by_node[std::mem::replace(&mut start, end)..end] {
                let at = other as usize * stride;
                let part = simd.mul_f32s(simd.splat_f32s(share), slots[at]);
                let is_same = simd.equal_f32s(page, slots[at + to_page]);
                page = simd.select_f32s(simd.less_than_f32s(sum, part), slots[at + to_page], page);
                sum = simd.select_f32s(is_same, simd.add_f32s(sum, part), simd.max_f32s(sum, part));
            }
            (slots[node * stride], slots[node * stride + to_page]) = (self.flushed(sum), page);
        }
    }

    #[inline(always)]
    fn flushed(&self, potentials: S::f32s) -> S::f32s {
        let is_tiny = self.simd.less_than_f32s(potentials, self.simd.splat_f32s(LEAST_POTENTIAL));
        self.simd.select_f32s(is_tiny, self.simd.splat_f32s(0.0), potentials)
    }
}
