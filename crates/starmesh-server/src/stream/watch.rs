//! A stream as the page sees it. It is taken in a moment, and its history is read without holding the stream.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::iter::repeat;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use starmesh::{Basis, same_class};
use starmesh_driver::Answered;

use super::history::{Entry, History, Record, code};
use super::intake::Table;
use super::state::State;
use super::trace::Excerpt;
use super::{Stream, sketches};
use crate::refusal::Result;
use crate::store::records::{Alarm, FormerClass};
use crate::timeline;
use crate::view::{Scope, View};

const LISTED_EVENTS: usize = 30;
/// The page asks for the status again and again, so it gets only the newest labels.
const SHOWN_LABELS: usize = 4096;
/// Agreement is measured on this many of the newest labels.
const TESTED_LABELS: usize = 20;
/// Stands for a class in the history whose name is no longer known.
const FORGOTTEN: &str = "a former class";

pub(crate) struct Watch {
    history: History,
    width: usize,
    kept: Range<u64>,
    /// The classes, then any other prediction that the model can make or once made, and last [`FORGOTTEN`].
    predictions: Vec<String>,
    /// From a record's class to its place among those.
    places: HashMap<u32, usize>,
    /// How many of those are classes.
    classes: usize,
    /// The labels that name rows without a class: by first row, the last and the class.
    names: BTreeMap<u64, (u64, usize)>,
    /// The newest labels' rows and classes.
    labels: Vec<(Range<u64>, usize)>,
    /// The first row of the event that is going on.
    event_start: Option<u64>,
}

/// A change to the rows that a history has already.
pub(super) enum Rewrite {
    Restart,
    Rename { class: String, name: String },
}

#[derive(Serialize)]
struct Event<'a> {
    label: Option<&'a str>,
    first: u64,
    last: u64,
    /// The times of those two rows. The first is unknown if the event is older than the history.
    seconds: [f64; 2],
}

/// A stream that has no history, such as one from an earlier release, gets one with what its trace has.
pub(super) fn history_of(state: &State, journal: &Path) -> History {
    let model = state.model();
    History::open(journal, model.rows()).unwrap_or_else(|| {
        let Excerpt { first, width: traced, values, answers } = state.trace.excerpt(model.rows());
        let (history, width) = (History::start(journal, first), model.width().unwrap_or(0));
        let entries = answers.iter().enumerate().map(|(place, &(class, confidence))| Entry {
            row: first + place as u64,
            values: values[place * traced..][..traced]
                .iter()
                .map(|&value| value.into())
                .chain(repeat(f64::NAN))
                .take(width),
            seconds: f64::NAN,
            prediction: class.and_then(|class| model.classes().get(usize::from(class))).map(String::as_str),
            classes: 0,
            confidence: confidence.into(),
            is_given: false,
            starts_event: place > 0 && answers[place - 1].0 != class,
        });
        history.append(width, entries);
        history
    })
}

impl Stream {
    /// Rows without a time of their own are given that of their arrival.
    pub(super) fn remember(&self, table: &Table, answered: &Answered) {
        let starts = answered.events().filter(|(_, event)| event.end.is_none());
        let (starts, arrival): (HashSet<_>, _) =
            (starts.map(|(_, event)| event.start).collect(), self.now.unix);
        let rows = table.rows().filter_map(|row| Some((row, row.features()?)));
        let entries = rows.zip(answered.iter()).map(|((row, values), answer)| Entry {
            row: answer.row(),
            values: values.iter().copied(),
            seconds: row.seconds().unwrap_or(if row.time().is_none() { arrival } else { f64::NAN }),
            prediction: answer.prediction(),
            classes: answer.classes().len(),
            confidence: answer.confidence(),
            is_given: answer.basis() == Basis::Given,
            starts_event: starts.contains(&answer.row()),
        });
        self.history.append(table.width, entries);
    }

    /// Makes the history follow a class to its new name. `before` has the classes as they were.
    pub(super) fn rename_in_history(&mut self, before: &[String], class: &str, name: &str) {
        let model = self.state.model();
        let spelled =
            |classes: &[String], name| classes.iter().find(|class| same_class(class, name)).cloned();
        if let Some((class, name)) = spelled(before, class).zip(spelled(model.classes(), name)) {
            self.rewrites.push(Rewrite::Rename { class, name });
        }
    }

    pub(super) fn rewrite_history(&mut self) {
        let (width, rows) = (self.state.model().width().unwrap_or(0), self.state.model().rows());
        for rewrite in self.rewrites.drain(..) {
            match rewrite {
                Rewrite::Restart => {
                    sketches::remove(self.history.file());
                    self.history.restart(rows);
                }
                Rewrite::Rename { class, name } => _ = self.history.rename(width, rows, &class, &name),
            }
        }
    }

    /// What changes with every row or label.
    pub(crate) fn status(&self) -> Value {
        let (monitoring, mut status) = (&self.state.monitoring, self.describe());
        status["asked"] = self.with_answers(&self.questions()).into();
        status["new_states"] = self.new_states();
        status["alarms"] = monitoring.alarms.0.iter().map(Alarm::to_json).collect();
        status["former_classes"] = self.former_classes().collect();
        status["labels"] = self.newest_labels(SHOWN_LABELS).into();
        status["last_time"] = self.state.trace.times().back().filter(|time| !time.is_empty()).cloned().into();
        (status["oldest"], status["birth"]) = (self.kept().start.into(), self.history.birth.into());
        status
    }

    /// Those that the history still shows under their own names, and last [`FORGOTTEN`].
    fn former_classes(&self) -> impl Iterator<Item = String> {
        let heirless = self.state.monitoring.former.0.iter().filter(|former| former.heir.is_none());
        heirless.map(|former| former.name.clone()).chain([FORGOTTEN.into()])
    }

    pub(crate) fn watch(&self) -> Watch {
        let (model, former) = (self.state.model(), &self.state.monitoring.former);
        let predictions: Vec<_> = self.state.predictions().into_iter().chain(self.former_classes()).collect();
        let mut places: HashMap<_, _> =
            predictions.iter().enumerate().rev().map(|(place, name)| (code(name), place)).collect();
        for FormerClass { name, heir } in &former.0 {
            let place = heir.as_ref().and_then(|heir| places.get(&code(heir)).copied());
            places.extend(place.map(|place| (code(name), place)));
        }

        let place = |class| places.get(&code(class)).copied().unwrap_or(0);
        let labels = |count| model.labels().rev().take(count);
        let classes = model.classes().len();
        let names = labels(if predictions.len() > classes + 1 { SHOWN_LABELS } else { 0 });
        Watch {
            history: self.history.clone(),
            width: model.width().unwrap_or(0),
            kept: self.kept(),
            labels: labels(TESTED_LABELS).map(|own| (own.first..own.last + 1, place(own.class))).collect(),
            names: names.map(|own| (own.first, (own.last, place(own.class)))).collect(),
            event_start: model.event().map(|event| event.start),
            classes,
            predictions,
            places,
        }
    }
}

impl Watch {
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let mut view = View::new(scope, self.width)?;
        self.history.read(self.width, view.within(self.kept.clone()), |row, record| {
            let bucket = view.bucket(row);
            if view.seconds[bucket].is_nan() {
                view.seconds[bucket] = record.seconds();
            }
            view.widen(bucket, |channel| [record.value(channel); 2]);
            view.vote(bucket, self.shown(row, &record).map(|class| class as u16), record.confidence());
        })?;
        view.classes.clone_from(&self.predictions);
        Ok(view)
    }

    /// The times of the rows from `first` on, or null if they have no even pace.
    pub(crate) fn timeline(&self, first: u64) -> Result<Value> {
        let mut times = Vec::new();
        self.history.read(self.width, first.max(self.kept.start)..self.kept.end, |row, record| {
            times.extend(Some((row, record.seconds())).filter(|(_, seconds)| seconds.is_finite()));
        })?;
        Ok(timeline::with_step(&times).map(|(knots, step)| json!({ "knots": knots, "step": step })).into())
    }

    /// The latest events, and how well the latest labels had been predicted.
    pub(crate) fn review(&self) -> Result<Value> {
        Ok(json!({ "events": self.events()?, "tests": self.tests()? }))
    }

    fn events(&self) -> io::Result<Vec<Event<'_>>> {
        let mut span = 4096;
        loop {
            let rows = self.kept.end.saturating_sub(span).max(self.kept.start)..self.kept.end;
            let mut events = Vec::<Event>::new();
            self.history.read(self.width, rows.clone(), |row, record| {
                let (label, seconds) =
                    (self.shown(row, &record).map(|class| &*self.predictions[class]), record.seconds());
                // A label may name only part of an unknown event.
                let is_split = self.answer(&record).is_some_and(|place| place >= self.classes)
                    && events.last().is_some_and(|event| event.label != label);
                if record.starts_event() || is_split {
                    events.push(Event { label, first: row, last: row, seconds: [seconds; 2] });
                } else if let Some(event) = events.last_mut().filter(|event| event.label == label) {
                    (event.last, event.seconds[1]) = (row, seconds);
                } else if let Some(first) = self.event_start.filter(|&first| first < self.kept.start) {
                    events = vec![Event { label, first, last: row, seconds: [f64::NAN, seconds] }];
                }
            })?;
            events.retain(|event| event.label.is_some());
            if events.len() >= LISTED_EVENTS || rows == self.kept {
                return Ok(events.into_iter().rev().take(LISTED_EVENTS).collect());
            }
            span *= 16;
        }
    }

    /// A label's row tests the model if that could have given its class, and could have given another.
    fn tests(&self) -> io::Result<Vec<Value>> {
        let mut tests = Vec::new();
        for (rows, class) in &self.labels {
            let (mut tested, mut right) = (0, 0);
            self.history.read(self.width, rows.start.max(self.kept.start)..rows.end, |_, record| {
                if !record.is_given() && record.classes() > (*class).max(1) {
                    tested += 1;
                    right += u64::from(record.class() == Some(code(&self.predictions[*class])));
                }
            })?;
            if tested > 0 {
                let (label, share) = (&self.predictions[*class], right as f64 / tested as f64);
                tests.push(json!({ "first": rows.start, "label": label, "share": share, "rows": tested }));
            }
        }
        Ok(tests)
    }

    /// The place of a record's class among the predictions.
    fn answer(&self, record: &Record) -> Option<usize> {
        Some(self.places.get(&record.class()?).copied().unwrap_or(self.predictions.len() - 1))
    }

    /// The same, but that a row which was given none of the classes takes that of its label.
    fn shown(&self, row: u64, record: &Record) -> Option<usize> {
        let answer = self.answer(record)?;
        let label = || self.names.range(..=row).next_back().filter(|(_, (last, _))| row <= *last);
        Some((answer >= self.classes).then(label).flatten().map_or(answer, |(_, &(_, class))| class))
    }
}
