//! Labels a finished table.

use pyo3::prelude::*;
use starmesh::Propagator;
use starmesh_driver::{Keys, Rows};

use crate::batch::Batch;
use crate::coded::Coded;
use crate::error::{raise, raise_in};
use crate::input;
use crate::options::{self, OptionTexts};
use crate::row::{Table, with_table};
use crate::tidy::Tidier;

/// The Python half passes this as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    options: OptionTexts,
    solver: Option<String>,
    priors: Vec<(String, f64)>,
    rate: Option<f64>,
    sound_rate: Option<f64>,
    ranges: bool,
    background: Option<String>,
    threads: usize,
    share_labels: bool,
    column_names: Vec<String>,
}

/// The answers, and the warnings.
#[pyfunction]
pub(crate) fn propagate(
    py: Python<'_>,
    rows: Table<'_>,
    labels: Option<Coded<'_>>,
    keys: Option<Coded<'_>>,
    settings: Settings,
) -> PyResult<(Batch, Vec<String>)> {
    let Settings {
        options,
        solver,
        priors,
        rate,
        sound_rate,
        ranges,
        background,
        threads,
        share_labels,
        column_names,
    } = settings;
    let solver = solver.map(|name| name.parse()).transpose().map_err(raise)?.unwrap_or_default();
    let propagator =
        Propagator::new(&options::parse(&options)?.at_rate(rate).map_err(raise)?).map_err(raise)?;
    let propagator = propagator.solver(solver).priors(priors).threads(threads);
    let propagator = starmesh_driver::describe_input(propagator, &column_names, sound_rate);
    let propagator = background.as_deref().into_iter().fold(propagator, Propagator::background);
    let division = Keys::new(keys.is_some(), share_labels).map_err(raise)?;
    let done = with_table!(&Tidier::new(sound_rate.is_some()).table(rows)?, table => {
        let rows = Rows { labels_are_ranges: ranges, ..input::rows(table, &labels, &keys)? };
        py.detach(|| starmesh_driver::propagate(propagator, &rows, division))
    });
    let answered = done.map_err(|error| raise_in(error, &column_names))?;
    let warnings = answered.warnings().iter().map(ToString::to_string).collect();
    Ok((Batch::pooled(answered, &[]), warnings))
}
