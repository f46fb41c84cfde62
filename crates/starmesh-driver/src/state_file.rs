//! Snapshots on disk.
//!
//! Beside a state `NAME`, `.NAME.lock` exists while it is in use and `.NAME.draft` while it is being saved.
//! The system holds the locks, so they end with the process, and the next user clears what a kill left.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::draft::{Draft, beside, destination, is_named, open_locked};

/// A file that is replaced whole or not at all.
#[derive(Debug)]
pub struct StateFile {
    path: PathBuf,
    lock: File,
}

impl StateFile {
    /// Takes the file for one run alone, which should load it only afterwards. This fails now, rather than
    /// after hours of work, if the file cannot be written, and with [`io::ErrorKind::WouldBlock`] if it is in use.
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = Self::locked(path, File::try_lock)?;
        _ = fs::remove_file(beside(&file.path, "draft"));
        Ok(file)
    }

    /// Saves without having loaded. Such saves take turns, but a file that a run has taken is refused.
    pub fn replace(path: &Path, snapshot: &[u8]) -> io::Result<()> {
        Self::locked(path, File::try_lock_shared)?.save(snapshot)
    }

    fn locked(path: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Self> {
        // Following a link keeps it from being replaced by a plain file.
        let path = destination(path)?;
        let lock = open_locked(&beside(&path, "lock"), |file| match lock(file) {
            Err(TryLockError::WouldBlock) => Err(io::Error::new(
                io::ErrorKind::WouldBlock,
                "another run is using it; wait for that one to end, or give each its own file",
            )),
            outcome => Ok(outcome?),
        })?;
        Ok(Self { path, lock })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `snapshot`, and waits until the disk has it.
    pub fn save(&self, snapshot: &[u8]) -> io::Result<()> {
        self.save_from(snapshot)
    }

    /// [`save`](Self::save), for a snapshot that is not in memory.
    pub fn save_from(&self, mut snapshot: impl Read) -> io::Result<()> {
        let mut draft = Draft::new(&self.path)?;
        io::copy(&mut snapshot, &mut draft)?;
        draft.sync()?;
        draft.finish()?;
        // This makes the new name durable too, on the systems that can open a folder.
        _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// The folder that the file is in.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        // The last to share the lock removes it.
        let path = beside(&self.path, "lock");
        if self.lock.try_lock().is_ok() && is_named(&self.lock, &path).unwrap_or(false) {
            _ = fs::remove_file(path);
        }
    }
}
