//! Where the results of a run go, and what they must not overwrite.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use starmesh_io::MarkFormat;

use crate::{Error, Result, destination, settings};

/// What stands for each key in the name of a file of events.
const KEY: &str = "{key}";
/// How our own tables start: events in four formats, summaries, and the answers of a study.
const HEADERS: [&str; 9] = [
    "key,start,end,class,confidence,",
    "Observation id\t",
    "onset\tduration\t",
    "Selection\tView\t",
    "key,class,seconds,",
    "key,class,rows,",
    "key,bin_start,",
    "key,track,",
    "row,key,",
];

/// The files that a run is asked for.
#[derive(Debug, Clone, Default)]
pub struct Destinations {
    /// A record for each row.
    pub output: Option<PathBuf>,
    /// A line for each event. With `{key}` in it, it names a file for each key.
    pub events: Option<PathBuf>,
    /// The tool that the events are for.
    pub events_format: MarkFormat,
    /// The time budgets.
    pub summary: Option<PathBuf>,
    /// The length of their bins: a time such as `5m`, or a number of rows.
    pub bin: Option<String>,
    /// A page.
    pub report: Option<PathBuf>,
    /// The model.
    pub state: Option<PathBuf>,
}

/// The length of a bin.
#[derive(Debug, Clone, Copy)]
pub(super) enum Bin {
    Seconds(f64),
    Rows(f64),
}

impl Destinations {
    fn named(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let Self { output, events, summary, report, state, .. } = self;
        let all = [
            ("state", state),
            ("output", output),
            ("events", events),
            ("summary", summary),
            ("report", report),
        ];
        all.into_iter().filter_map(|(name, path)| Some((name, path.as_deref()?)))
    }

    /// Whether it asks for anything that is made from the events.
    pub fn has_digests(&self) -> bool {
        self.events.is_some() || self.summary.is_some() || self.report.is_some()
    }

    pub(super) fn has_file_a_key(&self) -> bool {
        self.events.as_ref().is_some_and(|path| path.to_string_lossy().contains(KEY))
    }

    /// The file of one key's events. A key may name folders below the place of `{key}`, and nothing else.
    pub(super) fn events_of(&self, key: &str) -> Option<PathBuf> {
        let part = |part: &str| match part {
            "" => "%00".to_owned(),
            "." | ".." => part.replace('.', "%2E"),
            _ => part
                .replace('\\', "%5C")
                .replace('\0', "%00")
                .replace(':', if cfg!(windows) { "%3A" } else { ":" }),
        };
        let key = Vec::from_iter(key.split('/').map(part)).join("/");
        Some(self.events.as_ref()?.to_string_lossy().replace(KEY, &key).into())
    }

    pub(super) fn bin(&self) -> Result<Option<Bin>> {
        let parse = |text: &String| {
            let rows = || {
                text.trim().parse::<u64>().ok().filter(|&rows| rows > 0).map(|rows| Bin::Rows(rows as f64))
            };
            let refusal =
                format!("must be a time such as 30s, 5min or 1h, or a number of rows, not {text:?}");
            settings::seconds(text).map(Bin::Seconds).or_else(rows).ok_or(Error::Destination("bin", refusal))
        };
        self.bin.as_ref().map(parse).transpose()
    }

    /// Refuses bad options, and a file that would overwrite one of the `inputs` or another result.
    pub fn check<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Path>,
        keys: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        self.bin()?;
        self.check_names()?;
        let mut used: HashSet<_> = inputs.filter_map(|path| destination(path).ok()).collect();
        let of_keys =
            keys.filter(|_| self.has_file_a_key()).filter_map(|key| Some(("events", self.events_of(key)?)));
        for (name, path) in self.named().map(|(name, path)| (name, path.to_owned())).chain(of_keys) {
            // A path that leads nowhere fails when it is opened, with the cause.
            if destination(&path).is_ok_and(|written| !used.insert(written))
                && (path.is_file() || !path.exists())
            {
                return Err(Error::Destination(
                    name,
                    format!("would overwrite {}, which this run uses", path.display()),
                ));
            }
        }
        Ok(())
    }

    fn check_names(&self) -> Result<()> {
        for (name, path) in self.named() {
            let path = path.to_string_lossy();
            let cause = match name {
                "events" if path.ends_with(std::path::is_separator) => {
                    format!("names a file; for one of each key in that folder, give '{path}{KEY}.csv'")
                }
                _ if name != "events" && path.contains(KEY) => {
                    format!("is one file for all keys, so it takes no {KEY}")
                }
                _ => continue,
            };
            return Err(Error::Destination(name, cause));
        }
        Ok(())
    }

    /// Refuses to write events where the next run would take them for marks.
    pub(crate) fn check_apart_from_marks(&self, marks: &Path) -> Result<()> {
        let nearest = |events: &Path| {
            std::path::absolute(events)
                .ok()?
                .ancestors()
                .skip(1)
                .find_map(|folder| folder.canonicalize().ok())
        };
        match self.events.as_deref().and_then(nearest).zip(marks.canonicalize().ok()) {
            Some((events, folder)) if events.starts_with(&folder) => Err(Error::Destination(
                "events",
                format!(
                    "would write into {}, and be taken for marks by the next run; choose another folder",
                    marks.display()
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// Whether a file in a folder of recordings is a result of an earlier run.
pub fn is_result(path: &Path) -> bool {
    let is_table =
        path.extension().is_some_and(|own| ["csv", "tsv", "txt", "jsonl"].iter().any(|name| own == *name));
    let mut start = Vec::new();
    if is_table && path.is_file() {
        _ = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    }
    let start = String::from_utf8_lossy(&start);
    let has = |names: [&str; 2]| names.iter().all(|name| start.contains(name));
    match HEADERS.iter().find(|header| start.starts_with(*header)) {
        Some(&"key,track,") => has(["share", "mean_bout"]),
        Some(&"row,key,") => has(["prediction", "confidence"]),
        header => header.is_some() || start.starts_with('{') && has(["\"key\":", "confidence\":"]),
    }
}
