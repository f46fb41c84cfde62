//! The RBF similarity of many squared distances at once.

use std::f64::consts::LOG2_E;

use pulp::{Simd, WithSimd};

/// `exp` of anything lower is subnormal.
const LOWEST: f64 = -708.0;
/// Adding this rounds to an integer, and leaves it in the low bits with the exponent's bias.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
/// ln 2 in two parts; the first has few enough bits that its multiples are exact.
const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
/// 1/0!, 1/1!, ... 1/11!: within 1e-14 of `exp` up to (ln 2)/2.
const TAYLOR: [f64; 12] = {
    let mut terms = [1.0; 12];
    let mut n = 1;
    while n < 12 {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// Writes `exp(-gamma * distance)`, or zero where that underflows. `gamma` is `1 / sigma^2`.
#[inline]
pub(crate) fn similarities(distances: &[f64], gamma: f64, out: &mut [f64]) {
    super::arch().dispatch(Similarities { distances, gamma, out });
}

struct Similarities<'a> {
    distances: &'a [f64],
    gamma: f64,
    out: &'a mut [f64],
}

impl WithSimd for Similarities<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let factor = simd.splat_f64s(-self.gamma);
        let (distances, last) = S::as_simd_f64s(self.distances);
        let (out, last_out) = S::as_mut_simd_f64s(self.out);
        for (out, &distance) in out.iter_mut().zip(distances) {
            *out = exp(simd, simd.mul_f64s(distance, factor));
        }
        if !last.is_empty() {
            let exponents = simd.mul_f64s(simd.partial_load_f64s(last), factor);
            simd.partial_store_f64s(last_out, exp(simd, exponents));
        }
    }
}

/// `exp(x) = 2^k exp(x - k ln 2)`, for `x <= 0`.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    let (lowest, rounder) = (simd.splat_f64s(LOWEST), simd.splat_f64s(ROUNDER));
    let in_range = simd.greater_than_or_equal_f64s(x, lowest);
    let mut rest = simd.max_f64s(x, lowest);
    let mut power = [simd.mul_add_e_f64s(rest, simd.splat_f64s(LOG2_E), rounder)];
    let k = simd.sub_f64s(power[0], rounder);
    for part in LN_2 {
        rest = simd.mul_add_e_f64s(k, simd.splat_f64s(-part), rest);
    }
    // Estrin's scheme, whose chain of waits is a third as long as Horner's.
    let square = simd.mul_f64s(rest, rest);
    let (fourth, mut series) = (simd.mul_f64s(square, square), rest);
    for (n, &[a, b, c, d]) in TAYLOR.as_chunks().0.iter().rev().enumerate() {
        let low = simd.mul_add_e_f64s(simd.splat_f64s(b), rest, simd.splat_f64s(a));
        let high = simd.mul_add_e_f64s(simd.splat_f64s(d), rest, simd.splat_f64s(c));
        let cubic = simd.mul_add_e_f64s(high, square, low);
        series = if n == 0 { cubic } else { simd.mul_add_e_f64s(series, fourth, cubic) };
    }
    for bits in bytemuck::cast_slice_mut::<_, u64>(&mut power) {
        *bits <<= 52;
    }
    simd.select_f64s(in_range, simd.mul_f64s(series, power[0]), simd.splat_f64s(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn equals_the_standard_exponential_until_it_underflows() {
        let mut distances: Vec<f64> = (0..20_000).map(|i| f64::from(i) * 0.0707).collect();
        distances.extend([1417.0, 1e300, f64::INFINITY]);
        on_every_arch(|| {
            let mut found = vec![f64::NAN; distances.len()];
            similarities(&distances, 0.5, &mut found);
            assert_eq!(found[0], 1.0);
            assert_eq!(found[20_000..], [0.0; 3]);
            for (distance, found) in distances.iter().zip(&found[..20_000]) {
                assert!((found / (-0.5 * distance).exp() - 1.0).abs() < 2e-14, "at {distance}");
            }
        });
    }
}
