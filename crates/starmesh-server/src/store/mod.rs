//! The data folder: a `FORMAT` file, and one [`Journal`] for each stream.
//!
//! Journals are named by number, so a stream's name never becomes a path.

mod cuts;
mod damage;
mod journal;
pub(crate) mod records;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub(crate) use damage::{is_damage, set_aside};
pub(crate) use journal::Journal;

const FORMAT: &str = "starmesh store 2\n";
/// Its journals lack some kinds of record, and are read as they are.
const EARLIER_VERSION: u32 = 1;
const JOURNAL: &str = "journal";
const DRAFT: &str = "draft";

pub(crate) struct Store {
    streams: PathBuf,
    next_number: u64,
    /// Locked for as long as it is open.
    _format: File,
}

/// A journal in the store.
pub(crate) struct Found {
    pub path: PathBuf,
    /// Its stream's name, or why it can serve none.
    pub name: Result<String, String>,
}

impl Store {
    /// Opens or makes a store, and lists its journals.
    pub(crate) fn open(folder: &Path) -> io::Result<(Self, Vec<Found>)> {
        let streams = folder.join("streams");
        fs::create_dir_all(folder)?;
        let format = claim(&folder.join("FORMAT"), streams.is_dir())?;
        fs::create_dir_all(&streams)?;
        sync_name(&streams)?;
        sync_name(&folder.canonicalize()?)?;

        let (mut found, mut next_number) = (Vec::new(), 1);
        for entry in fs::read_dir(&streams)? {
            let path = entry?.path();
            let Some(number) = path.file_stem().and_then(|stem| stem.to_str()?.parse::<u32>().ok()) else {
                continue;
            };
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(DRAFT) => _ = fs::remove_file(path),
                Some(JOURNAL) => {
                    next_number = next_number.max(u64::from(number) + 1);
                    found.push((number, path));
                }
                _ => {}
            }
        }
        Ok((Self { streams, next_number, _format: format }, name_all(found)))
    }

    /// The path for a new stream's journal.
    pub(crate) fn allot(&mut self) -> PathBuf {
        self.next_number += 1;
        self.streams.join(format!("{}.{JOURNAL}", self.next_number - 1))
    }
}

/// Of two journals with one name, the later is the one that clients have been using.
fn name_all(mut numbered: Vec<(u32, PathBuf)>) -> Vec<Found> {
    numbered.sort();
    let mut taken = HashMap::<String, PathBuf>::new();
    let find = |(_, path): (u32, PathBuf)| {
        let name = Journal::name(&path)
            .map_err(|error| journal::unreadable(&path, error).to_string())
            .and_then(|name| match taken.entry(name.clone()).or_insert_with(|| path.clone()) {
                twin if *twin == path => Ok(name),
                twin => {
                    Err(format!("{} and {} are the same stream; remove one", path.display(), twin.display()))
                }
            });
        Found { path, name }
    };
    numbered.into_iter().rev().map(find).collect()
}

/// Locks the format file, and checks or writes it. `is_store` if the folder has served as one.
fn claim(path: &Path, is_store: bool) -> io::Result<File> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => io::Error::other("another server is using it; give each its own --data"),
        TryLockError::Error(error) => error,
    })?;
    let mut bytes = Vec::new();
    (&file).take(256).read_to_end(&mut bytes)?;
    let format = String::from_utf8_lossy(&bytes);
    let version = |format: &str| format.trim().strip_prefix("starmesh store ")?.parse::<u32>().ok();
    match version(&format) {
        None if bytes.is_empty() => stamp(&mut file)?,
        // This changes one byte, and keeps out the releases that could not read what comes next. If the
        // disk is too full even for that, each journal tells them for itself.
        Some(EARLIER_VERSION) => _ = stamp(&mut file),
        found if found == version(FORMAT) => {}
        found if found > version(FORMAT) => {
            let found = format.trim();
            return Err(io::Error::other(format!("its format is {found:?}; upgrade starmesh to open it")));
        }
        // Each journal and document that this release cannot read says so for itself.
        _ if is_store => {
            tracing::warn!(file = %path.display(), "the file is damaged; stop the server and remove it")
        }
        _ => return Err(io::Error::other("its file FORMAT is not starmesh's; give --data another folder")),
    }
    Ok(file)
}

fn stamp(format: &mut File) -> io::Result<()> {
    format.rewind()?;
    format.write_all(FORMAT.as_bytes())?;
    format.set_len(FORMAT.len() as u64)?;
    format.sync_all()
}

/// Makes it durable that `path` was created, renamed or removed. Only Unix can open a folder for that.
fn sync_name(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}
