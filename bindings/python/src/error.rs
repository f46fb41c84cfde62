//! The library's errors as Python's.

use std::fmt::Display;
use std::io;
use std::path::Path;

use pyo3::create_exception;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use starmesh::Error;

create_exception!(starmesh, SnapshotError, PyValueError, "A snapshot is truncated, damaged, or too new.");

pub(crate) fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Options go by their own names in Python.
pub(crate) fn raise(error: impl Into<starmesh_driver::Error>) -> PyErr {
    match error.into() {
        starmesh_driver::Error::Model(Error::Snapshot(error)) => SnapshotError::new_err(error.to_string()),
        starmesh_driver::Error::Unwritten(path, error) => Python::attach(|py| file_error(py, error, &path)),
        error => value_error(error.worded(str::to_owned)),
    }
}

/// [`raise`] for the refusal of a row, with a column's name for its number.
pub(crate) fn raise_in(error: Error, column_names: &[String]) -> PyErr {
    let Error::BadValue { row, column, .. } = error else { return raise(error) };
    let column = column_names.get(column).map_or(column.to_string(), |name| format!("{name:?}"));
    let cause = error.cause();
    value_error(format_args!("row {row}, column {column}: {cause}; fill it in, or drop the row"))
}

/// The `OSError` that Python's own `open` would raise.
pub(crate) fn file_error(py: Python<'_>, error: io::Error, path: &Path) -> PyErr {
    let Some(number) = error.raw_os_error() else {
        return io::Error::new(error.kind(), format!("{}: {error}", path.display())).into();
    };
    match py.import("os").and_then(|os| os.call_method1("strerror", (number,))) {
        Ok(text) => PyOSError::new_err((number, text.unbind(), path.as_os_str().to_owned())),
        Err(error) => error,
    }
}
