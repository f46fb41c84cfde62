//! The store's folder `recordings`, which has a numbered folder for each.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};
use starmesh_io::SortFew;

use super::document::stored;
use super::draft::{DRAFT, Draft};
use super::files::{FILES, sync};
use super::{Document, Original, Recording, Start, replacement};
use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::threads::lock;

pub(crate) struct Library {
    folder: PathBuf,
    entries: Mutex<Entries>,
}

type Entries = BTreeMap<String, Entry>;

enum Entry {
    Open(Arc<Recording>),
    /// Its document cannot be read. The folder is left as it is, and can only be deleted.
    Damaged {
        folder: PathBuf,
        cause: String,
    },
}

impl Entry {
    fn recording(&self) -> Option<Arc<Recording>> {
        if let Self::Open(recording) = self { Some(recording.clone()) } else { None }
    }
}

impl Library {
    /// The store must be locked already.
    pub(crate) fn open(store: &Path) -> io::Result<Self> {
        let (library, mut found) = (store.join("recordings"), Vec::new());
        fs::create_dir_all(&library)?;
        for entry in fs::read_dir(&library)? {
            let folder = entry?.path();
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(DRAFT) {
                discard(&folder);
            } else if let Ok(number) = name.parse::<u64>() {
                found.push((stored::load(&folder), number, folder));
            }
        }
        // Of two with one name, the sound one keeps it, or else the one that was changed more often.
        found.sort_few_by_key(|(document, number, _)| {
            (std::cmp::Reverse(document.as_ref().ok().map(|document| document.revision)), *number)
        });
        let mut entries = Entries::new();
        for (document, _, folder) in found {
            match document {
                Ok(mut document) => {
                    document.name = free_name(&document.name, |name| entries.contains_key(name));
                    entries.insert(document.name.clone(), Entry::Open(Recording::new(folder, document)));
                }
                Err(cause) => {
                    let name =
                        free_name(&stored::name_without_document(&folder), |name| entries.contains_key(name));
                    tracing::error!(recording = name, error = cause, "out of service");
                    entries.insert(name, Entry::Damaged { folder, cause });
                }
            }
        }
        let library = Self { folder: library, entries: entries.into() };
        library.regroup();
        Ok(library)
    }

    pub(super) fn store(&self) -> io::Result<PathBuf> {
        self.folder.join("..").canonicalize()
    }

    /// In order of name.
    pub(crate) fn list(&self) -> Value {
        let describe = |(name, entry): (&String, &Entry)| {
            let (document, damage) = match entry {
                Entry::Open(recording) => (recording.document(), recording.damage()),
                Entry::Damaged { cause, .. } => (Arc::default(), Some(cause.clone())),
            };
            let mut line =
                json!({ "name": name, "revision": document.revision, "marks": document.marks.len() });
            damage.into_iter().for_each(|damage| line["damage"] = damage.into());
            document.in_study().into_iter().for_each(|member| line["study"] = member.study.as_str().into());
            line
        };
        lock(&self.entries).iter().map(describe).collect()
    }

    pub(super) fn all(&self) -> Vec<Arc<Recording>> {
        lock(&self.entries).values().filter_map(Entry::recording).collect()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Arc<Recording>> {
        match lock(&self.entries).get(name).ok_or_else(|| missing("recording", name))? {
            Entry::Open(recording) => {
                recording.touch();
                Ok(recording.clone())
            }
            Entry::Damaged { cause, .. } => Err(Refusal::internal(cause)),
        }
    }

    pub(crate) fn draft(&self) -> io::Result<Draft> {
        Draft::new(&self.folder)
    }

    /// Also says whether the recording is new. The same files give the same recording, and mend its copies.
    pub(crate) fn add(&self, mut draft: Draft) -> Result<(Arc<Recording>, bool)> {
        draft.finish()?;
        let mut entries = lock(&self.entries);
        let mut recordings = entries.values().filter_map(Entry::recording);
        let is_same = |document: &Document| document.files == draft.files && document.member.is_none();
        if let Some(same) = recordings.find(|other| is_same(&other.document())) {
            drop(entries);
            return same.mend(draft.folder()).map(|()| (same, false));
        }
        let document = Document::new(draft.files.clone());
        Ok((self.insert(&mut entries, &draft, document)?, true))
    }

    /// [`Self::add`] for a table of pictures, which takes the place of an earlier one of the same `original`.
    fn add_pictures(&self, mut draft: Draft, original: Original) -> Result<Arc<Recording>> {
        draft.finish()?;
        let all = self.all();
        let having =
            |has: &dyn Fn(&Document) -> bool| all.iter().find(|other| has(&other.document())).cloned();
        let earlier = having(&|document| document.original.as_ref() == Some(&original));
        let same = match &earlier {
            Some(earlier) => Some(earlier.clone()).filter(|earlier| earlier.document().files == draft.files),
            None => having(&|document| document.files == draft.files),
        };
        if let Some(same) = same {
            same.mend(draft.folder())?;
            return same.set_original(original).map(|()| same);
        }
        let document = replacement::document_for(&draft, original, earlier.as_deref(), &all)?;
        let mut entries = lock(&self.entries);
        // The earlier one goes last, so that a crash in between loses nothing.
        let name = earlier.as_ref().map(|earlier| earlier.document().name.clone());
        let replaced = name.and_then(|name| entries.remove_entry(&name));
        let recording =
            self.insert(&mut entries, &draft, document).inspect_err(|_| entries.extend(replaced))?;
        earlier.map(|earlier| earlier.move_out(|folder| self.remove(folder))).transpose()?;
        Ok(recording)
    }

    /// For a file that is not copied.
    pub(super) fn add_in_place(&self, document: Document) -> Result<Arc<Recording>> {
        document.check()?;
        self.insert(&mut lock(&self.entries), &self.draft()?, document)
    }

    fn insert(&self, entries: &mut Entries, draft: &Draft, mut document: Document) -> Result<Arc<Recording>> {
        if entries.len() >= limits::RECORDINGS {
            let limit = limits::RECORDINGS;
            return Err(Refusal::conflict(format_args!("the limit is {limit} recordings; delete one first")));
        }
        let name = free_name(&document.name, |name| entries.contains_key(name));
        document.name.clone_from(&name);
        stored::save(draft.folder(), &document)?;
        let mut folders = (1..).map(|number: u64| self.folder.join(number.to_string()));
        let folder = folders.find(|folder| folder.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(draft.folder(), &folder)?;
        sync(&[&folder.join(FILES), &self.folder]);
        let recording = Recording::new(folder, document);
        tracing::info!(recording = name, "added");
        entries.insert(name, Entry::Open(recording.clone()));
        Ok(recording)
    }

    /// [`Self::add`] for files on this machine, and marks for a recording that has none.
    pub(crate) fn copy_in(
        &self,
        files: &[PathBuf],
        original: Option<Original>,
        start: &Start,
    ) -> Result<Arc<Recording>> {
        let mut draft = self.draft()?;
        files.iter().try_for_each(|path| draft.copy(path))?;
        let recording = match original {
            Some(original) => self.add_pictures(draft, original)?,
            None => self.add(draft)?.0,
        };
        recording.upgraded();
        recording.settle(&start.change(&recording.document()))?;
        if let Some(path) = start.labels.filter(|_| recording.document().marks.is_empty()) {
            let unread = |error| Refusal::invalid(format_args!("{}: {error}", path.display()));
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            recording.take_loaded(
                recording.read_marks(Some((&name, &fs::read(path).map_err(unread)?)), start.track)?,
            )?;
        }
        Ok(recording)
    }

    /// A file without a name. It is in the store, since the system's own place for such files may be small.
    pub(crate) fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.folder)
    }

    pub(crate) fn delete(&self, name: &str) -> Result {
        let mut entries = lock(&self.entries);
        match entries.get(name).ok_or_else(|| missing("recording", name))? {
            Entry::Open(recording) => recording.move_out(|folder| self.remove(folder))?,
            Entry::Damaged { folder, .. } => self.remove(folder)?,
        }
        let deleted = entries.remove(name).and_then(|entry| entry.recording());
        drop(entries);
        tracing::info!(recording = name, "deleted");
        if deleted.is_some_and(|recording| recording.document().in_study().is_some()) {
            self.regroup();
        }
        Ok(())
    }

    /// Removes a folder whole or not at all. It needs no room, since this is how a full disk gets some.
    fn remove(&self, folder: &Path) -> io::Result<()> {
        let bin = self.folder.join(format!("{DRAFT}{}", folder.file_name().unwrap_or_default().display()));
        discard(&bin);
        fs::rename(folder, &bin)?;
        sync(&[&self.folder]);
        discard(&bin);
        Ok(())
    }

    /// Takes rows out of memory: those unused for `idle`, and the least recently used past the budget.
    pub(crate) fn sweep(&self, idle: Duration) {
        let mut recordings = self.all();
        recordings.sort_few_by_key(|recording| recording.unused_for());
        let mut bytes = 0;
        for recording in recordings {
            bytes += recording.loaded_bytes();
            if recording.unused_for() > idle || bytes > limits::RECORDING_MEMORY {
                recording.unload();
            }
        }
    }
}

pub(super) fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [stem.into()].into_iter().chain((2..).map(|number| format!("{stem} ({number})")));
    names.find(|name: &String| !is_taken(name)).unwrap_or_default()
}

pub(super) fn missing(kind: &str, name: &str) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, format_args!("there is no {kind} named {name:?}"))
}

/// What cannot be removed now is tried again at the next start.
fn discard(draft: &Path) {
    _ = fs::remove_dir_all(draft).or_else(|_| fs::remove_file(draft));
}
