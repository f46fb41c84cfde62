//! The times of a recording's rows. Those that its rate gives take no room.

use super::Contents;
use crate::timeline::{Knot, LEEWAY, knots};

#[derive(Default)]
pub(super) struct Times {
    rate: Option<f64>,
    /// So many rows at the start have the time that the rate gives.
    even: u64,
    /// For each row after those, up to the last that has a time.
    later: Vec<f64>,
}

impl Times {
    pub(super) fn new(rate: Option<f64>) -> Self {
        Self { rate, ..Self::default() }
    }

    /// Readers give such times to the microsecond.
    fn by_rate(&self, row: u64) -> Option<f64> {
        self.rate.map(|rate| (row as f64 / rate * 1e6).round() / 1e6)
    }

    pub(super) fn push(&mut self, row: u64, seconds: f64) {
        if self.are_even(row) && self.by_rate(row) == Some(seconds) {
            self.even += 1;
        } else {
            self.later.resize((row - self.even) as usize, f64::NAN);
            self.later.push(seconds);
        }
    }

    /// Whether it has the times of so many `rows`, all by the rate.
    pub(super) fn are_even(&self, rows: u64) -> bool {
        self.even == rows && self.later.is_empty()
    }

    /// Adds times that [are even](Self::are_even) like all so far, until it has those of so many `rows`.
    pub(super) fn go_on_evenly(&mut self, rows: u64) {
        self.even = rows;
    }

    pub(super) fn get(&self, row: u64) -> Option<f64> {
        row.checked_sub(self.even)
            .map_or_else(|| self.by_rate(row), |at| self.later.get(at as usize).copied())
    }

    /// A row without a time has NaN.
    pub(super) fn all(&self) -> impl Iterator<Item = f64> {
        (0..).map_while(|row| self.get(row))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.later[..])
    }
}

impl Contents {
    /// Some rows with their seconds, between which time runs evenly. There are none without times or a rate.
    pub(super) fn timeline(&self) -> Vec<Knot> {
        let timed =
            |row| self.seconds(row).filter(|seconds| seconds.is_finite()).map(|seconds| (row, seconds));
        if self.sound_rate.is_some() || self.seconds(0).is_none() {
            return [0, self.rows - 1].into_iter().filter_map(timed).collect();
        }
        let step = self.origin.rate.map_or(1e-3, f64::recip);
        let mut leeways = std::iter::successors(Some(LEEWAY * step), |leeway| Some(4.0 * leeway)).take(32);
        leeways.find_map(|leeway| knots((0..self.rows).filter_map(timed), leeway)).unwrap_or_default()
    }
}
