//! Tables of numbers, and their linear algebra.

mod cholesky;
mod mahalanobis;
mod routines;
mod subspace;

pub(crate) use cholesky::Cholesky;
pub(crate) use mahalanobis::Mahalanobis;
pub(crate) use routines::{Accumulate, View, gram, multiply};
pub(crate) use subspace::{subspace_iteration, widest_directions};

use crate::kernel::{LANES, Lanes, Sixteen, vectorised};

/// Rows of one width, which is at least 1.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub(crate) width: usize,
    pub(crate) values: Vec<f32>,
}

impl Matrix {
    pub(crate) fn of(values: Vec<f32>, width: usize) -> Self {
        Self { width, values }
    }

    pub(crate) fn zeros(rows: usize, width: usize) -> Self {
        Self::of(vec![0.0; rows * width], width)
    }

    pub(crate) fn identity(width: usize) -> Self {
        let mut identity = Self::zeros(width, width);
        add_to_diagonal(&mut identity.values, width, 1.0);
        identity
    }

    /// Without rows, but with room for so many.
    pub(crate) fn with_capacity(rows: usize, width: usize) -> Self {
        Self::of(Vec::with_capacity(rows * width), width)
    }

    pub(crate) fn of_rows<'a>(rows: impl Iterator<Item = &'a [f32]>, width: usize) -> Self {
        let mut matrix = Self::with_capacity(rows.size_hint().0, width);
        rows.for_each(|row| matrix.values.extend_from_slice(row));
        matrix
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() / self.width
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub(crate) fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    pub(crate) fn column(&self, column: usize) -> Vec<f32> {
        self.rows().map(|row| row[column]).collect()
    }

    /// Up to `most` of its rows, spread evenly.
    pub(crate) fn sample(&self, most: usize) -> Self {
        Self::of_rows(evenly(self.len(), most).map(|row| self.row(row)), self.width)
    }

    pub(crate) fn mean(&self) -> Vec<f32> {
        let (mut mean, share) = (vec![0.0; self.width], 1.0 / self.len() as f32);
        vectorised(
            #[inline(always)]
            || self.rows().for_each(|row| add_scaled(&mut mean, share, row)),
        );
        mean
    }

    /// Takes each column's mean from it, and returns those.
    pub(crate) fn centre(&mut self) -> Vec<f32> {
        let mean = self.mean();
        self.rows_mut().for_each(|row| add_scaled(row, -1.0, &mean));
        mean
    }

    /// Each column's mean and standard deviation.
    pub(crate) fn moments(mut self) -> (Vec<f32>, Vec<f32>) {
        let mean = self.centre();
        self.values.iter_mut().for_each(|value| *value *= *value);
        (mean, self.mean().into_iter().map(f32::sqrt).collect())
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        self.times_view(View::of(&other.values, other.width), other.width)
    }

    /// The dot products of each of its rows with each of the other's, of which there must be one.
    pub(crate) fn products(&self, other: &Self) -> Self {
        self.times_view(View::of(&other.values, other.width).transposed(), other.len())
    }

    fn times_view(&self, right: View<'_, f32>, width: usize) -> Self {
        let mut product = Self::zeros(self.len(), width);
        multiply(View::of(&self.values, self.width), right, Accumulate::Replace, &mut product.values, width);
        product
    }

    /// The mean of its rows' outer products.
    pub(crate) fn scatter(&self) -> Vec<f32> {
        let rows = self.len().max(1) as f32;
        gram(&self.values, self.width).into_iter().map(|sum| sum / rows).collect()
    }

    /// Changes its rows, laid end to end, in double precision.
    pub(crate) fn in_double(mut self, change: impl FnOnce(&mut [f64])) -> Self {
        let mut values = Vec::from_iter(self.values.iter().copied().map(f64::from));
        change(&mut values);
        self.values.iter_mut().zip(values).for_each(|(own, value)| *own = value as f32);
        self
    }

    /// Scales each row to a length of 1, unless it is all zero, so that a wild row has no more say than another.
    pub(crate) fn with_unit_rows(mut self) -> Self {
        for row in self.rows_mut() {
            let length = length(row).max(f64::MIN_POSITIVE);
            row.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
        }
        self
    }

    /// There must be a row.
    pub(crate) fn transposed(&self) -> Self {
        let mut transposed = Self::zeros(self.width, self.len());
        // A band of rows at a time, so that each cache line is written whole.
        for (first, band) in (0..).step_by(LANES).zip(self.values.chunks(LANES * self.width)) {
            for (column, out) in transposed.rows_mut().enumerate() {
                let values = band.chunks_exact(self.width).map(|row| row[column]);
                out[first..].iter_mut().zip(values).for_each(|(out, value)| *out = value);
            }
        }
        transposed
    }
}

/// A linear map, to a multiple of sixteen directions.
#[derive(Debug)]
pub(crate) struct Projection(pub(crate) Vec<Vec<Lanes>>);

impl Projection {
    /// Onto the rows of a matrix. Each sixteen are laid out a column at a time, and filled up with zeros.
    pub(crate) fn onto(directions: &Matrix) -> Self {
        let width = directions.width;
        let lanes = |block: &[f32], column| {
            std::array::from_fn(|lane| *block.get(lane * width + column).unwrap_or(&0.0))
        };
        let tall = |block: &[f32]| (0..width).map(|column| lanes(block, column)).collect();
        Self(directions.values.chunks(LANES * width).map(tall).collect())
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len() * LANES
    }

    #[inline(always)]
    pub(crate) fn apply(&self, simd: impl Sixteen, point: &[f32], out: &mut [f32]) {
        for (tall, out) in self.0.iter().zip(out.as_chunks_mut().0) {
            *out = simd.combine(point, tall);
        }
    }
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// The Euclidean length, in double precision so that it cannot overflow.
pub(crate) fn length(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

pub(crate) fn add_to_diagonal(square: &mut [f32], width: usize, addend: f32) {
    square.iter_mut().step_by(width + 1).for_each(|value| *value += addend);
}

/// Makes weights sum to 1, unless they are all 0.
#[inline(always)]
pub(crate) fn normalise(weights: &mut [f32]) {
    let per_total = 1.0 / (weights.iter().sum::<f32>() + f32::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight *= per_total);
}

/// The place of the largest value. Ties go to the first.
pub(crate) fn largest(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, next| if values[next] > values[best] { next } else { best })
}

/// The value with this share of the others below it, or 0 if there is none.
pub(crate) fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}

/// The places of up to `most` things, spread evenly through `len` of them.
pub(crate) fn evenly(len: usize, most: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    let taken = len.min(most);
    (0..taken).map(move |n| (2 * n + 1) * len / (2 * taken))
}

/// The most that any of some groups of these sizes may keep, if all are to fit in so much `room`. It is at least 1.
pub(crate) fn fair_share(sizes: impl Iterator<Item = usize> + Clone, room: usize) -> usize {
    let fits = |&share: &usize| sizes.clone().map(|size| size.min(share)).sum::<usize>() <= room;
    (1..=room).take_while(fits).last().unwrap_or(1)
}
