//! The file of `--state`.

use std::path::Path;
use std::{fs, io};

use starmesh_driver::{Models, StateFile};
use starmesh_io::Checkpoint;

use crate::failure::{Failure, Result};

pub(crate) fn load(path: &Path) -> Result<(Models, Checkpoint)> {
    let bytes = fs::read(path).map_err(|error| Failure::in_file(path, error))?;
    let models = Models::from_bytes(&bytes).map_err(|error| Failure::in_file(path, error))?;
    let checkpoint = models.checkpoint().map_err(|error| Failure::in_file(path, error))?;
    Ok((models, checkpoint))
}

/// Fails if the file could not be saved to, or another run has it.
pub(crate) fn claim(path: &Path) -> Result<StateFile> {
    StateFile::new(path).map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock => Failure::in_file(path, error),
        _ => unsaved(path, &error),
    })
}

pub(crate) fn save(file: &StateFile, models: &mut Models, checkpoint: &Checkpoint) -> Result {
    models.set_checkpoint(checkpoint.to_bytes());
    file.save(&models.to_bytes()).map_err(|error| unsaved(file.path(), &error))
}

pub(crate) fn unsaved(path: &Path, error: &io::Error) -> Failure {
    Failure::in_file(path, format_args!("cannot save the state: {error}"))
}
