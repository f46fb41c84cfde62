//! How marks pass to a new table of the same pictures, made after a folder has changed or with other flags.

use std::collections::HashMap;
use std::sync::Arc;

use super::contents::Contents;
use super::draft::Draft;
use super::{Document, Original, Recording};
use crate::refusal::Result;

/// The document for the table in `draft`: the `earlier` one's, or else a new one with what `others` know of it.
pub(super) fn document_for(
    draft: &Draft,
    original: Original,
    earlier: Option<&Recording>,
    others: &[Arc<Recording>],
) -> Result<Document> {
    let mut document = match earlier.map(Recording::document) {
        Some(earlier) => {
            Document { files: draft.files.clone(), revision: earlier.revision + 1, ..(*earlier).clone() }
        }
        None => Document::new(draft.files.clone()),
    };
    let relatives =
        others.iter().filter(|other| earlier.is_none() && may_be_kin(&other.document(), &document));
    let relatives: Vec<_> = relatives.collect();
    document.original = Some(original);
    if relatives.is_empty() && !document.has_anchors() {
        return Ok(document);
    }

    let contents = Recording::new(draft.folder().into(), document.clone()).contents(&document)?;
    for other in relatives {
        let mut theirs = (*other.upgraded()).clone();
        let is_kin = |old: Arc<Contents>| old.is_gallery || show_one_video(&old, &contents);
        if other.contents(&theirs).is_ok_and(is_kin) {
            theirs.forget_unplaced(&contents);
            document.anchors.get_or_insert_default().extend(theirs.anchors.into_iter().flatten());
        }
        other.unload();
    }
    if earlier.is_none() {
        document.forget_unplaced(&contents);
        document.revision = document.has_anchors().into();
    }
    document.place_marks(&contents)?;
    Ok(document)
}

/// A folder may have been moved, a video may have grown, and earlier releases did not note the original.
fn may_be_kin(other: &Document, new: &Document) -> bool {
    let is_namesake = other.files[0].name == new.files[0].name;
    match &other.original {
        _ if other.marks.is_empty() => false,
        Some(folder @ Original::Folder(_)) => folder.has_gone(),
        _ => is_namesake,
    }
}

/// Whether the frames that both have are the same. One is not enough, since many videos start black.
fn show_one_video(old: &Contents, new: &Contents) -> bool {
    let old: HashMap<_, _> = old.frames().collect();
    let shared: Vec<_> = new.frames().filter_map(|(time, frame)| Some((*old.get(&time)?, frame))).collect();
    shared.iter().all(|(old, new)| old == new) && shared.iter().any(|(frame, _)| *frame != shared[0].0)
}
