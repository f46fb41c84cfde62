//! Random stretches, from which to measure the accuracy.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A check is up to so many marks long, and about one at least.
const MOST_MARKS: usize = 6;
/// A recording has the first number of checks or more. It has the second if its marks are short enough.
const CELLS: [usize; 2] = [64, 128];

/// The rows of a recording's `number`-th check, from 0. `mark_rows` is the length of the median mark.
///
/// The recording is cut into equal cells, which are taken in the order of a van der Corput sequence with Owen's
/// scrambling. So each row is as likely as any other, the first 2, 4, 8... checks fall one in each half, quarter,
/// eighth..., no rhythm in the recording can keep step with them, and none recurs until all have been taken.
///
/// ```
/// use starmesh::review::check;
///
/// let mut quarters = [0, 1, 2, 3].map(|number| check(number, 7, 40_000, 50).start / 10_000);
/// quarters.sort();
/// assert_eq!(quarters, [0, 1, 2, 3]);
/// ```
pub fn check(number: usize, seed: u64, rows: usize, mark_rows: usize) -> Range<usize> {
    let marks = (rows / mark_rows.max(1)).clamp(1, usize::MAX / 2);
    let cells = marks.div_ceil(MOST_MARKS).max(marks.clamp(CELLS[0], CELLS[1])).min(rows.max(1));
    let depth = cells.next_power_of_two().ilog2().min(rows.max(1).ilog2());
    // A path down a binary tree, whose root is node 1. Each node has a coin of its own.
    let leaf = (0..depth).fold(1, |node: u64, level| {
        let is_flipped: bool = Pcg64Mcg::seed_from_u64(seed.rotate_left(32) ^ node).random();
        2 * node + u64::from(is_flipped ^ (number >> level & 1 == 1))
    });
    let cell = leaf - (1 << depth);
    let start_of = |cell: u64| ((u128::from(cell) * rows as u128) >> depth) as usize;
    start_of(cell)..start_of(cell + 1)
}
