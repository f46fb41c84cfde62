//! What becomes of a row's missing values.

use super::Stream;
use crate::message::{Message, Words, message};
use crate::{Checkpoint, Error, Missing, Result, Row, limits};

/// In a stream with keys, the first row's values are kept under this one, which no row can have.
const ANY_KEY: &str = "";

impl Stream {
    /// Says whether the row can be answered. One that has no value at all is left so, for the model to see.
    #[inline(never)]
    pub(super) fn fill_gaps(&mut self, row: Row, features: &mut [f64]) -> Result<bool> {
        let key = row.key().unwrap_or("");
        let Checkpoint { layout, last, later, .. } = &mut self.state;
        if let Some((feature, notice)) =
            self.codes.screen(features, &mut later.deep, |feature| last.of(key, feature))
        {
            self.notices.push(row.notice(notice.in_column(layout.feature_column(feature))));
        }
        let missing = features.iter().filter(|value| value.is_nan()).count();
        if missing > 0 && self.missing == Missing::Error {
            let is_late =
                |&index: &usize| layout.placed().any(|(at, column)| at == index && column.is_passed());
            if let Some(index) =
                (0..features.len()).find(|index| features[*index].is_nan() && !is_late(index))
            {
                let words = message!("the value is missing; --missing last would take the column's last one");
                return Err(self.fault_in(index, words));
            }
        }
        if missing == features.len() {
            self.count_blank();
            self.counts.blank_labels += u64::from(row.label().is_some());
            return Ok(true);
        }
        self.blank_rows = 0;
        self.shift(features);
        let fills = missing > 0 && self.missing != Missing::Mask;
        let is_usable = !fills || self.start_columns(row, features);
        let waiting = if missing > 0 { self.state.history.waiting.len() } else { 0 };
        let count = if fills { &mut self.counts.filled } else { &mut self.counts.masked };
        *count += if is_usable { missing.saturating_sub(waiting) as u64 } else { 0 };
        let last = self.state.last.update(key, features);
        if fills {
            features.copy_from_slice(last);
        }
        if std::mem::take(&mut self.is_untaught) && key != ANY_KEY {
            self.state.last.update(ANY_KEY, features);
        }
        Ok(is_usable)
    }

    pub(super) fn count_blank(&mut self) {
        self.counts.blank += 1;
        self.blank_rows += 1;
    }

    /// A feature that had to wait for its first number was 0 meanwhile. It counts from that number, so it never jumps.
    fn shift(&mut self, features: &mut [f64]) {
        let (Checkpoint { later, history, .. }, masks) = (&mut self.state, self.missing == Missing::Mask);
        history.waiting.retain(|&feature| {
            let value = features[feature];
            later.shifts.extend((!value.is_nan()).then_some((feature, if masks { 0.0 } else { value })));
            value.is_nan()
        });
        for (&feature, shift) in &later.shifts {
            features[feature] = (features[feature] - shift).clamp(-limits::MAGNITUDE, limits::MAGNITUDE);
        }
    }

    /// Gives a value to each missing feature that has no last one to take, and says whether all could have one.
    fn start_columns(&mut self, row: Row, features: &mut [f64]) -> bool {
        let key = row.key().unwrap_or("");
        for (feature, value) in features.iter_mut().enumerate() {
            if value.is_nan() && self.state.last.of(key, feature).is_nan() {
                *value = self.stand_in(key, feature);
            }
        }
        let Some(index) = self.state.last.first_unknown(key, features) else { return true };
        let is_first_label = row.label().is_some() && self.counts.lost_labels == 0;
        if self.counts.incomplete == 0 || is_first_label {
            let fate = if is_first_label { " and its label is lost" } else { "" };
            let words = message!(
                "the value is missing with no earlier one to take, so the row gets no answer{}",
                fate
            );
            self.notices.push(row.locate(self.fault_in(index, words)).into_message());
        }
        self.counts.incomplete += 1;
        self.counts.lost_labels += u64::from(row.label().is_some());
        false
    }

    /// The first value that is to come, as nearly as can be known. NaN if a model from elsewhere needs a true one.
    #[cold]
    fn stand_in(&mut self, key: &str, feature: usize) -> f64 {
        let Checkpoint { last, later, history, .. } = &mut self.state;
        if history.waiting.contains(&feature) {
            return 0.0;
        }
        let shift = later.shifts.get(&feature);
        match self.first_values.first(key, feature) {
            Some(first) => (first - shift.unwrap_or(&0.0)).clamp(-limits::MAGNITUDE, limits::MAGNITUDE),
            None if shift.is_some() => 0.0,
            None if self.is_untaught => {
                history.waiting.insert(feature);
                0.0
            }
            None => last.of(ANY_KEY, feature),
        }
    }

    fn fault_in(&self, feature: usize, words: Message) -> Error {
        Error::data(words).in_column(self.state.layout.feature_column(feature))
    }
}
