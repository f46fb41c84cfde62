//! What a stream knows, and how each of the journal's entries changes that.
//!
//! Requests and replay go through the same functions. One that fails has changed nothing.

use std::io;
use std::iter::empty;
use std::ops::RangeInclusive;

use starmesh::limits::MAX_CLASSES;
use starmesh::{Model, same_class};
use starmesh_driver::{Answered, Events, Models};
use starmesh_io::Checkpoint;

use super::InputOptions;
use super::receipts::Receipts;
use super::trace::Trace;
use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::store::records::{Base, BaseV1, Correction, Entry, Moment, Monitoring, Response, Rows, Timing};

pub(super) struct State {
    pub models: Models,
    pub input: InputOptions,
    pub receipts: Receipts,
    pub trace: Trace,
    pub monitoring: Monitoring,
    /// The changes that are to be made again once the [rate](super::rate) is known.
    pub early: Vec<Entry>,
}

impl State {
    /// Refuses a model that is past the limits.
    pub(super) fn new(model: Model, input: InputOptions) -> Result<Self> {
        let mut models = Models::from(model);
        Events::detach_from(&mut models);
        if input.rate.is_some() {
            models.settle(input.rate)?;
        }
        let (receipts, trace, monitoring, early) = Default::default();
        let mut state = Self { models, input, receipts, trace, monitoring, early };
        state.follow_model(None);
        state.check_width(state.model().width().unwrap_or(1))?;
        if state.checkpoint()?.key_column().is_some() {
            return Err(Refusal::invalid("the snapshot's rows have keys; give each key a stream of its own"));
        }
        Ok(state)
    }

    pub(super) fn restore(base: Base, entries: Vec<Entry>) -> io::Result<Self> {
        let (base, Timing { times, early }, monitoring) = match base {
            Base::V1(base) => (base, Timing::default(), Monitoring::default()),
            Base::V2(base, timing) => (base, timing, Monitoring::default()),
            Base::V3(base, timing, monitoring) => (base, timing, *monitoring),
        };
        let invalid = |error: String| io::Error::new(io::ErrorKind::InvalidData, error);
        let mut state = Self {
            models: Model::from_bytes(&base.model).map_err(|error| invalid(error.to_string()))?.into(),
            input: serde_json::from_str(&base.input)?,
            receipts: Receipts(base.receipts.into()),
            trace: Trace::restore(base.trace, times),
            monitoring,
            early,
        };
        state.follow_model(None);
        for entry in entries {
            let replayed = state.replay(entry);
            replayed.map_err(|refusal| invalid(format!("cannot replay the journal: {}", refusal.message)))?;
        }
        Ok(state)
    }

    pub(super) fn replay(&mut self, entry: Entry) -> Result {
        self.note(&entry);
        match entry {
            Entry::Rows(rows) => drop(self.observe(&rows, &[], None)?),
            Entry::TimedRows(rows, times) => drop(self.observe(&rows, &times, None)?),
            Entry::ArrivedRows(rows, times, arrival) => drop(self.observe(&rows, &times, Some(arrival))?),
            Entry::Response(response) => self.respond(&response),
            Entry::Correction(correction) => self.correct(&correction)?,
            Entry::Label { first, last, class } => drop(self.teach(first, last, &class)?),
            // Another release, or another rate, may group the same rows into other states.
            Entry::NameState { id, class } => _ = self.name_state(id, &class),
            Entry::DismissState { id } => _ = self.dismiss_state(id),
            Entry::Receipt(receipt) => self.receipts.keep(receipt),
        }
        Ok(())
    }

    /// Takes note of a change that has been made, or is about to be.
    pub(super) fn note(&mut self, entry: &Entry) {
        if self.models.awaits_rate() && !matches!(entry, Entry::Receipt(_)) {
            self.early.push(entry.clone());
        }
    }

    pub(super) fn to_base(&self) -> io::Result<Base> {
        let base = BaseV1 {
            model: self.models.to_bytes().into(),
            input: serde_json::to_string(&self.input)?,
            receipts: self.receipts.0.clone().into(),
            trace: self.trace.to_stored(),
        };
        let timing = Timing { times: self.trace.times().clone().into(), early: self.early.clone() };
        Ok(Base::V3(base, timing, self.monitoring.clone().into()))
    }

    /// A stream has one model: a key is a stream of its own.
    pub(super) fn model(&self) -> &Model {
        self.models.template()
    }

    /// The classes, and then any other prediction that the model can make.
    pub(super) fn predictions(&self) -> Vec<String> {
        let model = self.model();
        model.classes().iter().cloned().chain(model.config().unknown().map(Into::into)).collect()
    }

    pub(super) fn checkpoint(&self) -> Result<Checkpoint> {
        self.models.checkpoint().map_err(Refusal::invalid)
    }

    pub(super) fn check_width(&self, width: usize) -> Result {
        if width > limits::WIDTH {
            return Err(Refusal::too_large("features in a row", limits::WIDTH));
        }
        if self.model().config().memory_bound(width) > limits::MODEL_BYTES {
            return Err(Refusal::too_large(
                "bytes of memory for these options and columns",
                limits::MODEL_BYTES,
            ));
        }
        Ok(())
    }

    /// The answers for the rows that have features. `times` has one for each of those, or none.
    pub(super) fn observe(
        &mut self,
        rows: &Rows,
        times: &[String],
        arrival: Option<Moment>,
    ) -> starmesh::Result<Answered> {
        // The model takes each call whole or not at all. These are the batches that can fail in a later call.
        let may_fail_midway = rows.skipped > 0
            || !rows.names.is_empty()
            || !rows.breaks.is_empty()
            || self.model().classes().len() + rows.labels.len() > MAX_CLASSES;
        let before = may_fail_midway.then(|| self.models.clone());
        let (answered, agreed) = learn(&mut self.models, rows, times).inspect_err(|_| {
            before.into_iter().for_each(|before| self.models = before);
        })?;
        self.models.set_checkpoint(rows.checkpoint.to_vec());
        self.trace.extend(&rows.values, rows.width, answered.iter());
        self.trace.extend_times(times, answered.len());
        agreed.into_iter().for_each(|agreed| self.trace.score(agreed));

        let (events, now) =
            (|| answered.events().map(|(_, event)| event), arrival.map(|arrival| arrival.unix));
        // A sensor that sends only gaps has gone silent too.
        let reading = arrival.filter(|_| rows.values.iter().any(|value| !value.is_nan()));
        reading.inspect(|&arrival| self.monitoring.arrivals.arrive(arrival, answered.len()));
        let (first, earlier) = (self.model().rows() - answered.len() as u64, self.monitoring.event_since);
        self.monitoring
            .alarms
            .follow(self.models.template(), events(), now, |row| if row < first { earlier } else { now });
        if events().any(|event| event.end.is_none()) {
            self.monitoring.event_since = now;
        }
        Ok(answered)
    }

    /// Makes the alarms agree with a model that has changed by other means than rows.
    pub(super) fn follow_model(&mut self, now: Option<f64>) {
        self.monitoring.alarms.follow(self.models.template(), empty(), now, |_| self.monitoring.event_since);
    }

    pub(super) fn respond(&mut self, response: &Response) {
        match *response {
            Response::Acknowledge { rows, silence } => {
                rows.checked_sub(1).inspect(|&last| self.monitoring.alarms.acknowledge(&(0..=last)));
                self.monitoring.arrivals.is_acknowledged |= silence;
            }
            Response::DismissQuestions { rows } => {
                self.monitoring.dismissed_rows = self.monitoring.dismissed_rows.max(rows)
            }
        }
    }

    /// [`Self::observe`]'s answers, as far as they can be had without learning.
    pub(super) fn predict(&self, rows: &Rows) -> starmesh::Result<Answered> {
        let (rows, mut answered) = (rows.for_models(), Answered::default());
        self.models.predict(&rows, 0..rows.len(), &mut answered).map(|()| answered)
    }

    /// Gives the label's id, and says whether most of those rows had been given that class, if that was a test.
    pub(super) fn teach(&mut self, first: u64, last: u64, class: &str) -> Result<(u64, Option<bool>)> {
        let (next, is_test) = (self.model().rows(), is_test(self.model(), class));
        let newest = self.model().labels().next_back().map_or(0, |label| label.id);
        let id = self.relabel(None, Some(class), |models| match first == last {
            true => Ok(models.teach("", first, class)?),
            false => Ok(models.teach_range("", first..=last, class)?),
        })?;
        self.models.stamp("", |row| self.trace.time(row, next));
        // The row that was asked about for a new state labels all of that state's stretches.
        let made = self.models.template().labels().rev().take_while(|label| label.id > newest);
        made.for_each(|label| self.monitoring.alarms.acknowledge(&(label.first..=label.last)));

        let number = number_of(self.model(), class).unwrap_or(0);
        let kept = self.trace.answers(first, next);
        let inside = kept.len().saturating_sub((next - last - 1) as usize);
        let said: Vec<_> = kept.take(inside).filter_map(|(class, _)| class).collect();
        let right = said.iter().filter(|&&class| class == number).count();
        let agreed = (is_test && !said.is_empty()).then_some(2 * right > said.len());
        Ok((id, agreed.inspect(|&agreed| self.trace.score(agreed))))
    }

    /// Gives the number of labels that it made, which are the newest.
    pub(super) fn name_state(&mut self, id: u64, class: &str) -> Result<usize> {
        let (next, stretches) = (self.model().rows(), self.stretches_of(id));
        let ids = self.relabel(None, None, |models| Ok(models.name_state("", id, class)?))?;
        self.models.stamp("", |row| self.trace.time(row, next));
        stretches.iter().for_each(|rows| self.monitoring.alarms.acknowledge(rows));
        Ok(ids.len())
    }

    pub(super) fn dismiss_state(&mut self, id: u64) -> Result {
        let stretches = self.stretches_of(id);
        self.models.dismiss_state("", id)?;
        stretches.iter().for_each(|rows| self.monitoring.alarms.acknowledge(rows));
        Ok(())
    }

    fn stretches_of(&self, id: u64) -> Vec<RangeInclusive<u64>> {
        self.model()
            .new_states()
            .find(|state| state.id == id)
            .map_or(Vec::new(), |state| state.stretches.into())
    }

    pub(super) fn correct(&mut self, correction: &Correction) -> Result {
        use starmesh_driver::Correction::{Remove, Rename, Retract};
        let (correction, renamed) = match correction {
            Correction::Retract { id } => (Retract { key: "", id: *id }, None),
            Correction::Rename { class, name } => (Rename { class, name }, Some((&**class, &**name))),
            Correction::Remove { class } => (Remove { class }, None),
        };
        self.relabel(renamed, renamed.map(|(_, name)| name), |models| Ok(models.correct(correction)?))
    }

    /// Keeps all else in step through a change that may drop, merge or reorder classes, and give their labels to `heir`.
    fn relabel<T>(
        &mut self,
        renamed: Option<(&str, &str)>,
        heir: Option<&str>,
        change: impl FnOnce(&mut Models) -> Result<T>,
    ) -> Result<T> {
        let before = self.model().classes().to_vec();
        let outcome = change(&mut self.models)?;
        if !self.model().classes().starts_with(&before) {
            let number = |class: &String| match renamed {
                Some((old, new)) if same_class(old, class) => number_of(self.model(), new),
                _ => number_of(self.model(), class),
            };
            let numbers: Vec<_> = before.iter().map(number).collect();
            self.trace.renumber(&numbers);
        }
        let Self { models, monitoring: Monitoring { former, alarms, .. }, .. } = self;
        let after = models.template().classes();
        if after != before {
            let heir = heir.and_then(|heir| after.iter().find(|class| same_class(class, heir)));
            former.follow(&before, after, heir.map(String::as_str));
            let nearest = alarms.0.iter_mut().filter_map(|alarm| alarm.stretch.nearest.as_mut());
            nearest.for_each(|class| *class = former.shown(class).into());
        }
        Ok(outcome)
    }
}

/// Also says whether the model would have given the batch's first label, if that is a test of it.
fn learn(models: &mut Models, record: &Rows, times: &[String]) -> starmesh::Result<(Answered, Option<bool>)> {
    models.name_columns(&record.names)?;
    let (rows, mut answered, mut guess) = (record.for_models(), Answered::default(), Answered::default());
    let Some((tested, class)) = record.labels.first() else {
        return models.observe(&rows, 0..rows.len(), &mut answered).map(|()| (answered, None));
    };
    models.observe(&rows, 0..*tested, &mut answered)?;
    if is_test(models.template(), class) {
        models.predict(&rows, *tested..tested + 1, &mut guess)?;
    }
    models.observe(&rows, *tested..rows.len(), &mut answered)?;
    models.stamp_observed(&rows, 0, &answered, |place| {
        times.get(place).filter(|time| !time.is_empty()).cloned()
    });
    let guess = guess.iter().find_map(|answer| answer.prediction());
    Ok((answered, guess.map(|guess| same_class(guess, class))))
}

fn number_of(model: &Model, class: &str) -> Option<u16> {
    model.classes().iter().position(|name| same_class(name, class)).map(|number| number as u16)
}

/// A label tests the model only if it could have given that class, and could have given another.
fn is_test(model: &Model, class: &str) -> bool {
    model.classes().len() > 1 && number_of(model, class).is_some()
}
