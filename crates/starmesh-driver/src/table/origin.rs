//! What a finished table was read from.

use std::path::{Path, PathBuf};

use starmesh_io::{Checkpoint, Stream};

use crate::Unit;

/// A table's file, columns and clock.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// What its rows go by, if they have no keys of their own.
    pub key: String,
    /// Its file, if it is one.
    pub path: Option<PathBuf>,
    /// Its columns and its clock.
    pub stream: Checkpoint,
    /// The names of its passed-through columns.
    pub passed: Vec<String>,
    /// Its rows in a second.
    pub rate: Option<f64>,
    pub(crate) sound_rate: Option<f64>,
    /// Whether its time starts again on the way.
    pub(crate) starts_again: bool,
}

impl Origin {
    /// What a stream has shown so far.
    pub fn new(key: &str, path: Option<&Path>, stream: &Stream) -> Self {
        Self {
            key: key.into(),
            path: path.map(Path::to_owned),
            stream: stream.checkpoint().clone(),
            passed: stream.passed_columns().map(str::to_owned).collect(),
            rate: stream.rate().filter(|rate| rate.is_normal() && *rate > 0.0),
            sound_rate: stream.sound_rate(),
            starts_again: stream.time_starts_again(),
        }
    }

    /// What its lengths are counted in.
    pub fn unit(&self) -> Unit {
        if self.rate.is_some() { Unit::Seconds } else { Unit::Rows }
    }
}
