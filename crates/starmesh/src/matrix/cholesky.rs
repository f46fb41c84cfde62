//! The Cholesky factor of a covariance, and what is solved with it.

use super::routines::{cholesky, solve_lower, solve_upper};

/// The lower triangular `L` for which `L Lᵀ` is a covariance. Its methods take vectors laid end to end.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    width: usize,
    /// A column at a time, of which there is at least one.
    lower: Vec<f64>,
}

impl Cholesky {
    /// Asks for the lower triangle alone. A column without variance is given 1, and if the matrix is still not
    /// positive definite, the columns are taken to be independent.
    pub(crate) fn new(width: usize, covariance: impl Fn(usize, usize) -> f64) -> Self {
        let variance = |column| Some(covariance(column, column)).filter(|own| own.is_normal() && *own > 0.0);
        let mut factor = Self { width, lower: vec![0.0; width * width] };
        for (column, values) in factor.lower.chunks_exact_mut(width).enumerate() {
            values[column] = variance(column).unwrap_or(1.0);
            (column + 1..width).for_each(|row| values[row] = covariance(row, column));
        }
        if !cholesky(&mut factor.lower, width) {
            factor.lower.fill(0.0);
            let diagonal = factor.lower.iter_mut().step_by(width + 1).enumerate();
            diagonal.for_each(|(column, root)| *root = variance(column).map_or(1.0, f64::sqrt));
        }
        factor
    }

    pub(crate) fn of_square(covariance: &[f32], width: usize) -> Self {
        Self::new(width, |row, column| covariance[column * width + row].into())
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// An entry on or below the diagonal.
    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        self.lower[column * self.width + row]
    }

    /// Multiplies by the inverse of `L`.
    pub(crate) fn whiten(&self, vectors: &mut [f64]) {
        solve_lower(&self.lower, self.width, vectors);
    }

    /// Multiplies by the inverse of `Lᵀ`, which turns a direction among whitened points into weights for plain ones.
    pub(crate) fn unwhiten(&self, vectors: &mut [f64]) {
        solve_upper(&self.lower, self.width, vectors);
    }

    /// Multiplies by the inverse of the covariance.
    pub(crate) fn solve(&self, vectors: &mut [f64]) {
        self.whiten(vectors);
        self.unwhiten(vectors);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_undoes_the_covariance() {
        let (width, covariance) = (70, |row: usize, column: usize| 0.9f64.powi(row.abs_diff(column) as i32));
        let given = Vec::from_iter((0..2 * width).map(|at| (at as f64).sin()));
        let mut solved = given.clone();
        Cholesky::new(width, covariance).solve(&mut solved);
        for (at, given) in given.iter().enumerate() {
            let vector = solved[at / width * width..][..width].iter().enumerate();
            let found: f64 = vector.map(|(column, value)| covariance(at % width, column) * value).sum();
            assert!((found - given).abs() < 1e-12);
        }
    }

    #[test]
    fn an_impossible_covariance_keeps_only_its_variances() {
        for between in [100.0, f32::NAN] {
            let mut point = [2.0, 6.0, 5.0];
            Cholesky::of_square(&[4.0, between, 0.0, between, 9.0, 0.0, 0.0, 0.0, 0.0], 3).whiten(&mut point);
            assert_eq!(point, [1.0, 2.0, 5.0]);
        }
    }
}
