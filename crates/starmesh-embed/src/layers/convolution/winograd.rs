//! 3x3 convolutions with a quarter of the multiplications: F(4x4, 3x3) of Lavin and Gray 2016.
//!
//! Tiles of 6x6 inputs and the filters are both transformed, after which each of the 36 places is one product.

use faer::Accum;

use super::Kernel;
use crate::layers::linear::Panels;
use crate::layers::{Grid, vectorised};

const LANES: usize = 16;
const PLACES: usize = 36;
/// The transformed filters are four times as large. With more channels, reading them costs more than is saved.
const MOST_CHANNELS: usize = 256;

type Lanes = [f32; LANES];

pub(crate) struct Winograd {
    /// For each place.
    filters: Vec<Panels>,
    bias: Vec<f32>,
}

impl Winograd {
    pub(super) fn suits(kernel: &Kernel) -> bool {
        let fits = |channels: usize| channels.is_multiple_of(LANES) && channels <= MOST_CHANNELS;
        (kernel.size, kernel.stride, kernel.margin) == (3, 1, 1)
            && fits(kernel.inputs)
            && fits(kernel.bias.len())
    }

    pub(super) fn new(Kernel { weights, bias, inputs, .. }: Kernel) -> Self {
        let widen = |[a, b, c]: [f32; 3]| {
            let (even, far) = (a + c, a / 24.0 + c / 6.0);
            [a / 4.0, -(even + b) / 6.0, -(even - b) / 6.0, far + b / 12.0, far - b / 12.0, c]
        };
        let mut places: [Vec<f32>; PLACES] = std::array::from_fn(|_| Vec::with_capacity(inputs * bias.len()));
        for filter in weights.as_chunks::<3>().0.as_chunks::<3>().0 {
            let wide = filter.map(widen);
            for column in 0..6 {
                for (row, value) in widen(wide.map(|row| row[column])).into_iter().enumerate() {
                    places[6 * row + column].push(value);
                }
            }
        }
        Self { filters: places.iter().map(|place| Panels::new(place, bias.len())).collect(), bias }
    }

    pub(super) fn apply(&self, input: &Grid) -> Grid {
        let (side, inputs, outputs) = (input.side, input.channels, self.bias.len());
        let tiles = side.div_ceil(4).pow(2);
        // The gap keeps a tile's 36 places from falling in one set of the cache.
        let stride = tiles * inputs.max(outputs) + LANES;
        // Each product is written over the place before its own, which is no longer needed.
        let mut places = vec![0.0; (PLACES + 1) * stride];
        vectorised(
            #[inline(always)]
            || spread(input, places[stride..].as_chunks_mut().0, stride / LANES),
        );
        for (place, filters) in self.filters.iter().enumerate() {
            let (product, tile_rows) = places[place * stride..].split_at_mut(stride);
            filters.apply(&tile_rows[..tiles * inputs], &mut product[..tiles * outputs], Accum::Replace);
        }
        let mut output = Grid { side, channels: outputs, values: vec![0.0; side * side * outputs] };
        vectorised(
            #[inline(always)]
            || collect(places.as_chunks().0, stride / LANES, self.bias.as_chunks().0, &mut output),
        );
        output
    }
}

/// Transforms each tile of the input, and deals its values to the places.
#[inline(always)]
fn spread(input: &Grid, places: &mut [Lanes], stride: usize) {
    let (across, groups) = (input.side.div_ceil(4), input.channels / LANES);
    let outside = [[0.0; LANES]; MOST_CHANNELS / LANES];
    let mut halfway = [[[0.0; LANES]; 6]; 6];
    for tile in 0..across * across {
        let pixels: [&[Lanes]; PLACES] = std::array::from_fn(|place| {
            let pixel = input.pixel(tile / across * 4 + place / 6, tile % across * 4 + place % 6, 1);
            pixel.map_or(&outside[..], |pixel| pixel.as_chunks().0)
        });
        for group in 0..groups {
            for (row, pixels) in pixels.as_chunks::<6>().0.iter().enumerate() {
                let [a, b, c, d, e, f] = pixels;
                let line = forward(&[a[group], b[group], c[group], d[group], e[group], f[group]]);
                for (column, lanes) in line.into_iter().enumerate() {
                    halfway[column][row] = lanes;
                }
            }
            for (column, line) in halfway.iter().enumerate() {
                for (row, lanes) in forward(line).into_iter().enumerate() {
                    places[(6 * row + column) * stride + tile * groups + group] = lanes;
                }
            }
        }
    }
}

/// Turns each tile's 36 products into its 4x4 outputs.
#[inline(always)]
fn collect(places: &[Lanes], stride: usize, bias: &[Lanes], output: &mut Grid) {
    let (side, across, groups) = (output.side, output.side.div_ceil(4), bias.len());
    let pixels = output.values.as_chunks_mut::<LANES>().0;
    let mut halfway = [[[0.0; LANES]; 6]; 4];
    for tile in 0..across * across {
        let (top, left) = (tile / across * 4, tile % across * 4);
        for (group, bias) in bias.iter().enumerate() {
            for column in 0..6 {
                let at = |row: usize| places[(6 * row + column) * stride + tile * groups + group];
                let line = backward(&[at(0), at(1), at(2), at(3), at(4), at(5)], &[0.0; LANES]);
                for (row, lanes) in halfway.iter_mut().zip(line) {
                    row[column] = lanes;
                }
            }
            for (row, line) in (top..side).zip(&halfway) {
                for (column, lanes) in (left..side).zip(backward(line, bias)) {
                    pixels[(row * side + column) * groups + group] = lanes;
                }
            }
        }
    }
}

#[inline(always)]
fn forward(line: &[Lanes; 6]) -> [Lanes; 6] {
    let mut out = [[0.0; LANES]; 6];
    for lane in 0..LANES {
        let (a, b, c) = (line[0][lane], line[1][lane], line[2][lane]);
        let (d, e, f) = (line[3][lane], line[4][lane], line[5][lane]);
        let (near_even, near_odd, far_even, far_odd) = (e - 4.0 * c, d - 4.0 * b, e - c, 2.0 * (d - b));
        out[0][lane] = 4.0 * a - 5.0 * c + e;
        (out[1][lane], out[2][lane]) = (near_even + near_odd, near_even - near_odd);
        (out[3][lane], out[4][lane]) = (far_even + far_odd, far_even - far_odd);
        out[5][lane] = 4.0 * b - 5.0 * d + f;
    }
    out
}

#[inline(always)]
fn backward(line: &[Lanes; 6], bias: &Lanes) -> [Lanes; 4] {
    let mut out = [[0.0; LANES]; 4];
    for lane in 0..LANES {
        let (near_even, near_odd) = (line[1][lane] + line[2][lane], line[1][lane] - line[2][lane]);
        let (far_even, far_odd) = (line[3][lane] + line[4][lane], line[3][lane] - line[4][lane]);
        out[0][lane] = bias[lane] + line[0][lane] + near_even + far_even;
        out[1][lane] = bias[lane] + near_odd + 2.0 * far_odd;
        out[2][lane] = bias[lane] + near_even + 4.0 * far_even;
        out[3][lane] = bias[lane] + near_odd + 8.0 * far_odd + line[5][lane];
    }
    out
}

#[cfg(test)]
mod tests {
    use super::super::Direct;
    use super::*;

    #[test]
    fn it_equals_the_direct_convolution_at_any_side() {
        let noise = |count: usize| Vec::from_iter((0..count).map(|at| (at as f32 * 12.9898).sin()));
        let (inputs, outputs) = (16, 32);
        let weights = || noise(9 * inputs * outputs);
        let kernel =
            || Kernel { weights: weights(), bias: noise(outputs), inputs, size: 3, stride: 1, margin: 1 };
        for side in [1, 4, 7, 10] {
            let input = Grid { side, channels: inputs, values: noise(side * side * inputs) };
            let (fast, plain) = (Winograd::new(kernel()).apply(&input), Direct::new(kernel()).apply(&input));
            assert_eq!(fast.values.len(), plain.values.len());
            assert!(fast.values.iter().zip(plain.values).all(|(fast, plain)| (fast - plain).abs() < 1e-3));
        }
    }
}
