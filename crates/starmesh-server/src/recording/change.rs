//! How one revision of a document becomes the next.

use serde::Deserialize;
use starmesh::same_class;

use super::mark::check_class;
use super::{Document, Mark};
use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;
use crate::{Start, limits};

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
    pub marks: Option<Vec<Mark>>,
    pub checks: Option<Vec<Mark>>,
    /// A class's old and new name, for all that the change does not list, such as marks that have no row.
    pub renamed: Option<[String; 2]>,
    /// A class to take from all that the change does not list.
    pub removed: Option<String>,
    /// The first and last row of a proposal, or of a flagged mark, that is not to be brought up again.
    pub dismiss: Option<[u64; 2]>,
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

impl Start<'_> {
    /// The way of reading and the background that a recording is to have, which is `like` another where this says nothing.
    pub(super) fn change(&self, like: &Document) -> Change {
        let mut input = like.input.clone();
        input.rate = self.rate.or(input.rate);
        let background = self.background.or(like.background.as_deref()).unwrap_or_default();
        Change {
            input: Some(input),
            skip_bad_rows: Some(like.skip_bad_rows),
            background: Some(background.into()),
            ..Change::default()
        }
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
        next.checks.retain_mut(|mark| change.follow(&mut mark.label));
        next.anchors.iter_mut().for_each(|all| all.retain_mut(|anchor| change.follow(&mut anchor.label)));
        next.classes.retain_mut(|class| change.follow(class));
        next.background.take_if(|class| !change.follow(class));

        next.input = change.input.unwrap_or(next.input);
        next.skip_bad_rows = change.skip_bad_rows.unwrap_or(next.skip_bad_rows);
        next.background = change.background.or(next.background).map(|class| class.trim().into());
        next.background.take_if(|class| class.is_empty());
        next.marks = change.marks.unwrap_or(next.marks);
        next.checks = change.checks.unwrap_or(next.checks);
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
