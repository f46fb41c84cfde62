//! The points, and how they become coarse rows: centred, scaled, and in single precision.

use crate::kernel::vectorised;

pub(super) const BLOCK: usize = 256;
/// The largest coordinate after scaling: far from both ends of f32's range once squared.
const LARGEST: f64 = 1e12;
/// The rows that stand for all, where only speed is at stake.
pub(super) const SAMPLE: usize = 512;

pub(super) struct Table<'a> {
    points: &'a [f64],
    pub columns: usize,
    centre: Vec<f64>,
    pub scale: f64,
}

impl<'a> Table<'a> {
    pub fn new(points: &'a [f64], columns: usize) -> Self {
        // The median, since one wild row would drag the mean away from all the others.
        let median = |column: usize| {
            let stride = columns * (points.len() / columns).div_ceil(SAMPLE / 4);
            let mut sample: Vec<f64> = points[column..].iter().step_by(stride).copied().collect();
            let middle = sample.len() / 2;
            *sample.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        let centre: Vec<f64> = (0..columns).map(median).collect();
        let (lows, highs) = extremes(columns, points.chunks_exact(columns));
        let extents = centre.iter().zip(lows).zip(highs).map(|((c, low), high)| (c - low).max(high - c));
        Self { points, columns, scale: LARGEST / extents.fold(1e-130, f64::max), centre }
    }

    pub fn rows(&self) -> usize {
        self.points.len() / self.columns
    }

    pub fn point(&self, row: usize) -> &'a [f64] {
        &self.points[row * self.columns..][..self.columns]
    }

    pub fn coarse(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let mut coarse = Vec::with_capacity(rows.len() * self.columns);
        for row in rows {
            let centred = self.point(row).iter().zip(&self.centre);
            coarse.extend(centred.map(|(x, c)| ((x - c) * self.scale) as f32));
        }
        coarse
    }
}

/// The lowest and the highest value of each column.
pub(super) fn extremes<'a>(columns: usize, rows: impl Iterator<Item = &'a [f64]>) -> (Vec<f64>, Vec<f64>) {
    let (mut lows, mut highs) = (vec![f64::INFINITY; columns], vec![f64::NEG_INFINITY; columns]);
    vectorised(
        #[inline(always)]
        || {
            for row in rows {
                for ((low, high), &x) in lows.iter_mut().zip(&mut highs).zip(row) {
                    (*low, *high) = (low.min(x), high.max(x));
                }
            }
        },
    );
    (lows, highs)
}
