//! A file's line in the list of its study.

use serde_json::{Value, json};

use super::Recording;
use super::answers::Track;
use crate::refusal::Result;

const BINS: u64 = 240;

impl Recording {
    /// Its length, its ethogram in each track, and its likeness. It stays at hand when the rows leave memory.
    pub(crate) fn glance(&self) -> Result<Value> {
        self.glance.get(self.marking().generation(), || {
            self.visit(|own| {
                let (contents, answers) = (own.contents(&own.document())?, own.answers()?);
                Ok(json!({
                    "rows": contents.rows,
                    "rate": contents.origin.rate,
                    "likeness": answers.likeness(),
                    "tracks": Value::from_iter(answers.tracks.iter().map(ethogram)),
                }))
            })
        })
    }
}

/// Each class's share of each bin, in percent. A vote would hide every brief event.
fn ethogram(track: &Track) -> Value {
    let (rows, bins) = (track.contents.rows, BINS.min(track.contents.rows));
    let shares = |bin: u64| {
        let (start, end, mut counts) =
            (bin * rows / bins, (bin + 1) * rows / bins, vec![0; track.classes.len()]);
        for segment in track.segments_in(start..end) {
            counts[usize::from(segment.class)] += segment.rows.end.min(end) - segment.rows.start.max(start);
        }
        Value::from_iter(counts.into_iter().map(|count| (100 * count).div_ceil(end - start)))
    };
    json!({ "name": track.name, "classes": track.classes, "bins": Value::from_iter((0..bins).map(shares)) })
}
