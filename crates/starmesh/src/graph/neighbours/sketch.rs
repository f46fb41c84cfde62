//! Wide rows along their few main directions. A projection never lengthens a distance, so most pairs
//! can be ruled out at a fraction of the cost.

use super::table::{BLOCK, SAMPLE, Table};
use crate::matrix::{Matrix, gram, length, subspace_iteration};

const DIRECTIONS: usize = 64;
/// A sketch that holds a smaller share of the rows' spread rules out too little.
const LEAST_SHARE: f64 = 0.6;
/// The bounds on rounding grow with the columns, and past this they rule out too little.
const MAX_COLUMNS: usize = 1 << 14;

pub(super) struct Sketches {
    pub columns: usize,
    values: Vec<f32>,
}

impl Sketches {
    /// `None` where sketching would not pay.
    pub fn new(table: &Table<'_>) -> Option<Self> {
        if table.rows() < 4 * BLOCK || !(2 * DIRECTIONS..=MAX_COLUMNS).contains(&table.columns) {
            return None;
        }
        let directions = main_directions(table)?;
        let mut values = Vec::with_capacity(table.rows() * DIRECTIONS);
        for first in (0..table.rows()).step_by(BLOCK) {
            let rows = Matrix::of(table.coarse(first..table.rows().min(first + BLOCK)), table.columns);
            values.extend(rows.products(&directions).values);
        }
        Some(Self { columns: DIRECTIONS, values })
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// How many times a coarse row's doubt covers its sketch's, whose every entry is a rounded product.
    pub fn doubt(&self) -> f64 {
        2.0 + 2.0 * (self.columns as f64).sqrt()
    }
}

/// Rows near the principal axes of a sample, which lengthen no vector.
fn main_directions(table: &Table<'_>) -> Option<Matrix> {
    let coarse = table.coarse((0..table.rows()).step_by(table.rows().div_ceil(SAMPLE)));
    let sample = Matrix::of(coarse, table.columns).with_unit_rows();
    let directions =
        subspace_iteration(sample.sample(DIRECTIONS), 2, &|rows| rows.products(&sample).times(&sample));
    // Rounding leaves them not quite orthonormal. Gershgorin's circles bound how much they could stretch.
    let columns = directions.transposed().in_double(|columns| {
        let sums = gram(columns, DIRECTIONS);
        let circles = sums.chunks_exact(DIRECTIONS).map(|row| row.iter().map(|sum| sum.abs()).sum::<f64>());
        let stretch = circles.fold(1.0, f64::max).sqrt();
        columns.iter_mut().for_each(|value| *value /= stretch);
    });
    let share = (length(&sample.times(&columns).values) / length(&sample.values)).powi(2);
    (share >= LEAST_SHARE).then(|| columns.transposed())
}
