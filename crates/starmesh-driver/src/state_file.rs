//! Snapshots on disk.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that is replaced whole or not at all.
#[derive(Debug)]
pub struct StateFile {
    path: PathBuf,
}

impl StateFile {
    /// Fails now, rather than after hours of work, if the file cannot be written.
    pub fn new(path: &Path) -> io::Result<Self> {
        // Following a link keeps it from being replaced by a plain file.
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
        file.draft().map(|_| file)
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `snapshot`, and waits until the disk has it.
    pub fn save(&self, snapshot: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        if let Ok(old) = self.path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file_mut().write_all(snapshot)?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        // This makes the new name durable too, on the systems that can open a folder.
        _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        Ok(())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(".starmesh-").make_in(self.folder(), |path| File::create_new(path))
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}
