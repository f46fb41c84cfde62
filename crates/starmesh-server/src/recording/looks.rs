//! The stretches that a user is shown: those worth a mark, those like no class, and a class's bouts for review.

use std::ops::Range;

use serde::Serialize;
use starmesh::{Event, review, same_class};
use starmesh_io::SortFew;

use super::Recording;
use super::answers::{Segment, Track};
use super::mark::unmarked;
use crate::refusal::Result;

const PROPOSED: usize = 5;
/// The most unknown stretches that are drawn, and bouts that are listed at once.
const LISTED: usize = 500;
/// No class can have this name.
const UNKNOWN: &str = "\u{1}unknown";

#[derive(Serialize)]
pub(crate) struct Look {
    first: u64,
    last: u64,
    label: Option<String>,
    confidence: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasons: Option<Vec<String>>,
}

impl Track {
    fn look(&self, rows: Range<u64>, segment: Option<&Segment>) -> Look {
        Look {
            first: rows.start,
            last: rows.end - 1,
            label: segment.map(|segment| self.class(segment).into()),
            confidence: segment.map_or(0.0, |segment| segment.confidence),
            reasons: None,
        }
    }
}

impl Recording {
    /// The stretches from which a mark would teach most, but for those that were dismissed.
    pub(crate) fn proposals(&self, track: &str) -> Result<Vec<Look>> {
        let (marking, answers, document) = (self.marking(), self.answers()?, self.document());
        let Some((track, rows)) = answers.track(track).zip(marking.mark_rows(track)) else {
            return Ok(Vec::new());
        };
        let others = marking.files.iter().filter(|file| file.document.name != document.name);
        let elsewhere = others.flat_map(|file| file.document.marks_in(&track.name));
        let elsewhere = Vec::from_iter(elsewhere.map(|mark| &*mark.label));
        let found = track.answered.whole().filter(|_| !track.contents.is_gallery);
        let proposals = found
            .into_iter()
            .flat_map(|found| review::propose(found, &elsewhere, rows, PROPOSED + document.dismissed.len()));
        let look = |rows: Range<u64>| {
            let middle = rows.start.midpoint(rows.end - 1);
            let look = track.look(rows, track.segments_in(middle..middle + 1).next());
            Look { confidence: track.confidence(middle), ..look }
        };
        let stretches = proposals.map(|proposal| track.contents.rows_at(proposal.rows));
        Ok(stretches
            .filter(|rows| !document.has_dismissed(&track.name, rows))
            .take(PROPOSED)
            .map(look)
            .collect())
    }

    /// A class's bouts that have no mark, the least sure first. Of one that is partly marked, only a large rest counts.
    pub(crate) fn bouts(&self, track: &str, class: &str) -> Result<Vec<Look>> {
        let answers = self.answers()?;
        let Some(track) = answers.track(track) else { return Ok(Vec::new()) };
        let (marks, mut bouts) = (answers.document.marks_in(&track.name), Vec::new());
        for segment in track.segments.iter().filter(|segment| same_class(track.class(segment), class)) {
            let is_large =
                |rows: &Range<u64>| 3 * (rows.end - rows.start) > segment.rows.end - segment.rows.start;
            bouts.extend(unmarked(segment.rows.clone(), marks).filter(is_large).map(|rows| (rows, segment)));
        }
        bouts.sort_few_by(|(_, a), (_, b)| a.confidence.total_cmp(&b.confidence));
        Ok(bouts.into_iter().take(LISTED).map(|(rows, segment)| track.look(rows, Some(segment))).collect())
    }

    /// Those of `propagate --unknown`, the longest first. They come from a run of their own, so that the answers stay
    /// plain `propagate`'s. A study's files have their likeness instead.
    pub(crate) fn unknown_stretches(&self, track: &str) -> Result<Vec<Look>> {
        let document = self.document();
        let (contents, marks) = (self.contents(&document)?, document.marks_in(track));
        if marks.is_empty() || contents.is_gallery || document.in_study().is_some() {
            return Ok(Vec::new());
        }
        let mut options = contents.options();
        options.set("unknown", UNKNOWN)?;
        // The other cores are left to the answers for the next mark.
        let answered = contents.propagate(contents.propagator(&document, &options)?.threads(1), marks)?;
        let name = |column: usize| {
            contents.names.get(column).cloned().unwrap_or_else(|| format!("channel {}", column + 1))
        };
        let look = |event: Event| {
            let (rows, reasons) = (contents.rows_of(&event), event.reasons());
            let reasons = reasons.map(|why| format!("{} {}", name(why.column), why.shift)).collect();
            Look {
                first: rows.start,
                last: rows.end - 1,
                label: None,
                confidence: 0.0,
                reasons: Some(reasons),
            }
        };
        let events = answered.events().map(|(_, event)| event).filter(|event| event.class == UNKNOWN);
        let mut looks = Vec::from_iter(events.map(look));
        looks.retain(|look| !document.has_dismissed(track, &(look.first..look.last + 1)));
        looks.sort_few_by_key(|look| std::cmp::Reverse(look.last - look.first));
        looks.truncate(LISTED);
        Ok(looks)
    }
}
