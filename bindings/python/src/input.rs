//! A batch on its way in, in steps between which Python can act on Ctrl-C.

use numpy::{Element, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::PyResult;
use starmesh::Value;
use starmesh_driver::{Answered, Keys, Models, Rows};

use crate::coded::{Coded, texts};
use crate::error::raise_in;
use crate::steps::StepSize;

/// Shorter steps would cost less than the copy that is kept in case one of them fails.
const LEAST_STEP_A_KEY: usize = 128;

pub(crate) fn rows<'a, T: Element>(
    table: &'a PyReadonlyArray2<'_, T>,
    labels: &'a Option<Coded<'_>>,
    keys: &'a Option<Coded<'_>>,
) -> PyResult<Rows<'a, T>> {
    let (count, width) = (table.shape()[0], table.shape()[1]);
    if width == 0 {
        return Err(raise_in(starmesh::Error::NoColumns, &[]));
    }
    let (labels, keys) = (texts(labels, "labels", count)?, texts(keys, "keys", count)?);
    Ok(Rows { labels, keys: keys.into_iter().flatten().collect(), ..Rows::new(table.as_slice()?, width) })
}

/// Takes the batch whole or, after an error or Ctrl-C, not at all.
pub(crate) fn observe<T: Value>(
    models: &mut Models,
    rows: &Rows<T>,
    step_size: &mut StepSize,
) -> PyResult<Answered> {
    let (least, mut answered) = (least_step(models), Answered::default());
    let before = (rows.len() > step_size.rows().max(least)).then(|| models.clone());
    let outcome = step_size.run(rows.len(), least, |span| {
        let step = models.observe(rows, span, &mut answered);
        step.map_err(|error| raise_in(error, models.template().column_names()))
    });
    if let (Err(_), Some(before)) = (&outcome, before) {
        *models = before;
    }
    outcome.map(|()| answered)
}

pub(crate) fn predict<T: Value>(models: &Models, rows: &Rows<T>) -> PyResult<Answered> {
    let least = if models.predictions_follow_on() { rows.len() } else { least_step(models) };
    let mut answered = Answered::default();
    StepSize::default().run(rows.len(), least, |span| {
        let step = models.predict(rows, span, &mut answered);
        step.map_err(|error| raise_in(error, models.template().column_names()))
    })?;
    Ok(answered)
}

fn least_step(models: &Models) -> usize {
    if models.keys() == Keys::None { 0 } else { LEAST_STEP_A_KEY * models.iter().len() }
}
