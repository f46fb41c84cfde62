//! Wide rows along their few main directions. A projection never lengthens a distance, so most pairs
//! can be ruled out at a fraction of the cost.

use super::table::{BLOCK, SAMPLE, Table};
use crate::kernel::Panels;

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
        let directions = Panels::of_rows(&main_directions(table)?, table.columns);
        let mut values = vec![0.0; table.rows() * DIRECTIONS];
        for (first, sketches) in (0..).step_by(BLOCK).zip(values.chunks_mut(BLOCK * DIRECTIONS)) {
            let rows = table.coarse(first..first + sketches.len() / DIRECTIONS);
            directions.multiply_into(&rows, sketches, DIRECTIONS);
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

/// Orthonormal rows near the principal axes, by two steps of subspace iteration on a sample.
fn main_directions(table: &Table<'_>) -> Option<Vec<f32>> {
    let columns = table.columns;
    let coarse = table.coarse((0..table.rows()).step_by(table.rows().div_ceil(SAMPLE)));
    let mut sample: Vec<f64> = coarse.into_iter().map(f64::from).collect();
    // At unit length, a wild row has no more say than another.
    sample.chunks_exact_mut(columns).for_each(to_unit_length);
    let (rows, by_row) = (sample.len() / columns, Panels::of_rows(&sample, columns));
    let by_column = Panels::from_fn(columns, rows, |column, row| sample[row * columns + column]);

    let seeds = sample.chunks_exact(columns).step_by(rows / DIRECTIONS).take(DIRECTIONS);
    let mut basis: Vec<f64> = seeds.flatten().copied().collect();
    for _ in 0..2 {
        basis = by_column.multiply(&by_row.multiply(&basis));
        orthonormalise(&mut basis, columns);
    }
    let mut skew = Panels::of_rows(&basis, columns).multiply(&basis);
    skew.iter_mut().step_by(DIRECTIONS + 1).for_each(|diagonal| *diagonal -= 1.0);
    let share = (norm(&by_row.multiply(&basis)) / norm(&sample)).powi(2);
    (norm(&skew) < 1e-9 && share >= LEAST_SHARE).then(|| basis.iter().map(|&x| x as f32).collect())
}

/// Gram-Schmidt. The basis is whole even where the rows span less.
fn orthonormalise(basis: &mut [f64], columns: usize) {
    for at in 0..DIRECTIONS {
        let (done, row) = basis[..(at + 1) * columns].split_at_mut(at * columns);
        to_unit_length(row);
        // A nudge along an axis of its own keeps a repeated or empty row from vanishing.
        row[at] += 1e-9;
        // The second pass removes what rounding left of the first.
        for _ in 0..2 {
            for earlier in done.chunks_exact(columns) {
                let overlap = dot(row, earlier);
                row.iter_mut().zip(earlier).for_each(|(x, e)| *x -= overlap * e);
            }
            to_unit_length(row);
        }
    }
}

fn to_unit_length(row: &mut [f64]) {
    let length = norm(row).max(f64::MIN_POSITIVE);
    row.iter_mut().for_each(|x| *x /= length);
}

fn norm(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
