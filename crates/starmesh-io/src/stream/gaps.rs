//! Missing values, and the last values that stand in for them.

use std::collections::HashMap;

/// The last value of each feature, for each key. NaN where there has been none.
#[derive(Debug, Clone, Default)]
pub(crate) struct LastValues(pub HashMap<String, Vec<f64>>);

impl LastValues {
    pub(crate) fn of(&self, key: &str, feature: usize) -> f64 {
        self.0.get(key).map_or(f64::NAN, |last| last[feature])
    }

    /// The first feature that `row` lacks and that has no earlier value either.
    pub(crate) fn first_unknown(&self, key: &str, row: &[f64]) -> Option<usize> {
        let last = self.0.get(key);
        (0..row.len()).find(|&index| row[index].is_nan() && last.is_none_or(|last| last[index].is_nan()))
    }

    /// Fills the gaps in `row` as far as it can, and remembers the row.
    pub(crate) fn fill(&mut self, key: &str, row: &mut [f64]) {
        let Some(last) = self.0.get_mut(key) else {
            self.0.insert(key.to_owned(), row.to_vec());
            return;
        };
        for (value, last) in row.iter_mut().zip(last) {
            *value = if value.is_nan() { *last } else { *value };
            *last = *value;
        }
    }
}

pub(crate) fn count_missing(row: &[f64]) -> usize {
    row.iter().filter(|value| value.is_nan()).count()
}
