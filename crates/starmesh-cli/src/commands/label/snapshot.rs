//! A state that is kept in case it has to be saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};

use starmesh_driver::{Models, StateFile};

/// After a snapshot of this size, the next goes to disk.
const LARGE: usize = 16 << 20;

pub(super) enum Snapshot {
    Held(Vec<u8>),
    /// In a file without a name, of this many bytes.
    Spilled(File, usize),
}

impl Snapshot {
    /// Takes the place of the last one. If the disk has no room, memory serves, and the save reports it.
    pub(super) fn renew(&mut self, models: &Models, beside: &StateFile) {
        let spill = || -> io::Result<Self> {
            let file = tempfile::tempfile_in(beside.folder())?;
            models.write_to(&file)?;
            let len = file.metadata()?.len() as usize;
            Ok(Self::Spilled(file, len))
        };
        let is_large = self.len() >= LARGE;
        // Two snapshots of a large fleet should not be in memory at once.
        *self = Self::Held(Vec::new());
        *self = is_large.then(spill).and_then(Result::ok).unwrap_or_else(|| Self::Held(models.to_bytes()));
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::Spilled(_, len) => *len,
        }
    }

    pub(super) fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Held(bytes) => Ok(bytes.into()),
            Self::Spilled(file, len) => {
                let mut bytes = Vec::with_capacity(*len);
                rewound(file)?.read_to_end(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    pub(super) fn save(&self, state: &StateFile) -> io::Result<()> {
        match self {
            Self::Held(bytes) => state.save(bytes),
            Self::Spilled(file, _) => state.save_from(rewound(file)?),
        }
    }
}

fn rewound(mut file: &File) -> io::Result<&File> {
    file.rewind().map(|()| file)
}
