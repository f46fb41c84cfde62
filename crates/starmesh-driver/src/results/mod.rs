//! The events, the summary and the report of finished inputs, written as they come.

mod destinations;
mod digest;
mod events;

use std::io::Write;
use std::path::{Path, PathBuf};

use starmesh::same_class;
use starmesh_io::MarkFormat;

pub use destinations::{Destinations, is_result};
pub use digest::{Digest, Found, Origin};
pub use events::check_format;

use crate::error::{Misfit, unwritten};
use crate::{Bout, Budget, Draft, Error, Ethogram, Report, Reporting, Result, Unit};
use destinations::Bin;
use events::EventFiles;

/// What a page about these inputs is called.
pub fn title(inputs: &[PathBuf]) -> String {
    let name = |path: &PathBuf| {
        let whole = std::path::absolute(path).unwrap_or_default();
        whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    };
    match inputs {
        [] => "Standard input".into(),
        [only] => name(only),
        [first, .., last] => format!("{} to {}", name(first), name(last)),
    }
}

/// The same bouts, with their times forgotten.
fn in_rows(ethogram: &Ethogram) -> Ethogram {
    let untimed = |bout: &Bout| Bout { span: bout.rows.start as f64..bout.rows.end as f64, ..bout.clone() };
    let bouts: Vec<_> = ethogram.bouts.iter().map(untimed).collect();
    let length = bouts.last().map_or(0.0, |bout| bout.span.end);
    Ethogram { key: ethogram.key.clone(), unit: Unit::Rows, length, bouts }
}

/// The open files of a run. None has its name before it is whole.
pub struct Results {
    classes: Vec<String>,
    unit: Unit,
    bin: Option<Bin>,
    /// The format of the events, and whether several keys share their file.
    format: (MarkFormat, bool),
    events: Option<EventFiles>,
    summary: Option<(PathBuf, Draft)>,
    report: Option<(PathBuf, Draft, Report)>,
}

impl Results {
    /// For inputs that are `like` this one. Their keys, if there are several, are in a `key_column`.
    pub fn open(
        to: &Destinations,
        title: &str,
        like: &Origin,
        key_column: Option<&str>,
        classes: &[String],
        reporting: &Reporting,
    ) -> Result<Self> {
        let format = (to.events_format, key_column.is_some() && !to.has_file_a_key());
        let (unit, bin) = (like.unit(), to.bin()?);
        check_format(format.0, like, format.1)?;
        if matches!(bin, Some(Bin::Seconds(_))) && unit == Unit::Rows {
            return Err(Misfit::NoRate("bin").into());
        }
        let draft =
            |path: &Path| Draft::new(path).map(|draft| (path.to_owned(), draft)).map_err(unwritten(path));
        let mut summary = to.summary.as_deref().map(draft).transpose()?;
        if let Some((path, out)) = &mut summary {
            Budget::write_header(out, unit, bin.is_some()).map_err(unwritten(path))?;
        }
        let background =
            reporting.background().and_then(|name| classes.iter().position(|class| same_class(class, name)));
        let report = to.report.as_deref().map(draft).transpose()?;
        let report = report.map(|(path, out)| (path, out, Report::new(title, classes, background)));
        let events = EventFiles::open(to, key_column, reporting.gives_reasons())?;
        Ok(Self { classes: classes.into(), unit, bin, format, events, summary, report })
    }

    /// What to say of a bin that counts rows, where it could be taken to count seconds.
    pub fn doubt_of_bin(&self) -> Option<String> {
        let Some(Bin::Rows(rows)) = self.bin.filter(|_| self.unit == Unit::Seconds) else { return None };
        Some(format!("a bin is {rows} rows; for seconds, write {rows}s"))
    }

    /// Refuses an input whose results would not fit beside the others'.
    pub fn check(&self, digest: &Digest) -> Result<()> {
        check_format(self.format.0, &digest.origin, self.format.1)?;
        if self.summary.is_some() && self.unit == Unit::Seconds && digest.origin.unit() == Unit::Rows {
            return Err(Misfit::NoSeconds("summary").into());
        }
        Ok(())
    }

    /// Adds the next input.
    pub fn add(&mut self, digest: &Digest) -> Result<()> {
        for ethogram in &digest.ethograms {
            if self.summary.is_some() {
                let budgets = self.budgets(ethogram, digest.origin.rate)?;
                if let Some((path, out)) = &mut self.summary {
                    let write =
                        |budget: &Budget| budget.write(out, &ethogram.key, &self.classes, self.bin.is_some());
                    budgets.iter().try_for_each(write).map_err(unwritten(path))?;
                }
            }
            self.report.iter_mut().for_each(|(.., report)| report.add(ethogram, digest.likeness.clone()));
        }
        self.events.iter_mut().try_for_each(|events| events.add(digest))
    }

    /// The lines of the summary for one recording, which has this rate.
    pub fn budgets(&self, ethogram: &Ethogram, rate: Option<f64>) -> Result<Vec<Budget>> {
        let in_rows = (self.unit != ethogram.unit).then(|| in_rows(ethogram));
        let rate = rate.filter(|_| self.unit == Unit::Seconds).unwrap_or(1.0);
        let bin = self.bin.map(|bin| match bin {
            Bin::Seconds(seconds) => seconds,
            Bin::Rows(rows) => rows / rate,
        });
        let budgets = in_rows.as_ref().unwrap_or(ethogram).budgets(self.classes.len(), bin);
        budgets.map_err(|refusal| {
            Error::Destination("bin", format!("is too short for {}: {refusal}", ethogram.key))
        })
    }

    /// Notes an input that could not be labelled.
    pub fn add_failure(&mut self, key: &str, cause: &str) {
        self.report.iter_mut().for_each(|(.., report)| report.add_failure(key, cause));
    }

    /// Gives the files their names.
    pub fn finish(self) -> Result<()> {
        self.events.map(EventFiles::finish).transpose()?;
        self.summary.map(|(path, out)| out.finish().map_err(unwritten(&path))).transpose()?;
        let Some((path, mut out, report)) = self.report else { return Ok(()) };
        out.write_all(report.to_html().as_bytes()).and_then(|()| out.finish()).map_err(unwritten(&path))
    }
}
