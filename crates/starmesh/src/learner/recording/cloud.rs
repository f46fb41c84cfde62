//! Points stored so that the distances to many are taken at once.

const LANES: usize = 16;

/// Blocks of points, each a coordinate at a time. The last block is filled up with repeats.
#[derive(Debug)]
pub(super) struct Cloud {
    width: usize,
    len: usize,
    blocks: Vec<[f32; LANES]>,
}

impl Cloud {
    /// Keeps the first `width` coordinates of each point.
    pub(super) fn new(points: &[&[f32]], width: usize) -> Self {
        let lanes = |(first, at): (usize, usize)| {
            std::array::from_fn(|lane| points[(first + lane) % points.len()][at])
        };
        let places = (0..points.len()).step_by(LANES).flat_map(|first| (0..width).map(move |at| (first, at)));
        Self { width, len: points.len(), blocks: places.map(lanes).collect() }
    }

    /// The squared distance to the nearest point.
    #[inline(always)]
    pub(super) fn least(&self, point: &[f32]) -> f32 {
        let mut least = [f32::MAX; LANES];
        for block in self.blocks.chunks_exact(self.width) {
            let squares = squares(block, point);
            (0..LANES).for_each(|lane| least[lane] = lesser(least[lane], squares[lane]));
        }
        for half in [8, 4, 2, 1] {
            (0..half).for_each(|lane| least[lane] = lesser(least[lane], least[lane + half]));
        }
        least[0]
    }

    /// The place of the nearest point.
    #[inline(always)]
    pub(super) fn nearest(&self, point: &[f32]) -> usize {
        let (mut least, mut blocks) = ([f32::MAX; LANES], [0u32; LANES]);
        for (number, block) in (0..).zip(self.blocks.chunks_exact(self.width)) {
            let squares = squares(block, point);
            for lane in 0..LANES {
                blocks[lane] = if squares[lane] < least[lane] { number } else { blocks[lane] };
                least[lane] = lesser(least[lane], squares[lane]);
            }
        }
        let lane = (0..LANES).min_by(|&a, &b| least[a].total_cmp(&least[b])).unwrap_or(0);
        (blocks[lane] as usize * LANES + lane) % self.len
    }
}

/// Unlike `f32::min`, one instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[inline(always)]
fn squares(block: &[[f32; LANES]], point: &[f32]) -> [f32; LANES] {
    let mut squares = [0.0; LANES];
    for (lanes, coordinate) in block.iter().zip(point) {
        (0..LANES).for_each(|lane| squares[lane] += (lanes[lane] - coordinate).powi(2));
    }
    squares
}
