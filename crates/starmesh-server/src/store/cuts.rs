//! The unreadable ends that were cut off a journal, each kept beside it as `NUMBER.COUNT.cut`.
//!
//! A crash tears at most a record that nobody was told had succeeded, but damage to the last records looks
//! just the same. So nothing is thrown away, and a stream reports its cuts until someone removes them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::sync_name;

#[derive(Serialize)]
pub(crate) struct Cut {
    /// Its name in the folder of journals.
    pub file: String,
    pub bytes: u64,
}

/// Keeps `bytes` durably.
pub(super) fn keep(journal: &Path, bytes: &[u8]) -> io::Result<Cut> {
    let path = numbered(journal, paths(journal).count() + 1);
    let mut file = File::create_new(&path)?;
    file.write_all(bytes).and_then(|()| file.sync_all()).inspect_err(|_| _ = fs::remove_file(&path))?;
    sync_name(&path)?;
    describe(&path)
}

pub(super) fn list(journal: &Path) -> Vec<Cut> {
    paths(journal).filter_map(|path| describe(&path).ok()).collect()
}

pub(super) fn remove(journal: &Path) -> io::Result<()> {
    paths(journal).try_for_each(fs::remove_file)
}

fn paths(journal: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|count| numbered(journal, count)).take_while(|path| path.exists())
}

fn numbered(journal: &Path, count: usize) -> PathBuf {
    journal.with_extension(format!("{count}.cut"))
}

fn describe(path: &Path) -> io::Result<Cut> {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Cut { file, bytes: path.metadata()?.len() })
}
