//! The definitions. A square matrix is laid out a column at a time, and vectors end to end.

use std::ops::{AddAssign, Mul};

use super::{Accumulate, View};
use crate::kernel::vectorised;

pub(crate) trait Number: Copy + Default + AddAssign + Mul<Output = Self> {}

impl Number for f32 {}
impl Number for f64 {}

#[inline(always)]
fn add<T: Number>(sums: &mut [T], weight: T, values: &[T]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value);
}

fn row_by_row<T: Number>(view: View<'_, T>) -> Vec<T> {
    let (rows, columns) = view.shape();
    let (down, across) = if view.is_transposed { (1, view.stride) } else { (view.stride, 1) };
    (0..rows)
        .flat_map(|row| (0..columns).map(move |column| view.values[row * down + column * across]))
        .collect()
}

/// Puts the product in the rows of `out`, which start `stride` apart.
pub(crate) fn multiply<T: Number>(
    left: View<'_, T>,
    right: View<'_, T>,
    how: Accumulate,
    out: &mut [T],
    stride: usize,
) {
    let ((terms, columns), left, right) = (right.shape(), row_by_row(left), row_by_row(right));
    vectorised(
        #[inline(always)]
        || {
            for (weights, sums) in left.chunks_exact(terms.max(1)).zip(out.chunks_mut(stride)) {
                if how == Accumulate::Replace {
                    sums[..columns].fill(T::default());
                }
                for (&weight, row) in weights.iter().zip(right.chunks_exact(columns)) {
                    add(sums, weight, row);
                }
            }
        },
    );
}

/// The dot products of each two columns of a table.
pub(crate) fn gram<T: Number>(table: &[T], width: usize) -> Vec<T> {
    let (table, mut sums) = (View::of(table, width), vec![T::default(); width * width]);
    multiply(table.transposed(), table, Accumulate::Add, &mut sums, width);
    sums
}

/// Replaces a matrix's lower triangle by its Cholesky factor, and says whether it has one.
pub(crate) fn cholesky(matrix: &mut [f64], width: usize) -> bool {
    (0..width).all(|pivot| {
        let (done, rest) = matrix.split_at_mut(pivot * width);
        let column = &mut rest[pivot..width];
        done.chunks_exact(width).for_each(|earlier| add(column, -earlier[pivot], &earlier[pivot..]));
        let root = column[0].sqrt();
        column.iter_mut().for_each(|value| *value /= root);
        root > 0.0
    })
}

/// Multiplies by the inverse of the lower triangle.
pub(crate) fn solve_lower(lower: &[f64], width: usize, vectors: &mut [f64]) {
    for vector in vectors.chunks_exact_mut(width) {
        for (at, column) in lower.chunks_exact(width).enumerate() {
            let solved = vector[at] / column[at];
            vector[at] = solved;
            add(&mut vector[at + 1..], -solved, &column[at + 1..]);
        }
    }
}

/// Multiplies by the inverse of the lower triangle's transpose.
pub(crate) fn solve_upper(lower: &[f64], width: usize, vectors: &mut [f64]) {
    for vector in vectors.chunks_exact_mut(width) {
        for (at, column) in lower.chunks_exact(width).enumerate().rev() {
            let known: f64 = column.iter().zip(&*vector).skip(at + 1).map(|(a, b)| a * b).sum();
            vector[at] = (vector[at] - known) / column[at];
        }
    }
}
