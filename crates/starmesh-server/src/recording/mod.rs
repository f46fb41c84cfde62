//! Stored recordings: a file as it came, the marks that a user has made on it, and what follows from the two.

mod answers;
mod change;
mod checks;
mod contents;
mod damage;
mod derived;
mod document;
mod downloads;
mod draft;
mod files;
mod glance;
mod group;
mod library;
mod loading;
mod looks;
mod mark;
pub(crate) mod media;
mod problem;
mod renewal;
mod replacement;
mod start;
mod states;
mod study;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use answers::Answers;
use contents::Contents;
use derived::Derived;
pub(crate) use document::{Document, Original};
use document::{Member, stored, upgrade};
pub(crate) use downloads::Download;
pub(crate) use draft::Draft;
use files::FILES;
use group::{Group, GroupState};
pub(crate) use library::Library;
pub(crate) use mark::StoredMark;
use serde_json::{Value, json};
pub use start::Start;

use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;
use crate::threads::lock;

/// Its methods may take as long as reading the file, or labelling it, does.
pub(crate) struct Recording {
    folder: PathBuf,
    document: Mutex<Arc<Document>>,
    /// Held while the folder is changed. False once the recording is deleted, and another may have the folder.
    is_stored: Mutex<bool>,
    /// What was wrong with its files when they were last checked.
    damage: Mutex<Option<String>>,
    is_upgraded: AtomicBool,
    used: Mutex<Instant>,
    rows_read: AtomicU64,
    contents: Derived<(InputOptions, bool), Result<Arc<Contents>, problem::Problem>>,
    group: Mutex<Arc<Group>>,
    // These go by the group's generation.
    answers: Derived<u64, Arc<Answers>>,
    glance: Derived<u64, Value>,
    /// These also go by the revision and the track.
    scores: Derived<(u64, u64, String), Arc<checks::Scores>>,
    /// These go by the generation and the track.
    states: Derived<(u64, String), Arc<[states::State]>>,
    /// Answers for some rows, which are newer than those for all.
    preview: Mutex<Option<(u64, Arc<Answers>)>>,
}

impl Recording {
    fn new(folder: PathBuf, document: Document) -> Arc<Self> {
        Arc::new_cyclic(|own| Self {
            folder,
            document: Arc::new(document).into(),
            is_stored: true.into(),
            damage: None.into(),
            is_upgraded: false.into(),
            used: Instant::now().into(),
            rows_read: 0.into(),
            contents: Derived::default(),
            group: Group::of(vec![own.clone()]).into(),
            answers: Derived::default(),
            glance: Derived::default(),
            scores: Derived::default(),
            states: Derived::default(),
            preview: None.into(),
        })
    }

    pub(crate) fn document(&self) -> Arc<Document> {
        lock(&self.document).clone()
    }

    fn marking(&self) -> GroupState {
        let group = lock(&self.group).clone();
        group.now()
    }

    /// For a file of a study, what its page must know of the others.
    pub(crate) fn study(&self) -> Option<Value> {
        self.marking().others_for(self)
    }

    /// How far the latest reading of the file has come.
    pub(crate) fn rows_read(&self) -> u64 {
        self.rows_read.load(Ordering::Relaxed)
    }

    pub(crate) fn damage(&self) -> Option<String> {
        lock(&self.damage).clone()
    }

    /// The document, which is first upgraded if it is from an earlier release and its file can be read.
    pub(crate) fn upgraded(&self) -> Arc<Document> {
        if !self.is_upgraded.load(Ordering::Acquire) && self.upgrade().is_ok() {
            self.is_upgraded.store(true, Ordering::Release);
        }
        self.document()
    }

    fn upgrade(&self) -> Result {
        let (_stored, document) = (self.hold()?, self.document());
        if !document.marks.is_empty()
            && let Some(next) =
                upgrade::upgraded(&document, &*self.contents(&document)?, &self.path(&document))?
        {
            // On a full disk, the same is worked out again after a restart.
            _ = stored::save(&self.folder, &next);
            *lock(&self.document) = Document { taught: document.taught + 1, ..next }.into();
        }
        Ok(())
    }

    /// Notes what the table was made of, unless that is known. Only marks with anchors can follow it.
    fn set_original(&self, original: Original) -> Result {
        let is_anchored = !self.upgraded().awaits_upgrade();
        let (_stored, document) = (self.hold()?, self.document());
        if is_anchored && document.original.as_ref().is_none_or(Original::has_gone) {
            self.commit(Document { original: Some(original), ..(*document).clone() })?;
        }
        Ok(())
    }

    fn commit(&self, mut next: Document) -> Result<Arc<Document>> {
        next.taught += u64::from(!next.teaches_as(&self.document()));
        stored::save(&self.folder, &next)?;
        let next = Arc::new(next);
        *lock(&self.document) = next.clone();
        Ok(next)
    }

    /// The file's rows and columns, or the `problem` that keeps it from being read.
    pub(crate) fn outline(&self) -> Result<Value> {
        let read = self.read(&self.document());
        let read =
            read.or_else(|refusal| self.damage().map(problem::Problem::damage).map(Err).ok_or(refusal))?;
        Ok(read.map_or_else(|problem| json!({ "problem": problem }), |read| read.outline()))
    }

    pub(crate) fn thumbnails(&self, rows: &[u64]) -> Result<Value> {
        Ok(self.contents(&self.document())?.thumbnails(rows))
    }

    fn contents(&self, document: &Document) -> Result<Arc<Contents>> {
        Ok(self.read(document)??)
    }

    fn read(&self, document: &Document) -> Result<Result<Arc<Contents>, problem::Problem>> {
        self.contents.get(document.how_read(), || {
            self.verify()?;
            let like = document.member.as_ref().map(|_| Default::default());
            let read =
                Contents::read(&self.path(document), &document.reading()?, like.as_ref(), &self.rows_read);
            Ok(read.map(Arc::new))
        })
    }

    fn path(&self, document: &Document) -> PathBuf {
        let copy = || self.folder.join(FILES).join(document.files.first().map_or("", |file| &file.name));
        document.member.as_ref().map_or_else(copy, |member| member.path.clone())
    }

    /// Keeps others from changing the folder.
    fn hold(&self) -> Result<MutexGuard<'_, bool>> {
        let is_stored = lock(&self.is_stored);
        if *is_stored { Ok(is_stored) } else { Err(Refusal::conflict("the recording has just been deleted")) }
    }

    fn move_out(&self, remove: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let mut is_stored = lock(&self.is_stored);
        remove(&self.folder).map(|()| *is_stored = false)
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

    /// Runs `work` for the sake of the whole study, and leaves no more in memory than there was.
    fn visit<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let (was_loaded, used) = (self.contents.latest().is_some(), *lock(&self.used));
        let outcome = work(self);
        if !was_loaded && *lock(&self.used) == used {
            self.unload();
        }
        outcome
    }

    fn unload(&self) {
        lock(&self.preview).take();
        self.answers.forget();
        self.contents.forget();
    }
}
