//! The marks that are likely wrong.

use std::sync::Arc;

use serde::Serialize;
use starmesh::review;

use super::GroupState;
use crate::limits;
use crate::recording::{Recording, StoredMark};
use crate::refusal::Result;

#[derive(Clone, Serialize)]
pub(crate) struct Slip {
    /// The name of its recording, and the key.
    recording: String,
    key: String,
    first: u64,
    last: u64,
    label: String,
    likelier: String,
}

impl Recording {
    /// Those of all its group, but for the marks that the user has stood by.
    pub(crate) fn slips(&self, track: &str) -> Result<Vec<Slip>> {
        let marking = self.marking();
        let slips = marking.group.slips.get((marking.generation(), track.into()), || {
            marking.check_current()?;
            find(&marking, track).map(Arc::new)
        });
        let is_upheld = |slip: &Slip| {
            let mut files = marking.files.iter().filter(|file| file.document.name == slip.recording);
            files.any(|file| {
                file.document.dismissed.contains(&StoredMark::new(
                    slip.first..slip.last + 1,
                    &slip.label,
                    (None, track),
                ))
            })
        };
        Ok(slips?.iter().filter(|slip| !is_upheld(slip)).cloned().collect())
    }
}

fn find(marking: &GroupState, track: &str) -> Result<Vec<Slip>> {
    // All are in memory at once, so in a very large study the later ones go untested.
    let mut bytes = 0;
    let marked = Vec::from_iter(marking.marked(track).take_while(|(_, contents)| {
        bytes += contents.bytes();
        bytes <= limits::RECORDING_BYTES
    }));
    let Some((file, first)) = marked.first().filter(|(_, first)| !first.rows_stand_alone) else {
        return Ok(Vec::new());
    };
    let propagator = first.propagator(&file.document, &first.options())?.ranges(true).threads(1);
    let recordings = marked.iter().map(|(file, contents)| contents.recording(file.document.marks_in(track)));
    let found = review::slips(&propagator, &recordings.collect::<Result<Vec<_>>>()?)?;
    let mut slips = Vec::new();
    for review::Slip { recording, rows, likelier, .. } in found {
        let (file, contents) = &marked[recording];
        let (rows, marks) = (contents.rows_at(rows), file.document.marks_in(track));
        slips.extend(marks.iter().filter(|mark| mark.first < rows.end && rows.start <= mark.last).map(
            |mark| Slip {
                recording: file.document.name.clone(),
                key: file.key(),
                first: mark.first,
                last: mark.last,
                label: mark.label.clone(),
                likelier: likelier.clone(),
            },
        ));
    }
    Ok(slips)
}
