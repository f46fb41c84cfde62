//! `starmesh propagate`: an answer for each row of a finished file or a study, from all of its rows.

mod study;
mod summary;
mod whole;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Arg;
use starmesh::{Options, Propagator, Solver};
use starmesh_driver::{Destinations, StateFile};

use crate::args::{InputArgs, ModelArgs, NO_FREEZE, OutputArgs, WINDOW_DEFAULT};
use crate::failure::{Failure, Result};
use crate::state;

const MODEL: &str = "Model";

const EXAMPLES: &str = "\
Examples:
  starmesh propagate digits.csv > answers.csv
      Every row gets an answer, even one that comes before the first label.
  starmesh propagate walk.csv --labels marked.csv --events bouts.csv > answers.csv
      A recording, from a marked range of each state, with a line for each bout.
  starmesh propagate mice/ --labels marks/ --no-rows --summary budget.csv --report mice.html --state mice.state
      A study: a folder of recordings, of which a few have marks under their names.
  starmesh propagate more-mice/ --from mice.state --no-rows --events 'found/{key}.csv'
      Other recordings, by the same model.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Answer for each row of a finished file or a folder of recordings, using the rows and labels after it too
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

    /// Write a line to this file for each stretch of one class, with its start and end; {key} in the name makes a file for each key
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    events: Option<PathBuf>,

    /// audacity, bids, boris, boris-project, elan, label-studio, raven or textgrid: write the events for that tool
    #[arg(long, value_name = "FORMAT", requires = "events", help_heading = "Output")]
    events_format: Option<starmesh_io::MarkFormat>,

    /// Write each key's time, share, bouts, mean bout and latency for each class to this CSV file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    summary: Option<PathBuf>,

    /// Add a line to the summary for each stretch of this length, such as 30s or 5m, or of so many rows
    #[arg(long, value_name = "LENGTH", requires = "summary", help_heading = "Output")]
    bin: Option<String>,

    /// Write a self-contained HTML page: ethograms, time budgets, and what to check or mark next
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,

    /// Label with the model in this saved state, and without marks
    #[arg(long, value_name = "FILE", help_heading = "State")]
    #[arg(conflicts_with_all = ["labels", "background", "state", "solver", "priors", "camera"])]
    from: Option<PathBuf>,

    /// Save the model to this new file, for --from, or for `label` to carry on from
    #[arg(long, value_name = "FILE", help_heading = "State")]
    state: Option<PathBuf>,

    /// Threads for files, neighbours and pictures; the answers are the same for any number [default: one a core]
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
        "files" => flag.help("A finished file, files that form one stream, or a study: a folder of recordings, or files that the marks name [default: standard input]"),
        "key" => flag.help("Keep an independent graph for each value of this column"),
        name if Propagator::OPTIONS.contains(&name) => flag,
        name if Options::catalogue().iter().any(|option| option.name == name) => flag.hide(true),
        _ => flag,
    }
}

impl Propagate {
    pub(crate) fn run(mut self) -> Result {
        self.threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        (self.input.threads, self.input.quiet) = (self.threads, self.output.quiet);
        // A state has the classes of one track.
        self.input.takes_tracks = self.state.is_none();
        match self.find_study()? {
            Some(files) => self.label_study(files),
            None => self.label_whole(),
        }
    }

    fn destinations(&self) -> Destinations {
        Destinations {
            output: self.output.file().map(Into::into),
            events: self.events.clone(),
            events_format: self.events_format.unwrap_or_default(),
            summary: self.summary.clone(),
            bin: self.bin.clone(),
            report: self.report.clone(),
            state: self.state.clone(),
        }
    }

    fn title(&self) -> String {
        starmesh_driver::title(&self.input.files)
    }

    fn claim_state(&self) -> Result<Option<StateFile>> {
        if let Some(path) = self.state.as_ref().filter(|path| path.exists()) {
            let path = path.display();
            return Err(Failure::Usage(format!(
                "--state: {path} exists, and propagate only starts new states"
            )));
        }
        self.state.as_deref().map(state::claim).transpose()
    }
}
