//! How one revision of a document becomes the next.

use std::sync::Arc;

use serde::Deserialize;
use starmesh::same_class;

use super::loading::Loaded;
use super::mark::check_class;
use super::{Document, Recording, StoredMark};
use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;

/// New values for some of a document's fields.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Change {
    /// The revision that the change was made to, if it must still be the latest.
    pub revision: Option<u64>,
    pub input: Option<InputOptions>,
    pub skip_bad_rows: Option<bool>,
    /// Empty for none.
    pub background: Option<String>,
    pub classes: Option<Vec<String>>,
    pub marks: Option<Vec<StoredMark>>,
    pub checks: Option<Vec<StoredMark>>,
    /// A class's old and new name, for all that the change does not list, such as marks that have no row.
    pub renamed: Option<[String; 2]>,
    /// A class whose marks go, if the change does not list them. Checks keep it.
    pub removed: Option<String>,
    /// A proposal, or a flagged mark, that is not to be brought up again.
    pub dismiss: Option<StoredMark>,
    pub forget_unplaced: bool,
}

impl Change {
    /// The part that holds for all files of a study, if there is one.
    pub(super) fn shared(&self) -> Option<Self> {
        let Self { input, skip_bad_rows, background, renamed, removed, .. } = self.clone();
        let is_some = input.is_some()
            || skip_bad_rows.is_some()
            || background.is_some()
            || renamed.is_some()
            || removed.is_some();
        is_some.then(|| Self { input, skip_bad_rows, background, renamed, removed, ..Self::default() })
    }

    /// What becomes of a class. It is false if the class goes.
    fn follow(&self, class: &mut String) -> bool {
        if let Some([_, new]) = self.renamed.as_ref().filter(|[old, _]| same_class(class, old)) {
            new.trim().clone_into(class);
        }
        self.removed.as_ref().is_none_or(|name| !same_class(class, name))
    }
}

impl Document {
    /// The next revision, but for its anchors. Its marks may still lie past the end of the file.
    pub(super) fn changed(&self, change: Change) -> Result<Self> {
        if change.revision.is_some_and(|revision| revision != self.revision) {
            return Err(Refusal::conflict(
                "the recording was changed elsewhere, so this change was not made",
            ));
        }
        let mut next = Self { revision: self.revision + 1, ..self.clone() };
        next.marks.retain_mut(|mark| change.follow(&mut mark.label));
        // What a check found stays true when its class is no longer marked.
        next.checks.iter_mut().for_each(|mark| _ = change.follow(&mut mark.label));
        next.anchors.iter_mut().for_each(|all| {
            all.retain_mut(|anchor| change.follow(&mut anchor.label) || anchor.check.is_some())
        });
        next.classes.retain_mut(|class| change.follow(class));
        next.background.take_if(|class| !change.follow(class));

        next.input = change.input.unwrap_or(next.input);
        next.skip_bad_rows = change.skip_bad_rows.unwrap_or(next.skip_bad_rows);
        next.background = change.background.or(next.background).map(|class| class.trim().into());
        next.background.take_if(|class| class.is_empty());
        next.marks = change.marks.unwrap_or(next.marks);
        next.checks = change.checks.unwrap_or(next.checks);
        super::mark::check_all(change.dismiss.as_slice())?;
        change.dismiss.iter().try_for_each(|own| super::mark::check_name(&own.label, "class"))?;
        next.dismissed.extend(change.dismiss);
        next.dismissed.drain(..next.dismissed.len().saturating_sub(limits::DISMISSED));
        next.input.check()?;
        let (named, unlabelled) = (change.renamed.iter().map(|[_, new]| new), next.reading()?.unlabelled);
        let named = named.chain(&next.background).chain(next.checks.iter().map(|mark| &mark.label));
        named.into_iter().try_for_each(|class| check_class(class.trim(), &unlabelled))?;
        let order = std::mem::take(&mut next.classes);
        next.tidy(change.classes.as_ref().unwrap_or(&order))?;
        Ok(next)
    }
}

impl Recording {
    /// Returns once the change is on disk, and in a study, once the other files have what holds for all.
    pub(crate) fn change(&self, change: Change) -> Result<Arc<Document>> {
        let (shared, changed) = (change.shared(), self.change_alone(change)?);
        let (Some(shared), mut outcome) = (shared, Ok(changed.clone())) else { return Ok(changed) };
        for file in self.marking().files.iter().filter(|file| !std::ptr::eq(&*file.recording, self)) {
            if let Err(Refusal { status, message }) = file.recording.visit(|own| own.settle(&shared)) {
                let message =
                    format_args!("{} was left as it was, unlike the other files: {message}", file.key());
                outcome = Err(Refusal::new(status, message));
            }
        }
        outcome
    }

    /// Makes a change that lists no marks, unless that would leave all as it is.
    pub(super) fn settle(&self, change: &Change) -> Result {
        let (document, next) = (self.document(), self.document().changed(change.clone())?);
        let is_needed = !next.teaches_as(&document)
            || next.checks != document.checks
            || next.unplaced > 0 && (change.renamed.is_some() || change.removed.is_some());
        if is_needed { self.change_alone(change.clone()).map(drop) } else { Ok(()) }
    }

    pub(super) fn take_loaded(&self, Loaded { marks, notices }: Loaded) -> Result {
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
            if let Some(StoredMark { last, .. }) = next.all_marks().find(|mark| mark.last >= contents.rows) {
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
}
