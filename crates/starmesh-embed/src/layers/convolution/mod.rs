//! Convolutions, as products of matrices.

mod winograd;

use winograd::Winograd;

use super::{Grid, Linear};

/// Neighbourhoods are gathered about this many values at a time, so that they stay in the cache.
const GATHERED: usize = 1 << 17;
/// Fewer rows than this do not repay a product's reading of the weights.
const FEWEST_ROWS: usize = 256;

/// Square filters as PyTorch stores them: by output, input, row and column.
pub(crate) struct Kernel {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
    pub inputs: usize,
    pub size: usize,
    pub stride: usize,
    pub margin: usize,
}

pub(crate) enum Convolution {
    Direct(Direct),
    Winograd(Winograd),
}

impl Convolution {
    pub(crate) fn new(kernel: Kernel) -> Self {
        if Winograd::suits(&kernel) {
            Self::Winograd(Winograd::new(kernel))
        } else {
            Self::Direct(Direct::new(kernel))
        }
    }

    pub(crate) fn apply(&self, input: &Grid) -> Grid {
        match self {
            Self::Direct(direct) => direct.apply(input),
            Self::Winograd(winograd) => winograd.apply(input),
        }
    }
}

/// Each output pixel's neighbourhood is one row of a product.
pub(crate) struct Direct {
    linear: Linear,
    size: usize,
    stride: usize,
    margin: usize,
}

impl Direct {
    pub(super) fn new(Kernel { weights, bias, inputs, size, stride, margin }: Kernel) -> Self {
        let (area, mut by_place) = (size * size, Vec::with_capacity(weights.len()));
        for filter in weights.chunks(inputs * area) {
            (0..area).for_each(|place| by_place.extend(filter[place..].iter().step_by(area)));
        }
        Self { linear: Linear::new(&by_place, bias), size, stride, margin }
    }

    pub(super) fn apply(&self, input: &Grid) -> Grid {
        let Self { size, stride, margin, .. } = *self;
        let (side, channels) = ((input.side + 2 * margin - size) / stride + 1, self.linear.outputs());
        let (mut values, mut gathered) = (Vec::with_capacity(side * side * channels), Vec::new());
        let most = GATHERED.max(FEWEST_ROWS * size * size * input.channels);
        for row in 0..side {
            (0..side).for_each(|column| self.gather(input, row * stride, column * stride, &mut gathered));
            if gathered.len() >= most || row + 1 == side {
                self.linear.append(&gathered, &mut values);
                gathered.clear();
            }
        }
        Grid { side, channels, values }
    }

    fn gather(&self, input: &Grid, top: usize, left: usize, out: &mut Vec<f32>) {
        let Grid { side, channels, .. } = *input;
        let before = self.margin.saturating_sub(left);
        let columns = left + before - self.margin..side.min(left + self.size - self.margin);
        for row in (top..top + self.size).map(|row| row.wrapping_sub(self.margin)) {
            let start = out.len();
            if row < side {
                out.resize(start + before * channels, 0.0);
                out.extend_from_slice(
                    &input.values[(row * side + columns.start) * channels..][..columns.len() * channels],
                );
            }
            out.resize(start + self.size * channels, 0.0);
        }
    }
}
