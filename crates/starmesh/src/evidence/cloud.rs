//! Points stored so that the distances to many are taken at once.

use crate::kernel::{LANES, Lanes, Sixteen};

/// Blocks of points, each a coordinate at a time. The last block is filled up with repeats.
#[derive(Debug)]
pub(super) struct Cloud {
    width: usize,
    len: usize,
    blocks: Vec<Lanes>,
}

impl Cloud {
    /// Keeps the first `width` coordinates of each point, or one more to make them even.
    pub(super) fn new(points: &[&[f32]], width: usize) -> Self {
        let width = width.next_multiple_of(2);
        let lanes = |(first, at): (usize, usize)| {
            std::array::from_fn(|lane| points[(first + lane) % points.len()][at])
        };
        let places = (0..points.len()).step_by(LANES).flat_map(|first| (0..width).map(move |at| (first, at)));
        Self { width, len: points.len(), blocks: places.map(lanes).collect() }
    }

    /// The squared distance to the nearest point.
    #[inline(always)]
    pub(super) fn least(&self, simd: impl Sixteen, point: &[f32]) -> f32 {
        let (mut least, mut rest) = (simd.everywhere(f32::MAX), &self.blocks[..]);
        while let Some(block) = rest.split_off(..self.width) {
            least = simd.lesser(least, squares(simd, block, point));
        }
        simd.least(least)
    }

    /// The place of the nearest point.
    #[inline(always)]
    pub(super) fn nearest(&self, simd: impl Sixteen, point: &[f32]) -> usize {
        let (mut least, mut blocks) = (simd.everywhere(f32::MAX), simd.everywhere(0.0));
        for (number, block) in self.blocks.chunks_exact(self.width).enumerate() {
            let squares = squares(simd, block, point);
            blocks = simd.if_less(squares, least, simd.everywhere(number as f32), blocks);
            least = simd.lesser(least, squares);
        }
        let lane = least.iter().position(|&square| square == simd.least(least)).unwrap_or(0);
        (blocks[lane] as usize * LANES + lane) % self.len
    }
}

/// The squared distance to each point of a block, whose width is even.
#[inline(always)]
pub(super) fn squares(simd: impl Sixteen, block: &[Lanes], point: &[f32]) -> Lanes {
    let mut sums = [simd.everywhere(0.0); 2];
    for (lanes, coordinates) in block.as_chunks::<2>().0.iter().zip(point.as_chunks::<2>().0) {
        for part in 0..2 {
            let difference = simd.minus(lanes[part], simd.everywhere(coordinates[part]));
            sums[part] = simd.times_plus(difference, difference, sums[part]);
        }
    }
    simd.plus(sums[0], sums[1])
}
