//! What is known so far of one row's neighbours.

use super::table::Table;
use super::{Neighbour, squared_distance};
use crate::kernel::vectorised;

/// Widens a radius by more than its rounding, so that ties are never ruled out.
const MARGIN: f64 = 1.000_002;

pub(super) struct Shortlist {
    /// The `k` nearest of the rows measured so far.
    best: Vec<Neighbour>,
    /// The `k` least upper bounds, in order. The last bounds the distance to the last neighbour.
    ceilings: Vec<f64>,
    /// `(lower bound, row)` of candidates that nearer ones may yet rule out unmeasured.
    waiting: Vec<(f32, u32)>,
    radius: f64,
}

impl Shortlist {
    pub fn new(k: usize) -> Self {
        let (ceilings, waiting) = (vec![f64::INFINITY; k], Vec::with_capacity(3 * k));
        Self { best: Vec::new(), ceilings, waiting, radius: f64::INFINITY }
    }

    /// No neighbour is farther than this.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Takes in upper bounds for distinct rows, which must still be offered.
    pub fn narrow(&mut self, highs: &mut [f64]) {
        let k = self.ceilings.len();
        if highs.len() >= k {
            let last = *highs.select_nth_unstable_by(k - 1, f64::total_cmp).1;
            self.radius = self.radius.min(last * MARGIN);
        }
    }

    #[inline(always)]
    pub fn offer(&mut self, table: &Table<'_>, row: usize, other: usize, (low, high): (f64, f64)) {
        let k = self.ceilings.len();
        // An insertion without branches: each place keeps its own, or takes the new or the one before.
        for at in (1..k).rev() {
            self.ceilings[at] = lesser(self.ceilings[at], greater(self.ceilings[at - 1], high));
        }
        self.ceilings[0] = lesser(self.ceilings[0], high);
        self.radius = self.radius.min(self.ceilings[k - 1] * MARGIN);
        self.waiting.push(((low as f32).next_down(), other as u32));
        if self.waiting.len() >= 3 * k {
            self.waiting.retain(|candidate| f64::from(candidate.0) <= self.radius);
            if self.waiting.len() > 2 * k {
                self.settle(table, row);
            }
        }
    }

    /// Measures the waiting candidates that are still in the running, and gives the nearest so far.
    pub fn settle(&mut self, table: &Table<'_>, row: usize) -> &[Neighbour] {
        self.waiting.retain(|candidate| f64::from(candidate.0) <= self.radius);
        self.best.reserve(self.waiting.len());
        vectorised(
            #[inline(always)]
            || {
                for (_, other) in self.waiting.drain(..) {
                    let squared = squared_distance(table.point(row), table.point(other as usize));
                    self.best.push(Neighbour { squared, row: other as usize });
                }
            },
        );
        let k = self.ceilings.len();
        self.best.sort_unstable_by_key(|neighbour| (neighbour.squared.to_bits(), neighbour.row));
        self.best.truncate(k);
        if let Some(last) = self.best.get(k - 1) {
            self.radius = self.radius.min(last.squared * table.scale * table.scale / 2.0 * MARGIN);
        }
        &self.best
    }
}

// One instruction each, where `f64::min` and `f64::max` must also look for NaN.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
