//! Each column's standard deviation so far, with spikes cut down to size.

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_VALUE, are_coordinates, is_count};

/// A value counts as at most this many spreads from the centre.
const CLIP: f64 = 10.0;
/// Running moments cannot tell a spike among the first rows, so those are kept and judged together.
const FIRST_ROWS: u64 = 16;
/// A smaller spread counts as none, which keeps its reciprocal finite.
const LEAST_SPREAD: f64 = 1e-100;

#[derive(Clone, Debug)]
pub(crate) struct Spread {
    rows: u64,
    means: Vec<f64>,
    variances: Vec<f64>,
    first_rows: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSpread {
    rows: u64,
    means: Vec<f64>,
    variances: Vec<f64>,
    first_rows: Vec<f64>,
}

impl Spread {
    pub(crate) fn new(columns: usize) -> Self {
        Self { rows: 0, means: vec![0.0; columns], variances: vec![0.0; columns], first_rows: Vec::new() }
    }

    pub(crate) fn mean(&self, column: usize) -> f64 {
        self.means[column]
    }

    /// Zero for a column that has not varied yet.
    pub(crate) fn of(&self, column: usize) -> f64 {
        Some(self.variances[column].sqrt()).filter(|&spread| spread >= LEAST_SPREAD).unwrap_or(0.0)
    }

    /// A column's value, clipped to a few spreads from its centre.
    pub(crate) fn clip(&self, column: usize, value: f64) -> f64 {
        let (mean, limit) = (self.means[column], CLIP * self.of(column));
        if limit > 0.0 && self.rows >= FIRST_ROWS { value.clamp(mean - limit, mean + limit) } else { value }
    }

    /// Multiplies each column of the rows so far by its factor.
    pub(crate) fn rescale(&mut self, factors: &[f64]) {
        for (value, factor) in self.means.iter_mut().chain(&mut self.first_rows).zip(factors.iter().cycle()) {
            *value = (*value * factor).clamp(-MAX_VALUE, MAX_VALUE);
        }
        for (variance, factor) in self.variances.iter_mut().zip(factors) {
            *variance = (variance.sqrt() * factor).min(MAX_VALUE).powi(2);
        }
    }

    pub(crate) fn update(&mut self, row: &[f64]) {
        self.rows += 1;
        if self.rows <= FIRST_ROWS {
            return self.update_early(row);
        }
        let rate = 1.0 / self.rows as f64;
        for ((mean, variance), value) in self.means.iter_mut().zip(&mut self.variances).zip(row) {
            let limit = if *variance > 0.0 { CLIP * variance.sqrt() } else { f64::INFINITY };
            let deviation = (value - *mean).max(-limit).min(limit);
            *mean += rate * deviation;
            *variance = (1.0 - rate) * (*variance + rate * deviation * deviation);
        }
    }

    fn update_early(&mut self, row: &[f64]) {
        self.first_rows.extend(row);
        let (mut deviations, mut sizes) = (Vec::new(), Vec::new());
        for column in 0..row.len() {
            deviations.clear();
            deviations.extend(self.first_rows[column..].iter().step_by(row.len()));
            let centre = median(&mut deviations);
            deviations.iter_mut().for_each(|value| *value -= centre);
            sizes.clear();
            sizes.extend(deviations.iter().map(|deviation| deviation.abs()).filter(|&size| size > 0.0));
            let limit = CLIP * median(&mut sizes);
            let clipped = deviations.iter().map(|deviation| deviation.clamp(-limit, limit));
            let shift = clipped.clone().sum::<f64>() / self.rows as f64;
            self.means[column] = centre + shift;
            self.variances[column] =
                clipped.map(|value| (value - shift).powi(2)).sum::<f64>() / self.rows as f64;
        }
        if self.rows == FIRST_ROWS {
            self.first_rows = Vec::new();
        }
    }

    pub(crate) fn save(&self) -> StoredSpread {
        let Self { rows, means, variances, first_rows } = self.clone();
        StoredSpread { rows, means, variances, first_rows }
    }

    pub(crate) fn restore(&mut self, stored: StoredSpread) -> Option<()> {
        let StoredSpread { rows, means, variances, first_rows } = stored;
        let (columns, kept) = (self.means.len(), if rows < FIRST_ROWS { rows as usize } else { 0 });
        let is_sound = [means.len(), variances.len(), first_rows.len()] == [columns, columns, kept * columns]
            && are_coordinates(&means)
            && are_coordinates(&first_rows)
            && variances.iter().all(|variance| (0.0..1e40).contains(variance))
            && is_count(rows);
        *self = Self { rows, means, variances, first_rows };
        is_sound.then_some(())
    }
}

/// The lower median, or zero of no values.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    match values.len() {
        0 => 0.0,
        len => *values.select_nth_unstable_by((len - 1) / 2, f64::total_cmp).1,
    }
}
