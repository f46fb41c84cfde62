//! The states that a recording shows and its marks do not cover, for the user to name.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use starmesh::study::{FoundState, FoundStretch};
use starmesh::{Reason, same_class};
use starmesh_driver::Search;
use starmesh_io::{EventReason, SortFew};

use super::contents::Contents;
use super::group::{GroupState, Layout};
use super::{Recording, StoredMark};
use crate::refusal::Result;

/// The most stretches of a state that are listed.
const LISTED: usize = 500;
/// The marked files of a study are searched with the one in hand, until they take this much.
const MARKED_BYTES: usize = 1 << 30;
/// A side of a drawing is so many snippets of so many rows.
const SNIPPETS: usize = 6;
const SNIPPET: usize = 20;

#[derive(Clone, Serialize)]
pub(crate) struct State {
    /// The first row of its first stretch, which stays as other states are named.
    id: u64,
    rows: usize,
    count: usize,
    stretches: Vec<Ends>,
    /// What naming it marks.
    typical: Vec<Ends>,
    nearest: Option<String>,
    reasons: Vec<Sketch>,
}

#[derive(Clone, Copy, Serialize)]
struct Ends {
    first: u64,
    last: u64,
}

/// A reason, with its column in the state and in what that is told from.
#[derive(Clone, Serialize)]
struct Sketch {
    #[serde(flatten)]
    reason: EventReason,
    stretch: Option<Sample>,
    known: Option<Sample>,
}

#[derive(Clone, Serialize)]
struct Sample {
    mean: f64,
    deviation: f64,
    values: Vec<f64>,
}

/// A file's rows, and its marks in one track.
type Marked<'a> = (Arc<Contents>, &'a [StoredMark]);

impl Recording {
    /// The largest first, but for those that were dismissed. They need no answers, and no answer waits for them.
    pub(crate) fn states(&self, track: &str) -> Result<Vec<State>> {
        let marking = self.marking();
        let found =
            self.states.get((marking.generation(), track.into()), || self.find_states(&marking, track))?;
        let document = self.document();
        let is_dismissed = |&Ends { first, last }: &Ends| document.has_dismissed(track, &(first..last + 1));
        Ok(found.iter().filter(|state| !state.typical.iter().any(is_dismissed)).cloned().collect())
    }

    fn find_states(&self, marking: &GroupState, track: &str) -> Result<Arc<[State]>> {
        let own = marking.file_of(self)?;
        let contents = own.contents()?;
        if contents.is_gallery {
            return Ok([].into());
        }
        let (layout, mut bytes) = (Layout::of(&contents), 0);
        let mut files: Vec<Marked> = vec![(contents.clone(), own.document.marks_in(track))];
        for file in marking.files.iter().filter(|file| !Arc::ptr_eq(&file.recording, &own.recording)) {
            let marks = file.document.marks_in(track);
            if !marks.is_empty()
                && bytes < MARKED_BYTES
                && let Ok(contents) = file.contents_like(&layout)
            {
                file.recording.touch();
                bytes += contents.bytes();
                files.push((contents, marks));
            }
        }
        let recordings = files.iter().map(|(contents, marks)| contents.recording(marks));
        // The other cores are left to the answers for the next mark.
        let propagator =
            Search { names: &contents.names, background: contents.background(&own.document), threads: 1 }
                .propagator()?;
        // Files that are not of one kind are reported with the answers.
        let found = propagator.find_states(&recordings.collect::<Result<Vec<_>>>()?).unwrap_or_default();
        let mut states = Vec::from_iter(found.iter().filter_map(|state| State::of(state, &files)));
        states.sort_few_by_key(|state| std::cmp::Reverse(state.rows));
        Ok(states.into())
    }
}

impl State {
    /// Its part in the first of the files, if it has one.
    fn of(state: &FoundState, files: &[Marked]) -> Option<Self> {
        let contents = &*files[0].0;
        let here = |stretches: &[FoundStretch]| {
            Vec::from_iter(stretches.iter().filter(|own| own.recording == 0).map(|own| own.rows.clone()))
        };
        let (all, mut typical) = (here(&state.stretches), here(&state.typical));
        if typical.is_empty() {
            typical.push(all.iter().max_by_key(|places| places.len())?.clone());
        }
        let ends = |places: &Range<usize>| {
            let rows = contents.rows_at(places.clone());
            Ends { first: rows.start, last: rows.end - 1 }
        };
        let known = match &state.nearest {
            Some(class) => Vec::from_iter(files.iter().flat_map(|(contents, marks)| {
                let marks = marks.iter().filter(|mark| same_class(&mark.label, class));
                marks.map(|mark| (&**contents, contents.places(mark.rows())))
            })),
            None => {
                let starts = [0].into_iter().chain(all.iter().map(|places| places.end));
                let ends = all.iter().map(|places| places.start).chain([contents.table.len()]);
                starts.zip(ends).map(|(start, end)| (contents, start..end)).collect()
            }
        };
        let own = Vec::from_iter(typical.iter().map(|places| (contents, places.clone())));
        let sketch = |&Reason { column, shift, deviations, .. }: &Reason| {
            let name =
                contents.names.get(column).cloned().unwrap_or_else(|| format!("channel {}", column + 1));
            let reason = EventReason::new(name, shift.as_str(), deviations);
            Sketch { reason, stretch: Sample::of(&own, column), known: Sample::of(&known, column) }
        };
        Some(Self {
            id: ends(&all[0]).first,
            rows: all.iter().map(Range::len).sum(),
            count: all.len(),
            stretches: all.iter().take(LISTED).map(ends).collect(),
            typical: typical.iter().map(ends).collect(),
            nearest: state.nearest.clone(),
            reasons: state.reasons.iter().map(sketch).collect(),
        })
    }
}

impl Sample {
    /// One column, in snippets from all over some runs of places.
    fn of(runs: &[(&Contents, Range<usize>)], column: usize) -> Option<Self> {
        let total: usize = runs.iter().map(|(_, places)| places.len()).sum();
        let (mut values, mut before) = (Vec::new(), 0);
        let mut middles = (0..SNIPPETS).map(|at| (2 * at + 1) * total / (2 * SNIPPETS)).peekable();
        for (contents, places) in runs {
            while let Some(middle) = middles.next_if(|&middle| middle < before + places.len()) {
                let snippet = (places.start + middle - before..places.end).take(SNIPPET);
                values.extend(snippet.map(|place| contents.table.value(place, column)));
            }
            before += places.len();
        }
        values.retain(|value| value.is_finite());
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        (count > 0.0).then_some(Self { mean, deviation, values })
    }
}
