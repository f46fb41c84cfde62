//! The mean of each column.

use super::{Kind, Part, Quantity, Role};
use crate::kernel::ln;

/// A vibration's mean is very steady, so a sensor's offset would tell its marks apart by accident.
const RESOLUTION: f32 = 0.01;

#[derive(Debug)]
pub(super) struct Level {
    columns: usize,
    role: Role,
    /// The deviations past which it grows as its logarithm.
    knee: f32,
}

impl Level {
    /// A lone column also has its level as it is. Loads add up, so a step is the same on top of any other.
    pub(super) fn courses(columns: usize) -> impl Iterator<Item = Self> {
        let knees = if columns == 1 { &[1.3, 30.0][..] } else { &[1.3] };
        knees.iter().map(move |&knee| Self { columns, role: Role::Level, knee })
    }

    pub(super) fn texture(columns: usize) -> Self {
        Self { columns, role: Role::Texture, knee: 3.0 }
    }
}

impl Kind for Level {
    fn parts(&self) -> Vec<Part> {
        let part = Part::new(self.role, self.columns).by_column(self.columns);
        vec![Part { quantity: Quantity::Level, resolution: RESOLUTION, ..part }]
    }

    fn start(&self, _row: &[f32]) -> Vec<f32> {
        Vec::new()
    }

    fn add(&self, rows: &[f32], _clock: usize, _memory: &mut [f32], sums: &mut [f32]) {
        for row in rows.chunks_exact(self.columns) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
    }

    /// Far values are drawn in, so that they leave room for the detail of near ones.
    fn finish(&self, means: &mut [f32]) {
        means.iter_mut().for_each(|mean| *mean = self.knee * asinh(*mean / self.knee));
    }
}

#[inline(always)]
pub(super) fn asinh(value: f32) -> f32 {
    ln(value.abs() + (value * value + 1.0).sqrt()).copysign(value)
}
