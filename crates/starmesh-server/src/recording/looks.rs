//! The stretches that are most worth a look: long ones that have no mark, and are doubtful or like no class.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};
use starmesh::Event;

use super::Mark;
use super::answers::{Answers, Segment};
use crate::refusal::Result;

const LISTED: usize = 5;
/// The longest unknown stretches are drawn, up to this many.
const DRAWN: usize = 500;
/// A stretch's confidence is the mean over this many of its rows.
const SAMPLES: u64 = 16;
/// The share of errors to expect even among answers that are sure.
const LEAST_DOUBT: f64 = 0.05;
/// No class can have this name.
const UNKNOWN: &str = "\u{1}unknown";

#[derive(Clone, Serialize)]
struct Look<'a> {
    first: u64,
    last: u64,
    label: Option<&'a str>,
    confidence: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasons: Option<Vec<String>>,
}

impl Look<'_> {
    fn len(&self) -> u64 {
        self.last + 1 - self.first
    }

    /// The rows that a mark here can be expected to put right.
    fn worth(&self) -> f64 {
        self.len() as f64 * (1.0 + LEAST_DOUBT - self.confidence)
    }

    /// Its middle, where a mark is least likely to stray into another state.
    fn narrowed(self, length: u64) -> Self {
        let first = self.first + self.len().saturating_sub(length) / 2;
        Self { first, last: self.last.min(first + length - 1), ..self }
    }
}

pub(super) fn find(answers: &Answers) -> Result<Value> {
    let marks = &answers.document.marks;
    let mut lengths: Vec<_> = marks.iter().map(|mark| mark.last + 1 - mark.first).collect();
    lengths.sort_unstable();
    let Some(&usual) = lengths.get(lengths.len() / 2).filter(|_| !answers.contents.is_gallery) else {
        return Ok(json!({ "looks": [], "unknown": [] }));
    };

    let mut unknown = unknown_stretches(answers)?;
    unknown.sort_by_key(|look| std::cmp::Reverse(look.len()));
    unknown.truncate(DRAWN);
    let doubtful = answers
        .segments
        .iter()
        .flat_map(|segment| unmarked(segment.rows.clone(), marks).map(|rows| doubt(answers, segment, rows)));
    let mut ranked: Vec<_> = doubtful.chain(unknown.iter().cloned()).collect();
    ranked.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
    // With one class, every answer is in doubt, and a state that differs is the one to mark next.
    if answers.document.classes.len() == 1 {
        ranked.sort_by_key(|look| look.reasons.is_none());
    }

    let mut looks = Vec::<Look>::new();
    for look in ranked.into_iter().map(|look| look.narrowed(usual)) {
        if looks.len() < LISTED
            && looks.iter().all(|other| other.last < look.first || look.last < other.first)
        {
            looks.push(look);
        }
    }
    Ok(json!({ "looks": looks, "unknown": unknown }))
}

/// The parts of `rows` that lie between marks.
fn unmarked(rows: Range<u64>, marks: &[Mark]) -> impl Iterator<Item = Range<u64>> {
    let later = &marks[marks.partition_point(|mark| mark.last < rows.start)..];
    let inside = later.iter().take_while(move |mark| mark.first < rows.end).map(Mark::rows);
    let cuts = inside.chain(std::iter::once(rows.end..rows.end));
    cuts.scan(rows.start, |start, cut| Some(std::mem::replace(start, cut.end)..cut.start))
        .filter(|part| !part.is_empty())
}

fn doubt<'a>(answers: &'a Answers, segment: &Segment, rows: Range<u64>) -> Look<'a> {
    let sample = |place| rows.start + (rows.end - rows.start) * (2 * place + 1) / (2 * SAMPLES);
    let confidence =
        (0..SAMPLES).map(|place| answers.confidence(sample(place))).sum::<f64>() / SAMPLES as f64;
    let label = Some(&*answers.document.classes[usize::from(segment.class)]);
    Look { first: rows.start, last: rows.end - 1, label, confidence, reasons: None }
}

/// Those of `propagate --unknown`. They come from a run of their own, so that the answers stay plain `propagate`'s.
fn unknown_stretches(Answers { contents, document, .. }: &Answers) -> Result<Vec<Look<'static>>> {
    let mut options = contents.options();
    options.set("unknown", UNKNOWN)?;
    let answered = contents.propagate(&document.marks, &options)?;
    let name = |column: usize| {
        contents.names.get(column).cloned().unwrap_or_else(|| format!("channel {}", column + 1))
    };
    let events = answered.events().map(|(_, event)| event).filter(|event| event.class == UNKNOWN);
    let look = |event: Event| {
        let (rows, reasons) = (contents.rows_of(&event), event.reasons());
        let reasons = reasons.map(|why| format!("{} {}", name(why.column), why.shift)).collect();
        Look { first: rows.start, last: rows.end - 1, label: None, confidence: 0.0, reasons: Some(reasons) }
    };
    Ok(events.map(look).collect())
}
