//! Missing values, and the last values that stand in for them.

use crate::by_key::ByKey;

/// The last value of each feature, for each key. NaN where there has been none.
#[derive(Debug, Clone, Default)]
pub(crate) struct LastValues(pub ByKey<Vec<f64>>);

impl LastValues {
    pub(crate) fn of(&self, key: &str, feature: usize) -> f64 {
        self.0.get(key).map_or(f64::NAN, |last| last[feature])
    }

    /// The first feature that `row` lacks and that has no earlier value either.
    pub(crate) fn first_unknown(&self, key: &str, row: &[f64]) -> Option<usize> {
        let last = self.0.get(key);
        (0..row.len()).find(|&index| row[index].is_nan() && last.is_none_or(|last| last[index].is_nan()))
    }

    /// Remembers the values that `row` has, and gives the last of each feature.
    #[inline]
    pub(crate) fn update(&mut self, key: &str, row: &[f64]) -> &[f64] {
        let last = self.0.or_insert_with(key, || row.to_vec());
        last.iter_mut()
            .zip(row)
            .for_each(|(last, &value)| *last = if value.is_nan() { *last } else { value });
        last
    }
}

pub(crate) fn count_missing(row: &[f64]) -> usize {
    row.iter().filter(|value| value.is_nan()).count()
}
