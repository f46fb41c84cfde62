//! The ledger's section of a snapshot.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Audience, Entry, Example, LONGEST_TIME, Ledger};
use crate::SnapshotError;
use crate::limits::{LEDGER_LABELS, are_coordinates, are_readings, is_count};
use crate::snapshot::{Sections, Stored};

#[derive(Serialize, Deserialize)]
struct StoredLedger {
    labels: Vec<StoredLabel>,
    latest_id: u64,
    /// No later single row has been folded, and no later range.
    folded_through: [u64; 2],
    folded_classes: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredLabel {
    id: u64,
    first: u64,
    last: u64,
    is_range: bool,
    times: [Option<Box<str>>; 2],
    class: usize,
    point_rows: Vec<u64>,
    points: Vec<f64>,
    /// Keys, stride and phase.
    audience: [u32; 3],
}

impl Stored for StoredLedger {
    const TAG: &'static str = "ledger";
    const VERSION: u32 = 1;
}

impl Ledger {
    pub(crate) fn save(&self, sections: &mut Sections) {
        sections.put(&StoredLedger {
            labels: self.entries.iter().map(StoredLabel::of).collect(),
            latest_id: self.latest_id,
            folded_through: [self.folded_through; 2],
            folded_classes: self.folded.clone(),
        });
    }

    /// A snapshot from before the ledger has no section: all its labels count as folded.
    pub(crate) fn restore(
        sections: &mut Sections,
        classes: usize,
        next_row: u64,
        point_width: usize,
        may_be_missing: bool,
    ) -> Result<Self, SnapshotError> {
        let Some(StoredLedger { labels, latest_id, folded_through, folded_classes: folded }) =
            sections.take_optional()?
        else {
            return Ok(Self::with_folded(classes));
        };
        let is_sound = is_count(latest_id)
            && labels.len() <= LEDGER_LABELS
            && labels.is_sorted_by(|a, b| a.id < b.id)
            && labels.iter().all(|label| {
                label.id <= latest_id
                    && label.class < classes
                    && label.last < next_row
                    && label.fits(point_width, may_be_missing)
            })
            && folded.is_sorted_by(|a, b| a < b)
            && folded.iter().all(|&class| class < classes);
        if !is_sound {
            return Err(StoredLedger::invalid());
        }
        let entries: VecDeque<_> = labels.into_iter().map(StoredLabel::into_entry).collect();
        let bytes = entries.iter().map(|entry| entry.example.bytes()).sum();
        let folded_through = folded_through[0].max(folded_through[1]);
        Ok(Self { entries, latest_id, bytes, folded_through, folded, ..Self::default() })
    }
}

impl StoredLabel {
    fn of(entry: &Entry) -> Self {
        let Entry { id, first, last, is_range, audience, ref times, ref example } = *entry;
        Self {
            id,
            first,
            last,
            is_range,
            times: times.clone(),
            class: example.class,
            point_rows: example.rows.to_vec(),
            points: example.values.to_vec(),
            audience: [audience.keys, audience.stride, audience.phase],
        }
    }

    fn fits(&self, point_width: usize, may_be_missing: bool) -> bool {
        let [_, stride, phase] = self.audience;
        self.first <= self.last
            && phase < stride
            && self.times.iter().flatten().all(|time| time.len() <= LONGEST_TIME)
            && self.point_rows.iter().all(|&row| is_count(row))
            && self.point_rows.len().checked_mul(point_width) == Some(self.points.len())
            && if may_be_missing { are_readings(&self.points) } else { are_coordinates(&self.points) }
    }

    fn into_entry(self) -> Entry {
        let Self { id, first, last, is_range, times, class, point_rows, points, audience } = self;
        let ([keys, stride, phase], rows, values) = (audience, point_rows.into(), points.into());
        let (example, audience) = (Example { class, rows, values }, Audience { keys, stride, phase });
        Entry { id, first, last, is_range, times, example, audience }
    }
}
