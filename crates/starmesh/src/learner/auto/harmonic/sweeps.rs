//! Over-relaxed Gauss-Seidel sweeps, a vector of classes at a time.

use pulp::{Simd, WithSimd};

use super::super::tuning::tuning;
use super::potentials::MOST_LANES;
use super::{Edges, LEAST_POTENTIAL, Potentials};
use crate::kernel::arch;

/// Each class is a vertex after the nodes, at potential 1, which the hosts of its labels have an edge to.
pub(super) fn run(potentials: &mut Potentials, edges: &Edges, classes: usize, count: usize) {
    let nodes = edges.ends.len();
    potentials.0.resize(nodes + classes);
    (0..classes).for_each(|class| potentials.offer(nodes + class, class, 1.0));
    if potentials.is_paged() {
        arch().dispatch(Sweeps::<true> { potentials, edges, lanes: MOST_LANES, count });
    } else {
        arch().dispatch(Sweeps::<false> { potentials, edges, lanes: classes, count });
    }
    potentials.0.resize(nodes);
}

struct Sweeps<'a, const PAGED: bool> {
    potentials: &'a mut Potentials,
    edges: &'a Edges,
    lanes: usize,
    count: usize,
}

impl<const PAGED: bool> WithSimd for Sweeps<'_, PAGED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let vertices = self.potentials.0.len();
        let (slots, stride) = self.potentials.0.slots_mut(0..vertices);
        let (slots, stride) = (S::as_mut_simd_f32s(slots).0, stride / S::F32_LANES);
        let (zero, to_page) = (simd.splat_f32s(0.0), MOST_LANES / S::F32_LANES);
        let (quarter, least) = (simd.splat_f32s(0.25), simd.splat_f32s(LEAST_POTENTIAL));
        for vector in 0..self.lanes.div_ceil(S::F32_LANES) {
            let slots = &mut slots[vector..];
            for remaining in (0..self.count).rev() {
                let step = simd.splat_f32s(if remaining > 0 { tuning().over_relaxation } else { 1.0 });
                let mut start = 0;
                for (node, &end) in self.edges.ends.iter().enumerate() {
                    let edges = &self.edges.by_node[std::mem::replace(&mut start, end)..end];
                    if PAGED {
                        let (mut sum, mut page) = (zero, zero);
                        for &(other, share) in edges {
                            let at = other as usize * stride;
                            let part = simd.mul_f32s(simd.splat_f32s(share), slots[at]);
                            let is_same = simd.equal_f32s(page, slots[at + to_page]);
                            page =
                                simd.select_f32s(simd.less_than_f32s(sum, part), slots[at + to_page], page);
                            sum =
                                simd.select_f32s(is_same, simd.add_f32s(sum, part), simd.max_f32s(sum, part));
                        }
                        slots[node * stride] = simd.select_f32s(simd.less_than_f32s(sum, least), zero, sum);
                        slots[node * stride + to_page] = page;
                        continue;
                    }
                    // Several sums, so that none waits for its last addition.
                    let mut sums = [zero; Edges::GROUP];
                    for group in edges.as_chunks::<{ Edges::GROUP }>().0 {
                        for (sum, &(other, share)) in sums.iter_mut().zip(group) {
                            *sum = simd.mul_add_e_f32s(
                                simd.splat_f32s(share),
                                slots[other as usize * stride],
                                *sum,
                            );
                        }
                    }
                    let target =
                        simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
                    let old = slots[node * stride];
                    let new = simd.mul_add_e_f32s(step, simd.sub_f32s(target, old), old);
                    // An overshoot must not turn a potential negative.
                    let new = simd.max_f32s(new, simd.mul_f32s(quarter, target));
                    slots[node * stride] = simd.select_f32s(simd.less_than_f32s(new, least), zero, new);
                }
            }
        }
    }
}
