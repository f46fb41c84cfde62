//! Each key's last values, which stand in for missing ones, and its last time.

use serde::{Deserialize, Serialize};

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

/// How far each key's time has come, which a later run goes on from.
pub(crate) type LastTimes = ByKey<LastTime>;

/// It is stored as it is, so its fields never change.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct LastTime {
    pub latest: Option<f64>,
    pub usual_step: f64,
    pub steps: u32,
    /// The number of the file that it was last seen in, and its first time there.
    #[serde(skip)]
    pub file: Option<(u64, Option<f64>)>,
}
