//! The rows in single precision, sorted into compact blocks.
//!
//! Bounds and radii are on half the squared distance between coarse rows: the points, centred and scaled.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use aligned_vec::{AVec, ConstAlign};

use super::shortlist::Shortlist;
use super::sketch::Sketches;
use crate::kernel::{Panels, vectorised};

pub(super) const BLOCK: usize = 256;
/// The largest coordinate after scaling: far from both ends of f32's range once squared.
const REACH: f64 = 1e12;
/// The rows that stand for all, where only speed is at stake.
pub(super) const SAMPLE: usize = 512;

/// The points, and how they become coarse rows.
pub(super) struct Table<'a> {
    points: &'a [f64],
    pub columns: usize,
    centre: Vec<f64>,
    pub scale: f64,
}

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
    /// The same rows, arranged when another block first needs them.
    panels: OnceLock<Panels<f32>>,
    /// Half of each squared norm, less the most that rounding could add. NaN past the last row.
    pub halves: [f32; BLOCK],
}

pub(super) struct Found {
    pub lists: Vec<Shortlist>,
    /// Each list's radius, rounded up.
    pub radii: [f32; BLOCK],
}

impl<'a> Table<'a> {
    pub fn new(points: &'a [f64], columns: usize) -> Self {
        // The median, since one wild row would drag the mean away from all the others.
        let median = |column: usize| {
            let stride = columns * (points.len() / columns).div_ceil(SAMPLE / 4);
            let mut sample: Vec<f64> = points[column..].iter().step_by(stride).copied().collect();
            let middle = sample.len() / 2;
            *sample.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        let centre: Vec<f64> = (0..columns).map(median).collect();
        let (lows, highs) = extremes(columns, points.chunks_exact(columns));
        let reaches = centre.iter().zip(lows).zip(highs).map(|((c, low), high)| (c - low).max(high - c));
        Self { points, columns, scale: REACH / reaches.fold(1e-130, f64::max), centre }
    }

    pub fn rows(&self) -> usize {
        self.points.len() / self.columns
    }

    pub fn point(&self, row: usize) -> &'a [f64] {
        &self.points[row * self.columns..][..self.columns]
    }

    pub fn coarse(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let mut coarse = Vec::with_capacity(rows.len() * self.columns);
        for row in rows {
            let centred = self.point(row).iter().zip(&self.centre);
            coarse.extend(centred.map(|(x, c)| ((x - c) * self.scale) as f32));
        }
        coarse
    }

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
        let halves: Vec<f64> = coarse.chunks_exact(self.columns).map(half_norm).collect();
        let doubts: Vec<f64> = halves.iter().map(|half| half * rounding + 1e-30).collect();
        let sketch = sketches.map(|sketches| {
            let values = rows.iter().map(|&row| sketches.row(row)).collect::<Vec<_>>().concat();
            let halves = values.chunks_exact(sketches.columns).map(half_norm).zip(&doubts);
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
        Self { values: AVec::from_slice(64, values), columns, panels: OnceLock::new(), halves }
    }

    pub fn row(&self, at: usize) -> &[f32] {
        &self.values[at * self.columns..][..self.columns]
    }

    /// Puts the product of own row `i` and the other's row `j` at `i * BLOCK + j`.
    pub fn multiply(&self, other: &Self, products: &mut [f32]) {
        let arrange = || Panels::of_rows(&other.values, other.columns);
        // A block meets itself once, and with a good sketch that may be its only full product.
        if std::ptr::eq(self, other) {
            arrange().multiply_into(&self.values, products, BLOCK);
        } else {
            other.panels.get_or_init(arrange).multiply_into(&self.values, products, BLOCK);
        }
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

fn half_norm(row: &[f32]) -> f64 {
    row.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / 2.0
}

/// The lowest and the highest value of each column.
fn extremes<'a>(columns: usize, rows: impl Iterator<Item = &'a [f64]>) -> (Vec<f64>, Vec<f64>) {
    let (mut lows, mut highs) = (vec![f64::INFINITY; columns], vec![f64::NEG_INFINITY; columns]);
    vectorised(
        #[inline(always)]
        || {
            for row in rows {
                for ((low, high), &x) in lows.iter_mut().zip(&mut highs).zip(row) {
                    (*low, *high) = (low.min(x), high.max(x));
                }
            }
        },
    );
    (lows, highs)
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
