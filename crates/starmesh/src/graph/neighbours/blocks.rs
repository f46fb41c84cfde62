//! The rows in single precision, sorted into compact blocks.
//!
//! Bounds and radii are on half the squared distance between coarse rows: the points, centred and scaled.

use std::sync::{Mutex, MutexGuard, PoisonError};

use aligned_vec::{AVec, ConstAlign};

use super::shortlist::Shortlist;
use super::sketch::Sketches;
use super::table::{BLOCK, SAMPLE, Table, extremes};
use crate::matrix::{self, Accumulate, multiply};

pub(super) struct Block {
    pub rows: Vec<usize>,
    pub coarse: View,
    pub sketch: Option<View>,
    /// How far above its lower bound each row's part of a half squared distance can be.
    pub slacks: Vec<f64>,
    /// The lowest and highest value of each column.
    lows: Vec<f64>,
    highs: Vec<f64>,
    found: Mutex<Found>,
}

/// Rows such that `halves[i] + halves[j] - product(i, j)` is a lower bound.
pub(super) struct View {
    values: AVec<f32, ConstAlign<64>>,
    columns: usize,
    /// Half of each squared norm, less the most that rounding could add. NaN past the last row.
    pub halves: [f32; BLOCK],
}

pub(super) struct Found {
    pub lists: Vec<Shortlist>,
    /// Each list's radius, rounded up.
    pub radii: [f32; BLOCK],
}

impl Table<'_> {
    /// A lower bound for any two rows of two blocks.
    pub fn gap(&self, a: &Block, b: &Block) -> f64 {
        let gap = |c: usize| (a.lows[c] - b.highs[c]).max(b.lows[c] - a.highs[c]).max(0.0);
        (0..self.columns).map(|column| (gap(column) * self.scale).powi(2)).sum::<f64>() / 2.0
    }

    /// Blocks that are near in the list tend to be near in space.
    pub fn blocks(&self, k: usize) -> Vec<Block> {
        let (mut rows, sketches) = (Vec::from_iter(0..self.rows()), Sketches::new(self));
        match &sketches {
            Some(sketches) => arrange(&mut rows, sketches.columns, &|row| sketches.row(row)),
            None => arrange(&mut rows, self.columns, &|row| self.point(row)),
        }
        rows.chunks(BLOCK).map(|rows| self.block(rows, sketches.as_ref(), k)).collect()
    }

    fn block(&self, rows: &[usize], sketches: Option<&Sketches>, k: usize) -> Block {
        let (lows, highs) = extremes(self.columns, rows.iter().map(|&row| self.point(row)));
        let coarse = self.coarse(rows.iter().copied());
        let rounding = (self.columns + 16) as f64 * f64::from(f32::EPSILON);
        let halves: Vec<f64> = coarse.chunks_exact(self.columns).map(half_square).collect();
        let doubts: Vec<f64> = halves.iter().map(|half| half * rounding + 1e-30).collect();
        let sketch = sketches.map(|sketches| {
            let values = rows.iter().map(|&row| sketches.row(row)).collect::<Vec<_>>().concat();
            let halves = values.chunks_exact(sketches.columns).map(half_square).zip(&doubts);
            View::new(&values, sketches.columns, halves.map(|(half, doubt)| half - doubt * sketches.doubt()))
        });
        let mut radii = [f32::NEG_INFINITY; BLOCK];
        radii[..rows.len()].fill(f32::INFINITY);
        Block {
            rows: rows.to_vec(),
            coarse: View::new(
                &coarse,
                self.columns,
                halves.iter().zip(&doubts).map(|(half, doubt)| half - doubt),
            ),
            sketch,
            slacks: doubts.iter().map(|doubt| 2.0 * doubt).collect(),
            lows,
            highs,
            found: Mutex::new(Found { lists: rows.iter().map(|_| Shortlist::new(k)).collect(), radii }),
        }
    }
}

impl Block {
    pub fn lock(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl View {
    fn new(values: &[f32], columns: usize, lowered: impl Iterator<Item = f64>) -> Self {
        let mut halves = [f32::NAN; BLOCK];
        halves.iter_mut().zip(lowered).for_each(|(half, lowered)| *half = lowered as f32);
        Self { values: AVec::from_slice(64, values), columns, halves }
    }

    pub fn row(&self, at: usize) -> &[f32] {
        &self.values[at * self.columns..][..self.columns]
    }

    /// Puts the product of own row `i` and the other's row `j` at `i * BLOCK + j`.
    pub fn multiply(&self, other: &Self, products: &mut [f32]) {
        let [own, other] = [self, other].map(|view| matrix::View::of(&view.values, view.columns));

        multiply(own, other.transposed(), Accumulate::Replace, products, BLOCK);
    }
}

impl Found {
    /// Gives a row a first radius from its products with its own block, which spares it most offers.
    #[inline(always)]
    pub fn start(&mut self, block: &Block, at: usize, products: &[f32]) {
        let (halves, mut highs) = (&block.coarse.halves, [0.0; BLOCK]);
        let own = f64::from(halves[at]) + block.slacks[at];
        for (((high, &half), slack), &product) in
            highs.iter_mut().zip(halves).zip(&block.slacks).zip(products)
        {
            *high = own + f64::from(half) + slack - f64::from(product);
        }
        highs[at] = f64::INFINITY;
        self.lists[at].narrow(&mut highs[..block.rows.len()]);
        self.radii[at] = (self.lists[at].radius() as f32).next_up();
    }

    #[inline(always)]
    pub fn offer(&mut self, table: &Table<'_>, block: &Block, at: usize, other: usize, bounds: (f64, f64)) {
        if bounds.0 <= f64::from(self.radii[at]) {
            self.lists[at].offer(table, block.rows[at], other, bounds);
            self.radii[at] = (self.lists[at].radius() as f32).next_up();
        }
    }
}

fn half_square(row: &[f32]) -> f64 {
    row.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / 2.0
}

/// Halves the rows along their widest column, again and again, at multiples of a block.
fn arrange<'a, T: Copy + Into<f64> + 'a>(
    rows: &mut [usize],
    columns: usize,
    point: &impl Fn(usize) -> &'a [T],
) {
    if rows.len() <= BLOCK {
        return;
    }
    let mut widths = vec![0.0; columns];
    for (&a, &b) in rows.iter().zip(&rows[rows.len() / 2..]).step_by(rows.len().div_ceil(SAMPLE / 2)) {
        for ((width, &a), &b) in widths.iter_mut().zip(point(a)).zip(point(b)) {
            *width += (a.into() - b.into()).abs();
        }
    }
    let widest = (0..columns).max_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0);
    let middle = rows.len().div_ceil(BLOCK) / 2 * BLOCK;
    rows.select_nth_unstable_by(middle, |&a, &b| point(a)[widest].into().total_cmp(&point(b)[widest].into()));
    let (low, high) = rows.split_at_mut(middle);
    arrange(low, columns, point);
    arrange(high, columns, point);
}
