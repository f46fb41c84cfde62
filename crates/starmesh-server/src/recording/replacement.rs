//! How marks pass to a new table of the same pictures, made after a folder has changed or with other flags.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::draft::Draft;
use super::stored::StoredFile;
use super::{Document, Recording};
use crate::refusal::Result;

/// What a table of pictures was made of. It is stored, so its fields never change.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Original {
    /// A folder stays itself as its images change.
    Folder(String),
    /// Another video in the same place has nothing to do with the marks.
    Video { bytes: u64, crc32: u32 },
}

impl Original {
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.canonicalize()?.to_string_lossy().into()));
        }
        StoredFile::sampled(path).map(|StoredFile { bytes, crc32, .. }| Self::Video { bytes, crc32 })
    }

    pub(super) fn has_gone(&self) -> bool {
        matches!(self, Self::Folder(path) if !Path::new(path).exists())
    }
}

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
