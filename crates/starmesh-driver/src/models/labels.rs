//! Labels that come after their rows, and the ledger of them all.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use starmesh::{Label, same_class};
use starmesh_io::{MarkFormat, MarkRecord, MarkWriter, Recorded};

use super::{Inner, Models};
use crate::{Answered, Error, Result, Rows};

/// A change to the ledger.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the fields are the arguments of the model's methods")]
pub enum Correction<'a> {
    /// See [`starmesh::Model::retract`].
    Retract { key: &'a str, id: u64 },
    /// See [`starmesh::Model::rename`].
    Rename { class: &'a str, name: &'a str },
    /// See [`starmesh::Model::remove`].
    Remove { class: &'a str },
}

impl Models {
    /// See [`starmesh::Model::teach`]. Returns the label's id.
    pub fn teach(&mut self, key: &str, row: u64, class: &str) -> starmesh::Result<u64> {
        match &mut self.0 {
            Inner::One(model) => model.teach(row, class),
            Inner::Keyed(fleet) => fleet.teach(key, row, class),
        }?;
        self.newest_id(key)
    }

    /// See [`starmesh::Model::teach_range`]. Returns the label's id.
    pub fn teach_range(
        &mut self,
        key: &str,
        rows: RangeInclusive<u64>,
        class: &str,
    ) -> starmesh::Result<u64> {
        match &mut self.0 {
            Inner::One(model) => model.teach_range(rows, class),
            Inner::Keyed(fleet) => fleet.teach_range(key, rows, class),
        }?;
        self.newest_id(key)
    }

    /// See [`starmesh::Model::name_state`].
    pub fn name_state(&mut self, key: &str, id: u64, class: &str) -> starmesh::Result<Vec<u64>> {
        match &mut self.0 {
            Inner::One(model) => model.name_state(id, class),
            Inner::Keyed(fleet) => fleet.name_state(key, id, class),
        }
    }

    /// See [`starmesh::Model::dismiss_state`].
    pub fn dismiss_state(&mut self, key: &str, id: u64) -> starmesh::Result<()> {
        match &mut self.0 {
            Inner::One(model) => model.dismiss_state(id),
            Inner::Keyed(fleet) => fleet.dismiss_state(key, id),
        }
    }

    fn newest_id(&self, key: &str) -> starmesh::Result<u64> {
        Ok(self.get(key)?.labels().next_back().map_or(0, |label| label.id))
    }

    /// Refuses a name that the stream's reader would take for "no class".
    pub fn check_class(&self, name: &str) -> Result {
        let is_listed = self.checkpoint()?.unlabelled().iter().any(|mark| same_class(mark, name));
        match is_listed || starmesh_io::is_unlabelled(name) {
            true => Err(Error::NotAClass(name.into())),
            false => Ok(()),
        }
    }

    /// Corrects the ledger. A background class that is renamed stays the background.
    pub fn correct(&mut self, correction: Correction) -> Result {
        match (correction, &mut self.0) {
            (Correction::Retract { id, .. }, Inner::One(model)) => model.retract(id)?,
            (Correction::Retract { key, id }, Inner::Keyed(fleet)) => fleet.retract(key, id)?,
            (Correction::Remove { class }, models) => either!(models, each => each.remove(class))?,
            (Correction::Rename { class, name }, _) => {
                let checkpoint = self.checkpoint()?;
                either!(&mut self.0, each => each.rename(class, name))?;
                if checkpoint.background().is_some_and(|background| same_class(background, class)) {
                    self.set_checkpoint(checkpoint.with_background(name).to_bytes());
                }
            }
        }
        Ok(())
    }

    /// The labels that can still be taken back. Each key's are oldest first.
    pub fn labels(&self) -> Box<dyn Iterator<Item = Label<'_>> + '_> {
        either!(&self.0, each => Box::new(each.labels()))
    }

    /// Whether the models have learned from labels that are not listed.
    pub fn has_unlisted_labels(&self) -> bool {
        let (mut classes, mut rows) = (self.classes(), 0);
        self.template().background().inspect(|&class| _ = classes.swap_remove(class));
        for label in self.labels() {
            classes.swap_remove(label.class);
            rows += label.last - label.first + 1;
        }
        !classes.is_empty() || rows < self.iter().map(|(_, model)| model.labelled_rows()).sum()
    }

    /// Writes the [labels](Self::labels) for `--labels` or an annotation tool. CSV goes by row, unless
    /// `by_time` is asked for and all have times.
    pub fn export_labels(&self, format: MarkFormat, by_time: bool, out: &mut dyn Write) -> io::Result<()> {
        let checkpoint = self.checkpoint().map_err(io::Error::other)?;
        let by_time = by_time || format != MarkFormat::Csv;
        let mark = |label: Label| {
            let mark = match label.is_range {
                true => MarkRecord::new(label.class, label.first, label.last),
                false => MarkRecord::row(label.class, label.first),
            };
            let mark = mark.with_key(label.key.unwrap_or_default());
            match label.first_time.zip(label.last_time).filter(|_| by_time) {
                Some((start, end)) => mark.with_times(start, end),
                None => mark,
            }
            .timed_in(&checkpoint)
        };
        let key_column = matches!(self.0, Inner::Keyed(_)).then(|| checkpoint.key_column().unwrap_or("key"));
        let rate = self.template().sound_rate();
        let recording = Recorded { rate, is_sound: rate.is_some(), ..Recorded::default() };
        let mut writer = MarkWriter::new(out, format, key_column);
        writer.write(&recording, &self.labels().map(mark).collect::<Vec<_>>())?;
        writer.finish().map(drop)
    }

    /// Gives a key's newest labels their times. `time_of` takes a row's number within the key.
    pub fn stamp(&mut self, key: &str, time_of: impl FnMut(u64) -> Option<String>) {
        match &mut self.0 {
            Inner::One(model) => model.stamp_labels(time_of),
            Inner::Keyed(fleet) => fleet.stamp_labels(key, time_of),
        }
    }

    /// [`stamp`](Self::stamp) for the labels among the `rows` that were just `answered`, from the place
    /// `start` on. `time_at` takes a place.
    pub fn stamp_observed<T>(
        &mut self,
        rows: &Rows<T>,
        start: usize,
        answered: &Answered,
        mut time_at: impl FnMut(usize) -> Option<String>,
    ) {
        let mut labelled = HashMap::<_, Vec<_>>::new();
        if rows.labels.iter().skip(start).take(answered.len()).any(Option::is_some) {
            answered.for_each(|offset, number, _| {
                if rows.labels[start + offset].is_some() {
                    labelled.entry(rows.key(start + offset)).or_default().push((number, start + offset));
                }
            });
        }
        for (key, places) in labelled {
            let find = |number| places.binary_search_by_key(&number, |&(number, _)| number).ok();
            self.stamp(key, |number| time_at(places[find(number)?].1));
        }
    }
}
