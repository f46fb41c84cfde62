//! The loop of `label`: rows in, answers and events out, and a save when one is due.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::time::{Duration, Instant};

use starmesh::Warning;
use starmesh_driver::Answered;
use starmesh_io::{Batch, Poll, Source};

use super::learning::Learning;
use super::saver::{Progress, Saver};
use super::watch::Shared;
use crate::advice::{self, Advice};
use crate::args::{InputArgs, Writer};
use crate::console::Console;
use crate::events::EventFile;
use crate::failure::{Failure, Result};
use crate::lateness::Lateness;
use crate::signals::Signals;

/// How long a silent pipe can delay a signal or a save.
const PATIENCE: Duration = Duration::from_millis(50);
/// How often the models are asked for warnings, which with many keys is not free.
const WARNING_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Run<'a> {
    pub source: Source,
    /// At least one, and only one if there is a saver.
    pub tracks: Vec<Learning>,
    /// Whether the models have learned rows whose answers or events are not all written.
    pub is_ahead: bool,
    pub writer: Option<Writer>,
    pub event_file: EventFile,
    pub saver: &'a Shared,
    pub console: Console,
    pub warned: HashSet<Discriminant<Warning>>,
    pub lateness: Lateness,
    pub advice: Advice,
}

impl Run<'_> {
    pub(super) fn stream(&mut self, signals: &Signals) -> Result {
        let mut batch = Batch::default();
        let mut warned_at = Instant::now();
        loop {
            self.console.follow(&mut self.source);
            signals.check()?;
            match self.source.poll(&mut batch, PATIENCE)? {
                Poll::End => return Ok(()),
                Poll::Waiting => {}
                Poll::Rows => {
                    self.console.follow(&mut self.source);
                    self.answer(&mut batch)?;
                    if warned_at.elapsed() >= WARNING_INTERVAL {
                        let lacks_classes = self.lateness.has_long_had_one_class();
                        self.warn(|warning| lacks_classes || !matches!(warning, Warning::OneClass(_)));
                        self.advice
                            .choice(&self.tracks[0].models, false)
                            .inspect(|words| self.console.notice(words));
                        warned_at = Instant::now();
                    }
                }
            }
            if self.saver.lock().as_ref().is_some_and(|saver| saver.is_due(Duration::ZERO)) {
                self.settle(Saver::save)?;
            }
        }
    }

    /// Whether a column of labels marks the background is known only at its end.
    pub(super) fn check_background(&self, input: &InputArgs) -> Result {
        self.tracks.iter().try_for_each(|Learning { models, .. }| {
            match models.template().rows() == 0 || models.template().config().window_is_auto() {
                true => Ok(()),
                false => input.check_background(models.classes().into_iter()),
            }
        })
    }

    fn answer(&mut self, batch: &mut Batch) -> Result {
        let start = Instant::now();
        self.is_ahead = true;
        let (mut answers, mut outcome) = (Vec::new(), Ok(()));
        for (number, track) in self.tracks.iter_mut().enumerate() {
            batch.turn_to(number);
            let (answered, own) = track.learn(batch, self.source.labels_are_ranges());
            answers.push(answered);
            outcome = outcome.and(own);
        }
        let time = start.elapsed();
        self.advice.follow(batch).inspect(|advice| self.console.notice(advice));
        self.lateness.count(&answers[0]);
        for (track, answered) in self.tracks.iter_mut().zip(&answers) {
            self.event_file.write(|report| track.follow_events(batch, answered, report))?;
        }
        if let Some(writer) = &mut self.writer {
            Answered::write_tracks(&answers, batch.rows(), writer)?;
            writer.flush()?;
        }
        self.is_ahead = false;
        // The source lets only usable rows through, so a refusal means that a limit of the model was reached.
        let outcome =
            outcome.map_err(|refusal| match refusal.row().and_then(|row| batch.usable_rows().nth(row)) {
                Some(row) => Failure::in_row(row, &refusal),
                None => refusal.into(),
            });
        if let Some(saver) = &mut *self.saver.lock() {
            let progress = self.progress();
            saver.follow(batch, time, &mut self.tracks[0], progress);
        }
        outcome
    }

    /// Whatever ended the stream, what was learned from the rows whose answers were written is saved.
    pub(super) fn finish(mut self, outcome: Result) -> Result {
        let mut flushed = self.writer.as_mut().map_or(Ok(()), Writer::flush).map_err(Failure::from);
        // With a state, the next run carries the events on.
        let has_state = self.saver.lock().is_some();
        for track in self.tracks.iter().filter(|_| !has_state && outcome.is_ok()) {
            flushed = flushed.and(self.event_file.write(|report| track.close_events(report)));
        }
        flushed = flushed.and(self.event_file.finish(&self.source));
        if !matches!(outcome, Err(Failure::OutputClosed)) {
            self.source.report_counts();
            self.console.follow(&mut self.source);
            self.warn(|_| true);
            self.advice.choice(&self.tracks[0].models, true).inspect(|words| self.console.notice(words));
            self.advice.at_end().inspect(|advice| self.console.notice(advice));
            self.warn_of_unlabelled_keys();
            let unnamed = self.tracks[0].models.iter().flat_map(|(_, model)| model.new_states()).count();
            if has_state && unnamed > 0 {
                self.console
                    .notice(format_args!("new states without a name: {unnamed}; see `starmesh labels new`"));
            }
        }
        let saved = match self.is_ahead {
            true => self.saver.lock().as_mut().map_or(Ok(()), Saver::rescue),
            false => self.settle(Saver::save),
        };
        match (saved, outcome.and(flushed)) {
            (Err(unsaved), Err(Failure::Data(first))) => {
                self.console.notice(first);
                Err(unsaved)
            }
            (saved, outcome) => saved.and(outcome),
        }
    }

    /// Gives the saver, if there is one, the models as they are now.
    pub(super) fn settle(&mut self, then: impl FnOnce(&mut Saver) -> Result) -> Result {
        let Some(saver) = &mut *self.saver.lock() else { return Ok(()) };
        let progress = self.progress();
        saver.settle(&mut self.tracks[0], &progress);
        then(saver)
    }

    fn progress(&self) -> Progress {
        Progress {
            checkpoint: self.source.checkpoint().clone(),
            labels_are_ranges: self.source.labels_are_ranges(),
            event_bytes: self.event_file.position(),
        }
    }

    /// Gives each kind of warning once, for the first key that has it.
    fn warn(&mut self, is_due: impl Fn(&Warning) -> bool) {
        let warnings = |track: &'_ Learning| {
            Vec::from_iter(track.models.warnings().map(|(key, own)| (track.whose(key), own)))
        };
        for (whose, warning) in self.tracks.iter().flat_map(warnings) {
            // The source speaks of look-alike classes itself.
            let is_told = matches!(warning, Warning::LookalikeClasses(..));
            if !is_told && is_due(&warning) && self.warned.insert(discriminant(&warning)) {
                self.console.notice(format_args!("{whose}{}", advice::worded(&warning)));
            }
        }
    }

    fn warn_of_unlabelled_keys(&self) {
        let mut keys = self.tracks[0]
            .models
            .iter()
            .filter(|(_, model)| model.classes().len() == usize::from(model.background().is_some()))
            .filter_map(|(key, _)| key);
        if let Some(first) = keys.next() {
            let others = match keys.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            self.console.notice(format_args!(
                "no labels, and so no answers, for the key {first:?}{others}; --share-labels lets keys learn from each other, and --from starts each from a saved model"
            ));
        }
    }
}
