//! Stored recordings: a file as it came, the marks that a user has made on it, and what follows from the two.

mod anchors;
mod answers;
mod change;
mod checks;
mod cohort;
mod contents;
mod derived;
mod document;
mod downloads;
mod draft;
mod glance;
mod loading;
mod looks;
mod mark;
pub(crate) mod media;
mod origins;
mod pictures;
mod problem;
mod shelf;
mod slips;
mod stored;
mod study;
mod succession;
mod suspects;
mod timeline;
mod times;
mod upgrade;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, io};

use answers::Answers;
pub(crate) use change::Change;
use cohort::{Cohort, Marking};
use contents::Contents;
use derived::Derived;
pub(crate) use document::Document;
pub(crate) use downloads::Download;
use loading::Loaded;
pub(crate) use mark::Mark;
use serde_json::{Value, json};
pub(crate) use shelf::Shelf;
use stored::FILES;
use study::Member;
pub(crate) use succession::Original;

use crate::lock;
use crate::refusal::{Refusal, Result};
use crate::store::set_aside;
use crate::stream::InputOptions;
use crate::view::{Scope, View};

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
    cohort: Mutex<Arc<Cohort>>,
    // These go by the cohort's generation.
    answers: Derived<u64, Arc<Answers>>,
    glance: Derived<u64, Value>,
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
            cohort: Cohort::of(vec![own.clone()]).into(),
            answers: Derived::default(),
            glance: Derived::default(),
            preview: None.into(),
        })
    }

    pub(crate) fn document(&self) -> Arc<Document> {
        lock(&self.document).clone()
    }

    fn marking(&self) -> Marking {
        let cohort = lock(&self.cohort).clone();
        cohort.now()
    }

    /// For a file of a study, what its page must know of the others.
    pub(crate) fn study(&self) -> Option<Value> {
        self.marking().seen_from(self)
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

    /// Returns once the change is on disk, and in a study, once the other files have what holds for all.
    pub(crate) fn change(&self, change: Change) -> Result<Arc<Document>> {
        let (shared, changed) = (change.shared(), self.change_alone(change)?);
        for file in self.marking().files.iter().filter(|file| !std::ptr::eq(&*file.recording, self)) {
            shared.iter().try_for_each(|shared| file.recording.visit(|own| own.settle(shared)))?;
        }
        Ok(changed)
    }

    /// Makes a change that lists no marks, unless that would leave all as it is.
    fn settle(&self, change: &Change) -> Result {
        let (document, next) = (self.document(), self.document().changed(change.clone())?);
        let is_needed = !next.teaches_as(&document)
            || next.checks != document.checks
            || next.unplaced > 0 && (change.renamed.is_some() || change.removed.is_some());
        if is_needed { self.change_alone(change.clone()).map(drop) } else { Ok(()) }
    }

    fn take_loaded(&self, Loaded { marks, notices }: Loaded) -> Result {
        notices.iter().for_each(|notice| tracing::warn!("{notice}"));
        self.change_alone(Change { marks: Some(marks), ..Change::default() }).map(drop)
    }

    /// Unless the change has marks, those there are stay on their data.
    fn change_alone(&self, change: Change) -> Result<Arc<Document>> {
        let (_stored, document) = (self.hold()?, self.document());
        let (has_marks, forgets) =
            (change.marks.is_some() || change.checks.is_some(), change.forget_unplaced);
        let mut next = document.changed(change)?;
        if has_marks && (next.has_anchors() || next.all_marks().next().is_some()) {
            let contents = self.contents(&next)?;
            if let Some(Mark { last, .. }) = next.all_marks().find(|mark| mark.last >= contents.rows) {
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

    /// It has the latest answers that there are and does not wait for newer ones.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let (document, preview) = (self.document(), lock(&self.preview).clone());
        let mut view = self.contents(&document)?.view(scope)?;
        let is_of_these_rows = |answers: &Arc<Answers>| answers.document.how_read() == document.how_read();
        let [whole, preview] =
            [self.answers.latest(), preview.map(|(_, own)| own)].map(|own| own.filter(is_of_these_rows));
        answers::show(whole.as_deref(), preview.as_deref(), &mut view);
        Ok(view)
    }

    /// Renews the answers for some rows, which in a long recording is much quicker than for all.
    pub(crate) fn preview(&self, rows: Range<u64>) -> Result {
        let marking = self.marking();
        if self.answers.source() != Some(marking.generation()) {
            let answers = Answers::new(&marking, marking.file_of(self)?, rows)?;
            let (mut preview, generation) = (lock(&self.preview), marking.generation());
            if preview.as_ref().map(|(own, _)| *own) <= Some(generation)
                && self.answers.source() < Some(generation)
            {
                *preview = Some((generation, answers.into()));
            }
        }
        Ok(())
    }

    /// Renews the answers, and sums them up.
    pub(crate) fn summary(&self) -> Result<Value> {
        Ok(self.answers()?.summary())
    }

    pub(crate) fn thumbnails(&self, rows: &[u64]) -> Result<Value> {
        Ok(self.contents(&self.document())?.thumbnails(rows))
    }

    fn answers(&self) -> Result<Arc<Answers>> {
        let marking = self.marking();
        let answers = self.answers.get(marking.generation(), || {
            Answers::new(&marking, marking.file_of(self)?, 0..u64::MAX).map(Arc::new)
        });
        lock(&self.preview).take_if(|(generation, _)| *generation <= marking.generation());
        answers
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

    /// Refuses files that are not as they were stored. Whatever reads them calls this first.
    fn verify(&self) -> Result {
        let document = self.document();
        for file in &document.files {
            let damage = match &document.member {
                Some(Member { path, .. }) => file.change_at(path).map(|cause| {
                    format!("{} {cause}; its marks are kept for when it is back. To take in the folder as it now is, run starmesh annotate on it again", path.display())
                }),
                None => file.damage(&self.folder)?.map(|cause| {
                    format!("the store's copy of {:?} is damaged: {cause}; add the same file again, which mends it and keeps the marks", file.name)
                }),
            };
            let Some(damage) = damage else { continue };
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

    /// Runs `work` for the sake of the whole study, and leaves no more in memory than there was.
    fn visit<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let (was_loaded, used) = (self.contents.latest().is_some(), *lock(&self.used));
        let outcome = work(self);
        if !was_loaded && *lock(&self.used) == used {
            self.unload();
        }
        outcome
    }

    fn forget_answers(&self) {
        self.answers.forget();
        self.glance.forget();
    }

    fn unload(&self) {
        lock(&self.preview).take();
        self.answers.forget();
        self.contents.forget();
    }
}
