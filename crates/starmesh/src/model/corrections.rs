//! Labels given late, and labels and classes put right.

use std::ops::RangeInclusive;

use super::{Change, Model};
use crate::labels::{Classes, Entry, Example, Label, check_unreserved};
use crate::pipeline::Tag;
use crate::regrouping::Places;
use crate::{Error, Result};

impl Model {
    /// Labels a past row. Earlier answers stand, and a label that the row had is replaced.
    ///
    /// The option `recent` says how far back this reaches. The row that was asked about for a
    /// [new state](Self::new_states) stands for that state, so its label [names it](Self::name_state).
    pub fn teach(&mut self, row: u64, label: &str) -> Result<()> {
        let asked_for = self.states.unnamed().find(|state| state.question == Some(row)).map(|state| state.id);
        match asked_for {
            Some(id) => self.name_state(id, label).map(drop),
            None => self.teach_rows(row..=row, false, label),
        }
    }

    /// Labels past rows, both ends included, as [`observe_ranges`](Self::observe_ranges) would have.
    /// The first row must still be kept, as for [`teach`](Self::teach), unless a listed label has them all.
    ///
    /// Earlier answers stand. Labels that these rows had are replaced here, and what is left of each
    /// on either side becomes a label of its own.
    pub fn teach_range(&mut self, rows: RangeInclusive<u64>, label: &str) -> Result<()> {
        self.teach_rows(rows, true, label)
    }

    /// The labels that can be taken back, oldest first. A label that was just taught is the last.
    ///
    /// Past the budget in [`limits`](crate::limits::LEDGER_LABELS), the oldest of the class that has most are
    /// folded in for good: they still teach, but are not listed. So are those of a [fork](Self::fork)'s parent.
    pub fn labels(&self) -> impl DoubleEndedIterator<Item = Label<'_>> {
        self.ledger.labels(self.classes(), |example| {
            self.pipeline.as_ref().is_some_and(|pipeline| pipeline.doubts(example))
        })
    }

    /// Records the times of the newest labels' rows, as text. Call it after the labels have come.
    pub fn stamp_labels(&mut self, time_of: impl FnMut(u64) -> Option<String>) {
        self.ledger.stamp(time_of);
    }

    /// Takes a label back. Earlier answers stand. A class goes with its last label, unless it is the background.
    ///
    /// ```
    /// use starmesh::{Config, Model};
    ///
    /// let mut model = Model::new(Config::default());
    /// model.observe_many(&[0.0, 5.0, 5.1], 1, &[Some("idle"), Some("running"), Some("runing")])?;
    /// let slip = model.labels().find(|label| label.class == "runing").map(|label| label.id);
    /// model.retract(slip.unwrap())?;
    /// assert_eq!(model.classes(), ["idle", "running"]);
    /// # Ok::<(), starmesh::Error>(())
    /// ```
    pub fn retract(&mut self, id: u64) -> Result<()> {
        let class = self.withdraw(id)?.example.class;
        self.remove_if_unlabelled(vec![class]);
        self.states.reconsider(|| self.ledger.rows());
        Ok(())
    }

    /// Gives a class another name. If a class has that name already, the two become one.
    pub fn rename(&mut self, class: &str, name: &str) -> Result<()> {
        check_unreserved(&[Some(name)], &self.config)?;
        let (classes, places) = self.classes.renaming(self.classes.known(class)?, name)?;
        self.regroup(classes, &places);
        Ok(())
    }

    /// Removes a class and all its labels, folded ones included.
    pub fn remove(&mut self, class: &str) -> Result<()> {
        let (classes, places) = self.classes.without(&[self.classes.known(class)?]);
        self.regroup(classes, &places);
        Ok(())
    }

    /// Makes every stage follow a change to the classes.
    pub(crate) fn regroup(&mut self, classes: Classes, places: &Places) {
        let before = std::mem::replace(&mut self.classes, classes);
        if before.len() != self.classes.len() {
            self.labelled_rows = self.labelled_rows.saturating_sub(self.ledger.regroup(places));
            self.smoothing.regroup(places, before.names());
            self.states.regroup(places);
            self.states.reconsider(|| self.ledger.rows());
            self.with_pipeline(|pipeline, call| pipeline.regroup(places, call));
        }
    }

    fn teach_rows(&mut self, rows: RangeInclusive<u64>, is_range: bool, label: &str) -> Result<()> {
        let (first, last) = (*rows.start(), *rows.end());
        if first > last {
            return Err(Error::BackwardRange { first, last });
        } else if last >= self.rows {
            return Err(Error::FutureRow { row: last, next: self.rows });
        }
        self.check_labels(&[Some(label)])?;
        let pipeline = self.pipeline.as_ref().ok_or(Error::ForgottenRow { row: first, oldest: None })?;
        let (span, open) = (pipeline.point_span(), pipeline.open_range());
        let spare = self.ledger.overlapping(&rows).find_map(|entry| self.example_for(entry, &rows, span));
        let is_lost = |readings| pipeline.check_kept(&readings, is_range).is_err();
        // A state's unsampled stretches have no points to lose.
        let is_bare = |entry: &Entry| {
            entry.example.is_empty()
                && open.is_none_or(|open| open.id != entry.id)
                && entry.first <= first
                && last <= entry.last
        };
        let is_listed = spare.is_some() || self.ledger.overlapping(&rows).any(is_bare);
        if !is_listed && self.numbering.readings(&rows).is_some_and(is_lost) {
            return Err(Error::ForgottenRow { row: first, oldest: self.oldest_kept() });
        }

        let class = self.classes.number(label);
        let replaced: Vec<u64> = self.ledger.overlapping(&rows).map(|entry| entry.id).collect();
        if open.is_some_and(|open| replaced.contains(&open.id)) {
            self.with_pipeline(|pipeline, call| pipeline.close_range(false, call));
        }
        let replaced: Vec<Entry> = replaced.into_iter().filter_map(|id| self.withdraw(id).ok()).collect();
        for old in &replaced {
            let head = (old.first < first).then(|| old.first..=first - 1);
            let tail = (last < old.last).then(|| last + 1..=old.last);
            for rest in head.into_iter().chain(tail) {
                let id =
                    self.record(rest.clone(), true, old.example.class, self.example_for(old, &rest, span));
                self.ledger.get_mut(id).into_iter().for_each(|entry| entry.take_times_from(old));
            }
        }
        self.states.note_label(&rows);
        let id = self.record(rows, is_range, class, spare);
        if let Some(entry) = self.ledger.get_mut(id) {
            replaced.iter().for_each(|old| entry.take_times_from(old));
        }
        self.remove_if_unlabelled(replaced.iter().map(|old| old.example.class).collect());
        Ok(())
    }

    /// Adds a label for past rows. If they are no longer kept, `spare` points stand in for them.
    fn record(
        &mut self,
        rows: RangeInclusive<u64>,
        is_range: bool,
        class: usize,
        spare: Option<Example>,
    ) -> u64 {
        self.labelled_rows += rows.end() - rows.start() + 1;
        let id = self.ledger.open(rows.clone(), class, is_range);
        let Some(readings) = self.numbering.readings(&rows) else { return id };
        self.with_pipeline(|pipeline, call| {
            if pipeline.check_kept(&readings, is_range).is_ok() {
                pipeline.teach(readings, is_range, Tag { id, class }, call);
            } else if let Some(example) = spare.map(|spare| Example { class, ..spare }) {
                pipeline.learn(&example, call);
                (call.learned)(id, example, pipeline.scale());
            }
        });
        id
    }

    /// The points of a label that can stand for some of its rows, if any can. A point covers `span` rows.
    fn example_for(&self, entry: &Entry, rows: &RangeInclusive<u64>, span: usize) -> Option<Example> {
        let example = if (entry.first..=entry.last) == *rows {
            entry.example.clone()
        } else if entry.first <= *rows.start() && *rows.end() <= entry.last {
            entry.example.inside(&self.numbering.readings(rows)?, span)
        } else {
            return None;
        };
        Some(example).filter(|example| !example.is_empty())
    }

    fn withdraw(&mut self, id: u64) -> Result<Entry> {
        let entry = self.ledger.take(id)?;
        self.labelled_rows = self.labelled_rows.saturating_sub(entry.rows());
        if entry.example.is_empty() {
            self.with_pipeline(|pipeline, _| pipeline.abandon(id));
        } else {
            self.with_pipeline(|pipeline, call| pipeline.unlearn(&entry.example, call));
        }
        if let Some(changes) = &mut self.changes {
            changes.push(Change::Withdrawn(entry.clone()));
        }
        Ok(entry)
    }

    /// Where labels are shared, only the fleet can tell whether a class has any left.
    fn remove_if_unlabelled(&mut self, mut classes: Vec<usize>) {
        classes.retain(|&class| self.changes.is_none() && !self.needs_class(class));
        if !classes.is_empty() {
            let (classes, places) = self.classes.without(&classes);
            self.regroup(classes, &places);
        }
    }
}
