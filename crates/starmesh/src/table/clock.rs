//! A second clock for the stream, which runs fast while the points move and all but stops while they rest.
//!
//! A state seldom changes without a stir in the columns, so this may tell better than a count of points
//! whether the last label still holds.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::scatter::rescale;
use super::tuning::tuning;
use crate::limits::are_coordinates;
use crate::snapshot::{Sections, Stored, require};

/// Its reading is kept for this many labels.
pub(super) const NOTED: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    /// The mean of the latest points.
    rest: Vec<f32>,
    /// The mean log of their squared distances from it, and how many that is the mean of.
    usual: f32,
    count: f32,
    /// The points so far, and the reading after them.
    now: (u64, f64),
    /// The same as each of the latest labels came, oldest first.
    noted: VecDeque<(u64, f64)>,
}

#[derive(Serialize, Deserialize)]
struct StoredClock {
    rest: Vec<f32>,
    usual: f32,
    count: f32,
    reading: f64,
    noted: Vec<(u64, f64)>,
}

impl Stored for StoredClock {
    const TAG: &'static str = "clock";
    const VERSION: u32 = 1;
}

impl Clock {
    pub(super) fn advance(&mut self, point: &[f32]) {
        if self.rest.is_empty() {
            self.rest.extend(point);
        }
        self.now.0 += 1;
        let distance: f32 = point.iter().zip(&self.rest).map(|(value, rest)| (value - rest).powi(2)).sum();
        if !distance.is_normal() {
            return;
        }
        if self.count == 0.0 {
            self.usual = distance.ln();
        }
        self.count = (self.count + 1.0).min(tuning().step_memory);
        // The log of how unusual the distance is. A spike counts as no more than a great stir.
        let (stir, most) = (distance.ln() - self.usual, tuning().greatest_stir);
        self.now.1 += f64::from((2.0 * stir.min(most)).exp());
        self.usual += stir.clamp(-2.0 * most, 2.0 * most) / self.count;
        let step = (most - 0.5 * stir).min(0.0).exp() / self.count.min(tuning().rest_memory);
        self.rest.iter_mut().zip(point).for_each(|(rest, value)| *rest += step * (value - *rest));
    }

    /// Keeps the reading of this moment.
    pub(super) fn note(&mut self) {
        if self.noted.back() != Some(&self.now) {
            if self.noted.len() == NOTED {
                self.noted.pop_front();
            }
            self.noted.push_back(self.now);
        }
    }

    /// The reading just after the point with this number. Between those that were kept, it is taken to run evenly.
    pub(super) fn at(&self, time: u64) -> f64 {
        let points = time.saturating_add(1);
        if points >= self.now.0 {
            return self.now.1;
        }
        let next = self.noted.partition_point(|&(noted, _)| noted <= points);
        let from = next.checked_sub(1).map_or((0, 0.0), |last| self.noted[last]);
        let to = self.noted.get(next).copied().unwrap_or(self.now);
        from.1 + (to.1 - from.1) * (points - from.0) as f64 / (to.0 - from.0) as f64
    }

    pub(super) fn rescale(&mut self, ratios: &[f64]) {
        rescale(&mut self.rest, ratios);
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        let Self { rest, usual, count, now: (_, reading), noted } = self.clone();
        sections.put(&StoredClock { rest, usual, count, reading, noted: noted.into() });
    }

    /// In a state that has none, it has run at one a point.
    pub(super) fn restore(sections: &mut Sections, points: u64, width: usize) -> Option<Self> {
        let Some(StoredClock { rest, usual, count, reading, noted }) = sections.take_optional().ok()? else {
            return Some(Self { now: (points, points as f64), ..Self::default() });
        };
        require([0, width].contains(&rest.len()) && are_coordinates(&rest))?;
        require(usual.abs() < 200.0 && count >= 0.0 && (0.0..1e30).contains(&reading))?;
        require(noted.len() <= NOTED && noted.is_sorted_by(|a, b| a.0 < b.0))?;
        require(noted.iter().all(|&(then, read)| then <= points && (0.0..=reading).contains(&read)))?;
        Some(Self { rest, usual, count, now: (points, reading), noted: noted.into() })
    }
}
