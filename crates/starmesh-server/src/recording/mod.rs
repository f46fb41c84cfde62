//! Stored recordings: a file as it came, the marks that a user has made on it, and what follows from the two.

mod answers;
mod contents;
mod derived;
mod document;
mod downloads;
mod estimate;
mod looks;
mod pictures;
mod problem;
mod shelf;
mod suspects;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use answers::Answers;
use contents::Contents;
use derived::Derived;
pub(crate) use document::{Change, Document, Mark};
pub(crate) use downloads::Download;
use serde_json::{Value, json};
pub(crate) use shelf::Shelf;
use starmesh_driver::StateFile;

use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;
use crate::view::{Scope, View};
use crate::{limits, lock};

const DOCUMENT: &str = "document.json";
const FILES: &str = "files";

/// Its methods may take as long as reading the file, or labelling it, does.
pub(crate) struct Recording {
    folder: PathBuf,
    document: Mutex<Arc<Document>>,
    /// Held while the folder is changed. False once the recording is deleted, and another may have the folder.
    is_stored: Mutex<bool>,
    used: Mutex<Instant>,
    rows_read: AtomicU64,
    contents: Derived<(InputOptions, bool), Result<Arc<Contents>, problem::Problem>>,
    // These go by the document's revision.
    answers: Derived<u64, Arc<Answers>>,
    looks: Derived<u64, Value>,
    estimate: Derived<u64, Value>,
}

impl Recording {
    fn new(folder: PathBuf, document: Document) -> Self {
        Self {
            folder,
            document: Arc::new(document).into(),
            is_stored: true.into(),
            used: Instant::now().into(),
            rows_read: 0.into(),
            contents: Derived::default(),
            answers: Derived::default(),
            looks: Derived::default(),
            estimate: Derived::default(),
        }
    }

    fn open(folder: PathBuf) -> io::Result<Self> {
        let path = folder.join(DOCUMENT);
        let read = || io::Result::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        let document = read().map_err(|error| {
            io::Error::other(format!("{} is damaged, or from a newer release: {error}", path.display()))
        })?;
        Ok(Self::new(folder, document))
    }

    pub(crate) fn document(&self) -> Arc<Document> {
        lock(&self.document).clone()
    }

    /// How far the latest reading of the file has come.
    pub(crate) fn rows_read(&self) -> u64 {
        self.rows_read.load(Ordering::Relaxed)
    }

    /// Returns once the change is on disk.
    pub(crate) fn change(&self, change: Change) -> Result<Arc<Document>> {
        let is_stored = lock(&self.is_stored);
        if !*is_stored {
            return Err(Refusal::conflict("the recording has just been deleted"));
        }
        let has_marks = change.marks.is_some();
        let next = Arc::new(self.document().changed(change)?);
        if let Some(Mark { last, .. }) = next.marks.last().filter(|_| has_marks) {
            let rows = self.contents(&next)?.rows;
            if *last >= rows {
                return Err(Refusal::invalid(format_args!(
                    "there is no row {last}: the file has {rows}, from 0"
                )));
            }
        }
        save(&self.folder, &next)?;
        *lock(&self.document) = next.clone();
        Ok(next)
    }

    /// The file's rows and columns, or the `problem` that keeps it from being read.
    pub(crate) fn outline(&self) -> Result<Value> {
        Ok(self
            .read(&self.document())?
            .map_or_else(|problem| json!({ "problem": problem }), |read| read.outline()))
    }

    /// It has the latest answers that there are, and does not wait for newer ones.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let (document, answers) = (self.document(), self.answers.latest());
        let contents = self.contents(&document)?;
        let mut view = contents.view(scope)?;
        answers
            .filter(|answers| Arc::ptr_eq(&answers.contents, &contents))
            .inspect(|answers| answers.show(&mut view));
        Ok(view)
    }

    /// Renews the answers, and sums them up.
    pub(crate) fn summary(&self) -> Result<Value> {
        Ok(self.answers()?.summary())
    }

    pub(crate) fn thumbnails(&self, rows: &[u64]) -> Result<Value> {
        Ok(self.contents(&self.document())?.thumbnails(rows))
    }

    /// The stretches that are most worth a look.
    pub(crate) fn looks(&self) -> Result<Value> {
        let answers = self.answers()?;
        self.looks.get(answers.document.revision, || looks::find(&answers))
    }

    /// How well marks are answered when they are held out. It gives up if they change meanwhile.
    pub(crate) fn estimate(&self) -> Result<Value> {
        let document = self.document();
        let is_current = || self.document().revision == document.revision;
        self.estimate.get(document.revision, || {
            estimate::hold_out(&*self.contents(&document)?, &document.marks, is_current)
        })
    }

    /// The marks that a file of labels makes, or else those of the recording's own column of labels.
    pub(crate) fn read_marks(&self, labels: Option<(&str, &[u8])>) -> Result<Vec<Mark>> {
        let (document, folder) = (self.document(), tempfile::tempdir()?);
        let mut options = document.reading()?;
        if let Some((name, bytes)) = labels {
            fs::write(options.labels.insert(folder.path().join(shelf::plain_name(name)?)), bytes)?;
        }
        let marks = contents::read_marks(&self.path(&document), &options)?;
        let is_gallery = self.contents(&document).is_ok_and(|contents| contents.is_gallery);
        let fits = pictures::singly(&marks).nth(limits::MARKS).is_none();
        Ok(if is_gallery && fits { pictures::singly(&marks).collect() } else { marks })
    }

    fn answers(&self) -> Result<Arc<Answers>> {
        let document = self.document();
        self.answers.get(document.revision, || {
            Answers::new(self.contents(&document)?, document.clone()).map(Arc::new)
        })
    }

    fn contents(&self, document: &Document) -> Result<Arc<Contents>> {
        Ok(self.read(document)??)
    }

    fn read(&self, document: &Document) -> Result<Result<Arc<Contents>, problem::Problem>> {
        self.contents.get((document.input.clone(), document.skip_bad_rows), || {
            let read = Contents::read(&self.path(document), &document.reading()?, &self.rows_read);
            Ok(read.map(Arc::new))
        })
    }

    fn path(&self, document: &Document) -> PathBuf {
        self.folder.join(FILES).join(document.files.first().map_or("", |file| &file.name))
    }

    fn move_out(&self, bin: &Path) -> io::Result<()> {
        let mut is_stored = lock(&self.is_stored);
        fs::rename(&self.folder, bin).map(|()| *is_stored = false)
    }

    fn touch(&self) {
        *lock(&self.used) = Instant::now();
    }

    fn unused_for(&self) -> Duration {
        lock(&self.used).elapsed()
    }

    fn loaded_bytes(&self) -> usize {
        self.contents.latest().and_then(Result::ok).map_or(0, |contents| contents.bytes())
    }

    fn unload(&self) {
        self.answers.forget();
        self.contents.forget();
    }
}

fn save(folder: &Path, document: &Document) -> io::Result<()> {
    StateFile::replace(&folder.join(DOCUMENT), &serde_json::to_vec(document)?)
}
