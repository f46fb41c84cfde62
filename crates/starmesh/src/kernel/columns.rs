//! Narrow points stored column by column, so that a vector holds one column of many points.
//!
//! A distance then needs no padding and no sum across lanes, which cost more than a short point does.

use pulp::{Simd, WithSimd};

use super::Buffer;

/// The points in a block: four of the widest vectors.
const BLOCK: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    width: usize,
    len: usize,
    values: Buffer<f32>,
}

impl Columns {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, len: 0, values: Buffer::default() }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn resize(&mut self, len: usize) {
        self.values.resize(len.next_multiple_of(BLOCK) * self.width);
        self.len = len;
    }

    fn block_of(&self, index: usize) -> std::ops::Range<usize> {
        let start = index / BLOCK * BLOCK * self.width;
        start..start + BLOCK * self.width
    }

    pub(crate) fn point(&self, index: usize) -> impl Iterator<Item = f32> {
        self.values[self.block_of(index)]
            .as_chunks::<BLOCK>()
            .0
            .iter()
            .map(move |column| column[index % BLOCK])
    }

    pub(crate) fn point_mut(&mut self, index: usize) -> impl Iterator<Item = &mut f32> {
        let block = self.block_of(index);
        self.values[block].as_chunks_mut::<BLOCK>().0.iter_mut().map(move |column| &mut column[index % BLOCK])
    }

    /// Moves point `index` the given share of the way to point `toward`.
    pub(crate) fn blend(&mut self, index: usize, toward: usize, share: f32) {
        let [from, to] = [index, toward].map(|index| self.block_of(index).start + index % BLOCK);
        let values = &mut self.values[..];
        for offset in (0..self.width).map(|column| column * BLOCK) {
            values[from + offset] += share * (values[to + offset] - values[from + offset]);
        }
    }

    /// The squared distance from `point` to each of these. There must be at least one column.
    pub(crate) fn measure(&self, point: &[f32], distances: &mut Vec<f32>) {
        distances.resize(self.len.next_multiple_of(BLOCK), 0.0);
        super::arch().dispatch(Measure { point, values: &self.values, distances });
        distances.truncate(self.len);
    }
}

struct Measure<'a> {
    point: &'a [f32],
    values: &'a [f32],
    distances: &'a mut [f32],
}

impl WithSimd for Measure<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let blocks = self.values.as_chunks::<BLOCK>().0.chunks_exact(self.point.len());
        for (block, out) in blocks.zip(self.distances.as_chunks_mut::<BLOCK>().0) {
            for (group, out) in S::as_mut_simd_f32s(out).0.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let mut sums = [simd.splat_f32s(0.0); 4];
                for (column, &value) in block.iter().zip(self.point) {
                    let column = &S::as_simd_f32s(column).0.as_chunks::<4>().0[group];
                    for n in 0..4 {
                        let difference = simd.sub_f32s(simd.splat_f32s(value), column[n]);
                        sums[n] = simd.mul_add_e_f32s(difference, difference, sums[n]);
                    }
                }
                *out = sums;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn distances_equal_the_definition() {
        for (len, width) in [(1, 1), (64, 3), (150, 37)] {
            let values: Vec<f32> = (0..len * width).map(|n| (n * n % 17) as f32).collect();
            let mut columns = Columns::new(width);
            columns.resize(len);
            for (index, point) in values.chunks(width).enumerate() {
                columns.point_mut(index).zip(point).for_each(|(slot, value)| *slot = *value);
            }
            let to_first = |other: &[f32]| other.iter().zip(&values).map(|(a, b)| (a - b) * (a - b)).sum();
            let expected: Vec<f32> = values.chunks(width).map(to_first).collect();
            on_every_arch(|| {
                let mut found = Vec::new();
                columns.measure(&values[..width], &mut found);
                assert_eq!(found, expected);
            });
        }
    }
}
