//! One point against every point of a set, in the arithmetic of [`Distances`](super::Distances).

use pulp::{Simd, WithSimd};

use super::PointSet;
use super::totals::Reducer;

/// Writes the squared distance from a padded `point` to each of the set's.
pub(crate) fn one_to_many(point: &[f32], set: &PointSet, out: &mut [f32]) {
    super::arch().dispatch(OneToMany::<true> { point, others: set.all_padded(), out });
}

/// Writes the squared distance from a padded `point` beside each of these places in the set.
pub(crate) fn one_to_some(point: &[f32], set: &PointSet, places: &mut [(usize, f32)]) {
    super::arch().dispatch(OneToSome { point, others: set.all_padded(), places });
}

/// Writes the dot product of a padded `point` with each of the set's.
pub(crate) fn products(point: &[f32], set: &PointSet, out: &mut [f32]) {
    super::arch().dispatch(OneToMany::<false> { point, others: set.all_padded(), out });
}

struct OneToSome<'a> {
    point: &'a [f32],
    others: &'a [f32],
    places: &'a mut [(usize, f32)],
}

impl WithSimd for OneToSome<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (point, others) = (S::as_simd_f32s(self.point).0, S::as_simd_f32s(self.others).0);
        let reducer = Reducer::new();
        for four in self.places.chunks_mut(4) {
            let place = |n: usize| four[n.min(four.len() - 1)].0;
            let places = [place(0), place(1), place(2), place(3)];
            let totals = reducer.totals(simd, OneToMany::<true>::sums(simd, point, others, places));
            four.iter_mut().zip(totals).for_each(|((_, distance), total)| *distance = total);
        }
    }
}

struct OneToMany<'a, const DISTANCES: bool> {
    point: &'a [f32],
    others: &'a [f32],
    out: &'a mut [f32],
}

impl<const DISTANCES: bool> WithSimd for OneToMany<'_, DISTANCES> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (point, others) = (S::as_simd_f32s(self.point).0, S::as_simd_f32s(self.others).0);
        let (reducer, (fours, rest)) = (Reducer::new(), self.out.as_chunks_mut::<4>());
        for (four, out) in fours.iter_mut().enumerate() {
            *out = reducer.totals(
                simd,
                Self::sums(simd, point, others, [4 * four, 4 * four + 1, 4 * four + 2, 4 * four + 3]),
            );
        }
        for (out, other) in rest.iter_mut().zip(others[4 * fours.len() * point.len()..].chunks(point.len())) {
            [*out] = reducer.totals(simd, Self::sums(simd, point, other, [0]));
        }
    }
}

impl<const DISTANCES: bool> OneToMany<'_, DISTANCES> {
    /// The sums, lane by lane, for the others at these places.
    #[inline(always)]
    fn sums<S: Simd, const N: usize>(
        simd: S,
        point: &[S::f32s],
        others: &[S::f32s],
        places: [usize; N],
    ) -> [S::f32s; N] {
        let (mut each, mut sums) = ([point; N], [simd.splat_f32s(0.0); N]);
        for (n, other) in each.iter_mut().enumerate() {
            *other = &others[places[n] * point.len()..][..point.len()];
        }
        for v in 0..point.len() {
            for n in 0..N {
                let difference = simd.sub_f32s(point[v], each[n][v]);
                let (a, b) = if DISTANCES { (difference, difference) } else { (point[v], each[n][v]) };
                sums[n] = simd.mul_add_e_f32s(a, b, sums[n]);
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn all_equal_their_definitions() {
        for (len, width) in [(1, 1), (4, 16), (11, 37)] {
            let values: Vec<f32> = (0..len * width).map(|n| (n * n % 17) as f32).collect();
            let mut set = PointSet::new(width);
            set.restore(&values, len).unwrap();
            let to_first = |other: &[f32]| other.iter().zip(&values).map(|(a, b)| (a - b) * (a - b)).sum();
            let expected: Vec<f32> = values.chunks(width).map(to_first).collect();
            let with_first = |other: &[f32]| other.iter().zip(&values).map(|(a, b)| a * b).sum();
            let expected_products: Vec<f32> = values.chunks(width).map(with_first).collect();
            on_every_arch(|| {
                let mut found = vec![f32::NAN; len];
                one_to_many(set.padded(0), &set, &mut found);
                assert_eq!(found, expected);
                let mut some: Vec<_> = (0..len).rev().map(|place| (place, f32::NAN)).collect();
                one_to_some(set.padded(0), &set, &mut some);
                assert!(some.iter().all(|&(place, distance)| distance == expected[place]));
                products(set.padded(0), &set, &mut found);
                assert_eq!(found, expected_products);
            });
        }
    }
}
