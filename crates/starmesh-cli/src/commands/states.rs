//! `starmesh states`: the states of a finished file or a study, as marks to be named.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Arg;
use indicatif::HumanCount;
use starmesh_driver::{Draft, FoundStates, NamedState, Search, Settings, Span, StudyStates};
use starmesh_io::StudyFiles;

use crate::args::{InputArgs, check_apart};
use crate::console::Console;
use crate::failure::{Failure, Result, flag};
use crate::opening;

const OUTPUT: &str = "Output";

const EXAMPLES: &str = "\
Examples:
  starmesh states pump.csv > marks.csv
      A few typical stretches of each state. Rename `state 1` and the others, or delete their lines, and then:
  starmesh propagate pump.csv --labels marks.csv > answers.csv
  starmesh states mice/ --labels marks/ -o more-marks.csv
      The marks of a study, and the states in it that they do not cover.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Find the states of a recording or a study that has few marks or none, and write marks for you to name
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_states)]
pub(crate) struct States {
    #[command(flatten)]
    input: InputArgs,

    /// Write the marks to this CSV file [default: standard output]
    #[arg(long, short, value_name = "FILE", help_heading = OUTPUT)]
    output: Option<PathBuf>,

    /// Write every stretch of each state, and not only the typical ones
    #[arg(long, help_heading = OUTPUT)]
    all: bool,

    /// Show no notices and no progress bar
    #[arg(long, short, help_heading = OUTPUT)]
    quiet: bool,

    /// The states are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn for_states(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "files" => flag.help("A finished file, files that form one stream, or a study: a folder of recordings, or files that the marks name [default: standard input]"),
        "labels" => flag.help("Marks that you have already; the states that they cover are not offered"),
        "background" => flag.help("The class of most unmarked rows, so that the largest state is not offered"),
        "key" => flag.help("Take the rows of each value of this column as a recording; all share their states"),
        "share_labels" | "ranges" | "camera" => flag.hide(true),
        _ => flag,
    }
}

impl States {
    pub(crate) fn run(mut self) -> Result {
        self.threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        (self.input.threads, self.input.quiet) = (self.threads, self.quiet);
        let (path, study) = (self.output.as_deref().filter(|&path| path != "-"), self.input.find_study()?);
        let files = study.iter().flat_map(|study| &study.files);
        let of_study = files.flat_map(|file| [Some(file.path()), file.path_of_marks()]).flatten();
        check_apart("--output", path, self.input.paths().chain(of_study))?;
        let mut draft =
            path.map(|path| Draft::new(path).map_err(|error| Failure::in_file(path, error))).transpose()?;

        let console = Console::new(self.quiet, true);
        let (found, failures) = match study {
            Some(study) => self.in_study(study, &console)?,
            None => (self.in_stream(&console)?, 0),
        };
        found.states.iter().for_each(|state| console.notice(describe(state, found.rows)));
        match &found.states[..] {
            [] if found.rows > 0 => console.notice("no state was found that the marks do not cover"),
            [only] if only.rows == found.rows => {
                console.notice("the rows show no lasting change: they are steady, too few, or in no order");
            }
            _ => {}
        }
        // The bar must be gone before the marks go to the same terminal.
        drop(console);
        let out: &mut dyn Write = if let Some(draft) = &mut draft { draft } else { &mut io::stdout().lock() };
        let mut out = BufWriter::new(out);
        found.write_marks(&mut out, self.all).and_then(|()| out.flush())?;
        drop(out);
        draft.map(Draft::finish).transpose()?;
        if failures > 0 {
            Err(Failure::Data(format!("{failures} of the files could not be used")))
        } else {
            Ok(())
        }
    }

    fn in_stream(&self, console: &Console) -> Result<FoundStates> {
        let mut options = self.input.options(true);
        options.needs_no_labels = true;
        let mut source = opening::open(&self.input, None, options, false)?;
        self.input.choose_missing(&mut source, true)?;
        let table = opening::read_all(&mut source, None, console)?;
        let (names, threads) =
            (source.feature_names().unwrap_or_default(), self.threads.map_or(1, NonZeroUsize::get));
        console.wait("finding states");
        let search = Search { names: &names, background: self.input.background(), threads };
        Ok(search.in_table(&table, &self.input.origin(&source))?)
    }

    /// It also counts the files that could not be used.
    fn in_study(&self, study: StudyFiles, console: &Console) -> Result<(FoundStates, usize)> {
        study.notices.iter().for_each(|notice| console.notice(notice));
        console.wait("finding states");
        let states = StudyStates::find(&study.files, &self.input.plan(&Settings::default()))?;
        states.notices.iter().for_each(|notice| console.notice(notice));
        states.failures.iter().for_each(|(path, error)| console.error(error.worded_for(path, flag)));
        states.remark().inspect(|remark| console.notice(remark));
        Ok((states.found, states.failures.len()))
    }
}

/// As in `state 2: 12.5% of the rows, in 4 stretches, such as rows 300 to 599; flow lower (4.2 sd)`.
fn describe(
    NamedState { name, rows, stretches, typical, nearest, reasons }: &NamedState,
    all: usize,
) -> String {
    let share = 100.0 * *rows as f64 / all as f64;
    let count = match stretches.len() {
        1 => "in one stretch,".into(),
        count => format!("in {} stretches, such as", HumanCount(count as u64)),
    };
    let mut line = format!("{name}: {share:.1}% of the rows, {count} {}", place(&typical[0]));
    let reasons = Vec::from_iter(reasons.iter().map(ToString::to_string)).join(", ");
    line += &match (nearest, reasons.is_empty()) {
        (Some(class), true) => format!("; nearest to {class:?}"),
        (Some(class), false) => format!("; against {class:?}, {reasons}"),
        (None, false) => format!("; {reasons}"),
        (None, true) => String::new(),
    };
    // A name from the data must not be able to steer the terminal.
    line.replace(char::is_control, " ")
}

fn place(Span { key, rows: [first, last], times }: &Span) -> String {
    let of = key.as_ref().map_or(String::new(), |key| format!(" of {key}"));
    match times {
        [Some(start), Some(end)] => format!("rows {first} to {last}{of} ({start} to {end})"),
        _ => format!("rows {first} to {last}{of}"),
    }
}
