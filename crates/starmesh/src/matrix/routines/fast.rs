//! faer's routines, on one thread. `plain.rs` says what each does.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::traits::RealField;
use faer::traits::math_utils::{one, zero};
use faer::{Accum, MatMut, MatRef, Par};

use super::{Accumulate, View};

fn transpose_of<T>(view: View<'_, T>) -> MatRef<'_, T> {
    let transpose =
        MatRef::from_column_major_slice_with_stride(view.values, view.columns, view.rows, view.stride);
    if view.is_transposed { transpose.transpose() } else { transpose }
}

fn as_columns<T>(vectors: &mut [T], width: usize) -> MatMut<'_, T> {
    let count = vectors.len() / width;
    MatMut::from_column_major_slice_mut(vectors, width, count)
}

pub(crate) fn multiply<T: RealField>(
    left: View<'_, T>,
    right: View<'_, T>,
    how: Accumulate,
    out: &mut [T],
    stride: usize,
) {
    let out = MatMut::from_column_major_slice_with_stride_mut(out, right.shape().1, left.shape().0, stride);
    let how = if how == Accumulate::Add { Accum::Add } else { Accum::Replace };
    matmul(out, how, transpose_of(right), transpose_of(left), one(), Par::Seq);
}

pub(crate) fn gram<T: RealField + Copy>(table: &[T], width: usize) -> Vec<T> {
    let (columns, mut sums) = (transpose_of(View::of(table, width)), vec![zero(); width * width]);
    let (out, half, whole) =
        (as_columns(&mut sums, width), BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(out, half, Accum::Add, columns, whole, columns.transpose(), whole, one(), Par::Seq);
    for row in 0..width {
        (0..row).for_each(|column| sums[row * width + column] = sums[column * width + row]);
    }
    sums
}

pub(crate) fn cholesky(matrix: &mut [f64], width: usize) -> bool {
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default()));
    let (matrix, stack) = (as_columns(matrix, width), MemStack::new(&mut memory));
    cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default()).is_ok()
}

pub(crate) fn solve_lower(lower: &[f64], width: usize, vectors: &mut [f64]) {
    let lower = MatRef::from_column_major_slice(lower, width, width);
    solve_lower_triangular_in_place(lower, as_columns(vectors, width), Par::Seq);
}

pub(crate) fn solve_upper(lower: &[f64], width: usize, vectors: &mut [f64]) {
    let upper = MatRef::from_row_major_slice(lower, width, width);
    solve_upper_triangular_in_place(upper, as_columns(vectors, width), Par::Seq);
}
