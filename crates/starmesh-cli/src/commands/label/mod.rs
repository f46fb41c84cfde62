//! `starmesh label`: an answer for each row, as it arrives.

mod learning;
mod run;
mod saver;
mod snapshot;
mod watch;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use learning::Learning;
use run::Run;
use saver::Saver;
use starmesh_driver::{Keys, Models};
use starmesh_io::{Checkpoint, EventFields};
use watch::{Shared, watched};

use crate::advice::Advice;
use crate::args::{InputArgs, ModelArgs, OutputArgs, check_apart};
use crate::events::EventFile;
use crate::failure::{Failure, Result};
use crate::lateness::Lateness;
use crate::signals::Signals;
use crate::tool_events::ToolEvents;
use crate::{opening, state};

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
