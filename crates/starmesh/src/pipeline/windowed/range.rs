//! A marked range of rows, which counts as a few labels however long it is.

use serde::{Deserialize, Serialize};

use super::Tag;
use crate::SnapshotError;
use crate::labels::Example;
use crate::limits::{are_coordinates, is_count};
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::snapshot::{Sections, Stored};

/// The most labels that one range gives.
pub(super) const LABELS: usize = 16;

/// The places of up to [`LABELS`] things, spread evenly through `len` of them.
pub(crate) fn spread_through(len: usize) -> impl Iterator<Item = usize> {
    let taken = len.min(LABELS);
    (0..taken).map(move |n| (2 * n + 1) * len / (2 * taken))
}

/// A range whose end has not come yet.
#[derive(Clone, Debug)]
pub(super) struct OpenRange {
    pub(super) tag: Tag,
    /// The first row whose window lies inside the range.
    inside_from: u64,
    /// How many points have lain inside. Every `stride`th is kept, and the stride doubles as they fill up.
    seen: u64,
    stride: u64,
    kept: Vec<(u64, Vec<f64>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredRange {
    id: u64,
    class: usize,
    inside_from: u64,
    seen: u64,
    stride: u64,
    kept: Vec<(u64, Vec<f64>)>,
}

impl Stored for StoredRange {
    const TAG: &'static str = "range";
    const VERSION: u32 = 2;
}

#[derive(Serialize, Deserialize)]
struct StoredRange1 {
    class: usize,
    inside_from: u64,
    seen: u64,
    stride: u64,
    kept: Vec<Vec<f64>>,
}

impl Stored for StoredRange1 {
    const TAG: &'static str = "range";
    const VERSION: u32 = 1;
}

impl From<StoredRange1> for StoredRange {
    fn from(StoredRange1 { class, inside_from, seen, stride, kept }: StoredRange1) -> Self {
        let kept = kept.into_iter().map(|point| (inside_from, point)).collect();
        Self { id: 0, class, inside_from, seen, stride, kept }
    }
}

impl OpenRange {
    pub(super) fn new(tag: Tag, first_row: u64, window: usize) -> Self {
        Self { tag, inside_from: first_row + window as u64 - 1, seen: 0, stride: 1, kept: Vec::new() }
    }

    pub(super) fn regrouped(self, places: &Places) -> Option<Self> {
        Some(Self { tag: self.tag.regrouped(places)?, ..self })
    }

    /// Considers the points of consecutive rows.
    pub(super) fn offer(&mut self, first_row: u64, points: Rows<'_>) {
        for index in self.inside_from.saturating_sub(first_row) as usize..points.len {
            if self.seen.is_multiple_of(self.stride) {
                self.kept.push((first_row + index as u64, points.row(index).to_vec()));
            }
            self.seen += 1;
            if self.kept.len() > 2 * LABELS {
                self.kept = self.kept.drain(..).step_by(2).collect();
                self.stride = self.stride.saturating_mul(2);
            }
        }
    }

    pub(super) fn has_points(&self) -> bool {
        !self.kept.is_empty()
    }

    /// The points that stand for the range.
    pub(super) fn example(&self) -> Example {
        let points = spread_through(self.kept.len()).map(|index| (self.kept[index].0, &self.kept[index].1));
        Example::of_points(self.tag.class, points)
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        let Self { tag: Tag { id, class }, inside_from, seen, stride, kept } = self.clone();
        sections.put(&StoredRange { id, class, inside_from, seen, stride, kept });
    }

    pub(super) fn restore(
        sections: &mut Sections,
        width: usize,
        classes: usize,
    ) -> Result<Option<Self>, SnapshotError> {
        let Some(StoredRange { id, class, inside_from, seen, stride, kept }) =
            sections.take_converted::<StoredRange1, _>()?
        else {
            return Ok(None);
        };
        let is_sound = class < classes
            && is_count(seen)
            && stride > 0
            && kept.len() <= 2 * LABELS
            && kept
                .iter()
                .all(|(row, point)| is_count(*row) && point.len() == width && are_coordinates(point));
        is_sound
            .then_some(Some(Self { tag: Tag { id, class }, inside_from, seen, stride, kept }))
            .ok_or_else(StoredRange::invalid)
    }
}
