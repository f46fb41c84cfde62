//! The points that can still be given a label.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::limits::are_coordinates;
use crate::rows::Rows;
use crate::snapshot::{Sections, Stored};
use crate::{Config, Error, Result, SnapshotError};

/// What is kept when the option `recent` is not given.
const DEFAULT_POINTS: usize = 1000;
const DEFAULT_BYTES: usize = 512_000;

#[derive(Clone, Debug)]
pub(super) struct Recent {
    width: usize,
    budget: usize,
    /// For each point, the first row that it answers for. It also answers for the rows up to the next.
    rows: VecDeque<u64>,
    values: VecDeque<f64>,
    /// Rows that the model asked about wait for their label longer.
    asked: VecDeque<(u64, Vec<f64>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecent {
    rows: VecDeque<u64>,
    values: VecDeque<f64>,
    asked: VecDeque<(u64, Vec<f64>)>,
}

impl Stored for StoredRecent {
    const TAG: &'static str = "recent";
    const VERSION: u32 = 1;
}

/// How many points are kept.
pub(super) fn budget(config: &Config, width: usize) -> usize {
    config.recent().unwrap_or((DEFAULT_BYTES / 8 / width.max(1)).min(DEFAULT_POINTS))
}

impl Recent {
    pub(super) fn new(config: &Config, width: usize) -> Self {
        Self { width, budget: budget(config, width), ..Self::none() }
    }

    /// One that keeps nothing.
    pub(super) fn none() -> Self {
        Self { width: 0, budget: 0, rows: VecDeque::new(), values: VecDeque::new(), asked: VecDeque::new() }
    }

    /// Keeps the points of consecutive rows.
    pub(super) fn keep(&mut self, first_row: u64, points: Rows<'_>) {
        let skipped = points.len.saturating_sub(self.budget);
        let excess = (self.rows.len() + points.len - skipped).saturating_sub(self.budget);
        self.rows.drain(..excess);
        self.values.drain(..excess * self.width);
        self.rows.extend(first_row + skipped as u64..first_row + points.len as u64);
        points.slice(skipped..points.len).append_to(&mut self.values);
    }

    pub(super) fn keep_asked(&mut self, row: u64, point: Rows<'_>) {
        self.asked.push_back((row, point.to_vec()));
        if self.asked.len() > self.budget {
            self.asked.pop_front();
        }
    }

    pub(super) fn oldest(&self) -> Option<u64> {
        self.rows.front().copied()
    }

    pub(super) fn asked(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.asked.iter().map(|(row, _)| *row)
    }

    /// The point that answered for a past row, and the row that made it.
    pub(super) fn point_of(&self, row: u64) -> Option<(u64, Vec<f64>)> {
        match self.asked.binary_search_by_key(&row, |(row, _)| *row) {
            Ok(index) => Some(self.asked[index].clone()),
            Err(_) => self.place_of(row).ok().map(|place| self.point(place)),
        }
    }

    /// The place of the point that answered for a row.
    pub(super) fn place_of(&self, row: u64) -> Result<usize> {
        let place = self.rows.partition_point(|&first| first <= row).checked_sub(1);
        place.ok_or(Error::ForgottenRow { row, oldest: self.rows.front().copied() })
    }

    /// The places of the points that these rows made.
    pub(super) fn places_in(&self, rows: RangeInclusive<u64>) -> Range<usize> {
        self.rows.partition_point(|row| row < rows.start())
            ..self.rows.partition_point(|row| row <= rows.end())
    }

    /// A point, and the row that made it.
    pub(super) fn point(&self, place: usize) -> (u64, Vec<f64>) {
        (self.rows[place], self.values.range(place * self.width..(place + 1) * self.width).copied().collect())
    }

    /// Drops the questions about rows that now have a label.
    pub(super) fn settle(&mut self, rows: RangeInclusive<u64>) {
        self.asked.retain(|(row, _)| !rows.contains(row));
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        let Self { rows, values, asked, .. } = self.clone();
        sections.put(&StoredRecent { rows, values, asked });
    }

    pub(super) fn restore(&mut self, sections: &mut Sections, next_row: u64) -> Result<(), SnapshotError> {
        let StoredRecent { rows, mut values, asked } = sections.take()?;
        let is_sound = rows.len().max(asked.len()) <= self.budget
            && rows.iter().chain(asked.iter().map(|(row, _)| row)).all(|&row| row < next_row)
            && values.len() == rows.len() * self.width
            && are_coordinates(values.make_contiguous())
            && asked.iter().all(|(_, point)| point.len() == self.width && are_coordinates(point));
        (self.rows, self.values, self.asked) = (rows, values, asked);
        if is_sound { Ok(()) } else { Err(StoredRecent::invalid()) }
    }
}
