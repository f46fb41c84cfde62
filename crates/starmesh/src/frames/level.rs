//! The mean of each column.

use super::{Kind, Part, Role};
use crate::kernel::ln;

/// A vibration's mean is very steady, so a sensor's offset would tell its marks apart by accident.
const RESOLUTION: f32 = 0.01;
/// The deviations past which a level grows as its logarithm: alone, and as a texture.
const KNEES: [f32; 2] = [1.3, 3.0];

#[derive(Debug)]
pub(super) struct Level {
    pub(super) columns: usize,
    pub(super) role: Role,
}

impl Kind for Level {
    fn parts(&self) -> Vec<Part> {
        vec![Part { resolution: RESOLUTION, ..Part::new(self.role, self.columns).by_column(self.columns) }]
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
        let (knee, unit) = if self.role == Role::Level { (KNEES[0], 1.0) } else { (KNEES[1], KNEES[1]) };
        means.iter_mut().for_each(|mean| *mean = unit * asinh(*mean / knee));
    }
}

#[inline(always)]
pub(super) fn asinh(value: f32) -> f32 {
    ln(value.abs() + (value * value + 1.0).sqrt()).copysign(value)
}
