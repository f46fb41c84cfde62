//! What the caller has said of a study.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::prelude::*;
use starmesh_driver::{Destinations, Plan};

use crate::error::{raise, value_error};
use crate::options::{self, OptionTexts};

/// The Python half passes this as a dataclass.
#[derive(FromPyObject)]
pub(super) struct Request {
    reading: Vec<(String, String)>,
    labels: Option<PathBuf>,
    ranges: bool,
    options: OptionTexts,
    solver: Option<String>,
    priors: Vec<(String, f64)>,
    threads: Option<NonZeroUsize>,
    events: Option<PathBuf>,
    events_format: Option<String>,
    summary: Option<PathBuf>,
    bin: Option<String>,
    report: Option<PathBuf>,
}

impl Request {
    pub(super) fn plan(&self) -> PyResult<Plan> {
        let mut reading = starmesh_io::Options::default();
        self.reading.iter().try_for_each(|(name, value)| reading.set(name, value)).map_err(raise)?;
        (reading.labels, reading.ranges) = (self.labels.clone(), self.ranges);
        (reading.windowed, reading.threads) = (true, self.threads);
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        Ok(Plan {
            missing: self.reading.iter().any(|(name, _)| name == "missing").then_some(reading.missing),
            reading,
            settings: options::parse(&self.options)?,
            solver: self.solver.as_deref().map(str::parse).transpose().map_err(raise)?,
            priors: self.priors.clone(),
            threads: threads.map_or(1, NonZeroUsize::get),
        })
    }

    pub(super) fn destinations(&self) -> PyResult<Destinations> {
        let format = self.events_format.as_deref().map(str::parse).transpose();
        let format = format.map_err(|cause| value_error(format_args!("events_format: {cause}")))?;
        Ok(Destinations {
            events: self.events.clone(),
            events_format: format.unwrap_or_default(),
            summary: self.summary.clone(),
            bin: self.bin.clone(),
            report: self.report.clone(),
            ..Destinations::default()
        })
    }
}
