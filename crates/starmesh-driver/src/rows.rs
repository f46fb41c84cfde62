//! Rows on their way to the models, whichever front end they came through.

use std::iter::repeat_n;
use std::ops::Range;

use starmesh_io::Batch;

/// Rows that have features, and what else is known of them. A row's *place* is its index among them.
#[derive(Debug, Clone, Default)]
pub struct Rows<'a, T = f64> {
    /// The features, row after row.
    pub values: &'a [T],
    /// The number of features in a row.
    pub width: usize,
    /// One a row, or none if no row is labelled.
    pub labels: Vec<Option<&'a str>>,
    /// Whether consecutive rows with one label are a marked range.
    pub labels_are_ranges: bool,
    /// One a row, or none for a single model.
    pub keys: Vec<&'a str>,
    /// The places of the rows that do not follow the last of their key, in order.
    pub breaks: Vec<usize>,
    /// For each row of the input that had no features, the place of the next that has, in order.
    pub skips: Vec<usize>,
}

impl<'a> Rows<'a> {
    /// The rows that a reader gave.
    pub fn of_batch(batch: &'a Batch, labels_are_ranges: bool) -> Self {
        let mut rows = Self { labels_are_ranges, ..Self::new(batch.values(), batch.width()) };
        for (first, count) in batch.stretches() {
            let place = rows.labels.len();
            if first.features().is_none() {
                rows.skips.extend(repeat_n(place, count));
                continue;
            }
            rows.labels.extend(repeat_n(first.label(), count));
            first.key().inspect(|&key| rows.keys.extend(repeat_n(key, count)));
            rows.breaks.extend(first.follows_break().then_some(place));
        }
        rows
    }
}

impl<'a, T> Rows<'a, T> {
    /// Rows without labels, keys or breaks.
    pub fn new(values: &'a [T], width: usize) -> Self {
        let (labels, keys, breaks, skips) = Default::default();
        Self { values, width, labels, labels_are_ranges: false, keys, breaks, skips }
    }

    /// The number of rows that have features.
    pub fn len(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether no row has features.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn values_at(&self, places: &Range<usize>) -> &'a [T] {
        &self.values[places.start * self.width..places.end * self.width]
    }

    pub(crate) fn key(&self, place: usize) -> &'a str {
        self.keys.get(place).copied().unwrap_or_default()
    }

    pub(crate) fn follows_break(&self, place: usize) -> bool {
        self.breaks.binary_search(&place).is_ok()
    }

    /// The number of skipped rows just before `place`.
    pub(crate) fn skipped_before(&self, place: usize) -> usize {
        within(&self.skips, &(place..place + 1)).len()
    }

    /// Cuts `span` into runs that a model can take in one call.
    pub(crate) fn runs(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<T> {
        let inside = span.start + 1..span.end;
        let mut ends = [within(&self.breaks, &inside), within(&self.skips, &inside), &[span.end]].concat();
        ends.sort_unstable();
        ends.dedup();
        let runs = ends.into_iter().scan(span.start, |start, end| Some(std::mem::replace(start, end)..end));
        runs.filter(|run| !run.is_empty())
    }
}

/// The part of a sorted list of places that lies in `span`.
pub(crate) fn within<'a>(places: &'a [usize], span: &Range<usize>) -> &'a [usize] {
    let rest = &places[places.partition_point(|&place| place < span.start)..];
    &rest[..rest.partition_point(|&place| place < span.end)]
}
