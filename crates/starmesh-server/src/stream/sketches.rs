//! The reason for an unknown stretch, drawn from a stream's history. This needs no loaded stream.
//!
//! The history is a ring, and a question may wait longer than it lasts. So each time that an eighth of it has been
//! written over, the sketches that are still wanted are saved in a file beside it. Nothing depends on that file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use starmesh::Shift;

use super::history::{History, code};
use super::{Stream, Summary};
use crate::sketch::{Drawing, Sample, Sketch};
use crate::store::records::{Difference, StoredReason};

/// The most rows that are read for a sample.
const SAMPLED: u64 = 2048;
/// A run of the nearest class with this many rows is sample enough.
const AMPLE: u64 = 256;
const SAVES_A_LAP: u64 = 8;

/// By the stretch's first row.
type Saved = BTreeMap<u64, Vec<Sketch>>;

pub(crate) struct Sketcher {
    history: History,
    width: usize,
    kept: Range<u64>,
}

impl Sketcher {
    pub(crate) fn on_disk(journal: &Path, Summary { rows, width, .. }: &Summary) -> Option<Self> {
        let history = History::peek(journal)?;
        Some(Self { kept: history.kept(*width, *rows), width: *width, history })
    }

    pub(crate) fn draw(&self, difference: &Difference) -> Drawing {
        Drawing { nearest: difference.nearest.clone(), sketches: self.renew(difference, &self.saved()) }
    }

    fn renew(&self, difference: &Difference, saved: &Saved) -> Vec<Sketch> {
        let own = difference.first.max(self.kept.start)..difference.last.saturating_add(1).min(self.kept.end);
        let known = difference.nearest.as_ref().and_then(|class| self.run_of(class, own.start).ok());
        let earlier = saved.get(&difference.first).map_or(&[][..], Vec::as_slice);
        let sketch = |why: &StoredReason| {
            let earlier = earlier.iter().find(|sketch| sketch.column == why.column);
            Sketch {
                column: why.column.clone(),
                shift: why.shift.clone(),
                deviations: why.deviations,
                stretch: self.sample(own.clone(), why).or_else(|| earlier?.stretch.clone()),
                known: known
                    .clone()
                    .and_then(|rows| self.sample(rows, why))
                    .or_else(|| earlier?.known.clone()),
            }
        };
        difference.reasons.iter().map(sketch).collect()
    }

    /// Answers lag behind the rows, so the ends of a run may be of its neighbours, and are left out.
    fn sample(&self, rows: Range<u64>, why: &StoredReason) -> Option<Sample> {
        let margin = rows.end.checked_sub(rows.start).filter(|_| why.place < self.width)? / 5;
        let end = rows.end - margin;
        let (rows, mut values) = ((rows.start + margin).max(end.saturating_sub(SAMPLED))..end, Vec::new());
        self.history.read(self.width, rows, |_, record| values.push(record.value(why.place))).ok()?;
        Sample::of(values, why.shift == Shift::OtherPattern.as_str())
    }

    /// The latest ample run of answers of `class` before the row `near`, or else the longest run there is.
    fn run_of(&self, class: &str, near: u64) -> io::Result<Range<u64>> {
        let (class, near, mut span) = (Some(code(class)), near.min(self.kept.end), SAMPLED);
        loop {
            let start = near.saturating_sub(span).max(self.kept.start);
            let is_all = start == self.kept.start;
            let (mut best, mut run) = (0..0, 0..0);
            let merit = |run: &Range<u64>| ((run.end - run.start).min(AMPLE), run.start < near);
            self.history.read(
                self.width,
                start..if is_all { self.kept.end } else { near },
                |row, record| {
                    if record.class() == class {
                        run = if run.end == row { run.start } else { row }..row + 1;
                        best = if merit(&run) >= merit(&best) { run.clone() } else { best.clone() };
                    }
                },
            )?;
            if is_all || merit(&best).0 == AMPLE {
                return Ok(best);
            }
            span *= 16;
        }
    }

    fn saved(&self) -> Saved {
        let bytes = fs::read(path(self.history.file())).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

pub(super) fn remove(journal: &Path) {
    _ = fs::remove_file(path(journal));
}

fn path(journal: &Path) -> PathBuf {
    journal.with_extension("sketches")
}

impl Stream {
    pub(crate) fn sketcher(&self) -> Sketcher {
        let width = self.state.model().width().unwrap_or(0);
        Sketcher { history: self.history.clone(), width, kept: self.kept() }
    }

    /// Saves the sketches if they are due, now that `added` more rows have come.
    pub(super) fn save_sketches(&self, added: u64) {
        let model = self.state.model();
        let period = (History::capacity(model.width().unwrap_or(0)) / SAVES_A_LAP).max(1);
        if model.rows() / period == model.rows().saturating_sub(added) / period {
            return;
        }
        let alarm = self.summary().alarm.map(|alarm| alarm.stretch);
        let wanted: Vec<_> = alarm.into_iter().chain(self.differences().map(|(_, own)| own)).collect();
        if !wanted.is_empty() {
            let sketcher = self.sketcher();
            let saved = sketcher.saved();
            let renewed: Saved = wanted.iter().map(|own| (own.first, sketcher.renew(own, &saved))).collect();
            _ = serde_json::to_vec(&renewed).map(|json| fs::write(path(self.history.file()), json));
        }
    }
}
