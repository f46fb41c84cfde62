//! Rows as Python hands them over.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

/// One row, from a list, a tuple or a contiguous array of floats. Anything else is a `TypeError`,
/// even their subclasses: a named tuple has names to match, and a masked array has gaps.
pub(crate) struct Row(pub(crate) Vec<f64>);

impl<'py> FromPyObject<'_, 'py> for Row {
    type Error = PyErr;

    fn extract(row: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        fn numbers<'py>(items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>) -> PyResult<Vec<f64>> {
            let mut values = Vec::with_capacity(items.len());
            for item in items {
                values.push(item.extract()?);
            }
            Ok(values)
        }
        Ok(Self(if let Ok(list) = row.cast::<PyList>() {
            numbers(list.iter())?
        } else if let Ok(tuple) = row.cast_exact::<PyTuple>() {
            numbers(tuple.iter())?
        } else if let Ok(array) = row.cast_exact::<PyArray1<f64>>() {
            array.to_vec()?
        } else {
            row.cast_exact::<PyArray1<f32>>()?.to_vec()?.into_iter().map(f64::from).collect()
        }))
    }
}

/// Many rows, borrowed from an array in C order.
#[derive(FromPyObject)]
pub(crate) enum Table<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// Evaluates `$body` with the array of a [`Table`], whichever its precision.
macro_rules! with_table {
    ($table:expr, $array:ident => $body:expr) => {
        match $table {
            Table::Double($array) => $body,
            Table::Single($array) => $body,
        }
    };
}
pub(crate) use with_table;

/// What a state from the command or the server takes off the features that began without a value.
pub(crate) struct Shifts(pub(crate) Vec<(usize, f64)>);

impl Shifts {
    pub(crate) fn apply(&self, row: &mut [f64]) {
        for &(feature, shift) in &self.0 {
            row.get_mut(feature).into_iter().for_each(|value| *value -= shift);
        }
    }

    pub(crate) fn apply_to_all<'py>(&self, table: Table<'py>) -> PyResult<Table<'py>> {
        if self.0.is_empty() {
            return Ok(table);
        }
        let copy = with_table!(&table, array => array.call_method1("astype", ("float64",))?);
        let copy = copy.cast_into::<PyArray2<f64>>()?;
        let width = copy.shape()[1].max(1);
        copy.readwrite().as_slice_mut()?.chunks_mut(width).for_each(|row| self.apply(row));
        Ok(Table::Double(copy.readonly()))
    }
}
