//! Files on their way to the library.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use starmesh_io::SortFew;
use tempfile::TempDir;

use super::files::{FILES, StoredFile, is_read_first, plain_name};
use crate::limits;
use crate::refusal::{Refusal, Result};

/// What a folder's name starts with while it is being filled or emptied.
pub(super) const DRAFT: &str = "draft-";
const CHUNKS_A_SYNC: u32 = 32;

/// Its files are removed unless they get there.
pub(crate) struct Draft {
    folder: TempDir,
    pub(super) files: Vec<StoredFile>,
    open: Option<File>,
}

impl Draft {
    pub(super) fn new(library: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(DRAFT).tempdir_in(library)?;
        fs::create_dir(folder.path().join(FILES))?;
        Ok(Self { folder, files: Vec::new(), open: None })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Starts the next file.
    pub(crate) fn begin(&mut self, name: &str) -> Result {
        self.close()?;
        if self.files.len() == limits::RECORDING_FILES {
            return Err(Refusal::too_large("files in a recording", limits::RECORDING_FILES));
        }
        let name = plain_name(name)?;
        let file = File::create_new(self.folder().join(FILES).join(name));
        self.open = Some(file.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Refusal::invalid(format_args!("two files are named {name:?}")),
            _ => error.into(),
        })?);
        self.files.push(StoredFile::empty(name));
        Ok(())
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result {
        let held: u64 = self.files.iter().map(|file| file.bytes).sum();
        if held + bytes.len() as u64 > limits::RECORDING_BYTES as u64 {
            return Err(Refusal::too_large("bytes in a recording", limits::RECORDING_BYTES));
        }
        if let (Some(open), Some(file)) = (&mut self.open, self.files.last_mut()) {
            open.write_all(bytes)?;
            file.note(bytes);
        }
        Ok(())
    }

    /// Adds a file of this machine. Another thread sends a long one to the disk as it is copied.
    pub(super) fn copy(&mut self, path: &Path) -> Result {
        self.begin(&path.file_name().unwrap_or_default().to_string_lossy())?;
        let (mut file, mut chunk) = (File::open(path).map_err(Refusal::invalid)?, vec![0; 1 << 20]);
        let (copy, (remind, reminders)) =
            (self.open.as_ref().map(File::try_clone).transpose()?, mpsc::sync_channel(1));
        let sync = move || reminders.iter().try_for_each(|()| copy.iter().try_for_each(File::sync_data));
        let (syncing, mut chunks) = (thread::Builder::new().spawn(sync)?, 0);
        while let length @ 1.. = file.read(&mut chunk).map_err(Refusal::invalid)? {
            self.append(&chunk[..length])?;
            chunks += 1;
            if chunks % CHUNKS_A_SYNC == 0 {
                _ = remind.try_send(());
            }
        }
        drop(remind);
        // The system tells of a failed write only once.
        Ok(syncing.join().map_err(|_| Refusal::internal("the copy could not be synced"))??)
    }

    /// Puts the files on disk, and the one that is read first.
    pub(super) fn finish(&mut self) -> Result {
        self.close()?;
        self.files.sort_few_by_key(|file| !is_read_first(&file.name));
        if self.files.is_empty() { Err(Refusal::invalid("no file was sent")) } else { Ok(()) }
    }

    fn close(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), |file| file.sync_all())
    }
}
