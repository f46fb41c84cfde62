//! Products of matrices that are laid out a row at a time.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::traits::math_utils::{one, zero};
use faer::{Accum, MatMut, MatRef, Par};

use super::Matrix;

/// A table of this width, as faer takes it.
pub(crate) fn view<T>(values: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

/// Writes the product's rows into `out`, each `stride` after the last, or adds them to it.
pub(crate) fn multiply<T: RealField>(
    (left, right): (MatRef<'_, T>, MatRef<'_, T>),
    accum: Accum,
    out: &mut [T],
    stride: usize,
) {
    let transposed =
        MatMut::from_column_major_slice_with_stride_mut(out, right.ncols(), left.nrows(), stride);
    matmul(transposed, accum, right.transpose(), left.transpose(), one(), Par::Seq);
}

/// The dot products of each two columns of a table.
pub(crate) fn gram<T: RealField + Copy>(table: &[T], width: usize) -> Vec<T> {
    let (table, whole, mut sums) =
        (view(table, width), BlockStructure::Rectangular, vec![zero(); width * width]);
    let (out, half) =
        (MatMut::from_column_major_slice_mut(&mut sums, width, width), BlockStructure::TriangularLower);
    triangular::matmul(out, half, Accum::Replace, table.transpose(), whole, table, whole, one(), Par::Seq);
    for row in 0..width {
        (0..row).for_each(|column| sums[row * width + column] = sums[column * width + row]);
    }
    sums
}

impl Matrix {
    pub(crate) fn times(&self, other: &Self) -> Self {
        self.times_view(view(&other.values, other.width))
    }

    /// The dot products of each of its rows with each of the other's, of which there must be one.
    pub(crate) fn products(&self, other: &Self) -> Self {
        self.times_view(view(&other.values, other.width).transpose())
    }

    fn times_view(&self, right: MatRef<'_, f32>) -> Self {
        let mut product = Self::zeros(self.len(), right.ncols());
        multiply((view(&self.values, self.width), right), Accum::Replace, &mut product.values, product.width);
        product
    }

    /// The mean of its rows' outer products.
    pub(crate) fn scatter(&self) -> Vec<f32> {
        let rows = self.len().max(1) as f32;
        gram(&self.values, self.width).into_iter().map(|sum| sum / rows).collect()
    }
}
