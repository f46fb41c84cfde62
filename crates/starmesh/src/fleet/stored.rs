//! A fleet to and from its snapshot.

use std::io::{self, Seek, Write};

use serde::{Serialize, Serializer};

use super::Fleet;
use super::sharing::{Sharing, StoredSharing, StoredSharing1};
use crate::snapshot::Container;
use crate::{Model, Result, SnapshotError};

/// Allocators map a buffer this large on its own, and give it back whole. One that grew among the
/// models of many keys would leave holes of several times its size in the heap.
const MAPPED_BYTES: usize = 64 << 20;
const MANY_KEYS: usize = 1000;

/// Saves one key at a time, so that a fleet's state is not held a third time while it is written.
struct Keyed<'a>(&'a Fleet);

impl Serialize for Keyed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|(key, model)| (key, model.save_as_key())))
    }
}

impl Fleet {
    /// The whole state, of every key.
    pub fn to_bytes(&self) -> Vec<u8> {
        let room = if self.models.len() >= MANY_KEYS { MAPPED_BYTES } else { 0 };
        self.container().write_over(Vec::with_capacity(room))
    }

    /// Writes what [`to_bytes`](Self::to_bytes) gives into an empty file, holding one key's state at a time.
    pub fn write_to(&self, file: impl Write + Seek) -> io::Result<()> {
        self.container().write_to(file)
    }

    fn container(&self) -> Container<Keyed<'_>> {
        let mut model = self.template.save();
        if let Some(Sharing { latest, labels_of }) = self.sharing.clone() {
            model.put(&StoredSharing { latest, labels_of });
        }
        Container { model, keyed: Some(Keyed(self)) }
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Container { mut model, keyed } = Container::from_bytes(bytes)?;
        let sharing = model
            .take_converted::<StoredSharing1, _>()?
            .map(|StoredSharing { latest, labels_of }| Sharing { latest, labels_of });
        let keyed = keyed.ok_or(SnapshotError::NotKeyed)?.into_iter();
        let template = Model::restore(model, None)?;
        let models = keyed.map(|(key, sections)| Ok((key, Model::restore(sections, Some(&template))?)));
        let models = models.collect::<Result<_>>()?;
        let fleet = Self { template, models, sharing, threads: 1 };
        let fits = |model: &Model| {
            model.width() == fleet.template.width()
                && model.config() == fleet.template.config()
                && (!fleet.shares_labels() || fleet.template.classes().starts_with(model.classes()))
        };
        let latest = fleet.sharing.as_ref().and_then(|sharing| sharing.latest);
        if !fleet.models.values().all(fits) || latest.is_some_and(|index| index >= fleet.models.len()) {
            return Err(SnapshotError::Invalid { section: "keys" }.into());
        }
        Ok(fleet)
    }
}
