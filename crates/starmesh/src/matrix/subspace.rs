//! The main directions of a spread, by subspace iteration. Only their span matters, and only roughly.

use super::{Cholesky, Matrix, Projection, gram};
use crate::kernel::{LANES, Lanes};

/// The rounds that it takes from a start that knows nothing.
const ROUNDS: usize = 3;

/// Turns rows toward the main eigenvectors of a symmetric `operator`, and leaves them orthonormal.
pub(crate) fn subspace_iteration(
    start: Matrix,
    rounds: usize,
    operator: &dyn Fn(Matrix) -> Matrix,
) -> Matrix {
    (0..rounds).fold(start, |directions, _| orthonormal(&operator(directions)))
}

/// Cholesky QR. The shift makes a direction that depends on the earlier ones vanish.
fn orthonormal(directions: &Matrix) -> Matrix {
    const SHIFT: f64 = 1e-12;
    let count = directions.len();
    let whitened = directions.transposed().in_double(|columns| {
        let products = gram(columns, count);
        let shifted = |a: usize, b: usize| products[a * count + b] * if a == b { 1.0 + SHIFT } else { 1.0 };
        Cholesky::new(count, shifted).whiten(columns);
    });
    whitened.transposed()
}

/// Sixteen main directions, or the axes if there are no more than that.
fn sixteen_directions(width: usize, operator: &dyn Fn(Matrix) -> Matrix) -> Matrix {
    if width <= LANES {
        return Matrix::identity(width);
    }
    let scattered = |at: usize| (at.pow(2) as f64 * 0.618_033_988_749_895).fract() as f32 - 0.5;
    let start = Matrix::of((0..width * LANES).map(scattered).collect(), LANES).transposed();
    subspace_iteration(start, ROUNDS, operator)
}

/// The sixteen directions in which the `spread` is largest against the `noise`, scaled so that that is 1 in each.
pub(crate) fn widest_directions(noise: &Cholesky, spread: &[f32]) -> Vec<Lanes> {
    let spread = Matrix::of(spread.to_vec(), noise.width());
    let as_weights = |directions: Matrix| directions.in_double(|rows| noise.unwhiten(rows));
    let operator = |directions| as_weights(directions).times(&spread).in_double(|rows| noise.whiten(rows));
    Projection::onto(&as_weights(sixteen_directions(noise.width(), &operator))).0.swap_remove(0)
}

impl Matrix {
    /// The sixteen directions in which its rows vary most.
    pub(crate) fn principal_directions(mut self) -> Vec<Lanes> {
        self.centre();
        let directions =
            sixteen_directions(self.width, &|directions| directions.products(&self).times(&self));
        Projection::onto(&directions).0.swap_remove(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::add_to_diagonal;

    #[test]
    fn the_widest_directions_whiten_the_noise_and_hold_the_signal() {
        let width = 40;
        let table: Vec<f32> = (0..200 * width).map(|at| (at * at % 101) as f32 / 50.0 - 1.0).collect();
        let mut noise = Matrix::of(table, width).scatter();
        add_to_diagonal(&mut noise, width, 0.1);
        let mut spread = noise.clone();
        spread[0] += 100.0;
        let tall = widest_directions(&Cholesky::of_square(&noise, width), &spread);
        let form = |matrix: &[f32], a: usize, b: usize| -> f32 {
            (0..width * width).map(|at| tall[at / width][a] * matrix[at] * tall[at % width][b]).sum()
        };
        for (a, b) in (0..LANES).flat_map(|a| (0..LANES).map(move |b| (a, b))) {
            assert!((form(&noise, a, b) - f32::from(a == b)).abs() < 1e-2, "{a} {b}");
        }
        assert!(form(&spread, 0, 0) > 100.0 / noise[0]);
    }

    #[test]
    fn a_repeated_or_empty_direction_vanishes() {
        let rows = [[3.0, 4.0, 0.0], [6.0, 8.0, 0.0], [0.0; 3], [3.0, 4.0, 2.0]];
        let expected = [[0.6, 0.8, 0.0], [0.0; 3], [0.0; 3], [0.0, 0.0, 1.0]].concat();
        let found = orthonormal(&Matrix::of(rows.concat(), 3)).values;
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3),
            "{found:?}"
        );
    }
}
