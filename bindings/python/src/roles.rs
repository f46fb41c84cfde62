//! Which columns hold the key and the label, kept in a snapshot where the command line keeps them.

use pyo3::prelude::*;
use starmesh_driver::Models;
use starmesh_io::Checkpoint;

use crate::error::SnapshotError;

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
