//! `starmesh propagate`: an answer for each row of a finished file, from all of its rows.

mod handover;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Arg;
use starmesh::{Basis, Options, Propagator, Solver, Warning};
use starmesh_driver::{Keys, Table, propagate};
use starmesh_io::{Batch, Source};

use crate::args::{InputArgs, ModelArgs, OutputArgs, flag};
use crate::console::Console;
use crate::failure::{Failure, Result};
use handover::Handover;

const MAX_BYTES: usize = 4 << 30;
const MODEL: &str = "Model";

const EXAMPLES: &str = "\
Examples:
  starmesh propagate digits.csv > answers.csv
      Every row gets an answer, even one that comes before the first label.
  starmesh propagate walk.csv --window 128 --labels marked.csv
      A signal, each row judged by the 128 rows around it.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Answer for each row of a finished file, using the rows and labels after it too
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_whole_tables)]
pub(crate) struct Propagate {
    /// spread needs few labels and suits classes of any size; or harmonic, mass, interpolated or poisson
    #[arg(long, value_name = "NAME", default_value_t, help_heading = MODEL)]
    solver: Solver,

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

    /// Save to this new file a state that `label` can carry on from; `label`'s model options apply to it
    #[arg(long, value_name = "FILE", help_heading = "State")]
    state: Option<PathBuf>,

    /// Threads for finding neighbours; the answers are the same for any number [default: one a core]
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
        "window" => flag.help("Make each point from this many rows, centred on its own"),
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
    pub(crate) fn run(self) -> Result {
        self.output.check_apart_from(self.input.paths().chain(self.state.as_deref()))?;
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let handover = self.state.as_deref().map(|path| Handover::new(path, &self.model)).transpose()?;
        let options = handover.as_ref().map_or(&self.model.given, |handover| &handover.graph_options);
        let propagator = Propagator::new(options)?
            .solver(self.solver)
            .priors(self.priors)
            .threads(threads.map_or(1, NonZeroUsize::get));
        let has_window = options.entries().iter().any(|(name, _)| *name == "window");
        let (mut source, console) = (self.input.open(None, has_window)?, self.output.console());
        let table = read_all(&mut source, &console)?;
        let mut writer = self.output.writer(&source, false)?;

        let (rows, keys) =
            (table.rows(source.labels_are_ranges()), self.input.keys(&source)?.unwrap_or(Keys::None));
        let (answered, warnings) = propagate(propagator, &rows, keys)?;

        table.write(&answered, &mut writer)?;
        writer.flush()?;
        if let Some(handover) = handover {
            handover.save(&source, &table, &rows, keys)?;
        }
        // The source speaks of look-alike classes itself.
        let warnings = warnings.iter().filter(|warning| !matches!(warning, Warning::LookalikeClasses(..)));
        warnings.for_each(|warning| console.notice(warning.worded(flag)));
        let unanswered = answered.iter().filter(|answer| answer.basis() == Basis::None).count();
        if unanswered > 0 && table.has_labels() {
            console.notice(format_args!(
                "no answer for {unanswered} of the rows: their key has no label, or too few rows for a window"
            ));
        }
        Ok(())
    }
}

fn read_all(source: &mut Source, console: &Console) -> Result<Table> {
    let (mut table, mut batch) = (Table::default(), Batch::default());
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
