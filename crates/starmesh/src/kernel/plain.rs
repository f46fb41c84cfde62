//! Small functions written so that a loop over them vectorises, inside [`vectorised`](super::vectorised).

/// The natural logarithm of a positive normal number, to within 1e-5.
#[inline(always)]
pub(crate) fn ln(value: f32) -> f32 {
    // Split off a power of two that leaves a factor between 1/√2 and √2.
    let exponent = (value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let factor = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (factor - 1.0) / (factor + 1.0);
    let square = ratio * ratio;
    exponent as f32 * std::f32::consts::LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.4))
}

/// The dot product, over the shorter of the two.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<16>(), b[..len].as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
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
}
