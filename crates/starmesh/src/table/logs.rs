//! Logarithms and exponentials in plain arithmetic, so that loops over many classes become vector code.

use std::f32::consts::{LN_2, LOG2_E, SQRT_2};

use crate::kernel::vectorised;

/// The natural logarithm, to a few parts in ten million. Anything under the least normal counts as that.
#[inline(always)]
pub(super) fn ln(value: f32) -> f32 {
    let bits = value.max(f32::MIN_POSITIVE).to_bits() as i32;
    let exponent = (bits - (SQRT_2 / 2.0).to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let z = s * s;
    exponent as f32 * LN_2 + s * (2.0 + z * (2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0))))
}

/// The exponential of a value that is not positive, which is taken to be at least -60.
#[inline(always)]
pub(super) fn exp(value: f32) -> f32 {
    /// Adding this rounds to an integer, and leaves it in the low bits with the exponent's bias.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    let value = value.max(-60.0);
    let power = value * LOG2_E + ROUNDER;
    let r = value - (power - ROUNDER) * LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(power.to_bits() << 23)
}

/// Replaces each value, a whole vector at a time even where there are only a few.
#[inline(always)]
pub(super) fn map(values: &mut [f32], change: impl Fn(f32) -> f32) {
    vectorised(
        #[inline(always)]
        || {
            let (whole, rest) = values.as_chunks_mut::<16>();
            let mut last = [1.0; 16];
            last[..rest.len()].copy_from_slice(rest);
            for chunk in whole.iter_mut().chain([&mut last]) {
                // A copy cannot overlap what `change` reads, which would keep the loop scalar.
                let mut lanes = *chunk;
                for value in &mut lanes {
                    *value = change(*value);
                }
                *chunk = lanes;
            }
            rest.copy_from_slice(&last[..rest.len()]);
        },
    );
}

pub(super) fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::MIN, f32::max)
}

/// Turns log weights into shares, and gives the log of their sum.
#[inline]
pub(super) fn softmax(values: &mut [f32]) -> f32 {
    let top = greatest(values);
    if values.len() <= 4 {
        values.iter_mut().for_each(|value| *value = exp(*value - top));
    } else {
        map(
            values,
            #[inline(always)]
            |value| exp((value - top).min(0.0)),
        );
    }
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    top + ln(total)
}

/// The place of the first of the greatest values.
pub(super) fn best(values: &[f32]) -> usize {
    let top = greatest(values);
    values.iter().position(|&value| value == top).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::testing::on_every_arch;

    #[test]
    fn they_equal_the_standard_functions() {
        let exponents: Vec<f32> = (0..6000).map(|n| -(n as f32) / 100.0).collect();
        on_every_arch(|| {
            let mut found = exponents.clone();
            map(&mut found, exp);
            assert_eq!(found[0], 1.0);
            assert!(found.iter().zip(&exponents).all(|(found, x)| (found / x.exp() - 1.0).abs() < 1e-5));
            let powers = found.clone();
            map(&mut found, ln);
            assert!(found.iter().zip(&powers).all(|(found, x)| (found - x.ln()).abs() < 1e-5));
        });
    }
}
