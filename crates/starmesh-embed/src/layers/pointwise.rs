//! The cheap steps between products, written so that they compile to vector code.

use super::vectorised;

const LANES: usize = 16;

pub(crate) fn add(values: &mut [f32], others: &[f32]) {
    values.iter_mut().zip(others).for_each(|(value, other)| *value += other);
}

pub(crate) fn keep_greater(values: &mut [f32], others: &[f32]) {
    values.iter_mut().zip(others).for_each(|(value, &other)| *value = greater(*value, other));
}

pub(crate) fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = greater(*value, 0.0));
}

/// `x` times the normal distribution function, by formula 7.1.26 of Abramowitz and Stegun.
pub(crate) fn gelu(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for value in values {
                let t = 1.0 / (1.0 + 0.231_641_9 * value.abs());
                let series = 0.254_829_6
                    + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4)));
                let tail = 0.5 * t * series * exp(-0.5 * *value * *value);
                *value = greater(*value, 0.0) - value.abs() * tail;
            }
        },
    );
}

/// Turns each row of `width` scores into shares of 1.
pub(crate) fn softmax(values: &mut [f32], width: usize) {
    vectorised(
        #[inline(always)]
        || {
            for row in values.chunks_mut(width) {
                let top = fold(row, f32::MIN, |value| value, greater);
                for value in &mut *row {
                    *value = exp(*value - top);
                }
                let share = 1.0 / fold(row, 0.0, |value| value, |a, b| a + b);
                for value in row {
                    *value *= share;
                }
            }
        },
    );
}

/// Gives each row a mean of 0 and a variance of 1, and then a scale and a shift for each column.
pub(crate) struct LayerNorm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    pub(crate) fn apply(&self, rows: &[f32], out: &mut Vec<f32>) {
        let width = self.scale.len();
        out.resize(rows.len(), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (row, out) in rows.chunks(width).zip(out.chunks_mut(width)) {
                    let mean = fold(row, 0.0, |value| value, |a, b| a + b) / width as f32;
                    let squares = fold(row, 0.0, |value| (value - mean) * (value - mean), |a, b| a + b);
                    let unit = 1.0 / (squares / width as f32 + self.epsilon).sqrt();
                    for (((out, value), scale), shift) in
                        out.iter_mut().zip(row).zip(&self.scale).zip(&self.shift)
                    {
                        *out = (value - mean) * unit * scale + shift;
                    }
                }
            },
        );
    }
}

/// One instruction, which `f32::max` is not.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

/// Joins terms in lanes, since the compiler may not reorder one long chain.
#[inline(always)]
fn fold(values: &[f32], start: f32, term: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let ((whole, rest), mut lanes) = (values.as_chunks::<LANES>(), [start; LANES]);
    for chunk in whole {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, term(value));
        }
    }
    rest.iter().map(|&value| term(value)).chain(lanes).fold(start, join)
}

/// For `x` up to 0. It stops at a floor, so that no product of its result is subnormal and slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = greater(x, -40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_are_close() {
        for x in (0..400).map(|step| step as f32 * -0.1) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        let mut values = [-30.0, -1.0, 0.0, 2.0];
        gelu(&mut values);
        let exact = [0.0, -0.158_655_25, 0.0, 1.954_499_7];
        assert!(values.iter().zip(exact).all(|(value, exact)| (value - exact).abs() < 1e-5), "{values:?}");
    }
}
