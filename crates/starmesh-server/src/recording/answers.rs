//! What `starmesh propagate` says of a recording, given its marks.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};
use starmesh::{Event, Options, Propagator};
use starmesh_driver::{Answered, Keys, Marks, Settings, describe_input};

use super::contents::Contents;
use super::problem::control;
use super::{Document, Mark, pictures};
use crate::refusal::Result;
use crate::view::View;

/// A bucket's answer is voted on by up to this many of its rows.
const VOTERS: u64 = 64;

pub(super) struct Answers {
    pub contents: Arc<Contents>,
    pub document: Arc<Document>,
    pub answered: Answered,
    pub segments: Vec<Segment>,
}

/// Consecutive rows that were given one class.
pub(super) struct Segment {
    pub rows: Range<u64>,
    /// Its place among the document's classes.
    pub class: u16,
}

impl Contents {
    /// The options of `starmesh propagate`, for these rows and marks.
    pub(super) fn options(&self) -> Options {
        let settings =
            if self.rows_stand_alone { Settings::default() } else { Settings::default().for_recording() };
        settings.provisional().clone()
    }

    /// The labels that the reader would give the rows, with `marks` as its file of them.
    pub(super) fn marked<'a>(&self, marks: impl IntoIterator<Item = &'a Mark>) -> Marks<'a> {
        let runs = marks.into_iter().map(|mark| (self.places(mark.rows()), mark.label.as_str()));
        Marks { runs: runs.collect(), are_ranges: !self.is_gallery }
    }

    pub(super) fn propagate<'a>(
        &'a self,
        marks: impl IntoIterator<Item = &'a Mark>,
        options: &Options,
    ) -> Result<Answered> {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let propagator =
            describe_input(Propagator::new(options)?.threads(threads), &self.names, self.sound_rate);
        Ok(self.table.propagate(propagator, &self.marked(marks), Keys::None)?)
    }
}

impl Answers {
    pub(super) fn new(contents: Arc<Contents>, document: Arc<Document>) -> Result<Self> {
        let answered = match document.marks.is_empty() {
            true => Answered::default(),
            false => contents.propagate(&document.marks, &contents.options())?,
        };
        let segment = |(_, event): (_, Event)| {
            let class = document.classes.iter().position(|class| class == event.class)?;
            Some(Segment { rows: contents.rows_of(&event), class: class as u16 })
        };
        let segments = answered.events().filter_map(segment).collect();
        Ok(Self { contents, document, answered, segments })
    }

    /// A row that has no answer has no confidence.
    pub(super) fn confidence(&self, row: u64) -> f64 {
        let answer = self.contents.places(row..row + 1).next().and_then(|place| self.answered.get(place));
        answer.map_or(0.0, |answer| answer.confidence())
    }

    pub(super) fn show(&self, view: &mut View) {
        view.classes.clone_from(&self.document.classes);
        for row in view.within(0..self.contents.rows).step_by(view.step.div_ceil(VOTERS) as usize) {
            let segment = self.segments.get(self.segments.partition_point(|segment| segment.rows.end <= row));
            let class = segment.filter(|segment| segment.rows.contains(&row)).map(|segment| segment.class);
            view.vote(view.bucket(row), class, self.confidence(row) as f32);
        }
    }

    /// Each class's rows and segments.
    pub(super) fn summary(&self) -> Value {
        let mut totals = vec![(0, 0); self.document.classes.len()];
        for Segment { rows, class } in &self.segments {
            let (all_rows, count) = &mut totals[usize::from(*class)];
            (*all_rows, *count) = (*all_rows + rows.end - rows.start, *count + 1);
        }
        let classes = self.document.classes.iter().zip(totals);
        let classes = classes
            .map(|(name, (rows, segments))| json!({ "name": name, "rows": rows, "segments": segments }));
        let warnings =
            Value::from_iter(self.answered.warnings().iter().map(|warning| warning.worded(control)));
        json!({
            "revision": self.document.revision,
            "classes": Value::from_iter(classes),
            "warnings": warnings,
            "gallery": self.contents.is_gallery.then(|| pictures::gallery(self)),
        })
    }
}
