//! Documents of earlier releases, which may have counted rows another way, and at first had no anchors.

use std::path::Path;

use starmesh_io::Input;

use super::Document;
use crate::recording::contents::Contents;
use crate::refusal::{Refusal, Result};

/// The document as this release would have it, if it differs. `contents` are of the file at `path`.
pub(crate) fn upgraded(document: &Document, contents: &Contents, path: &Path) -> Result<Option<Document>> {
    let mut next = match document.anchors {
        Some(_) if document.rows == contents.rows => return Ok(None),
        Some(_) => document.clone(),
        None => anchored(document, contents, path)?,
    };
    next.place_marks(contents)?;
    next.revision += u64::from(next.marks != document.marks);
    Ok(Some(next))
}

fn anchored(document: &Document, contents: &Contents, path: &Path) -> Result<Document> {
    let mut next = document.clone();
    // Releases without anchors did not count a row that has only empty cells.
    let blanks = blank_rows(document, contents, path)?;
    let counted_before = Vec::from_iter(blanks.iter().zip(0..).map(|(row, earlier)| row - earlier));
    for row in next.marks.iter_mut().flat_map(|mark| [&mut mark.first, &mut mark.last]) {
        *row += counted_before.partition_point(|&counted| counted <= *row) as u64;
    }
    next.anchor_marks(contents);
    Ok(next)
}

fn blank_rows(document: &Document, contents: &Contents, path: &Path) -> Result<Vec<u64>> {
    match contents.checkpoint.separator() {
        Some(_) => {
            starmesh_io::blank_rows(Input::path(path), &document.reading()?).map_err(Refusal::internal)
        }
        None => Ok(Vec::new()),
    }
}
