//! How large a model can grow, for services that take options and snapshots from others.

use super::Model;
use crate::limits::{LEDGER_LABELS, MAX_CLASS_BYTES, MAX_CLASSES};
use crate::novelty::states::States;
use crate::snapshot::Container;
use crate::{Config, Error, Result, SnapshotError, pipeline};

/// A label in the ledger, with its times but without its points.
const LABEL_BYTES: usize = 320;

impl Config {
    /// A generous estimate of the most bytes that a model with these options holds, however long its
    /// stream and however many its classes, if a row has this many `columns`.
    pub fn memory_bound(&self, columns: usize) -> usize {
        let names_and_labels = 2 * MAX_CLASSES * MAX_CLASS_BYTES + LEDGER_LABELS * LABEL_BYTES;
        let states = self.unknown().map_or(0, |_| States::MOST_BYTES);
        (pipeline::memory_bound(self, columns, MAX_CLASSES) as usize)
            .saturating_add(names_and_labels + states)
    }
}

impl Model {
    /// [`from_bytes`](Self::from_bytes) for a snapshot that is not trusted. One whose
    /// [memory bound](Config::memory_bound) is over `limit` is refused before that memory is taken.
    pub fn from_bytes_within(bytes: &[u8], limit: usize) -> Result<Self> {
        let Container { model: mut sections, keyed: None } = Container::from_bytes(bytes)? else {
            return Err(SnapshotError::Keyed.into());
        };
        let (config, columns) = Self::stored_shape(&mut sections)?;
        if config.memory_bound(columns.unwrap_or(1)) > limit {
            return Err(Error::TooLarge { what: "bytes of memory for these options and columns", limit });
        }
        Self::from_bytes(bytes)
    }
}
