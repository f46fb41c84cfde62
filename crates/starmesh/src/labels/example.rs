//! What a label gives a learner.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::rows::Rows;

/// The points that stand for one label. A fleet's models share them.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) class: usize,
    /// For each point, the row at which its window ends.
    pub(crate) rows: Arc<[u64]>,
    /// The points, end to end and unscaled.
    pub(crate) values: Arc<[f64]>,
}

impl Example {
    pub(crate) fn empty(class: usize) -> Self {
        Self { class, rows: Arc::default(), values: Arc::default() }
    }

    pub(crate) fn of_point(class: usize, row: u64, point: Rows<'_>) -> Self {
        Self { class, rows: [row].into(), values: point.to_shared() }
    }

    pub(crate) fn of_points<P: AsRef<[f64]>>(class: usize, points: impl Iterator<Item = (u64, P)>) -> Self {
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for (row, point) in points {
            rows.push(row);
            values.extend_from_slice(point.as_ref());
        }
        Self { class, rows: rows.into(), values: values.into() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// How many rows lie from its first point to its last.
    pub(crate) fn extent(&self) -> usize {
        self.rows
            .first()
            .zip(self.rows.last())
            .map_or(0, |(first, last)| last.saturating_sub(*first) as usize + 1)
    }

    pub(crate) fn points(&self) -> Rows<'_> {
        Rows::whole(&self.values, self.width())
    }

    /// The points whose windows, of `span` rows, lie inside `rows`.
    pub(crate) fn inside(&self, rows: &RangeInclusive<u64>, span: usize) -> Self {
        let ends = rows.start().saturating_add(span as u64 - 1)..=*rows.end();
        let points = self.rows.iter().copied().zip(self.values.chunks_exact(self.width()));
        Self::of_points(self.class, points.filter(|(row, _)| ends.contains(row)))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.values)
    }

    fn width(&self) -> usize {
        self.values.len().checked_div(self.rows.len()).unwrap_or(1)
    }
}
