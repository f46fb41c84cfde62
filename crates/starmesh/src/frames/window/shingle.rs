//! A window as its own rows, or as the steps between them.

use super::{Feature, Measure, Window};

/// The rows, end to end.
#[derive(Debug)]
pub(super) struct Raw {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

impl Feature for Raw {
    fn width(&self) -> usize {
        self.columns.saturating_mul(self.rows)
    }

    fn append(&self, window: &Window, _: &[f64], out: &mut Vec<f64>) {
        out.extend(&window.values);
    }

    fn measure(&self, value: usize) -> Option<(usize, f64)> {
        Some((value % self.columns, 1.0))
    }

    fn meaning(&self, value: usize) -> (usize, Measure) {
        (value % self.columns, Measure::Level)
    }
}

/// Each row less the one before.
#[derive(Debug)]
pub(super) struct Differences {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

impl Feature for Differences {
    fn width(&self) -> usize {
        self.columns.saturating_mul(self.rows - 1)
    }

    fn append(&self, window: &Window, _: &[f64], out: &mut Vec<f64>) {
        let later = window.values.range(self.columns..);
        out.extend(later.zip(&window.values).map(|(later, earlier)| later - earlier));
    }

    fn measure(&self, value: usize) -> Option<(usize, f64)> {
        Some((value % self.columns, 1.0))
    }

    fn meaning(&self, value: usize) -> (usize, Measure) {
        (value % self.columns, Measure::Pattern)
    }
}
