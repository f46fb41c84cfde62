//! Documents of earlier releases, which may have counted rows another way, and at first had no anchors.

use std::io::{self, Write};
use std::path::Path;

use starmesh_io::{Input, Verdict, write_extended};

use super::Document;
use super::contents::Contents;
use crate::refusal::{Refusal, Result};

/// The document as this release would have it, if it differs. `contents` are of the file at `path`.
pub(super) fn upgraded(document: &Document, contents: &Contents, path: &Path) -> Result<Option<Document>> {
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

/// The numbers do not tell an empty cell from `NaN`, so this looks at the table as it is written out again.
fn blank_rows(document: &Document, contents: &Contents, path: &Path) -> Result<Vec<u64>> {
    let mut lines = Lines::default();
    if contents.checkpoint.separator().is_some() {
        let (options, confidence_alone) = (document.reading()?, |_| Verdict::new(None, 0.0, ""));
        write_extended(Input::path(path), &options, &contents.checkpoint, confidence_alone, &mut lines)
            .map_err(Refusal::internal)?;
    }
    let header_lines = lines.count.saturating_sub(contents.rows);
    Ok(lines.blank.into_iter().filter_map(|line| line.checked_sub(header_lines)).collect())
}

/// Finds the lines of CSV whose only letter is the `0` of their confidence.
#[derive(Default)]
struct Lines {
    count: u64,
    blank: Vec<u64>,
    letters: usize,
    is_quoted: bool,
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for byte in bytes {
            match byte {
                b'"' => self.is_quoted = !self.is_quoted,
                b'\n' if !self.is_quoted => {
                    self.blank.extend((self.letters == 1).then_some(self.count));
                    (self.count, self.letters) = (self.count + 1, 0);
                }
                b',' | b';' if !self.is_quoted => {}
                _ => self.letters += usize::from(!byte.is_ascii_whitespace()),
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
