//! The events, the summary and the report of finished inputs, written as they come.

mod destinations;
mod digest;
mod events;

use std::io::Write;
use std::path::{Path, PathBuf};

use destinations::Bin;
pub use destinations::{Destinations, is_result};
pub use digest::Digest;
use events::EventFiles;
pub use events::check_format;
use starmesh::same_class;
use starmesh_io::MarkFormat;

use crate::error::{Misfit, unwritten};
use crate::{Bout, Budget, Draft, Error, Ethogram, Origin, Report, Reporting, Result, Unit};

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

/// What one track's results have.
#[derive(Clone)]
pub struct Track {
    /// Nothing, if it is the only one.
    pub name: Option<String>,
    /// All that its answers may have.
    pub classes: Vec<String>,
    /// Which of its events are reported.
    pub reporting: Reporting,
}

impl Track {
    /// The names of several tracks, or none for one.
    pub fn names(tracks: &[Self]) -> Vec<String> {
        tracks.iter().filter_map(|track| track.name.clone()).collect()
    }

    fn report(&self, title: &str) -> Report {
        let place = |name| self.classes.iter().position(|class| same_class(class, name));
        Report::new(title, &self.classes, self.reporting.background().and_then(place))
    }
}

/// The open files of a run. None has its name before it is whole.
pub struct Results {
    tracks: Vec<Track>,
    unit: Unit,
    bin: Option<Bin>,
    /// The format of the events, and whether several keys share their file.
    format: (MarkFormat, bool),
    events: Option<EventFiles>,
    summary: Option<(PathBuf, Draft)>,
    report: Option<(PathBuf, Draft, Vec<Report>)>,
}

impl Results {
    /// For inputs that are `like` this one. Their keys, if there are several, are in a `key_column`.
    pub fn open(
        to: &Destinations,
        title: &str,
        like: &Origin,
        key_column: Option<&str>,
        tracks: &[Track],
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
            Budget::write_header(out, unit, tracks.len() > 1, bin.is_some()).map_err(unwritten(path))?;
        }
        let report = to.report.as_deref().map(draft).transpose()?;
        let report =
            report.map(|(path, out)| (path, out, tracks.iter().map(|track| track.report(title)).collect()));
        let events = EventFiles::open(to, key_column, tracks)?;
        Ok(Self { tracks: tracks.into(), unit, bin, format, events, summary, report })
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

    /// Adds the next input, with a digest for each track.
    pub fn add(&mut self, digests: &[&Digest]) -> Result<()> {
        for (number, (track, digest)) in self.tracks.iter().zip(digests).enumerate() {
            for ethogram in &digest.ethograms {
                let budgets =
                    self.summary.as_ref().map(|_| self.budgets(ethogram, track, digest.origin.rate));
                if let Some(((path, out), budgets)) = self.summary.as_mut().zip(budgets.transpose()?) {
                    let (key, name, has_bins) = (&ethogram.key, track.name.as_deref(), self.bin.is_some());
                    let write = |budget: &Budget| budget.write(out, key, name, &track.classes, has_bins);
                    budgets.iter().try_for_each(write).map_err(unwritten(path))?;
                }
                let report = self.report.as_mut().map(|(.., reports)| &mut reports[number]);
                report.into_iter().for_each(|report| report.add(ethogram, digest.likeness.clone()));
            }
        }
        self.events.iter_mut().try_for_each(|events| events.add(digests))
    }

    /// The lines of the summary for one recording, which has this rate.
    pub fn budgets(&self, ethogram: &Ethogram, track: &Track, rate: Option<f64>) -> Result<Vec<Budget>> {
        let in_rows = (self.unit != ethogram.unit).then(|| in_rows(ethogram));
        let rate = rate.filter(|_| self.unit == Unit::Seconds).unwrap_or(1.0);
        let bin = self.bin.map(|bin| match bin {
            Bin::Seconds(seconds) => seconds,
            Bin::Rows(rows) => rows / rate,
        });
        let budgets = in_rows.as_ref().unwrap_or(ethogram).budgets(track.classes.len(), bin);
        budgets.map_err(|refusal| {
            Error::Destination("bin", format!("is too short for {}: {refusal}", ethogram.key))
        })
    }

    /// Notes an input that could not be labelled.
    pub fn add_failure(&mut self, key: &str, cause: &str) {
        self.report
            .iter_mut()
            .flat_map(|(.., reports)| reports)
            .for_each(|report| report.add_failure(key, cause));
    }

    /// Gives the files their names.
    pub fn finish(self) -> Result<()> {
        self.events.map(EventFiles::finish).transpose()?;
        self.summary.map(|(path, out)| out.finish().map_err(unwritten(&path))).transpose()?;
        let Some((path, mut out, reports)) = self.report else { return Ok(()) };
        let page = match &reports[..] {
            [only] => only.to_html(),
            _ => Report::of_tracks(&Vec::from_iter(
                self.tracks.iter().filter_map(|track| track.name.as_deref()).zip(&reports),
            )),
        };
        out.write_all(page.as_bytes()).and_then(|()| out.finish()).map_err(unwritten(&path))
    }
}
