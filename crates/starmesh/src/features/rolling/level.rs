//! The mean of each column.

use super::Kind;

#[derive(Debug)]
pub(super) struct Level {
    columns: usize,
}

impl Level {
    pub(super) fn new(columns: usize) -> Self {
        Self { columns }
    }
}

impl Kind for Level {
    fn width(&self) -> usize {
        self.columns
    }

    fn start(&self, _row: &[f32]) -> Vec<f32> {
        Vec::new()
    }

    fn add(&self, rows: &[f32], _clock: usize, _memory: &mut [f32], sums: &mut [f32]) {
        for row in rows.chunks_exact(self.columns) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
    }

    /// A vibration's mean is very steady, so a sensor's offset would tell its marks apart by accident.
    fn resolution(&self) -> f32 {
        0.01
    }
}
