//! The matrix product, as the dot product of every row of one table with every row of another.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use pulp::{Simd, WithSimd};

use super::{Aligned, aligned_zeros};

/// The width of a panel: four of the widest vectors.
const PANEL_BYTES: usize = 256;
/// Terms summed between two visits to the result. This much of a panel stays in the first cache.
const DEPTH: usize = 128;
/// With four vectors a row, these fill 24 of 32 registers; with two, 12 of 16.
const TILE_ROWS: usize = 6;

/// The right side of products: a table's rows in panels, each stored a column at a time.
#[derive(Clone)]
pub(crate) struct Panels<T> {
    values: Aligned<T>,
    rows: usize,
    columns: usize,
}

impl<T: Float> Panels<T> {
    const WIDTH: usize = PANEL_BYTES / size_of::<T>();

    pub(crate) fn of_rows(table: &[T], columns: usize) -> Self {
        Self::from_fn(table.len() / columns, columns, |row, column| table[row * columns + column])
    }

    /// For the transpose of a table that has a row at least.
    pub(crate) fn of_columns(table: &[T], width: usize) -> Self {
        let columns = table.len() / width;
        let mut values = aligned_zeros(width.next_multiple_of(Self::WIDTH) * columns);
        for (first, panel) in (0..).step_by(Self::WIDTH).zip(values.chunks_exact_mut(Self::WIDTH * columns)) {
            let len = Self::WIDTH.min(width - first);
            for (slots, row) in panel.chunks_exact_mut(Self::WIDTH).zip(table.chunks_exact(width)) {
                slots[..len].copy_from_slice(&row[first..first + len]);
            }
        }
        Self { values, rows: width, columns }
    }

    pub(crate) fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> T) -> Self {
        let mut values = aligned_zeros(rows.next_multiple_of(Self::WIDTH) * columns);
        for (first, panel) in (0..).step_by(Self::WIDTH).zip(values.chunks_exact_mut(Self::WIDTH * columns)) {
            for (column, slots) in panel.chunks_exact_mut(Self::WIDTH).enumerate() {
                slots.iter_mut().zip(first..rows).for_each(|(slot, row)| *slot = value(row, column));
            }
        }
        Self { values, rows, columns }
    }

    /// Puts the product of row `i` of `left` and own row `j` at `i * stride + j`.
    pub(crate) fn multiply_into(&self, left: &[T], out: &mut [T], stride: usize) {
        super::arch().dispatch(Job { left, right: self, from: 0, out, stride, adds: false });
    }

    /// Adds where [`multiply_into`](Self::multiply_into) would overwrite. Own rows before `from` may be left out.
    pub(crate) fn multiply_add(&self, left: &[T], from: usize, out: &mut [T], stride: usize) {
        super::arch().dispatch(Job { left, right: self, from, out, stride, adds: true });
    }

    pub(crate) fn multiply(&self, left: &[T]) -> Vec<T> {
        let mut out = vec![T::zeroed(); left.len() / self.columns * self.rows];
        self.multiply_into(left, &mut out, self.rows);
        out
    }
}

/// What the product needs of `f32` and `f64`.
pub(crate) trait Float: Pod + Default {
    type Vector<S: Simd>: Pod;

    /// `a * b + sum`.
    fn mul_add<S: Simd>(simd: S, a: Self, b: Self::Vector<S>, sum: Self::Vector<S>) -> Self::Vector<S>;
}

impl Float for f32 {
    type Vector<S: Simd> = S::f32s;

    #[inline(always)]
    fn mul_add<S: Simd>(simd: S, a: f32, b: S::f32s, sum: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(simd.splat_f32s(a), b, sum)
    }
}

impl Float for f64 {
    type Vector<S: Simd> = S::f64s;

    #[inline(always)]
    fn mul_add<S: Simd>(simd: S, a: f64, b: S::f64s, sum: S::f64s) -> S::f64s {
        simd.mul_add_e_f64s(simd.splat_f64s(a), b, sum)
    }
}

struct Job<'a, T> {
    left: &'a [T],
    right: &'a Panels<T>,
    from: usize,
    out: &'a mut [T],
    stride: usize,
    adds: bool,
}

impl<T: Float> WithSimd for Job<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        if S::REGISTER_COUNT >= 32 { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}

impl<T: Float> Job<'_, T> {
    #[inline(always)]
    fn run<S: Simd, const V: usize>(&mut self, simd: S) {
        let (right, width) = (self.right, Panels::<T>::WIDTH);
        let (rows, lanes) =
            (self.left.len() / right.columns, size_of::<[T::Vector<S>; V]>() / size_of::<T>());
        let whole = rows / TILE_ROWS * TILE_ROWS;
        for first in (self.from / lanes * lanes..right.rows).step_by(lanes) {
            let panel = &right.values[first / width * width * right.columns..][..width * right.columns];
            for (start, terms) in (0..).step_by(DEPTH).zip(panel.chunks(DEPTH * width)) {
                let others = first..right.rows.min(first + lanes);
                for top in (0..whole).step_by(TILE_ROWS) {
                    self.tile::<S, TILE_ROWS, V>(simd, top, &others, start, terms);
                }
                for top in (whole..rows / 2 * 2).step_by(2) {
                    self.tile::<S, 2, V>(simd, top, &others, start, terms);
                }
                if rows % 2 == 1 {
                    self.tile::<S, 1, V>(simd, rows - 1, &others, start, terms);
                }
            }
        }
    }

    /// Multiplies `R` left rows, from `top` on, by `others`, whose columns from `start` on are in `terms`.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "fixed counts keep the sums in registers")]
    fn tile<S: Simd, const R: usize, const V: usize>(
        &mut self,
        simd: S,
        top: usize,
        others: &Range<usize>,
        start: usize,
        terms: &[T],
    ) {
        let width = Panels::<T>::WIDTH;
        let (depth, lanes) = (terms.len() / width, size_of::<[T::Vector<S>; V]>() / size_of::<T>());
        let lane = others.start % width / lanes * lanes;
        let mut sums = [[T::Vector::<S>::zeroed(); V]; R];
        let mut rows = [&[][..]; R];
        for r in 0..R {
            rows[r] = &self.left[(top + r) * self.right.columns + start..][..depth];
            if self.adds || start > 0 {
                sums[r] = load(&self.out[(top + r) * self.stride..][others.clone()]);
            }
        }
        for (k, term) in (0..depth).zip(terms.chunks_exact(width)) {
            let term: &[T::Vector<S>] = bytemuck::cast_slice(&term[lane..][..lanes]);
            for r in 0..R {
                for v in 0..V {
                    sums[r][v] = T::mul_add(simd, rows[r][k], term[v], sums[r][v]);
                }
            }
        }
        for r in 0..R {
            store(sums[r], &mut self.out[(top + r) * self.stride..][others.clone()]);
        }
    }
}

/// Only the last panel can be short, so the usual copy has a fixed length and needs no call.
#[inline(always)]
fn load<T: Pod, Vector: Pod, const V: usize>(values: &[T]) -> [Vector; V] {
    if let Ok(whole) = bytemuck::try_cast_slice(values).unwrap_or_default().try_into() {
        return whole;
    }
    let mut padded = [Vector::zeroed(); V];
    bytemuck::cast_slice_mut(&mut padded)[..values.len()].copy_from_slice(values);
    padded
}

#[inline(always)]
fn store<T: Pod, Vector: Pod, const V: usize>(vectors: [Vector; V], values: &mut [T]) {
    if size_of_val(values) == size_of_val(&vectors) {
        values.copy_from_slice(bytemuck::cast_slice(&vectors));
    } else {
        let padded = std::hint::black_box(vectors);
        values.copy_from_slice(&bytemuck::cast_slice(&padded)[..values.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    /// Small whole numbers, whose products are exact in any order.
    fn check<T: Float + From<i16> + PartialEq + std::fmt::Debug>(rows: usize, others: usize, columns: usize) {
        let table = |len: usize, step: usize| Vec::from_iter((0..len).map(|at| (at * step % 11) as i16 - 5));
        let (left, right, stride) = (table(rows * columns, 3), table(others * columns, 7), others + 3);
        let expected = |base: i16| {
            let mut all = vec![1; rows * stride];
            for (i, a) in left.chunks(columns).enumerate() {
                for (j, b) in right.chunks(columns).enumerate() {
                    all[i * stride + j] = a.iter().zip(b).fold(base, |sum, (a, b)| sum + a * b);
                }
            }
            all
        };
        let floats = |values: &[i16]| Vec::from_iter(values.iter().map(|&value| T::from(value)));
        let (rows_given, panels) = (floats(&left), Panels::of_rows(&floats(&right), columns));
        on_every_arch(|| {
            let [mut written, mut added] = [(); 2].map(|()| vec![T::from(1); rows * stride]);
            panels.multiply_into(&rows_given, &mut written, stride);
            panels.multiply_add(&rows_given, 0, &mut added, stride);
            assert_eq!((written, added), (floats(&expected(0)), floats(&expected(1))));
        });
    }

    #[test]
    fn equals_the_definition_at_every_edge_of_a_tile() {
        for rows in [0, 1, 5, 6, 14, 17] {
            for others in [1, 8, 31, 64, 70] {
                for columns in [1, 7, DEPTH, 2 * DEPTH + 5] {
                    check::<f32>(rows, others, columns);
                    check::<f64>(rows, others, columns);
                }
            }
        }
    }
}
