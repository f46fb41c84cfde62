//! A covariance's Cholesky factor, and what is solved with it sixteen columns at a time.

use super::add_scaled;
use crate::kernel::{LANES, Lanes, Sixteen, dot, with_sixteen};

/// The Cholesky factor `L` of a covariance.
pub(crate) struct Factor {
    width: usize,
    /// `L` below the diagonal, and its transpose above.
    values: Vec<f32>,
}

impl Factor {
    /// `covariance` must have a positive diagonal.
    pub(crate) fn new(mut values: Vec<f32>, width: usize) -> Self {
        let least: Vec<f32> = values.iter().step_by(width + 1).map(|variance| 1e-5 * variance).collect();
        let mut known = vec![0.0; width];
        with_sixteen!(|simd| {
            for pivot in 0..width {
                let (done, rest) = values.split_at_mut(pivot * width);
                let row = &mut rest[..width];
                // Whole vectors are taken from the row's end, so the last may spill before the pivot.
                let mut end = width;
                while end > pivot && end >= LANES {
                    let mut sum = simd.everywhere(0.0);
                    for earlier in done.chunks_exact(width) {
                        let lanes = earlier[end - LANES..end].as_chunks().0[0];
                        sum = simd.times_plus(simd.everywhere(earlier[pivot]), lanes, sum);
                    }
                    known[end - LANES..end].copy_from_slice(&sum);
                    end -= LANES;
                }
                for at in pivot..end {
                    known[at] = done.chunks_exact(width).map(|earlier| earlier[pivot] * earlier[at]).sum();
                }
                add_scaled(&mut row[pivot..], -1.0, &known[pivot..]);
                row[pivot] = row[pivot].max(least[pivot]);
                let per_root = row[pivot].sqrt().recip();
                row[pivot..].iter_mut().for_each(|value| *value *= per_root);
                row.iter_mut().zip(done.chunks_exact(width)).for_each(|(own, earlier)| *own = earlier[pivot]);
            }
        });
        Self { width, values }
    }

    /// Multiplies by the inverse of `L`.
    #[inline(always)]
    fn whiten(&self, simd: impl Sixteen, tall: &mut [Lanes]) {
        for (at, row) in self.values.chunks_exact(self.width).enumerate() {
            let rest = simd.minus(tall[at], simd.combine(&row[..at], tall));
            tall[at] = simd.times(rest, simd.everywhere(row[at].recip()));
        }
    }

    /// Multiplies by the inverse of `L`'s transpose.
    #[inline(always)]
    fn unwhiten(&self, simd: impl Sixteen, tall: &mut [Lanes]) {
        for (at, row) in self.values.chunks_exact(self.width).enumerate().rev() {
            let rest = simd.minus(tall[at], simd.combine(&row[at + 1..], &tall[at + 1..]));
            tall[at] = simd.times(rest, simd.everywhere(row[at].recip()));
        }
    }

    /// Multiplies by the inverse of the covariance.
    pub(crate) fn solve(&self, tall: &mut [Lanes]) {
        with_sixteen!(|simd| {
            self.whiten(simd, tall);
            self.unwhiten(simd, tall);
        });
    }

    /// Sixteen of the directions in which the covariance is 1, from the `first`.
    pub(crate) fn whitening(&self, first: usize) -> Vec<Lanes> {
        let unit = |row: usize| std::array::from_fn(|lane| f32::from(row == first + lane));
        let mut tall: Vec<Lanes> = (0..self.width).map(unit).collect();
        with_sixteen!(|simd| self.unwhiten(simd, &mut tall));
        tall
    }

    /// The directions in which `spread` is largest against this covariance, scaled so that it is 1 in each.
    ///
    /// They come from a few rounds of subspace iteration: only their span matters, and only roughly.
    pub(crate) fn widest(&self, spread: &[f32]) -> Vec<Lanes> {
        const ROUNDS: usize = 3;
        let width = self.width;
        let start = |row: usize, lane: usize| match width <= LANES {
            true => f32::from(row == lane),
            false => ((row * LANES + lane).pow(2) as f64 * 0.618_033_988_749_895).fract() as f32 - 0.5,
        };
        let mut tall: Vec<Lanes> =
            (0..width).map(|row| std::array::from_fn(|lane| start(row, lane))).collect();
        let mut next = tall.clone();
        with_sixteen!(|simd| {
            for _ in 0..if width > LANES { ROUNDS } else { 0 } {
                self.unwhiten(simd, &mut tall);
                for (next, row) in next.iter_mut().zip(spread.chunks_exact(width)) {
                    *next = simd.combine(row, &tall);
                }
                self.whiten(simd, &mut next);
                orthonormalise(&next, &mut tall);
            }
            self.unwhiten(simd, &mut tall);
        });
        tall
    }
}

/// Gram-Schmidt. A direction that depends on the earlier ones becomes zero.
fn orthonormalise(tall: &[Lanes], out: &mut [Lanes]) {
    let mut done: Vec<Vec<f32>> = Vec::new();
    for lane in 0..LANES {
        let mut column: Vec<f32> = tall.iter().map(|row| row[lane]).collect();
        let before = dot(&column, &column);
        for earlier in &done {
            let overlap = dot(&column, earlier);
            add_scaled(&mut column, -overlap, earlier);
        }
        let after = dot(&column, &column);
        let factor = if after > 1e-9 * before + 1e-30 { after.sqrt().recip() } else { 0.0 };
        column.iter_mut().for_each(|value| *value *= factor);
        out.iter_mut().zip(&column).for_each(|(row, value)| row[lane] = *value);
        done.push(column);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Matrix;

    #[test]
    fn the_widest_directions_whiten_the_noise_and_hold_the_signal() {
        let width = 40;
        let table: Vec<f32> = (0..200 * width).map(|at| (at * at % 101) as f32 / 50.0 - 1.0).collect();
        let mut noise = Matrix::of(table, width).scatter();
        noise.iter_mut().step_by(width + 1).for_each(|variance| *variance += 0.1);
        let mut spread = noise.clone();
        spread[0] += 100.0;
        let tall = Factor::new(noise.clone(), width).widest(&spread);
        let form = |matrix: &[f32], a: usize, b: usize| -> f32 {
            (0..width * width).map(|at| tall[at / width][a] * matrix[at] * tall[at % width][b]).sum()
        };
        for (a, b) in (0..LANES).flat_map(|a| (0..LANES).map(move |b| (a, b))) {
            assert!((form(&noise, a, b) - f32::from(a == b)).abs() < 1e-2, "{a} {b}");
        }
        assert!(form(&spread, 0, 0) > 100.0 / noise[0]);
    }
}
