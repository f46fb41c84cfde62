//! What `starmesh propagate` says of a recording, given the marks of its group.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use starmesh::{Event, Options, Propagator, same_class, study};
use starmesh_driver::{Answered, Keys, Likeness, Marks, Settings, describe_input};

use super::contents::Contents;
use super::group::{File, GroupState, TrackModel};
use super::problem::control;
use super::{Document, StoredMark};
use crate::refusal::Result;
use crate::view::View;

/// A bucket's answer is voted on by up to this many of its rows.
const VOTERS: u64 = 64;

pub(super) struct Answers {
    pub document: Arc<Document>,
    /// The rows that were asked for. Others may have no answer.
    pub rows: Range<u64>,
    pub tracks: Vec<Track>,
}

pub(super) struct Track {
    pub name: String,
    pub contents: Arc<Contents>,
    /// The background, and then the others in the order first marked.
    pub classes: Vec<String>,
    pub answered: Answered,
    pub segments: Vec<Segment>,
    pub likeness: Option<Likeness>,
    /// The files of its study whose marks could not teach.
    unread: BTreeSet<String>,
}

/// Consecutive rows that were given one class.
pub(super) struct Segment {
    pub rows: Range<u64>,
    /// Its place among the track's classes.
    pub class: u16,
    pub confidence: f64,
}

impl Contents {
    /// The options of `starmesh propagate`, for these rows and marks.
    pub(super) fn options(&self) -> Options {
        let settings =
            if self.rows_stand_alone { Settings::default() } else { Settings::default().for_recording() };
        settings.provisional().clone()
    }

    pub(super) fn propagator(&self, document: &Document, options: &Options) -> Result<Propagator> {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let propagator =
            describe_input(Propagator::new(options)?.threads(threads), &self.names, self.sound_rate);
        Ok(self.background(document).into_iter().fold(propagator, Propagator::background))
    }

    /// Rows in no order have none.
    pub(super) fn background<'a>(&self, document: &'a Document) -> Option<&'a str> {
        document.background.as_deref().filter(|_| !self.rows_stand_alone)
    }

    /// The labels that the reader would give the rows, with `marks` as its file of them.
    pub(super) fn marked<'a>(&self, marks: &'a [StoredMark]) -> Marks<'a> {
        let runs = marks.iter().map(|mark| (self.places(mark.rows()), mark.label.as_str()));
        Marks { runs: runs.filter(|(places, _)| !places.is_empty()).collect(), are_ranges: !self.is_gallery }
    }

    pub(super) fn recording<'a>(&'a self, marks: &'a [StoredMark]) -> Result<study::Recording<'a>> {
        Ok(self.table.recording(&self.marked(marks), &self.origin)?)
    }

    pub(super) fn propagate(&self, propagator: Propagator, marks: &[StoredMark]) -> Result<Answered> {
        Ok(self.table.propagate(propagator, &self.marked(marks), Keys::None)?)
    }
}

impl Answers {
    pub(super) fn new(marking: &GroupState, file: &File, rows: Range<u64>) -> Result<Self> {
        let (document, contents) = (&file.document, file.contents()?);
        let [from, to] =
            [rows.start, rows.end].map(|row| row.min(contents.rows) as f64 / contents.rows as f64);
        let alone = |track: &str| {
            let marks = document.marks_in(track);
            let propagator = contents.propagator(document, &contents.options())?.focus(from, to);
            let classes =
                contents.background(document).into_iter().chain(marks.iter().map(|mark| &*mark.label));
            Ok(Track::new(track, contents.clone(), classes, contents.propagate(propagator, marks)?))
        };
        let in_study = |TrackModel { track, layout, study, model, unread }: &TrackModel| {
            let contents = file.contents_like(layout)?;
            let answered =
                model.label(&contents.recording(document.marks_in(track))?.focus(from, to))?.into();
            let (likeness, classes) = (Likeness::of(&answered, study), study.classes().iter());
            Ok(Track {
                likeness,
                unread: unread.clone(),
                ..Track::new(track, contents, classes.map(String::as_str), answered)
            })
        };
        let tracks: Result<_> = match marking.is_study() {
            true => marking.models()?.iter().map(in_study).collect(),
            false => marking.tracks().into_iter().map(alone).collect(),
        };
        Ok(Self { document: document.clone(), rows, tracks: tracks? })
    }

    /// There is none until it has a mark.
    pub(super) fn track(&self, name: &str) -> Option<&Track> {
        self.tracks.iter().find(|track| track.name == name)
    }

    pub(super) fn summary(&self) -> Value {
        let warnings = self.tracks.iter().flat_map(|track| track.answered.warnings());
        let unread = BTreeSet::from_iter(self.tracks.iter().flat_map(|track| &track.unread));
        let unread = unread
            .into_iter()
            .map(|key| format!("the marks of {key} teach nothing, since it could not be read"));
        let gallery = self.tracks.first().filter(|track| track.contents.is_gallery);
        json!({
            "tracks": Map::from_iter(self.tracks.iter().map(|track| (track.name.clone(), track.totals()))),
            "warnings": Value::from_iter(warnings.map(|warning| warning.worded(control)).chain(unread)),
            "likeness": self.likeness(),
            "gallery": gallery.map(by_row),
        })
    }

    /// In a study, how far it is from the marked files, in the track in which that is furthest.
    pub(super) fn likeness(&self) -> Option<Value> {
        let all = self.tracks.iter().filter_map(|track| track.likeness.as_ref());
        let Likeness { distance, is_unlike, reason } =
            all.max_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some(json!({ "distance": distance, "is_unlike": is_unlike, "reason": reason }))
    }
}

/// Gives a view the answers for the `whole` recording, and over those any newer ones for a `part`.
pub(super) fn show(whole: Option<&Answers>, part: Option<&Answers>, view: &mut View) {
    let Some(newest) = part.or(whole) else { return };
    for track in &newest.tracks {
        let (older, mut classes) = (whole.and_then(|whole| whole.track(&track.name)), track.classes.clone());
        for row in view.within(0..track.contents.rows).step_by(view.step.div_ceil(VOTERS) as usize) {
            let Some(own) = Some(track).filter(|_| newest.rows.contains(&row)).or(older) else { continue };
            let class =
                own.segments_in(row..row + 1).next().map(|segment| number(own.class(segment), &mut classes));
            view.vote(view.bucket(row), class, own.confidence(row) as f32);
        }
        view.close_track(&track.name, &classes);
    }
}

/// A class's place among `classes`, which it joins if need be.
fn number(name: &str, classes: &mut Vec<String>) -> u16 {
    let known = classes
        .iter()
        .position(|class| class == name)
        .or_else(|| classes.iter().position(|class| same_class(class, name)));
    known.unwrap_or_else(|| {
        classes.push(name.into());
        classes.len() - 1
    }) as u16
}

/// Each row's place among the classes, or null, and its confidence.
fn by_row(answers: &Track) -> Value {
    let mut classes = vec![None; answers.contents.rows as usize];
    for segment in &answers.segments {
        segment.rows.clone().for_each(|row| classes[row as usize] = Some(segment.class));
    }
    let confidences =
        Vec::from_iter((0..answers.contents.rows).map(|row| (answers.confidence(row) * 1e4).round() / 1e4));
    json!({ "names": answers.classes, "classes": classes, "confidences": confidences })
}

impl Track {
    fn new<'a>(
        name: &str,
        contents: Arc<Contents>,
        named: impl Iterator<Item = &'a str>,
        answered: Answered,
    ) -> Self {
        let mut classes = Vec::<String>::new();
        named.for_each(|name| _ = number(name, &mut classes));
        let segment = |(_, event): (_, Event)| {
            let (rows, class) = (contents.rows_of(&event), number(event.class, &mut classes));
            Segment { rows, class, confidence: event.confidence }
        };
        let segments = answered.events().map(segment).collect();
        Self {
            name: name.into(),
            contents,
            classes,
            answered,
            segments,
            likeness: None,
            unread: BTreeSet::new(),
        }
    }

    pub(super) fn class(&self, segment: &Segment) -> &str {
        &self.classes[usize::from(segment.class)]
    }

    /// Those that have any of `rows`.
    pub(super) fn segments_in(&self, rows: Range<u64>) -> impl Iterator<Item = &Segment> {
        let later = &self.segments[self.segments.partition_point(|segment| segment.rows.end <= rows.start)..];
        later.iter().take_while(move |segment| segment.rows.start < rows.end)
    }

    pub(super) fn answer(&self, row: u64) -> Option<starmesh::Answer<'_>> {
        self.contents.places(row..row + 1).next().and_then(|place| self.answered.get(place))
    }

    /// A row that has no answer has no confidence.
    pub(super) fn confidence(&self, row: u64) -> f64 {
        self.answer(row).map_or(0.0, |answer| answer.confidence())
    }

    /// Each class's rows and segments.
    fn totals(&self) -> Value {
        let mut totals = vec![(0, 0); self.classes.len()];
        for Segment { rows, class, .. } in &self.segments {
            let (all_rows, count) = &mut totals[usize::from(*class)];
            (*all_rows, *count) = (*all_rows + rows.end - rows.start, *count + 1);
        }
        let line = |(name, (rows, segments))| json!({ "name": name, "rows": rows, "segments": segments });
        self.classes.iter().zip(totals).map(line).collect()
    }
}
