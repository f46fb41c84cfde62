//! How an input and its marks are understood.

use std::collections::BTreeMap;
use std::io::{self, Write};

use indicatif::HumanCount;
use serde_json::{Value, json};
use starmesh_io::{Checkpoint, Missing, Options, Source, Stream, StudyFiles};

use super::survey::{Place, Run, Survey};
use super::{LISTED, list};
use crate::args::InputArgs;
use crate::columns::{aligned, clock};
use crate::console::Console;
use crate::failure::{Failure, Result};

/// The cells in the picture of where a class's marks lie.
const STRIP: u64 = 40;
/// A class's first marks are given with their ends.
const SHOWN_MARKS: usize = 3;

pub(super) fn describe(input: &InputArgs, as_json: bool) -> Result {
    let mut options = input.options(false);
    (options.needs_rate, options.fully_labelled) = (true, true);
    options.missing = input.missing.unwrap_or(Missing::Mask);
    let mut inspector = Inspector { console: Console::new(false, false), json: as_json.then(Vec::new) };
    let Some(StudyFiles { files, notices, .. }) = input.find_study()? else {
        let name = starmesh_driver::title(&input.files);
        let open = |options: &Options| Ok::<_, Failure>(Source::open(input.inputs()?, options, None)?);
        let outcome = match open(&options) {
            Ok(source) => inspector.show(&name, source, true),
            // The data's columns help to mend marks that do not fit them.
            Err(fault) if options.labels.is_some() && !input.files.is_empty() => {
                (options.labels, options.label_column, options.reviewed) = (None, None, None);
                _ = open(&options).and_then(|source| inspector.show(&name, source, false));
                Err(fault)
            }
            Err(fault) => Err(fault),
        };
        inspector.json.iter().flatten().try_for_each(|only| writeln!(io::stdout(), "{only:#}"))?;
        return outcome;
    };
    notices.iter().for_each(|notice| inspector.console.notice(notice));
    let mut failures = 0;
    for file in &files {
        let opened = file.open(&options, &Checkpoint::default(), true).map_err(Failure::from);
        match opened.and_then(|source| inspector.show(file.key(), source, true)) {
            Err(Failure::Data(cause) | Failure::Usage(cause)) => {
                inspector.console.error(cause);
                failures += 1;
            }
            outcome => outcome?,
        }
    }
    inspector.json.iter().try_for_each(|files| writeln!(io::stdout(), "{:#}", json!({"files": files})))?;
    match failures {
        0 => Ok(()),
        _ => Err(Failure::Data(format!("{failures} of {} files cannot be used as they are", files.len()))),
    }
}

struct Inspector {
    console: Console,
    /// An object for each input so far, in place of text.
    json: Option<Vec<Value>>,
}

impl Inspector {
    /// What was read before a fault is shown too.
    fn show(&mut self, name: &str, mut source: Source, with_marks: bool) -> Result {
        let (survey, outcome) = Survey::of(&mut source);
        let notices = source.stream_mut().take_notices();
        let reading = Reading { name, stream: source.stream(), survey, with_marks };
        match &mut self.json {
            Some(all) => all.push(reading.json()),
            None => reading.write(&mut io::stdout().lock())?,
        }
        let is_told = |notice: &&starmesh_io::Message| {
            !notice.is_routine() && !notice.options().any(|own| own == "labels")
        };
        notices.iter().filter(is_told).for_each(|notice| self.console.notice(notice));
        Ok(outcome?)
    }
}

struct Reading<'a> {
    name: &'a str,
    stream: &'a Stream,
    survey: Survey,
    with_marks: bool,
}

impl Reading<'_> {
    /// From the first row to the end of the last, if time runs forward.
    fn seconds(&self) -> Option<f64> {
        let [first, last] = self.survey.ends.as_ref().filter(|_| !self.stream.time_starts_again())?;
        Some(last.seconds? - first.seconds? + self.stream.rate()?.recip()).filter(|&seconds| seconds > 0.0)
    }

    /// The passed-through columns that have no other role.
    fn passed(&self) -> Vec<&str> {
        let roles = [self.stream.checkpoint().time_column(), self.stream.checkpoint().key_column()];
        self.stream.passed_columns().filter(|&name| !roles.contains(&Some(name))).collect()
    }

    /// Each track's name, if it has one, and its runs by class.
    fn tracks(&self) -> impl Iterator<Item = (Option<&str>, BTreeMap<&str, Vec<&Run>>)> {
        let names = self.stream.tracks();
        self.survey.tracks.iter().enumerate().map(move |(number, runs)| {
            let mut classes = BTreeMap::<_, Vec<_>>::new();
            runs.iter().for_each(|run| classes.entry(&*run.class).or_default().push(run));
            (names.get(number).map(String::as_str), classes)
        })
    }

    fn json(&self) -> Value {
        let (columns, names) = (self.stream.checkpoint(), self.stream.tracks());
        let marks = self.survey.tracks.iter().enumerate().flat_map(|(track, runs)| {
            let track = names.get(track);
            runs.iter().map(move |Run { key, class, ends: [start, end], .. }| {
                json!({"track": track, "key": columns.key_column().map(|_| key), "class": class, "start": start.time,
                    "end": end.time, "start_row": start.row, "end_row": end.row})
            })
        });
        json!({
            "name": self.name,
            "width": self.stream.width(),
            "features": self.stream.feature_names(),
            "time_column": columns.time_column(),
            "key_column": columns.key_column(),
            "label_column": columns.label_column(),
            "passed": self.passed(),
            "rows": self.survey.rows,
            "rate": self.stream.rate(),
            "seconds": self.seconds(),
            "tracks": names,
            "marks": marks.collect::<Vec<_>>(),
        })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (columns, names) = (self.stream.checkpoint(), self.stream.feature_names());
        let features = names.as_ref().map(|names| list(&Vec::from_iter(names.iter().map(String::as_str))));
        let keys = Vec::from_iter(self.survey.keys.iter().map(String::as_str));
        let source = columns.time_column().map(|name| format!(", in the column {name}")).unwrap_or_default();
        let span =
            self.survey.ends.as_ref().and_then(|[first, last]| first.time.as_ref().zip(last.time.as_ref()));
        let length = self.seconds().map(|seconds| format!(", or {}", clock(seconds))).unwrap_or_default();
        let passed = self.passed();
        let facts = [
            ("input", Some(self.name.to_owned())),
            ("features", Some(features.unwrap_or_else(|| self.stream.width().to_string()))),
            ("label", columns.label_column().map(str::to_owned)),
            ("key", columns.key_column().map(|name| format!("{name}, with {}", list(&keys)))),
            ("passed", (!passed.is_empty()).then(|| list(&passed))),
            (
                "time",
                Some(span.map_or("none".into(), |(first, last)| format!("from {first} to {last}{source}"))),
            ),
            (
                "rate",
                Some(
                    self.stream
                        .rate()
                        .map_or("not known; --rate gives it".into(), |rate| format!("{rate} rows a second")),
                ),
            ),
            ("length", Some(format!("{} rows{length}", HumanCount(self.survey.rows)))),
        ];
        let facts = facts.into_iter().filter_map(|(title, fact)| Some(vec![title.to_owned(), fact?]));
        let is_unmarked = self.with_marks && self.survey.tracks.iter().all(Vec::is_empty);
        let facts = Vec::from_iter(facts.chain(is_unmarked.then(|| vec!["marks".into(), "none".into()])));
        writeln!(out, "{}\n", aligned(&facts, 2).join("\n"))?;
        for (name, classes) in self.tracks().filter(|(_, classes)| self.with_marks && !classes.is_empty()) {
            name.map(|name| writeln!(out, "track {}", name.escape_debug())).transpose()?;
            let header = ["class", "where", "first marks", "marks", "rows"].map(str::to_owned).into();
            let lines = classes.iter().take(2 * LISTED).map(|(class, runs)| self.line(class, runs));
            writeln!(out, "{}", aligned(&Vec::from_iter([header].into_iter().chain(lines)), 3).join("\n"))?;
            if let more @ 1.. = classes.len().saturating_sub(2 * LISTED) {
                writeln!(out, "and {more} more classes, which --json lists")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn line(&self, class: &str, runs: &[&Run]) -> Vec<String> {
        let mut strip = ['·'; STRIP as usize];
        for run in runs {
            let [first, last] = run.ends.each_ref().map(|end| (end.row * STRIP / self.survey.rows) as usize);
            strip[first..=last].fill('█');
        }
        let written = |end: &Place| end.time.clone().unwrap_or_else(|| end.row.to_string());
        let span = |run: &&Run| match &run.ends {
            [only, _] if run.rows == 1 => written(only),
            [start, end] => format!("{} to {}", written(start), written(end)),
        };
        let spans = Vec::from_iter(runs.iter().take(SHOWN_MARKS).map(span));
        // Dates are long.
        let shown = if spans[0].len() > 24 { 1 } else { spans.len() };
        let spans = spans[..shown].join(", ") + if runs.len() > shown { ", ..." } else { "" };
        let rows = HumanCount(runs.iter().map(|run| run.rows).sum());
        vec![class.into(), strip.iter().collect(), spans, runs.len().to_string(), rows.to_string()]
    }
}
