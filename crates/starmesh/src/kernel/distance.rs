//! Squared distances between many pairs of points, tiled so that each load serves several pairs.
//!
//! They are sums of squared differences: norms and dot products would lose the small ones.

use pulp::{Simd, WithSimd};

use super::prefetch;
use super::totals::Reducer;

/// The most others in a tile. With two rows, their sums nearly fill sixteen registers.
const WIDEST_TILE: usize = 6;

/// A matrix of squared distances, to which some of the points' columns are added.
///
/// Each point is given from the first of those columns, and padded as a [`PointSet`](super::PointSet) pads it.
pub(crate) struct Distances<'a> {
    pub(crate) columns: usize,
    pub(crate) sums: &'a mut [f64],
    /// How far apart the rows of `sums` start.
    pub(crate) pitch: usize,
    /// Memory to fetch meanwhile, in pieces about as long as the columns. They are taken from the end.
    pub(crate) wanted: &'a mut Vec<*const u8>,
}

impl Distances<'_> {
    /// Adds `|rows[i] - others[j]|^2` at row `i`, place `j`.
    pub(crate) fn add_pairs(self, rows: &[&[f32]], others: &[&[f32]]) {
        super::arch().dispatch(Tiles::<false> { out: self, rows, others, count: others.len() });
    }

    /// Adds `|points[tau + i] - points[tau + i - 1 - j]|^2` at row `i`, place `j`, for each `j` under `tau`.
    pub(crate) fn add_band(self, points: &[&[f32]], tau: usize) {
        super::arch().dispatch(Tiles::<true> { out: self, rows: &points[tau..], others: points, count: tau });
    }
}

struct Tiles<'a, const BAND: bool> {
    out: Distances<'a>,
    rows: &'a [&'a [f32]],
    others: &'a [&'a [f32]],
    /// The distances of each row.
    count: usize,
}

impl<const BAND: bool> WithSimd for Tiles<'_, BAND> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (reducer, mut place) = (Reducer::new(), 0);
        // Tiles of even widths, since a narrow one has too few sums to keep the processor busy.
        for left in (1..=self.count.div_ceil(WIDEST_TILE)).rev() {
            let width = (self.count - place).div_ceil(left);
            match width {
                1 => self.strip::<S, 1>(simd, reducer, place),
                2 => self.strip::<S, 2>(simd, reducer, place),
                3 => self.strip::<S, 3>(simd, reducer, place),
                4 => self.strip::<S, 4>(simd, reducer, place),
                5 => self.strip::<S, 5>(simd, reducer, place),
                _ => self.strip::<S, WIDEST_TILE>(simd, reducer, place),
            }
            place += width;
        }
    }
}

impl<const BAND: bool> Tiles<'_, BAND> {
    /// `C` places of every row. Their others stay in the nearest cache meanwhile.
    #[inline(always)]
    fn strip<S: Simd, const C: usize>(&mut self, simd: S, reducer: Reducer, place: usize) {
        // An empty loop is ruled out, or the compiler shuffles the sums between registers.
        let (len, mut row) = (self.out.columns.div_ceil(S::F32_LANES).max(1), 0);
        let fixed = if BAND { [&[][..]; C] } else { vectors::<S, C>(&self.others[place..], len) };
        while S::REGISTER_COUNT >= 32 && row + 4 <= self.rows.len() {
            self.tile::<S, 4, C>(simd, reducer, (row, place), len, fixed);
            row += 4;
        }
        while row + 2 <= self.rows.len() {
            self.tile::<S, 2, C>(simd, reducer, (row, place), len, fixed);
            row += 2;
        }
        if row < self.rows.len() {
            self.tile::<S, 1, C>(simd, reducer, (row, place), len, fixed);
        }
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "fixed counts keep the sums in registers")]
    fn tile<S: Simd, const R: usize, const C: usize>(
        &mut self,
        simd: S,
        reducer: Reducer,
        (row, place): (usize, usize),
        len: usize,
        fixed: [&[S::f32s]; C],
    ) {
        let (rows, mut others) = (vectors::<S, R>(&self.rows[row..], len), [fixed; R]);
        if BAND {
            let near = &self.others[self.count + row - place - C..][..C + R - 1];
            for r in 0..R {
                others[r] = vectors::<S, C>(&near[r..], len);
            }
        }
        let mut sums = [[simd.splat_f32s(0.0); C]; R];
        let wanted = self.out.wanted.pop().unwrap_or(rows[0].as_ptr().cast());
        for v in 0..len {
            for c in 0..C {
                for r in 0..R {
                    let difference =
                        simd.sub_f32s(rows[r][v], others[r][if BAND { C - 1 - c } else { c }][v]);
                    sums[r][c] = simd.mul_add_e_f32s(difference, difference, sums[r][c]);
                }
            }
            prefetch(wanted.wrapping_add(v * size_of::<S::f32s>()));
        }
        for r in 0..R {
            let totals = reducer.totals(simd, sums[r]);
            let out = &mut self.out.sums[(row + r) * self.out.pitch + place..][..C];
            for c in 0..C {
                out[c] += f64::from(totals[c]);
            }
        }
    }
}

/// The first points. Cutting all to one length lifts the bounds checks out of the loop.
#[inline(always)]
fn vectors<'a, S: Simd, const N: usize>(points: &[&'a [f32]], len: usize) -> [&'a [S::f32s]; N] {
    let mut cut = [&[][..]; N];
    for (cut, point) in cut.iter_mut().zip(&points[..N]) {
        *cut = &S::as_simd_f32s(point).0[..len];
    }
    cut
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::PointSet;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn every_tile_equals_the_definition() {
        for (count, columns) in [(1, 1), (2, 8), (3, 50), (4, 16), (5, 17), (6, 3), (13, 37)] {
            let values: Vec<f32> = (0..(count + 7) * columns).map(|n| (n * n % 17) as f32).collect();
            let mut set = PointSet::new(columns);
            set.restore(&values, count + 7).unwrap();
            let points = Vec::from_iter((0..set.len()).map(|slot| set.padded(slot)));
            let distance =
                |a: usize, b: usize| f64::from(crate::kernel::squared_distance(points[a], points[b]));
            on_every_arch(|| {
                let (mut sums, wanted, pitch) = (vec![1.0; 14 * count], &mut Vec::new(), 2 * count);
                Distances { columns, sums: &mut sums, pitch, wanted }
                    .add_pairs(&points[count..], &points[..count]);
                Distances { columns, sums: &mut sums[count..], pitch, wanted }.add_band(&points, count);
                for (i, j) in (0..7).flat_map(|i| (0..count).map(move |j| (i, j))) {
                    assert_eq!(sums[i * pitch + j], 1.0 + distance(count + i, j));
                    assert_eq!(sums[i * pitch + count + j], 1.0 + distance(count + i, count + i - 1 - j));
                }
            });
        }
    }
}
