//! Passes over one value a node, written so that the compiler turns them into vector code.

use crate::kernel::{Sixteen, with_sixteen};

pub(super) const LANES: usize = 16;

/// Compiles its body for each instruction set, and runs the best.
macro_rules! vectorised {
    ($body:expr) => {
        crate::kernel::vectorised(
            #[inline(always)]
            || $body,
        )
    };
}

/// A value that at least [`LANES`] of these are at or under, if there are so many.
pub(super) fn bound_on_least(values: &[f32]) -> f32 {
    vectorised!({
        let mut least = [f32::INFINITY; LANES];
        for chunk in values.as_chunks::<LANES>().0 {
            for (least, &value) in least.iter_mut().zip(chunk) {
                *least = if value < *least { value } else { *least };
            }
        }
        least.into_iter().fold(0.0, f32::max)
    })
}

/// The place and value of the first of the least, if that is under `limit`. None may be negative.
pub(super) fn least_under(values: &[f32], limit: f32) -> Option<(usize, f32)> {
    // Their bits sort as they do, and integer minima may be taken in any order.
    let least = vectorised!(values.iter().fold(u32::MAX, |least, value| least.min(value.to_bits())));
    let least = Some(f32::from_bits(least)).filter(|&least| least < limit)?;
    let mut first = None;
    for_each_at_most(values, least, |index| first = first.or(Some(index)));
    Some((first?, least))
}

pub(super) fn count_at_most(values: &[f32], bound: f32) -> u32 {
    vectorised!(values.iter().fold(0, |count, &value| count + u32::from(value <= bound)))
}

/// Appends the place of each value that is at most `bound`.
pub(super) fn places_at_most(values: &[f32], bound: f32, out: &mut Vec<usize>) {
    for_each_at_most(values, bound, |index| out.push(index));
}

/// Appends the place of each list that holds either node.
pub(super) fn lists_holding(lists: &[[u16; LANES]], [a, b]: [u16; 2], out: &mut Vec<usize>) {
    let holds =
        move |nodes: &[u16]| nodes.iter().fold(false, |is_held, &node| is_held | (node == a) | (node == b));
    let (groups, rest) = lists.as_chunks::<4>();
    vectorised!(for (run, groups) in groups.chunks(64).enumerate() {
        // Few groups have any, and a whole one is tested in a few instructions.
        let mut hits = 0;
        for (group, lists) in groups.iter().enumerate() {
            hits |= u64::from(holds(lists.as_flattened())) << group;
        }
        while hits != 0 {
            let (group, end) = (hits.trailing_zeros() as usize, out.len());
            // All are written, and only those that hold one are kept, which needs no branch.
            out.extend([0; 4]);
            let mut kept = end;
            for (index, list) in groups[group].iter().enumerate() {
                out[kept] = 4 * (64 * run + group) + index;
                kept += usize::from(holds(list));
            }
            out.truncate(kept);
            hits &= hits - 1;
        }
    });
    out.extend((lists.len() - rest.len()..lists.len()).filter(|&index| holds(&lists[index])));
}

/// Visits the few indices whose values are at most `bound`.
#[inline(always)]
fn for_each_at_most(values: &[f32], bound: f32, mut visit: impl FnMut(usize)) {
    let (vectors, rest) = values.as_chunks::<LANES>();
    with_sixteen!(|simd| {
        let bounds = simd.everywhere(bound);
        for (group, vectors) in vectors.chunks(4).enumerate() {
            let mut hits = 0;
            for (place, &vector) in vectors.iter().enumerate() {
                hits |= u64::from(simd.at_most(vector, bounds)) << (LANES * place);
            }
            while hits != 0 {
                visit(4 * LANES * group + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
        }
    });
    (values.len() - rest.len()..values.len()).filter(|&index| values[index] <= bound).for_each(visit);
}
