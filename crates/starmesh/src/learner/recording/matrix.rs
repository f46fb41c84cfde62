//! The little linear algebra that a metric needs, on tables stored a row at a time.

use crate::kernel::{Panels, dot, vectorised};

/// The most directions that are kept of one kind of feature.
pub(super) const DIRECTIONS: usize = 16;

/// One value for each direction. A slice of them is a tall matrix.
pub(super) type Directions = [f32; DIRECTIONS];

/// The mean of the outer products of a table's rows.
pub(super) fn scatter(table: &[f32], width: usize) -> Vec<f32> {
    let rows = table.len() / width;
    if rows == 0 {
        return vec![0.0; width * width];
    }
    let (mut transposed, per_row) = (Vec::with_capacity(table.len()), 1.0 / rows as f32);
    for column in 0..width {
        transposed.extend(table.chunks_exact(width).map(|row| row[column] * per_row));
    }
    Panels::from_fn(width, rows, |column, row| table[row * width + column]).multiply(&transposed)
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// A vector times a tall matrix.
#[inline(always)]
pub(super) fn combine(weights: &[f32], tall: &[Directions]) -> Directions {
    // Four sums, so that each need not wait for the last.
    let mut sums = [[0.0; DIRECTIONS]; 4];
    let len = weights.len().min(tall.len());
    let ((weights, last_weights), (tall, last)) =
        (weights[..len].as_chunks::<4>(), tall[..len].as_chunks::<4>());
    for (weights, rows) in weights.iter().zip(tall) {
        for part in 0..4 {
            add_scaled(&mut sums[part], weights[part], &rows[part]);
        }
    }
    for (&weight, row) in last_weights.iter().zip(last) {
        add_scaled(&mut sums[0], weight, row);
    }
    std::array::from_fn(|lane| (sums[0][lane] + sums[1][lane]) + (sums[2][lane] + sums[3][lane]))
}

/// The Cholesky factor `L` of a covariance.
pub(super) struct Factor {
    width: usize,
    /// `L` below the diagonal, and its transpose above.
    values: Vec<f32>,
}

impl Factor {
    /// `covariance` must have a positive diagonal.
    pub(super) fn new(mut values: Vec<f32>, width: usize) -> Self {
        let least: Vec<f32> = values.iter().step_by(width + 1).map(|variance| 1e-5 * variance).collect();
        vectorised(
            #[inline(always)]
            || {
                for pivot in 0..width {
                    let (done, rest) = values.split_at_mut(pivot * width);
                    let row = &mut rest[..width];
                    for (above, earlier) in done.chunks_exact(width).enumerate() {
                        row[above] = earlier[pivot];
                        add_scaled(&mut row[pivot..], -earlier[pivot], &earlier[pivot..]);
                    }
                    row[pivot] = row[pivot].max(least[pivot]);
                    let per_root = row[pivot].sqrt().recip();
                    row[pivot..].iter_mut().for_each(|value| *value *= per_root);
                }
            },
        );
        Self { width, values }
    }

    /// Multiplies by the inverse of `L`.
    #[inline(always)]
    fn whiten(&self, tall: &mut [Directions]) {
        for (at, row) in self.values.chunks_exact(self.width).enumerate() {
            let known = combine(&row[..at], tall);
            tall[at] = std::array::from_fn(|lane| (tall[at][lane] - known[lane]) / row[at]);
        }
    }

    /// Multiplies by the inverse of `L`'s transpose.
    #[inline(always)]
    fn unwhiten(&self, tall: &mut [Directions]) {
        for (at, row) in self.values.chunks_exact(self.width).enumerate().rev() {
            let known = combine(&row[at + 1..], &tall[at + 1..]);
            tall[at] = std::array::from_fn(|lane| (tall[at][lane] - known[lane]) / row[at]);
        }
    }

    /// The directions in which `spread` is largest against this covariance, scaled so that it is 1 in each.
    ///
    /// They come from a few rounds of subspace iteration: only their span matters, and only roughly.
    pub(super) fn widest(&self, spread: &[f32]) -> Vec<Directions> {
        const ROUNDS: usize = 3;
        let width = self.width;
        let start = |row: usize, lane: usize| match width <= DIRECTIONS {
            true => f32::from(row == lane),
            false => ((row * DIRECTIONS + lane).pow(2) as f64 * 0.618_033_988_749_895).fract() as f32 - 0.5,
        };
        let mut tall: Vec<Directions> =
            (0..width).map(|row| std::array::from_fn(|lane| start(row, lane))).collect();
        vectorised(
            #[inline(always)]
            || {
                let mut next = tall.clone();
                for _ in 0..if width > DIRECTIONS { ROUNDS } else { 0 } {
                    self.unwhiten(&mut tall);
                    for (next, row) in next.iter_mut().zip(spread.chunks_exact(width)) {
                        *next = combine(row, &tall);
                    }
                    self.whiten(&mut next);
                    orthonormalise(&next, &mut tall);
                }
                self.unwhiten(&mut tall);
            },
        );
        tall
    }
}

/// Gram-Schmidt. A direction that depends on the earlier ones becomes zero.
#[inline(always)]
fn orthonormalise(tall: &[Directions], out: &mut [Directions]) {
    let mut done: Vec<Vec<f32>> = Vec::new();
    for lane in 0..DIRECTIONS {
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

    #[test]
    fn the_widest_directions_whiten_the_noise_and_hold_the_signal() {
        let width = 40;
        let table: Vec<f32> = (0..200 * width).map(|at| (at * at % 101) as f32 / 50.0 - 1.0).collect();
        let mut noise = scatter(&table, width);
        noise.iter_mut().step_by(width + 1).for_each(|variance| *variance += 0.1);
        let mut spread = noise.clone();
        spread[0] += 100.0;
        let tall = Factor::new(noise.clone(), width).widest(&spread);
        let form = |matrix: &[f32], a: usize, b: usize| -> f32 {
            (0..width * width).map(|at| tall[at / width][a] * matrix[at] * tall[at % width][b]).sum()
        };
        for (a, b) in (0..DIRECTIONS).flat_map(|a| (0..DIRECTIONS).map(move |b| (a, b))) {
            assert!((form(&noise, a, b) - f32::from(a == b)).abs() < 1e-2, "{a} {b}");
        }
        assert!(form(&spread, 0, 0) > 100.0 / noise[0]);
    }
}
