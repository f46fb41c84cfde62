//! Stored recordings: a file as it came, the marks that a user has made on it, and what follows from the two.

mod anchors;
mod answers;
mod contents;
mod derived;
mod document;
mod downloads;
mod draft;
mod estimate;
mod looks;
pub(crate) mod media;
mod origins;
mod pictures;
mod problem;
mod shelf;
mod stored;
mod succession;
mod suspects;
mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, io};

use answers::Answers;
use contents::{Contents, Loaded};
use derived::Derived;
pub(crate) use document::{Change, Document, Mark};
pub(crate) use downloads::Download;
use serde_json::{Value, json};
pub(crate) use shelf::Shelf;
use stored::FILES;
pub(crate) use succession::Original;

use crate::refusal::{Refusal, Result};
use crate::store::set_aside;
use crate::stream::InputOptions;
use crate::view::{Scope, View};
use crate::{limits, lock};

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
            damage: None.into(),
            is_upgraded: false.into(),
            used: Instant::now().into(),
            rows_read: 0.into(),
            contents: Derived::default(),
            answers: Derived::default(),
            looks: Derived::default(),
            estimate: Derived::default(),
        }
    }

    pub(crate) fn document(&self) -> Arc<Document> {
        lock(&self.document).clone()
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
            *lock(&self.document) = next.into();
        }
        Ok(())
    }

    /// Returns once the change is on disk. Unless it has marks, those there are stay on their data.
    pub(crate) fn change(&self, change: Change) -> Result<Arc<Document>> {
        let (_stored, document) = (self.hold()?, self.document());
        let (has_marks, forgets) = (change.marks.is_some(), change.forget_unplaced);
        let mut next = document.changed(change)?;
        if has_marks && (next.has_anchors() || !next.marks.is_empty()) {
            let contents = self.contents(&next)?;
            if let Some(Mark { last, .. }) = next.marks.last().filter(|mark| mark.last >= contents.rows) {
                let rows = contents.rows;
                return Err(Refusal::invalid(format_args!(
                    "there is no row {last}: the file has {rows}, from 0"
                )));
            }
            next.anchor_marks(&contents);
        } else if next.awaits_upgrade() {
            // Options that cannot read the file did not make the marks, but damage may hide that they can.
            self.verify()?;
        } else if next.has_anchors()
            && next.how_read() != document.how_read()
            && let Ok(contents) = self.read(&next)?
        {
            next.place_marks(&contents)?;
        }
        if forgets && next.has_anchors() {
            let contents = self.contents(&next)?;
            next.forget_unplaced(&contents);
        }
        self.commit(next)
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

    fn commit(&self, next: Document) -> Result<Arc<Document>> {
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
    pub(crate) fn read_marks(&self, labels: Option<(&str, &[u8])>, track: Option<&str>) -> Result<Loaded> {
        let (document, folder) = (self.document(), tempfile::tempdir()?);
        let mut options = document.reading()?;
        options.track = track.map(str::to_owned);
        if let Some((name, bytes)) = labels {
            fs::write(options.labels.insert(folder.path().join(draft::plain_name(name)?)), bytes)?;
        }
        self.verify()?;
        let Loaded { marks, notices } = contents::read_marks(&self.path(&document), &options)?;
        let is_gallery = self.contents(&document).is_ok_and(|contents| contents.is_gallery);
        let fits = pictures::singly(&marks).nth(limits::MARKS).is_none();
        Ok(Loaded {
            marks: if is_gallery && fits { pictures::singly(&marks).collect() } else { marks },
            notices,
        })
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
        self.contents.get(document.how_read(), || {
            self.verify()?;
            let read = Contents::read(&self.path(document), &document.reading()?, &self.rows_read);
            Ok(read.map(Arc::new))
        })
    }

    fn path(&self, document: &Document) -> PathBuf {
        self.folder.join(FILES).join(document.files.first().map_or("", |file| &file.name))
    }

    /// Refuses files that are not as they were stored. Whatever reads them calls this first.
    fn verify(&self) -> Result {
        let document = self.document();
        for file in &document.files {
            let Some(cause) = file.damage(&self.folder)? else { continue };
            let damage = format!(
                "the store's copy of {:?} is damaged: {cause}; add the same file again, which mends it and keeps the marks",
                file.name
            );
            tracing::error!(recording = document.name, folder = %self.folder.display(), error = damage, "out of service");
            *lock(&self.damage) = Some(damage.clone());
            self.unload();
            return Err(Refusal::internal(damage));
        }
        *lock(&self.damage) = None;
        Ok(())
    }

    /// Replaces its damaged files with those in the folder `sound`.
    fn mend(&self, sound: &Path) -> Result {
        let (_stored, files) = (self.hold()?, self.folder.join(FILES));
        for file in &self.document().files {
            if file.damage(&self.folder)?.is_some() {
                let path = files.join(&file.name);
                if path.symlink_metadata().is_ok() {
                    set_aside(&path)?;
                }
                fs::create_dir_all(&files)?;
                fs::rename(sound.join(FILES).join(&file.name), path)?;
                stored::sync(&[&files, &self.folder]);
            }
        }
        *lock(&self.damage) = None;
        Ok(())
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

    fn unload(&self) {
        self.answers.forget();
        self.contents.forget();
    }
}
