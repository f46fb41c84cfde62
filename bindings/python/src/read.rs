//! Files read whole, by the command line's readers.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use starmesh_io::{Batch, Input, Options, Source};

use crate::error::value_error;

/// What `starmesh.read` makes a `Table` of.
#[derive(IntoPyObject)]
pub(crate) struct Contents<'py> {
    values: Bound<'py, PyArray1<f64>>,
    width: usize,
    names: Option<Vec<String>>,
    labels: Vec<Option<String>>,
    passed: Vec<(String, Vec<String>)>,
    key: Option<String>,
    ranges: bool,
    rate: Option<f64>,
    sound_rate: Option<f64>,
    notices: Vec<String>,
}

/// Rows that have no features are left out, as the notices say.
#[pyfunction]
pub(crate) fn read(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    settings: Vec<(String, String)>,
) -> PyResult<Contents<'_>> {
    let raise = |error: starmesh_io::Error| value_error(error.message().worded(str::to_owned));
    let mut options = Options::default();
    options.fully_labelled = true;
    settings.iter().try_for_each(|(name, value)| options.set(name, value)).map_err(raise)?;
    let open = || Source::open(paths.iter().map(Input::path).collect(), &options, None);
    let mut source = py.detach(open).map_err(raise)?;
    let mut passed: Vec<_> =
        source.stream().passed_columns().map(|name| (name.to_owned(), Vec::new())).collect();
    let (mut batch, mut values, mut labels) = (Batch::default(), Vec::new(), Vec::new());
    while py.detach(|| source.read(&mut batch)).map_err(raise)? {
        py.check_signals()?;
        values.extend(batch.values());
        for row in batch.usable_rows() {
            labels.push(row.label().map(str::to_owned));
            passed.iter_mut().zip(row.passed()).for_each(|((_, cells), cell)| cells.push(cell.to_owned()));
        }
    }
    let stream = source.stream_mut();
    for (feature, shift) in stream.checkpoint().shifts() {
        values.iter_mut().skip(feature).step_by(stream.width()).for_each(|value: &mut f64| *value += shift);
    }
    let notices = stream.take_notices().into_iter().filter(|notice| !notice.is_routine());
    Ok(Contents {
        values: values.into_pyarray(py),
        width: stream.width(),
        names: stream.feature_names(),
        labels,
        passed,
        key: stream.checkpoint().key_column().map(str::to_owned),
        ranges: stream.labels_are_ranges(),
        rate: stream.rate(),
        sound_rate: stream.sound_rate(),
        notices: notices.map(|notice| notice.worded(str::to_owned)).collect(),
    })
}
