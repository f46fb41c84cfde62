//! A recording's section of a snapshot. It holds rows and marks, and nothing that was learned from them.

use serde::{Deserialize, Serialize};

use super::asking::StoredAsker;
use super::marks::{Kept, MOST_MARKS, Marks};
use super::{Asker, Call, Excerpt, Recording, Schedule, Table, Tag};
use crate::SnapshotError;
use crate::labels::Example;
use crate::labels::excerpt::{self, StoredExcerpt};
use crate::pipeline::buffer::StoredBuffer;
use crate::snapshot::{Sections, Stored};

#[derive(Serialize, Deserialize)]
struct StoredMark {
    class: usize,
    rows: Vec<u64>,
    values: Vec<f64>,
    end: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecording {
    marks: Vec<StoredMark>,
    fitted: usize,
    /// The open range's id, class and rows.
    open: Option<(u64, usize, StoredExcerpt)>,
    history: StoredBuffer,
    origin: u64,
    study: StoredBuffer,
    /// The clocks of the last change of the marks, of the live engine's anchor, and of the next review.
    schedule: [u64; 3],
    asker: StoredAsker,
    /// Whether the sections of a table's pipeline follow.
    is_table: bool,
}

impl Stored for StoredRecording {
    const TAG: &'static str = "recording";
    const VERSION: u32 = 1;
}

impl Recording {
    pub(super) fn store(&self, sections: &mut Sections) {
        let stored = |Kept { example, end }: &Kept| StoredMark {
            class: example.class,
            rows: example.rows.to_vec(),
            values: example.values.to_vec(),
            end: *end,
        };
        sections.put(&StoredRecording {
            marks: self.marks.all.iter().map(stored).collect(),
            fitted: self.marks.fitted,
            open: self.open.as_ref().map(|(tag, excerpt)| (tag.id, tag.class, excerpt.save())),
            history: self.history.save(),
            origin: self.origin,
            study: self.study.save(),
            schedule: [self.schedule.changed, self.schedule.anchor, self.schedule.review],
            asker: self.asker.save(),
            is_table: self.table.is_some(),
        });
        self.table.iter().for_each(|table| table.save(sections));
    }

    pub(super) fn load(&mut self, sections: &mut Sections, call: &Call<'_>) -> Result<(), SnapshotError> {
        let stored: StoredRecording = sections.take()?;
        if stored.is_table {
            self.table = Some(Table::restore(self.columns, sections, call)?);
        }
        self.fill(stored, call).ok_or_else(StoredRecording::invalid)
    }

    fn fill(&mut self, stored: StoredRecording, call: &Call<'_>) -> Option<()> {
        let StoredRecording { marks, fitted, open, history, origin, study, schedule, asker, .. } = stored;
        (self.history, self.study) = (self.history.restored(history)?, self.study.restored(study)?.into());
        let (columns, now, [changed, anchor, review]) = (self.columns, self.history.end, schedule);
        let mark = |StoredMark { class, rows, values, end }| Kept {
            example: Example { class, rows: rows.into(), values: values.into() },
            end,
        };
        let marks = Vec::from_iter(marks.into_iter().map(mark));
        let is_mark = |Kept { example, end }: &Kept| {
            example.class < call.classes
                && excerpt::is_mark(example, columns)
                && end.is_none_or(|end| end <= now)
        };
        let is_sound = (fitted..=2 * MOST_MARKS).contains(&marks.len())
            && marks.iter().all(is_mark)
            && open.iter().all(|(_, class, _)| *class < call.classes)
            && origin <= self.history.first
            && now - origin <= call.row
            && self.study.end <= now
            && changed.max(anchor) <= now
            && (now + 1..=now + self.half_buffer()).contains(&review);
        is_sound.then_some(())?;
        self.marks = Marks { all: marks, fitted };
        if let Some((id, class, excerpt)) = open {
            self.open = Some((Tag { id, class }, Excerpt::restored(excerpt, columns)?));
        }
        (self.origin, self.schedule) = (origin, Schedule { changed, anchor, review });
        self.asker = Asker::restored(asker, call.row)?;
        Some(())
    }
}
