//! Does to Python's rows what a reader does to a file's.

use numpy::{PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use starmesh_driver::Models;
use starmesh_io::Sentinels;

use crate::row::{Table, with_table};

#[derive(Clone, Default)]
pub(crate) struct Tidier {
    /// What a state from the command or the server takes off the features that began without a value.
    shifts: Vec<(usize, f64)>,
    /// Sound has none.
    sentinels: Option<Sentinels>,
}

impl Tidier {
    pub(crate) fn new(is_sound: bool) -> Self {
        Self { shifts: Vec::new(), sentinels: (!is_sound).then(Sentinels::default) }
    }

    pub(crate) fn of(models: &Models) -> Self {
        let shifts = models.checkpoint().map(|saved| saved.shifts().collect()).unwrap_or_default();
        Self { shifts, ..Self::new(models.template().sound_rate().is_some()) }
    }

    pub(crate) fn row(&mut self, row: &mut [f64]) {
        if self.is_dropout(row) {
            row.fill(f64::NAN);
        }
        for &(feature, shift) in &self.shifts {
            row.get_mut(feature).into_iter().for_each(|value| *value -= shift);
        }
    }

    /// The table, or a copy if anything must change.
    pub(crate) fn table<'py>(&mut self, table: Table<'py>) -> PyResult<Table<'py>> {
        let mut trial = self.clone();
        let is_tidy = with_table!(&table, array => {
            !array.as_slice()?.chunks(array.shape()[1].max(1)).any(|row| trial.is_dropout(row))
        });
        if is_tidy && self.shifts.is_empty() {
            *self = trial;
            return Ok(table);
        }
        let copy = with_table!(&table, array => array.call_method1("astype", ("float64",))?);
        let copy = copy.cast_into::<PyArray2<f64>>()?;
        let width = copy.shape()[1].max(1);
        copy.readwrite().as_slice_mut()?.chunks_mut(width).for_each(|row| self.row(row));
        Ok(Table::Double(copy.readonly()))
    }

    fn is_dropout<T: Copy + Into<f64>>(&mut self, row: &[T]) -> bool {
        self.sentinels.as_mut().is_some_and(|own| own.is_dropout(row.iter().map(|&value| value.into())))
    }
}
