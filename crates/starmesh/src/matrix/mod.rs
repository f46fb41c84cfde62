//! The little linear algebra that a recording's stages need, in single precision.

mod factor;
mod mahalanobis;

pub(crate) use factor::Factor;
pub(crate) use mahalanobis::Mahalanobis;

use crate::kernel::{LANES, Lanes, Panels, Sixteen, vectorised};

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

    /// The mean of its rows' outer products.
    pub(crate) fn scatter(&self) -> Vec<f32> {
        const STRIP: usize = 64;
        let (rows, width) = (self.len(), self.width);
        if rows == 0 {
            return vec![0.0; width * width];
        }
        let (panels, columns) = (Panels::of_columns(&self.values, width), self.transposed());
        // Strips of rows, each from its own diagonal on, skip most of the lower triangle.
        let mut scatter = vec![0.0; width * width];
        for (top, strip) in (0..).step_by(STRIP).zip(columns.values.chunks(STRIP * rows)) {
            panels.multiply_add(strip, top, &mut scatter[top * width..][..strip.len() / rows * width], width);
        }
        for row in 0..width {
            for column in row..width {
                let mean = scatter[row * width + column] / rows as f32;
                (scatter[row * width + column], scatter[column * width + row]) = (mean, mean);
            }
        }
        scatter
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

    /// The sixteen directions in which its rows vary most.
    pub(crate) fn principal_directions(mut self) -> Vec<Lanes> {
        self.centre();
        let mut identity = vec![0.0; self.width * self.width];
        add_to_diagonal(&mut identity, self.width, 1.0);
        Factor::new(identity, self.width).widest(&self.scatter())
    }
}

/// A linear map, to a multiple of sixteen directions.
#[derive(Debug)]
pub(crate) struct Projection(pub(crate) Vec<Vec<Lanes>>);

impl Projection {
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
