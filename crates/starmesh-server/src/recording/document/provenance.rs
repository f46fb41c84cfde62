//! What a recording belongs to, and what it was made of.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::recording::files::StoredFile;

/// A recording's place in a study. It is stored, so a field may be added only with a default.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    pub study: String,
    pub folder: PathBuf,
    pub key: String,
    pub path: PathBuf,
    /// Its place in the order of the keys.
    pub rank: usize,
    /// False if its file had changed or gone when the study was last opened. Its marks wait for that to come back.
    pub is_present: bool,
}

/// What a table of pictures was made of. It is stored, so its fields never change.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Original {
    /// A folder stays itself as its images change.
    Folder(String),
    /// Another video in the same place has nothing to do with the marks.
    Video { bytes: u64, crc32: u32 },
}

impl Original {
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.canonicalize()?.to_string_lossy().into()));
        }
        StoredFile::sampled(path).map(|StoredFile { bytes, crc32, .. }| Self::Video { bytes, crc32 })
    }

    pub(crate) fn has_gone(&self) -> bool {
        matches!(self, Self::Folder(path) if !Path::new(path).exists())
    }
}
