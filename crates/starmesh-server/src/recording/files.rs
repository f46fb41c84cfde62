//! The files that a recording is read from, and what tells that they are unchanged.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::store::is_damage;

/// The folder that has them, in the recording's own.
pub(super) const FILES: &str = "files";
/// The bytes at each end by which a file outside the store is told.
const SAMPLED: u64 = 1 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    pub name: String,
    pub bytes: u64,
    pub crc32: u32,
}

impl StoredFile {
    pub(super) fn empty(name: &str) -> Self {
        Self { name: name.into(), bytes: 0, crc32: 0 }
    }

    /// For a file that may be too long to read through: its length, and the checksum of its ends.
    pub(super) fn sampled(path: &Path) -> io::Result<Self> {
        let (mut file, mut ends) = (File::open(path)?, Vec::new());
        let bytes = file.metadata()?.len();
        for start in [0, bytes.saturating_sub(SAMPLED)] {
            file.seek(SeekFrom::Start(start))?;
            (&mut file).take(SAMPLED).read_to_end(&mut ends)?;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, bytes, crc32: crc32fast::hash(&ends) })
    }

    /// What has become of the file at `path` since it was [sampled](Self::sampled), if anything has.
    pub(super) fn change_at(&self, path: &Path) -> Option<String> {
        match Self::sampled(path) {
            Ok(found) => (found != *self).then(|| "has changed since it was opened".into()),
            Err(error) => Some(format!("cannot be opened ({error})")),
        }
    }

    /// Counts `bytes` as its next.
    pub(super) fn note(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        (self.bytes, self.crc32) = (self.bytes + bytes.len() as u64, hasher.finalize());
    }

    /// How the copy in `folder` differs from the file that was stored, if it does.
    pub(super) fn damage(&self, folder: &Path) -> io::Result<Option<String>> {
        let measure = || {
            let file = File::open(folder.join(FILES).join(&self.name))?;
            let (mut file, mut found) = (BufReader::with_capacity(1 << 20, file), Self::empty(&self.name));
            while let chunk @ [_, ..] = file.fill_buf()? {
                found.note(chunk);
                let length = chunk.len();
                file.consume(length);
            }
            io::Result::Ok(found)
        };
        Ok(match measure() {
            Ok(found) if found == *self => None,
            Ok(found) if found.bytes == self.bytes => Some("its checksum is wrong".into()),
            Ok(found) => Some(format!("it has {} bytes, and had {}", found.bytes, self.bytes)),
            Err(error) if is_damage(&error) => Some(error.to_string()),
            Err(error) => return Err(error),
        })
    }
}

/// A file's name, if it cannot lead out of its folder. It is kept since it tells the format.
pub(super) fn plain_name(name: &str) -> Result<&str> {
    let is_plain = Path::new(name).file_name().is_some_and(|last| last == name)
        && name.len() <= limits::FILE_NAME_BYTES
        && !name.contains(|letter: char| letter.is_control() || letter == '\\');
    is_plain.then_some(name).ok_or_else(|| {
        let most = limits::FILE_NAME_BYTES;
        Refusal::invalid(format_args!(
            "a file's name has 1 to {most} bytes, and no folder or control character"
        ))
    })
}

/// A WFDB record is read through its header.
pub(super) fn is_read_first(name: &str) -> bool {
    name.to_lowercase().ends_with(".hea")
}

/// Makes the names in these folders durable, on the systems that can open a folder.
pub(super) fn sync(folders: &[&Path]) {
    folders.iter().for_each(|folder| _ = File::open(folder).and_then(|folder| folder.sync_all()));
}
