//! A column of labels or keys, as a code for each row and a text for each code.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyList};

use crate::error::value_error;

#[derive(FromPyObject)]
pub(crate) struct Coded<'py>(PyReadonlyArray1<'py, i32>, Vec<Option<String>>);

/// The text of each of `rows`, or nothing if there is no column.
pub(crate) fn texts<'a>(
    column: &'a Option<Coded<'_>>,
    what: &str,
    rows: usize,
) -> PyResult<Vec<Option<&'a str>>> {
    let Some(Coded(codes, texts)) = column else { return Ok(Vec::new()) };
    let codes = codes.as_slice()?;
    if codes.len() != rows {
        return Err(value_error(format!("expected {rows} {what}, one a row, found {}", codes.len())));
    }
    // Zeroed memory costs nothing until it is written, and most rows have no label.
    let mut all = vec![None; rows];
    for (slot, &code) in all.iter_mut().zip(codes) {
        if let Some(Some(text)) = usize::try_from(code).ok().and_then(|code| texts.get(code)) {
            *slot = Some(text.as_str());
        }
    }
    Ok(all)
}

/// A code for each value, and the distinct values in the order first seen. `None` and NaN get -1.
#[pyfunction]
pub(crate) fn factorise<'py>(
    values: &Bound<'py, PyList>,
) -> PyResult<(Bound<'py, PyArray1<i32>>, Bound<'py, PyList>)> {
    let seen = PyDict::new(values.py());
    let mut codes = Vec::with_capacity(values.len());
    for value in values {
        if value.is_none() || value.cast_exact::<PyFloat>().is_ok_and(|number| number.value().is_nan()) {
            codes.push(-1);
        } else if let Some(code) = seen.get_item(&value)? {
            codes.push(code.extract()?);
        } else {
            codes.push(i32::try_from(seen.len())?);
            seen.set_item(value, seen.len())?;
        }
    }
    Ok((PyArray1::from_vec(values.py(), codes), seen.keys()))
}
