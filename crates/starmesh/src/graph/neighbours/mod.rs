//! Exact nearest neighbours of every row.
//!
//! Rows are sorted into compact blocks. For each pair of blocks that could hold a neighbour, one f32
//! matrix product bounds all their distances, and only the pairs that those bounds cannot rule out are
//! measured in f64. So the result depends on neither the product's rounding nor the number of threads.
//! Wide rows are first compared by their sketches.

mod blocks;
mod shortlist;
mod sketch;
mod table;

use std::iter::repeat_n;
use std::sync::atomic::{AtomicUsize, Ordering};

use aligned_vec::{AVec, ConstAlign};
use blocks::{Block, View};
use pulp::{Simd, WithSimd};
use table::{BLOCK, Table};

use crate::kernel::arch;

/// Multiplying pairs one by one pays while a sketch leaves at most one in this many.
const FEW: usize = 8;

/// One bit for each row of a block.
type Marks = [u64; BLOCK / 64];

/// A neighbour, ordered by squared distance and then by row.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Neighbour {
    pub squared: f64,
    pub row: usize,
}

/// The `k` nearest other rows of each row, nearest first. Needs finite points and `0 < k < rows`.
pub(crate) fn nearest(points: &[f64], columns: usize, k: usize, threads: usize) -> Vec<Neighbour> {
    let table = Table::new(points, columns);
    let (blocks, next) = (table.blocks(k), AtomicUsize::new(0));
    let work = || {
        let mut products = AVec::<f32, ConstAlign<64>>::from_iter(64, repeat_n(0.0, BLOCK * BLOCK));
        // Nearby blocks come first, so that the far ones meet tight bounds.
        loop {
            let task = next.fetch_add(1, Ordering::Relaxed);
            let (gap, first) = (task / blocks.len(), task % blocks.len());
            if gap >= blocks.len() {
                return;
            } else if let Some(second) = blocks.get(first + gap) {
                arch().dispatch(Comparison(&table, &blocks[first], second, &mut products));
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(blocks.len()) {
            // Should the system refuse a thread, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });

    let mut found = vec![Neighbour { squared: 0.0, row: 0 }; table.rows() * k];
    for block in blocks {
        for (&row, list) in block.rows.iter().zip(&mut block.lock().lists) {
            found[row * k..][..k].copy_from_slice(list.settle(&table, row));
        }
    }
    found
}

#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
}

/// The arguments of [`compare`], which is compiled for each instruction set.
struct Comparison<'a>(&'a Table<'a>, &'a Block, &'a Block, &'a mut [f32]);

impl WithSimd for Comparison<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        compare(simd, self.0, self.1, self.2, self.3);
    }
}

/// Offers the rows of two blocks to each other, for an `a` that is not after `b`.
#[inline(always)]
fn compare<S: Simd>(simd: S, table: &Table<'_>, a: &Block, b: &Block, products: &mut [f32]) {
    let is_one_block = std::ptr::eq(a, b);
    // Radii only shrink, so copies stay valid while other threads use the blocks.
    let radii_of_a = a.lock().radii;
    let radii_of_b = b.lock().radii;
    let apart = table.gap(a, b);
    if radii_of_a.iter().chain(&radii_of_b).fold(true, |all, &radius| all & (f64::from(radius) < apart)) {
        return;
    }

    let mut marks = [Marks::default(); BLOCK];
    let marks = &mut marks[..a.rows.len()];
    let mut are_few = false;
    if let (Some(of_a), Some(of_b), false) = (&a.sketch, &b.sketch, is_one_block) {
        of_a.multiply(of_b, products);
        for (i, marks) in marks.iter_mut().enumerate() {
            *marks = within_radius(of_a.halves[i], radii_of_a[i], of_b, &radii_of_b, &products[i * BLOCK..]);
        }
        let left: u32 = marks.as_flattened().iter().map(|word| word.count_ones()).sum();
        are_few = left as usize * FEW <= a.rows.len() * b.rows.len();
    }
    if !are_few {
        a.coarse.multiply(&b.coarse, products);
    }

    let mut of_a = a.lock();
    // Within one block each row meets every other in its own turn.
    let mut of_b = (!is_one_block).then(|| b.lock());
    for (i, marks) in marks.iter_mut().enumerate() {
        let (products, half) = (&mut products[i * BLOCK..][..BLOCK], a.coarse.halves[i]);
        if are_few {
            for j in marked(*marks) {
                products[j] = dot(simd, a.coarse.row(i), b.coarse.row(j));
            }
        } else if is_one_block {
            of_a.start(a, i, products);
        }
        let radii = of_b.as_ref().map_or(&[f32::NEG_INFINITY; BLOCK], |found| &found.radii);
        let mut near = within_radius(half, of_a.radii[i], &b.coarse, radii, products);
        if are_few {
            near.iter_mut().zip(*marks).for_each(|(near, marks)| *near &= marks);
        }
        for j in marked(near).filter(|&j| a.rows[i] != b.rows[j]) {
            let low = f64::from(half) + f64::from(b.coarse.halves[j]) - f64::from(products[j]);
            let bounds = (low, low + a.slacks[i] + b.slacks[j]);
            of_a.offer(table, a, i, b.rows[j], bounds);
            if let Some(of_b) = &mut of_b {
                of_b.offer(table, b, j, a.rows[i], bounds);
            }
        }
    }
}

/// Marks the rows of `others` that could be neighbours of one row, or it of them.
#[inline(always)]
fn within_radius(half: f32, radius: f32, others: &View, radii: &[f32; BLOCK], products: &[f32]) -> Marks {
    let mut passed = [0_u8; BLOCK];
    for (j, (passed, product)) in passed.iter_mut().zip(&products[..BLOCK]).enumerate() {
        let low = half + others.halves[j] - product;
        *passed = u8::from((low <= radius) | (low <= radii[j]));
    }
    let mut bytes = [0; BLOCK / 8];
    for (byte, &flags) in bytes.iter_mut().zip(passed.as_chunks().0) {
        // The product gathers eight bytes of 0 or 1 as the bits of its top byte.
        *byte = (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
}

#[inline(always)]
fn marked(mut marks: Marks) -> impl Iterator<Item = usize> {
    let mut word = 0;
    std::iter::from_fn(move || {
        while *marks.get(word)? == 0 {
            word += 1;
        }
        let bit = marks[word].trailing_zeros() as usize;
        marks[word] &= marks[word] - 1;
        Some(64 * word + bit)
    })
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (S::as_simd_f32s(a), S::as_simd_f32s(b));
    let mut sum = simd.splat_f32s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    a_rest.iter().zip(b_rest).fold(simd.reduce_sum_f32s(sum), |sum, (a, b)| sum + a * b)
}
