//! The steps that networks are made of. Nearly all their time goes to matrix products.

mod convolution;
mod linear;
pub(crate) mod pointwise;

pub(crate) use convolution::{Convolution, Kernel};
pub(crate) use linear::{Linear, multiply};

/// A square of pixels, row after row, each with all its channels.
#[derive(Clone)]
pub(crate) struct Grid {
    pub side: usize,
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Grid {
    /// The channels at a place that is counted from `margin` outside the top left corner.
    #[inline(always)]
    pub(crate) fn pixel(&self, row: usize, column: usize, margin: usize) -> Option<&[f32]> {
        let (row, column) = (row.wrapping_sub(margin), column.wrapping_sub(margin));
        (row < self.side && column < self.side)
            .then(|| &self.values[(row * self.side + column) * self.channels..][..self.channels])
    }
}

/// Runs `work` with this processor's widest vectors. Only an `FnOnce` marked `#[inline(always)]` is compiled for them.
#[inline(always)]
fn vectorised(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}
