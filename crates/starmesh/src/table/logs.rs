//! Arithmetic on the log weights of classes, as vector code.

use crate::kernel::{exp, ln, vectorised};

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
            |value| exp(value - top),
        );
    }
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    top + ln(total)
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
