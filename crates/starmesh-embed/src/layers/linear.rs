//! Matrix products.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

/// `out = left * right`, where `out` is stored row after row.
pub(crate) fn multiply(out: &mut [f32], left: MatRef<f32>, right: MatRef<f32>) {
    let out = MatMut::from_row_major_slice_mut(out, left.nrows(), right.ncols());
    product(out, Accum::Replace, left, right);
}

/// faer is fastest when what it writes is stored column after column.
fn product(out: MatMut<f32>, accumulation: Accum, left: MatRef<f32>, right: MatRef<f32>) {
    matmul(out.transpose_mut(), accumulation, right.transpose(), left.transpose(), 1.0, Par::Seq);
}

/// Weights in panels of a few outputs, so that a product reads them from memory once and in order.
pub(super) struct Panels {
    values: Vec<f32>,
    inputs: usize,
    outputs: usize,
    /// The outputs of each panel but the last.
    width: usize,
}

impl Panels {
    /// `weights` has a row for each output, as PyTorch stores it.
    pub(super) fn new(weights: &[f32], outputs: usize) -> Self {
        // These fill the vector registers in faer's kernels.
        let width = if outputs.is_multiple_of(96) { 96 } else { 64 };
        let (inputs, mut values) = (weights.len() / outputs, Vec::with_capacity(weights.len()));
        for panel in weights.chunks(width * inputs) {
            (0..inputs).for_each(|input| values.extend(panel.chunks_exact(inputs).map(|row| row[input])));
        }
        Self { values, inputs, outputs, width }
    }

    /// Sets or adds to a row of `out` for each of `rows`.
    pub(super) fn apply(&self, rows: &[f32], out: &mut [f32], accumulation: Accum) {
        let count = rows.len() / self.inputs;
        let rows = MatRef::from_row_major_slice(rows, count, self.inputs);
        let mut out = MatMut::from_row_major_slice_mut(out, count, self.outputs);
        for (index, panel) in self.values.chunks(self.width * self.inputs).enumerate() {
            let panel = MatRef::from_row_major_slice(panel, self.inputs, panel.len() / self.inputs);
            product(out.as_mut().subcols_mut(index * self.width, panel.ncols()), accumulation, rows, panel);
        }
    }
}

/// `x * weights + bias`, for each row `x`.
pub(crate) struct Linear {
    weights: Panels,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub(crate) fn new(weights: &[f32], bias: Vec<f32>) -> Self {
        Self { weights: Panels::new(weights, bias.len()), bias }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Appends a row to `out` for each of `rows`.
    pub(crate) fn append(&self, rows: &[f32], out: &mut Vec<f32>) {
        let (start, count) = (out.len(), rows.len() / self.weights.inputs);
        out.reserve(count * self.outputs());
        (0..count).for_each(|_| out.extend_from_slice(&self.bias));
        self.weights.apply(rows, &mut out[start..], Accum::Add);
    }

    pub(crate) fn apply(&self, rows: &[f32], out: &mut Vec<f32>) {
        out.clear();
        self.append(rows, out);
    }
}
