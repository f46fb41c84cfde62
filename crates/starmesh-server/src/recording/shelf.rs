//! The store's folder `recordings`, which has a numbered folder for each: `document.json`, and its `files`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use tempfile::TempDir;

use super::document::{Change, Document, StoredFile};
use super::{FILES, Recording};
use crate::refusal::{Refusal, Result};
use crate::{limits, lock};

/// What a folder's name starts with while it is being filled or emptied.
const DRAFT: &str = "draft-";

pub(crate) struct Shelf {
    folder: PathBuf,
    recordings: Mutex<BTreeMap<String, Arc<Recording>>>,
}

/// Files on their way to the shelf. They are removed unless they get there.
pub(crate) struct Draft {
    folder: TempDir,
    files: Vec<StoredFile>,
    open: Option<File>,
}

impl Shelf {
    /// The store must be locked already.
    pub(crate) fn open(store: &Path) -> io::Result<Self> {
        let (folder, mut recordings) = (store.join("recordings"), BTreeMap::new());
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(DRAFT) {
                fs::remove_dir_all(entry.path())?;
            } else if name.parse::<u64>().is_ok() {
                let recording = Recording::open(entry.path())?;
                recordings.insert(recording.document().name.clone(), Arc::new(recording));
            }
        }
        Ok(Self { folder, recordings: recordings.into() })
    }

    /// In order of name.
    pub(crate) fn all(&self) -> Vec<Arc<Recording>> {
        lock(&self.recordings).values().cloned().collect()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Arc<Recording>> {
        let missing =
            || Refusal::new(StatusCode::NOT_FOUND, format_args!("there is no recording named {name:?}"));
        let recording = lock(&self.recordings).get(name).cloned().ok_or_else(missing)?;
        recording.touch();
        Ok(recording)
    }

    pub(crate) fn draft(&self) -> io::Result<Draft> {
        let folder = tempfile::Builder::new().prefix(DRAFT).tempdir_in(&self.folder)?;
        fs::create_dir(folder.path().join(FILES))?;
        Ok(Draft { folder, files: Vec::new(), open: None })
    }

    /// Also says whether the recording is new. The same files give the same recording, marks and all.
    pub(crate) fn add(&self, mut draft: Draft) -> Result<(Arc<Recording>, bool)> {
        draft.close()?;
        // A WFDB record is read through its header.
        draft.files.sort_by_key(|file| !file.name.to_lowercase().ends_with(".hea"));
        let stem = draft.files.first().ok_or_else(|| Refusal::invalid("no file was sent"))?.name.clone();
        let mut recordings = lock(&self.recordings);
        if let Some(same) = recordings.values().find(|other| other.document().files == draft.files) {
            return Ok((same.clone(), false));
        } else if recordings.len() >= limits::RECORDINGS {
            let limit = limits::RECORDINGS;
            return Err(Refusal::conflict(format_args!("the limit is {limit} recordings; delete one first")));
        }
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem} ({number})")));
        let name = names.find(|name| !recordings.contains_key(name)).unwrap_or_default();
        let document = Document { name: name.clone(), files: draft.files, ..Document::default() };
        super::save(draft.folder.path(), &document)?;

        let mut folders = (1..).map(|number: u64| self.folder.join(number.to_string()));
        let folder = folders.find(|folder| !folder.exists()).unwrap_or_default();
        fs::rename(draft.folder.path(), &folder)?;
        sync(&[&folder.join(FILES), &self.folder]);
        let recording = Arc::new(Recording::new(folder, document));
        recordings.insert(name.clone(), recording.clone());
        tracing::info!(recording = name, "added");
        Ok((recording, true))
    }

    /// [`Self::add`] for files on this machine, and marks for a recording that has none. Returns its name.
    pub(crate) fn copy_in(&self, files: &[PathBuf], labels: Option<&Path>) -> Result<String> {
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut draft = self.draft()?;
        for path in files {
            draft.begin(&name_of(path))?;
            let (mut file, mut chunk) = (File::open(path).map_err(Refusal::invalid)?, vec![0; 1 << 20]);
            while let length @ 1.. = file.read(&mut chunk).map_err(Refusal::invalid)? {
                draft.append(&chunk[..length])?;
            }
        }
        let (recording, _) = self.add(draft)?;
        if let Some(path) = labels.filter(|_| recording.document().marks.is_empty()) {
            let unread = |error| Refusal::invalid(format_args!("{}: {error}", path.display()));
            let marks = recording.read_marks(Some((&name_of(path), &fs::read(path).map_err(unread)?)))?;
            recording.change(Change { marks: Some(marks), ..Change::default() })?;
        }
        Ok(recording.document().name.clone())
    }

    /// A file without a name. It is in the store, since the system's own place for such files may be small.
    pub(crate) fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.folder)
    }

    pub(crate) fn delete(&self, name: &str) -> Result {
        let (recording, bin) = (self.find(name)?, self.draft()?);
        let mut recordings = lock(&self.recordings);
        recording.move_out(&bin.folder.path().join("deleted"))?;
        sync(&[&self.folder]);
        recordings.remove(name);
        tracing::info!(recording = name, "deleted");
        Ok(())
    }

    /// Takes rows out of memory: those unused for `idle`, and the least recently used past the budget.
    pub(crate) fn sweep(&self, idle: Duration) {
        let mut recordings = self.all();
        recordings.sort_by_cached_key(|recording| recording.unused_for());
        let mut bytes = 0;
        for recording in recordings {
            bytes += recording.loaded_bytes();
            if recording.unused_for() > idle || bytes > limits::RECORDING_MEMORY {
                recording.unload();
            }
        }
    }
}

impl Draft {
    /// Starts the next file.
    pub(crate) fn begin(&mut self, name: &str) -> Result {
        self.close()?;
        if self.files.len() == limits::RECORDING_FILES {
            return Err(Refusal::too_large("files in a recording", limits::RECORDING_FILES));
        }
        let name = plain_name(name)?;
        let file = File::create_new(self.folder.path().join(FILES).join(name));
        self.open = Some(file.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Refusal::invalid(format_args!("two files are named {name:?}")),
            _ => error.into(),
        })?);
        self.files.push(StoredFile { name: name.into(), bytes: 0, crc32: 0 });
        Ok(())
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result {
        let held: u64 = self.files.iter().map(|file| file.bytes).sum();
        if held + bytes.len() as u64 > limits::RECORDING_BYTES as u64 {
            return Err(Refusal::too_large("bytes in a recording", limits::RECORDING_BYTES));
        }
        if let (Some(open), Some(file)) = (&mut self.open, self.files.last_mut()) {
            open.write_all(bytes)?;
            let mut hasher = crc32fast::Hasher::new_with_initial(file.crc32);
            hasher.update(bytes);
            (file.bytes, file.crc32) = (file.bytes + bytes.len() as u64, hasher.finalize());
        }
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), |file| file.sync_all())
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

/// Makes the names in these folders durable, on the systems that can open a folder.
fn sync(folders: &[&Path]) {
    folders.iter().for_each(|folder| _ = File::open(folder).and_then(|folder| folder.sync_all()));
}
