//! Small functions written so that a loop over them vectorises, inside [`vectorised`](super::vectorised).

/// The natural logarithm, to a few parts in ten million. Anything under the least normal number counts as that.
#[inline(always)]
pub(crate) fn ln(value: f32) -> f32 {
    let value = value.max(f32::MIN_POSITIVE);
    // Split off a power of two that leaves a factor between 1/√2 and √2.
    let exponent = (value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let factor = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (factor - 1.0) / (factor + 1.0);
    let square = ratio * ratio;
    exponent as f32 * std::f32::consts::LN_2
        + ratio * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
}

/// The exponential, to within a share of 1e-5. It is held between e^-60 and e^60, and NaN gives the former.
#[inline(always)]
#[expect(clippy::manual_clamp, reason = "`clamp` would pass NaN on")]
pub(crate) fn exp(value: f32) -> f32 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDING: f32 = (3 << 22) as f32;
    let twos = value.max(-60.0).min(60.0) * std::f32::consts::LOG2_E;
    let whole = twos + ROUNDING;
    let rest = (twos - (whole - ROUNDING)) * std::f32::consts::LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// The dot product, over the shorter of the two.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_in_lanes::<16>(a, b, |a, b| a * b)
}

/// The same in half as many lanes, which is quicker for a few dozen values.
#[inline(always)]
pub(crate) fn short_dot(a: &[f32], b: &[f32]) -> f32 {
    sum_in_lanes::<8>(a, b, |a, b| a * b)
}

/// The squared distance between points of one width. It stays finite.
#[inline(always)]
pub(crate) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_in_lanes::<16>(a, b, |a, b| (a - b) * (a - b)).min(1e30)
}

#[inline(always)]
fn sum_in_lanes<const LANES: usize>(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<LANES>(), b[..len].as_chunks::<LANES>());
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>();
    if a.is_empty() {
        return rest;
    }
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
    }
    sums.iter().sum::<f32>() + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_is_close_at_every_size() {
        for step in -3000..3000 {
            let value = (step as f32 / 100.0).exp();
            assert!((super::ln(value) - value.ln()).abs() < 1e-5, "{value}");
        }
    }

    #[test]
    fn the_exponential_is_close_at_every_size() {
        for value in (-3000..3000).map(|step| step as f32 / 50.0) {
            assert!((super::exp(value) / value.exp() - 1.0).abs() < 1e-5, "{value}");
        }
        assert_eq!(super::exp(f32::NAN), super::exp(-60.0));
    }
}
