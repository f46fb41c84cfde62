//! Which column is which. A snapshot keeps that where the command line does.

use pyo3::prelude::*;
use starmesh_driver::{Columns, Models};
use starmesh_io::{Checkpoint, Content, Options};

use crate::error::{SnapshotError, raise};

/// The features, the column of times, and the columns that are left out for holding text.
///
/// Each of `columns` comes with whether it holds numbers, or with `None` if it holds times.
#[pyfunction]
pub(crate) fn choose_columns(
    columns: Vec<(String, Option<bool>)>,
    label: Option<String>,
    features: Vec<String>,
    ignore: Vec<String>,
) -> PyResult<(Vec<String>, Option<String>, Vec<String>)> {
    let content = |holds_numbers| match holds_numbers {
        Some(true) => Content::Numbers,
        Some(false) => Content::Text,
        None => Content::Times,
    };
    let columns = columns.into_iter().map(|(name, holds_numbers)| (name, content(holds_numbers))).collect();
    let mut options = Options::default();
    (options.label_column, options.features, options.ignore) = (label, features, ignore);
    let Columns { features, time, texts } = Columns::new(columns, options).map_err(raise)?;
    Ok((features, time, texts))
}

#[pyfunction]
pub(crate) fn label_column(names: Vec<String>, wanted: Option<String>) -> Option<usize> {
    starmesh_driver::label_column(&names, wanted)
}

/// The key column, the label column, and the further labels that mean "no class".
#[derive(FromPyObject, IntoPyObject)]
pub(crate) struct Roles(Option<String>, Option<String>, Vec<String>);

impl Roles {
    pub(crate) fn of(models: &Models) -> PyResult<Self> {
        let saved = checkpoint(models)?;
        Ok(Self(
            saved.key_column().map(Into::into),
            saved.label_column().map(Into::into),
            saved.unlabelled().into(),
        ))
    }

    pub(crate) fn save(&self, models: &mut Models) -> PyResult<()> {
        let (model, saved) = (models.template(), checkpoint(models)?);
        let has_features = saved.describe_columns().is_some();
        let saved = if has_features { saved } else { Checkpoint::of_features(model.column_names()) };
        let bytes = saved.with_roles(self.0.as_deref(), self.1.as_deref(), &self.2).to_bytes();
        models.set_checkpoint(bytes);
        Ok(())
    }
}

fn checkpoint(models: &Models) -> PyResult<Checkpoint> {
    models.checkpoint().map_err(|error| SnapshotError::new_err(error.to_string()))
}
