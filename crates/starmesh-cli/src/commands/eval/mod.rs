//! `starmesh eval`: how well each method does on a labelled stream, with most labels hidden.

mod contenders;
mod findings;
mod left_out;
mod report;
mod report_terms;
mod svg;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use findings::Findings;
use starmesh::eval::{Placement, Protocol, Recording, evaluate};
use starmesh_driver::{Destinations, Draft, LeftOut};
use starmesh_io::{Batch, Source, StudyFiles};

use crate::args::{InputArgs, ModelArgs, NO_FREEZE, check_apart};
use crate::console::Console;
use crate::failure::{Failure, Result, flag};
use crate::opening;

const SHOWN: &str = "Labels to show (they add up, and count for each key)";
const OUTPUT: &str = "Output";
const DEFAULT_PER_CLASS: usize = 5;

const EXAMPLES: &str = "\
Examples:
  starmesh eval digits.csv --per-class 2 --methods auto,tlp,propagate
      Three methods, given the same two labels of each class.
  starmesh eval market.csv --share 0.01 --delay 48 --methods 'tlp tau=5,tlp tau=50'
      One label in a hundred, each 48 rows late, for two settings of one method.
  starmesh eval pump.csv --first 3000 --ranges --hold 20 --background ok --report pump.html
      Alarms learned from the start of a log, with a page of charts.
  starmesh eval mice/ --labels marks/ --leave-out
      What `propagate` would give each marked file of a study, had it no marks.

Exit status: 0 for success, 1 for bad data, 2 for bad usage.";

/// Hide most labels of a labelled file, and measure how well each method recovers them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("recent", |flag| flag.hide(true)), mut_arg(NO_FREEZE, |flag| flag.hide(true)))]
#[command(mut_arg("background", |flag| flag.help("The class whose stretches are not events; adds the figures on events")))]
pub(crate) struct Eval {
    /// This many labels of each class [default: 5, if no other labels are shown]
    #[arg(long, value_name = "K", help_heading = SHOWN)]
    per_class: Option<usize>,

    /// Where those are: random rows before the stream, random rows in place, or each class's first rows
    #[arg(long, value_name = "WHERE", default_value = "front", help_heading = SHOWN)]
    place: Place,

    /// Each label with this probability, such as 0.01 or 1%
    #[arg(long, value_name = "P", value_parser = share, help_heading = SHOWN)]
    share: Option<f64>,

    /// The labels of the first N rows
    #[arg(long, value_name = "N", help_heading = SHOWN)]
    first: Option<usize>,

    /// Give each label in the stream, and each one asked for, this many rows after its row's answer
    #[arg(long, value_name = "ROWS", default_value = "0", help_heading = SHOWN)]
    delay: usize,

    /// Neither show nor score a class with fewer rows than this
    #[arg(long, value_name = "N", default_value = "1", help_heading = SHOWN)]
    min_rows: usize,

    /// Label each marked file of a study, or with --share-labels each key, from all the labels of the others
    #[arg(long, help_heading = SHOWN)]
    leave_out: bool,

    /// Average over this many random choices of labels
    #[arg(long, value_name = "N", default_value = "5", help_heading = SHOWN)]
    seeds: u32,

    /// The first seed
    #[arg(long, value_name = "N", default_value = "0", help_heading = SHOWN)]
    seed: u32,

    /// Methods to compare, each with any settings of its own, as in 'tlp tau=5'; propagate is one too
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        conflicts_with = "method",
        help_heading = "Model"
    )]
    methods: Vec<String>,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    input: InputArgs,

    /// Print the figures as one JSON object
    #[arg(long, help_heading = OUTPUT)]
    json: bool,

    /// Also write a self-contained HTML page with charts
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    report: Option<PathBuf>,

    /// Show no notices and no progress bar
    #[arg(long, short, help_heading = OUTPUT)]
    quiet: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Place {
    Front,
    Anywhere,
    Earliest,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a share from 0 to 1, or from 0% to 100%")
}

impl Eval {
    pub(crate) fn run(mut self) -> Result {
        self.input.quiet = self.quiet;
        check_apart("--report", self.report.as_deref(), self.input.paths())?;
        if let Some(files) = self.input.find_study()? {
            if self.leave_out {
                return self.leave_out_files(files);
            } else if self.input.paths().any(Path::is_dir) {
                return Err(Failure::Usage(
                    "a study is evaluated by leaving out each marked file; give --leave-out".into(),
                ));
            }
        } else if self.leave_out && !self.input.share_labels {
            return Err(Failure::Usage("--leave-out needs a study, or keys with --share-labels".into()));
        }
        let mut options = self.input.options(false);
        (options.fully_labelled, options.needs_rate) = (true, true);
        let mut source = Source::open(self.input.inputs()?, &options, None)?;
        self.input.check_sharing(&source)?;
        let protocol = self.protocol(&source);
        let are_a_recording = opening::is_recording(&source, protocol.ranges);
        let rows = contenders::Rows { are_a_recording, rate: source.stream().rate() };
        let entrants = contenders::entrants(&self.model.given, &self.methods, rows)?;
        source.stream_mut().set_windowed(entrants.iter().any(|entrant| entrant.has_window));
        self.input.choose_missing(&mut source, entrants.iter().any(|entrant| entrant.can_mask))?;
        let console = Console::new(self.quiet, true);
        let recording = record(&mut source, &console)?;

        let (names, contenders): (Vec<_>, Vec<_>) =
            entrants.into_iter().map(|entrant| (entrant.name, entrant.contender)).unzip();
        console.wait("evaluating");
        let seeds = u64::from(self.seed)..u64::from(self.seed) + u64::from(self.seeds);
        let scores = evaluate(&recording, &protocol, &contenders, seeds)?;
        drop(console);

        let findings = Findings { recording, protocol, scores: names.into_iter().zip(scores).collect() };
        let text = findings::to_text(findings.summary(), &findings.tables());
        self.present(text, &findings.to_json(), || report::page(&findings, &self.input.files))
    }

    fn leave_out_files(&self, StudyFiles { files, notices, .. }: StudyFiles) -> Result {
        let draws_labels =
            self.per_class.is_some() || self.share.is_some() || self.first.is_some() || self.delay > 0;
        if draws_labels || self.methods.iter().any(|method| method != "propagate") {
            let refusal = "--leave-out runs a study as `propagate` does, with all the marks of the other files; leave out \
                           --per-class, --share, --first, --delay and --methods";
            return Err(Failure::Usage(refusal.into()));
        }
        let (plan, console) = (self.input.plan(&self.model.given), Console::new(self.quiet, true));
        plan.check_destinations(
            &Destinations { report: self.report.clone(), ..Destinations::default() },
            &files,
            [],
        )?;
        notices.iter().for_each(|notice| console.notice(notice));
        let progress =
            |done, all| if done == 0 { console.count("evaluating", all) } else { console.advance() };
        let left_out = LeftOut::new(&files, &plan, progress)?;
        if self.input.background.is_some() && self.input.reviewed.is_none() {
            console.notice("only marked rows are scored, so false alarms are not; if every event is marked, give --reviewed ..");
        }
        for (path, error) in &left_out.failures {
            console.error(error.worded_for(path, flag));
        }
        drop(console);
        let findings = left_out::Findings(&left_out);
        let (summary, tables) = (findings.summary(), findings.tables());
        let page = || report::of_tables(&summary, &tables, &self.input.files);
        self.present(findings::to_text(summary.clone(), &tables), &findings.to_json(), page)?;
        match left_out.failures.len() {
            0 => Ok(()),
            failures => Err(Failure::Data(format!("{failures} of the files could not be used"))),
        }
    }

    fn present(&self, text: String, json: &serde_json::Value, page: impl FnOnce() -> String) -> Result {
        let printed = io::stdout().write_all(if self.json { format!("{json}\n") } else { text }.as_bytes());
        if let Some(path) = &self.report {
            Draft::new(path)
                .and_then(|mut out| out.write_all(page().as_bytes()).and_then(|()| out.finish()))
                .map_err(|error| Failure::in_file(path, error))?;
        }
        Ok(printed?)
    }

    fn protocol(&self, source: &Source) -> Protocol {
        let mut protocol = Protocol::default();
        let shows_others = self.share.is_some() || self.first.is_some();
        let shows_all = self.leave_out && !shows_others && self.per_class.is_none();
        protocol.per_class =
            self.per_class.unwrap_or(if shows_others || shows_all { 0 } else { DEFAULT_PER_CLASS });
        protocol.placement = match self.place {
            Place::Front => Placement::Front,
            Place::Anywhere => Placement::Anywhere,
            Place::Earliest => Placement::Earliest,
        };
        (protocol.share, protocol.first) =
            (self.share.unwrap_or(f64::from(shows_all)), self.first.unwrap_or(0));
        (protocol.delay, protocol.min_rows) = (self.delay, self.min_rows);
        (protocol.share_labels, protocol.leave_out) = (self.input.share_labels, self.leave_out);
        protocol.ranges = source.labels_are_ranges() && (self.delay == 0 || self.input.ranges);
        protocol.background.clone_from(&self.input.background);
        protocol
    }
}

fn record(source: &mut Source, console: &Console) -> Result<Recording> {
    let (mut recording, mut batch) = (Recording::default(), Batch::default());
    recording.set_column_names(source.feature_names().unwrap_or_default());
    source.stream().sound_rate().inspect(|&rate| recording.set_sound_rate(rate));
    console.follow(source);
    while source.read(&mut batch)? {
        console.follow(source);
        for row in batch.usable_rows() {
            let key = row.key().unwrap_or_default();
            if row.follows_break() {
                recording.interrupt(key);
            }
            let pushed = recording.push(key, row.features().unwrap_or_default(), row.label());
            pushed.map_err(|refusal| Failure::in_row(row, &refusal))?;
        }
    }
    console.follow(source);
    if recording.classes().is_empty() {
        return Err(Failure::Data("no row has a class, so there is nothing to score against".into()));
    }
    Ok(recording)
}
