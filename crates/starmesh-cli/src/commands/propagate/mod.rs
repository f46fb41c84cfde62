//! `starmesh propagate`: an answer for each row of a finished file, from all of its rows.

mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Arg;
use starmesh::{Basis, Options, Propagator, Solver, Warning};
use starmesh_driver::{Answered, Keys, Models, Reporting, Settings, StateFile, Table, describe_input};
use starmesh_io::{Batch, Source};

use crate::args::{
    InputArgs, ModelArgs, NO_FREEZE, OutputArgs, WINDOW_DEFAULT, check_apart, flag, without_late_labels,
};
use crate::console::Console;
use crate::events::EventFile;
use crate::failure::{Failure, Result};
use crate::tool_events::ToolEvents;
use crate::{advice, opening, state};

const MAX_BYTES: usize = 4 << 30;
const MODEL: &str = "Model";

const EXAMPLES: &str = "\
Examples:
  starmesh propagate digits.csv > answers.csv
      Every row gets an answer, even one that comes before the first label.
  starmesh propagate walk.csv --labels marked.csv --events bouts.csv > answers.csv
      A recording, from a marked range of each state, with a line for each bout.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Answer for each row of a finished file, using the rows and labels after it too
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_whole_tables)]
pub(crate) struct Propagate {
    /// spread, the default, needs few labels and suits classes of any size; or harmonic, mass, interpolated or poisson
    #[arg(long, value_name = "NAME", help_heading = MODEL)]
    solver: Option<Solver>,

    /// How common each class is, for --solver mass [default: all equal]
    #[arg(long, value_name = "A=9,B=1", value_delimiter = ',', value_parser = prior, help_heading = MODEL)]
    #[arg(allow_hyphen_values = true)]
    priors: Vec<(String, f64)>,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Write a line to this file for each stretch of one class, with its start and end; see --hold
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    events: Option<PathBuf>,

    /// audacity, bids or label-studio: write the events for that tool, once the input has ended
    #[arg(long, value_name = "FORMAT", requires = "events", help_heading = "Output")]
    events_format: Option<starmesh_io::MarkFormat>,

    /// Save to this new file a state that `label` can carry on from; `label`'s model options apply to it
    #[arg(long, value_name = "FILE", help_heading = "State")]
    state: Option<PathBuf>,

    /// Threads for finding neighbours and for pictures; the answers are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn prior(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(class, share)| Some((class.trim().into(), share.trim().parse().ok()?)));
    parsed.ok_or("expected CLASS=NUMBER")
}

/// Rewords the flags that mean something else here, and hides those that only a stream has.
fn for_whole_tables(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "neighbours" => flag.help("How many of its nearest points each point is joined to [default: 10]"),
        "sigma" => {
            flag.help("The width of the similarity exp(-distance^2 / sigma^2) [default: each point's own]")
        }
        "window" => flag.help(format!(
            "Make each point from this many rows or this much time, centred on its own; auto finds that from the marks{WINDOW_DEFAULT}"
        )),
        "hold" => flag.help("Change class only where another leads by this many rows or this much time; the change is put where it began"),
        NO_FREEZE => flag.hide(true),
        "hop" => {
            flag.help("Make a point every this many rows, and at labels [default: an eighth of the window]")
        }
        "scale" => flag.help("Divide each column by its spread, which spikes do not inflate"),
        "key" => flag.help("Keep an independent graph for each value of this column"),
        name if Propagator::OPTIONS.contains(&name) => flag,
        name if Options::catalogue().iter().any(|option| option.name == name) => flag.hide(true),
        _ => flag,
    }
}

impl Propagate {
    pub(crate) fn run(mut self) -> Result {
        (self.input.threads, self.input.quiet) = (self.threads, self.output.quiet);
        self.input.are_kept = self.state.is_some();
        let used = || self.input.paths().chain(self.state.as_deref());
        self.output.check_apart_from(used())?;
        check_apart("--events", self.events.as_deref(), used().chain(self.output.output.as_deref()))?;
        let (given, for_stream) = match self.state {
            Some(_) => self.model.given.split_for_handover(),
            None => (self.model.given.clone(), Settings::default()),
        };
        // Bad options are told before any input is awaited, when it may yet turn out to be a recording.
        let if_recording = given.clone().for_recording();
        Propagator::new(given.provisional())
            .or_else(|error| Propagator::new(if_recording.provisional()).or(Err(error)))?;
        for_stream.provisional().build()?;
        let state = self.state.as_deref().map(claim_new).transpose()?;

        let (mut source, console) = (opening::source(&self.input, &self.model.given)?, self.output.console());
        let for_stream = without_late_labels(opening::suited(&for_stream, &mut source));
        let chooses_solver = self.solver.is_some() || !self.priors.is_empty();
        let settings = if chooses_solver { given } else { opening::suited(&given, &mut source) };
        source.stream_mut().set_windowed(settings.is_windowed());
        let rate = source.stream().rate();
        let options = settings.at_rate(rate.or((source.width() == 0).then_some(1.0)))?;
        opening::tell_lengths(&settings, &options, &source, &console);
        let names = source.feature_names().unwrap_or_default();
        let mut propagator = describe_input(self.propagator(&options)?, &names, source.stream().sound_rate());
        if let Some(class) = self.input.background().filter(|_| settings.window_is_auto()) {
            propagator = propagator.background(class);
        }
        let is_all_auto = settings.window_is_auto() && (state.is_none() || for_stream.window_is_auto());

        self.input.choose_missing(&mut source, is_all_auto)?;
        if !is_all_auto {
            opening::check_background(&self.input, &source, [])?;
        }
        let table = read_all(&mut source, settings.get("unknown"), &console)?;
        if !is_all_auto && !table.is_empty() {
            self.input.check_background(table.classes().iter().map(String::as_str))?;
        }
        let reporting = Reporting::new(&options, &names, source.checkpoint().background());
        let writer = self.output.writer(&source, false)?;
        let tool = ToolEvents::open(self.events.as_deref(), self.events_format, &source)?;
        let mut events =
            EventFile::open(self.events.as_deref(), false, None, reporting.gives_reasons(), tool)?;

        let marks = table.marks(source.labels_are_ranges());
        let keys = self.input.keys(&source)?.unwrap_or(Keys::None);
        let answered = table.propagate(propagator.progress(console.measure("labelling")), &marks, keys)?;

        if self.events.is_some() {
            events.write(|report| table.report_events(&answered, &reporting, report))?;
            events.finish(&source)?;
        }
        if let Some(mut writer) = writer {
            console.wait("writing");
            table.write(&answered, &mut writer)?;
            writer.flush()?;
        }
        if let Some(file) = state {
            console.wait("making the state");
            let mut models = Models::of(&for_stream, keys)?;
            if !table.is_empty() {
                models.settle(rate)?;
            }
            opening::introduce(&mut models, &self.input, &source)?;
            table.replay(&marks, &mut models)?;
            state::save(&file, &mut models, source.checkpoint())?;
        }
        answered.chosen(&names).inspect(|chosen| console.notice(advice::chose(None, chosen)));
        warn(&answered, &table, &console);
        // Bouts mean nothing in a table whose rows are in no order.
        if !self.output.quiet
            && (settings.is_windowed() || settings.get("hold").is_some() || self.events.is_some())
        {
            summary::summary(&answered, rate).inspect(|summary| console.notice(summary));
        }
        Ok(())
    }

    fn propagator(&self, options: &Options) -> Result<Propagator> {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let propagator = Propagator::new(options)?.solver(self.solver.unwrap_or_default());
        Ok(propagator.priors(self.priors.clone()).threads(threads.map_or(1, NonZeroUsize::get)))
    }
}

fn claim_new(path: &Path) -> Result<StateFile> {
    if path.exists() {
        let path = path.display();
        return Err(Failure::Usage(format!("--state: {path} exists, and propagate only starts new states")));
    }
    state::claim(path)
}

fn warn(answered: &Answered, table: &Table, console: &Console) {
    // The source speaks of look-alike classes itself.
    let warnings =
        answered.warnings().iter().filter(|warning| !matches!(warning, Warning::LookalikeClasses(..)));
    warnings.for_each(|warning| console.notice(warning.worded(flag)));
    let unanswered = answered.stretches().filter(|(_, answer)| answer.basis() == Basis::None);
    let unanswered: usize = unanswered.map(|(places, _)| places.len()).sum();
    if unanswered > 0 && !table.classes().is_empty() {
        console.notice(format_args!(
            "no answer for {unanswered} of the rows: they have no value, or their key has no label or too few rows to fill the window"
        ));
    }
}

fn read_all(source: &mut Source, unknown: Option<String>, console: &Console) -> Result<Table> {
    let (mut table, mut batch) = (Table::new(unknown), Batch::default());
    console.follow(source);
    while source.read(&mut batch)? {
        console.follow(source);
        table.push(&batch)?;
        if table.bytes() > MAX_BYTES {
            let message = "the input is too large to hold (over 4 GB); `starmesh label` streams it";
            return Err(Failure::Data(message.into()));
        }
    }
    console.follow(source);
    Ok(table)
}
