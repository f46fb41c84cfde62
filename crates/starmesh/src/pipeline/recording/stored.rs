//! A recording's section of a snapshot. It holds rows and marks, and nothing that was learned from them.

use serde::{Deserialize, Serialize};

use super::asking::StoredAsker;
use super::excerpt::{self, StoredExcerpt};
use super::marks::{Kept, MOST_MARKS, Marks};
use super::{Asker, Calendar, Call, Excerpt, Recording, Table, Tag};
use crate::SnapshotError;
use crate::ledger::Lesson;
use crate::pipeline::tape::StoredTape;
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
    history: StoredTape,
    origin: u64,
    study: StoredTape,
    /// The clocks of the last change of the marks, of the tracker's anchor, and of the next review.
    calendar: [u64; 3],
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
        let stored = |Kept { lesson, end }: &Kept| StoredMark {
            class: lesson.class,
            rows: lesson.rows.to_vec(),
            values: lesson.values.to_vec(),
            end: *end,
        };
        sections.put(&StoredRecording {
            marks: self.marks.all.iter().map(stored).collect(),
            fitted: self.marks.fitted,
            open: self.open.as_ref().map(|(tag, excerpt)| (tag.id, tag.class, excerpt.save())),
            history: self.history.save(),
            origin: self.origin,
            study: self.study.save(),
            calendar: [self.calendar.changed, self.calendar.anchor, self.calendar.review],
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
        let StoredRecording { marks, fitted, open, history, origin, study, calendar, asker, .. } = stored;
        (self.history, self.study) = (self.history.restored(history)?, self.study.restored(study)?.into());
        let (columns, now, [changed, anchor, review]) = (self.columns, self.history.end, calendar);
        let mark = |StoredMark { class, rows, values, end }| Kept {
            lesson: Lesson { class, rows: rows.into(), values: values.into() },
            end,
        };
        let marks = Vec::from_iter(marks.into_iter().map(mark));
        let is_mark = |Kept { lesson, end }: &Kept| {
            lesson.class < call.classes
                && excerpt::is_mark(lesson, columns)
                && end.is_none_or(|end| end <= now)
        };
        let is_sound = (fitted..=2 * MOST_MARKS).contains(&marks.len())
            && marks.iter().all(is_mark)
            && open.iter().all(|(_, class, _)| *class < call.classes)
            && origin <= self.history.first
            && now - origin <= call.row
            && self.study.end <= now
            && changed.max(anchor) <= now
            && (now + 1..=now + self.half_tape()).contains(&review);
        is_sound.then_some(())?;
        self.marks = Marks { all: marks, fitted };
        if let Some((id, class, excerpt)) = open {
            self.open = Some((Tag { id, class }, Excerpt::restored(excerpt, columns)?));
        }
        (self.origin, self.calendar) = (origin, Calendar { changed, anchor, review });
        self.asker = Asker::restored(asker, call.row)?;
        Some(())
    }
}
