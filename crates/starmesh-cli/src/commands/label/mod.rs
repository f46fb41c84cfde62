//! `starmesh label`: an answer for each row, as it arrives.

mod learning;
mod saver;
mod snapshot;
mod watch;

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use learning::Learning;
use saver::{Progress, Saver};
use starmesh::Warning;
use starmesh_driver::{Answered, Keys, Models};
use starmesh_io::{Batch, Checkpoint, EventFields, Poll, Source};
use watch::{Shared, watched};

use crate::advice::{self, Advice};
use crate::args::{InputArgs, ModelArgs, OutputArgs, Writer, check_apart};
use crate::console::Console;
use crate::events::EventFile;
use crate::failure::{Failure, Result};
use crate::lateness::Lateness;
use crate::signals::Signals;
use crate::tool_events::ToolEvents;
use crate::{opening, state};

/// How long a silent pipe can delay a signal or a save.
const PATIENCE: Duration = Duration::from_millis(50);
/// How often the models are asked for warnings, which with many keys is not free.
const WARNING_INTERVAL: Duration = Duration::from_secs(2);

const STATE: &str = "State";

const EXAMPLES: &str = "\
Examples:
  starmesh label readings.csv > answers.csv
      Rows with a class in the column `label` teach; the others get an answer.
  starmesh label walk.csv --labels marked.csv
      A recording, with a marked range of each state in a file of its own. It finds its own window.
  starmesh label pump.csv --labels normal.csv --unknown new --hold 30s --events alarms.csv
      An event, with its reasons, wherever the rows fit no marked state.
  read-monitors | starmesh label --key patient --state ward.state --format jsonl
      A live feed, with a model for each patient that outlasts restarts.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Answer for each row of a file or a live pipe, learning from the few that have a label
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Label {
    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Write a line to this file when a stretch of one class starts, and another when it ends; see --hold
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    events: Option<PathBuf>,

    /// audacity, bids, boris, boris-project, elan, label-studio, raven or textgrid: write the events for that tool, once the input has ended
    #[arg(
        long,
        value_name = "FORMAT",
        requires = "events",
        conflicts_with = "state",
        help_heading = "Output"
    )]
    events_format: Option<starmesh_io::MarkFormat>,

    /// Resume from this file if it exists, and save to it
    #[arg(long, value_name = "FILE", help_heading = STATE)]
    state: Option<PathBuf>,

    /// Save the state this often, as well as at the end and on Ctrl-C
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, requires = "state")]
    #[arg(help_heading = STATE)]
    save_every: Duration,

    /// Start the stream, or each new key, from this saved model, without its recent rows
    #[arg(long, value_name = "FILE", help_heading = STATE)]
    from: Option<PathBuf>,

    /// Switch --unknown off in a saved state
    #[arg(long, conflicts_with_all = ["unknown", "false_alarms"], help_heading = STATE)]
    no_unknown: bool,

    /// Threads for the model and for pictures; the answers are the same for any number [default: one a core]
    #[arg(long, value_name = "N", help_heading = "Model")]
    threads: Option<NonZeroUsize>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected seconds, 0 or more")
}

impl Label {
    pub(crate) fn run(mut self) -> Result {
        (self.input.threads, self.input.quiet) = (self.threads, self.output.quiet);
        self.input.are_kept = self.state.is_some();
        // A saved model has the classes of one track.
        self.input.takes_tracks = self.state.is_none() && self.from.is_none();
        let used = || self.input.paths().chain(self.state.as_deref()).chain(self.from.as_deref());
        self.output.check_apart_from(used())?;
        check_apart("--events", self.events.as_deref(), used().chain(self.output.output.as_deref()))?;
        let state = self.state.as_deref().map(state::claim).transpose()?;
        let console = self.output.console();
        let (source, mut models) = opening::stream(&self.input, &self.model.given, self.saved()?, &console)?;
        if self.no_unknown {
            models.set_unknown(None)?;
        }
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        models.set_threads(threads.map_or(1, NonZeroUsize::get));

        let signals = Signals::catch()?;
        let writer = self.output.writer(&source, models.template().config().ask().is_some())?;
        let lateness =
            Lateness::new(models.iter().map(|(_, model)| model.classes().len()).max().unwrap_or(0));
        let (goes_on, event_bytes) = (models.template().rows() > 0, saver::event_bytes(&models));
        let (advice, tracks) = (Advice::new(&models, &self.model.given), source.stream().tracks());
        let fields = EventFields {
            track: !tracks.is_empty(),
            reasons: models.template().config().unknown().is_some(),
        };
        let with_events = self.events.is_some() || state.is_some();
        let learning = Learning::new(models, source.checkpoint(), with_events)?
            .for_tracks(tracks, source.checkpoint())?;
        let tool = ToolEvents::open(self.events.as_deref(), self.events_format, &source)?;
        let event_file = EventFile::open(self.events.as_deref(), goes_on, event_bytes, fields, tool)?;
        // Until the state knows where this run's events start, a kill would have them written twice.
        let is_misplaced = goes_on && event_file.position().is_some_and(|bytes| Some(bytes) != event_bytes);
        let saver = &Shared::new(state.map(|file| Saver::new(file, event_file.on_disk(), self.save_every)));
        let warned = HashSet::new();
        let mut run = Run {
            source,
            tracks: learning,
            is_ahead: false,
            writer,
            event_file,
            saver,
            console,
            warned,
            lateness,
            advice,
        };
        run.settle(|saver| if is_misplaced { saver.save() } else { Ok(()) })?;
        watched(saver, &signals, || {
            let outcome = run.stream(&signals).and_then(|()| run.check_background(&self.input));
            if outcome.is_ok() && run.source.progress().1.is_some() {
                run.lateness.advice().inspect(|advice| run.console.notice(advice));
            }
            run.finish(outcome)
        })
    }

    /// The models to go on from, if any, and what is known of their input.
    fn saved(&self) -> Result<Option<(Models, Checkpoint)>> {
        match (self.state.as_deref().filter(|path| path.exists()), &self.from) {
            (Some(path), _) => state::load(path).map(Some),
            (None, Some(path)) => {
                let (models, checkpoint) = state::load(path)?;
                let keyed =
                    |_| format!("--from needs a single model, but {} has one for each key", path.display());
                let models = models.fork(Keys::None).map_err(keyed).map_err(Failure::Usage)?;
                Ok(Some((models, checkpoint.for_new_stream())))
            }
            (None, None) => Ok(None),
        }
    }
}

struct Run<'a> {
    source: Source,
    /// At least one, and only one if there is a saver.
    tracks: Vec<Learning>,
    /// Whether the models have learned rows whose answers or events are not all written.
    is_ahead: bool,
    writer: Option<Writer>,
    event_file: EventFile,
    saver: &'a Shared,
    console: Console,
    warned: HashSet<Discriminant<Warning>>,
    lateness: Lateness,
    advice: Advice,
}

impl Run<'_> {
    fn stream(&mut self, signals: &Signals) -> Result {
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
    fn check_background(&self, input: &InputArgs) -> Result {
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
    fn finish(mut self, outcome: Result) -> Result {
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
    fn settle(&mut self, then: impl FnOnce(&mut Saver) -> Result) -> Result {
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
