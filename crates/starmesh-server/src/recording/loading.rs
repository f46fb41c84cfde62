//! Marks that were made elsewhere: in a file of labels, or in the recording's own column.

use std::fs;
use std::path::Path;

use serde::Serialize;
use starmesh_io::{Batch, Input, Source};

use super::files::plain_name;
use super::problem::{Problem, worded};
use super::{Recording, StoredMark, mark};
use crate::limits;
use crate::refusal::{Refusal, Result};

/// What a file or a column of labels holds.
#[derive(Serialize)]
pub(crate) struct Loaded {
    pub marks: Vec<StoredMark>,
    /// What the reader had to say of the file of labels.
    pub notices: Vec<String>,
}

impl Recording {
    /// The marks that a file of labels makes, in all its tracks or in one; or else those of the recording's own column.
    pub(crate) fn read_marks(&self, labels: Option<(&str, &[u8])>, track: Option<&str>) -> Result<Loaded> {
        let (document, folder) = (self.document(), tempfile::tempdir()?);
        let (path, mut options) = (self.path(&document), document.reading()?);
        (options.track, options.all_tracks) = (track.map(str::to_owned), true);
        if let Some((name, bytes)) = labels {
            fs::write(options.labels.insert(folder.path().join(plain_name(name)?)), bytes)?;
        }
        self.verify()?;
        let source = Source::open(vec![Input::path(&path)], &options, None);
        let Loaded { marks, notices } = Loaded::read(source, &path)?;
        let is_gallery = self.contents(&document).is_ok_and(|contents| contents.is_gallery);
        let fits = mark::singly(&marks).nth(limits::MARKS).is_none();
        Ok(Loaded { marks: if is_gallery && fits { mark::singly(&marks).collect() } else { marks }, notices })
    }
}

impl Loaded {
    /// Each run of rows that the reader of the recording at `path` gives one label.
    pub(super) fn read(source: Result<Source, starmesh_io::Error>, path: &Path) -> Result<Self> {
        let explain = |error| Problem::of(&error, path);
        let (mut source, mut batch) = (source.map_err(explain)?, Batch::default());
        let mut tracks = Vec::from_iter(
            source.stream().tracks().iter().map(|name| (name.clone(), Vec::<StoredMark>::new())),
        );
        tracks.resize_with(tracks.len().max(1), Default::default);
        while source.read(&mut batch).map_err(explain)? {
            for (number, (track, marks)) in tracks.iter_mut().enumerate() {
                batch.turn_to(number);
                for (first, rows) in batch.stretches() {
                    let rows = first.number()..first.number() + rows as u64;
                    match (marks.last_mut(), first.label()) {
                        (Some(mark), Some(label)) if mark.last + 1 == rows.start && mark.label == label => {
                            mark.last = rows.end - 1
                        }
                        (_, label) => {
                            marks.extend(label.map(|label| StoredMark::new(rows, label, (None, track))))
                        }
                    }
                }
            }
            if tracks.iter().map(|(_, marks)| marks.len()).sum::<usize>() > limits::MARKS {
                return Err(Refusal::too_large("marks", limits::MARKS));
            }
        }
        let mut marks = Vec::from_iter(tracks.into_iter().flat_map(|(_, marks)| marks));
        mark::sort(&mut marks);
        let notices = source.stream_mut().take_notices().into_iter().filter(|notice| {
            // The page shows tracks as they are.
            notice.file().is_some_and(|file| Path::new(file) != path)
                && notice.options().all(|name| name != "track")
        });
        Ok(Self { marks, notices: notices.map(|notice| worded(&notice, path)).collect() })
    }
}
