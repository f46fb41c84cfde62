//! The routines that all linear algebra comes down to. They are faer's, and are tested against their definitions.
//!
//! faer takes as long to compile as all the rest of a first build, so without the feature `eigen` the definitions run.

#[cfg(feature = "eigen")]
mod fast;
#[cfg(any(test, not(feature = "eigen")))]
mod plain;

#[cfg(feature = "eigen")]
pub(crate) use fast::{cholesky, gram, multiply, solve_lower, solve_upper};
#[cfg(not(feature = "eigen"))]
pub(crate) use plain::{cholesky, gram, multiply, solve_lower, solve_upper};

/// What a product does to the values in its place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accumulate {
    Add,
    Replace,
}

/// A table whose rows start `stride` apart, or its transpose.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, T> {
    values: &'a [T],
    rows: usize,
    columns: usize,
    stride: usize,
    is_transposed: bool,
}

impl<'a, T> View<'a, T> {
    pub(crate) fn of(values: &'a [T], width: usize) -> Self {
        Self { values, rows: values.len() / width, columns: width, stride: width, is_transposed: false }
    }

    /// So many of the table's columns, from the `first`.
    pub(crate) fn columns(self, first: usize, columns: usize) -> Self {
        Self { values: &self.values[first..], columns, ..self }
    }

    pub(crate) fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    fn shape(&self) -> (usize, usize) {
        if self.is_transposed { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }
}

#[cfg(all(test, feature = "eigen"))]
mod tests {
    use super::*;

    /// Small whole numbers, whose products are exact in any order.
    fn table(len: usize, step: usize) -> Vec<f64> {
        (0..len).map(|at| (at * step % 11) as f64 - 5.0).collect()
    }

    #[test]
    fn products_equal_their_definition() {
        for (rows, terms, columns) in [(1, 1, 1), (1, 40, 9), (7, 1, 3), (5, 3, 1), (70, 33, 41)] {
            let (left, right) = (table((rows + 2) * terms, 3), table(columns * terms, 7));
            let left = View::of(&left, rows + 2).columns(2, rows).transposed();
            let views = [View::of(&right, columns), View::of(&right, terms).transposed()];
            for (right, how) in views.into_iter().zip([Accumulate::Add, Accumulate::Replace]) {
                let [mut found, mut expected] = [(); 2].map(|()| table(rows * (columns + 3), 1));
                fast::multiply(left, right, how, &mut found, columns + 3);
                plain::multiply(left, right, how, &mut expected, columns + 3);
                assert_eq!(found, expected);
            }
            assert_eq!(fast::gram(&right, columns), plain::gram(&right, columns));
        }
        assert_eq!(fast::gram::<f64>(&[], 2), plain::gram::<f64>(&[], 2));
    }

    #[test]
    fn factors_and_solutions_equal_their_definition() {
        for width in [1, 5, 70] {
            let mut covariance = plain::gram(&table(90 * width, 3), width);
            covariance.iter_mut().step_by(width + 1).for_each(|variance| *variance += 1.0);
            let [(mut a, mut found), (mut b, mut expected)] =
                [(); 2].map(|()| (covariance.clone(), table(3 * width, 7)));
            assert!(fast::cholesky(&mut a, width) && plain::cholesky(&mut b, width));
            fast::solve_lower(&a, width, &mut found[..2 * width]);
            fast::solve_upper(&a, width, &mut found[width..]);
            plain::solve_lower(&b, width, &mut expected[..2 * width]);
            plain::solve_upper(&b, width, &mut expected[width..]);
            assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9));
        }
        assert!(
            !fast::cholesky(&mut [1.0, 2.0, 2.0, 1.0], 2) && !plain::cholesky(&mut [1.0, 2.0, 2.0, 1.0], 2)
        );
    }
}
