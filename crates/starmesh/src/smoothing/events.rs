//! Events: the stretches of rows that have one prediction.

use serde::{Deserialize, Serialize};

use crate::SnapshotError;
use crate::regrouping::Places;
use crate::rows::missing::BRIDGED;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::{Reason, Reasons, StoredReason, UNKNOWN, Verdicts};

/// Stands for the class of an event that outlived it.
const REMOVED: u16 = u16::MAX;
/// How many reasons of an unknown event are summed, from which its few are chosen.
const TALLIED: usize = 6;

/// Consecutive rows with one prediction. The option `hold` makes events fewer and longer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Its first row.
    pub start: u64,
    /// Its last row, once it is over.
    pub end: Option<u64>,
    /// The prediction of its rows.
    pub class: &'a str,
    /// The mean confidence of its rows so far.
    pub confidence: f64,
    /// For an event of unknown rows, the class that its reasons are told against.
    pub nearest: Option<&'a str>,
    reasons: Reasons,
}

impl Event<'_> {
    /// For an event of unknown rows, the few columns that have differed most, the strongest first.
    pub fn reasons(&self) -> impl Iterator<Item = Reason> + use<> {
        self.reasons.iter()
    }
}

/// An event whose class is a number.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub(crate) class: u16,
    pub(crate) start: u64,
    pub(crate) last: u64,
    /// How many of its rows were answered, and the sums of their confidences and reasons.
    rows: u64,
    confidence: f64,
    reasons: Option<Box<Reasons<TALLIED>>>,
    pub(crate) is_over: bool,
}

impl Segment {
    pub(super) fn starting(class: u16, row: u64) -> Self {
        Self { class, start: row, last: row, rows: 0, confidence: 0.0, reasons: None, is_over: false }
    }

    /// Whether it lasts through the next answer, which ends at this row. A dropout has no scores.
    #[inline]
    pub(super) fn goes_on(&self, class: Option<u16>, scores: &[f64], row: u64) -> bool {
        class == Some(self.class) || class.is_none() && scores.is_empty() && row - self.last <= BRIDGED
    }

    /// Adds rows that have one answer, up to row `last`.
    #[inline]
    pub(super) fn extend(&mut self, last: u64, rows: u64, confidence: f64, reasons: Option<&Reasons>) {
        (self.last, self.rows) = (last, self.rows + rows);
        self.confidence += rows as f64 * confidence;
        let Some(reasons) = reasons.filter(|_| self.class == UNKNOWN) else { return };
        let sums = self.reasons.get_or_insert_default();
        reasons.iter().for_each(|own| sums.add(Reason { deviations: rows as f64 * own.deviations, ..own }));
        // The last rows of an alarm are already on their way to whichever class follows.
        if confidence * self.rows as f64 >= self.confidence || sums.nearest().is_none() {
            **sums = sums.against(reasons.nearest());
        }
    }

    /// `other` is the name of a class that is not among `classes`.
    pub(crate) fn named<'a>(&self, classes: &'a [String], other: Option<&'a str>) -> Event<'a> {
        let mean = |reason: Reason| Reason { deviations: reason.deviations / self.rows as f64, ..reason };
        Event {
            start: self.start,
            end: self.is_over.then_some(self.last),
            class: classes.get(usize::from(self.class)).map(String::as_str).or(other).unwrap_or_default(),
            confidence: self.confidence / self.rows as f64,
            nearest: self.reasons.as_ref().and_then(|sums| sums.nearest_of(classes)),
            reasons: Reasons::strongest(self.reasons.iter().flat_map(|sums| sums.iter()).map(mean)),
        }
    }
}

/// The event that the latest row belongs to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Events {
    current: Option<Segment>,
    /// The name of its class, if that has been removed since.
    removed: Option<Box<str>>,
}

#[derive(Serialize, Deserialize)]
struct StoredEvent {
    span: StoredEvent1,
    removed: Option<Box<str>>,
    reasons: Vec<StoredReason>,
}

impl Stored for StoredEvent {
    const TAG: &'static str = "event";
    const VERSION: u32 = 2;
}

#[derive(Serialize, Deserialize)]
struct StoredEvent1 {
    class: u16,
    start: u64,
    last: u64,
    rows: u64,
    confidence: f64,
    is_over: bool,
}

impl Stored for StoredEvent1 {
    const TAG: &'static str = "event";
    const VERSION: u32 = 1;
}

impl From<StoredEvent1> for StoredEvent {
    fn from(span: StoredEvent1) -> Self {
        Self { span, removed: None, reasons: Vec::new() }
    }
}

impl Events {
    pub(crate) fn current<'a>(
        &'a self,
        classes: &'a [String],
        unknown: Option<&'a str>,
    ) -> Option<Event<'a>> {
        self.current.as_ref().map(|segment| self.name(segment, classes, unknown))
    }

    /// `segment` must be the current one, or one that followed it.
    pub(crate) fn name<'a>(
        &'a self,
        segment: &Segment,
        classes: &'a [String],
        unknown: Option<&'a str>,
    ) -> Event<'a> {
        segment.named(classes, if segment.class == UNKNOWN { unknown } else { self.removed.as_deref() })
    }

    /// Each end and start that these answers bring, with the place of the answer that made it known.
    pub(crate) fn list(&self, first_row: u64, answers: &Verdicts) -> Vec<(usize, Segment)> {
        let mut list = Vec::new();
        self.clone().follow(first_row, answers, 0, |place, segment| list.push((place, segment.clone())));
        list
    }

    /// Moves past these answers. Only those since the last change of class matter.
    pub(super) fn pass(&mut self, first_row: u64, answers: &Verdicts) {
        let class = |place| answers.get(place).0.class;
        let is_change = |&place: &usize| class(place).zip(class(place - 1)).is_some_and(|(a, b)| a != b);
        let change = (1..answers.len()).rev().find(is_change);
        if change.is_some() {
            self.current = None;
        }
        self.follow(first_row, answers, change.unwrap_or(0), |_, _| ());
    }

    fn follow(
        &mut self,
        first_row: u64,
        answers: &Verdicts,
        from: usize,
        mut report: impl FnMut(usize, &Segment),
    ) {
        for (place, verdict) in answers.verdicts().enumerate().skip(from) {
            let row = first_row + place as u64;
            let has_ended = |segment: &mut Segment| {
                segment.is_over || !segment.goes_on(verdict.class, answers.get(place).1, row)
            };
            if let Some(segment) = self.current.take_if(has_ended) {
                report(place, &Segment { is_over: true, ..segment });
            }
            let Some(class) = verdict.class else { continue };
            let segment = self.current.get_or_insert_with(|| Segment::starting(class, row));
            segment.extend(row, 1, verdict.confidence, answers.reasons(place));
            if segment.rows == 1 {
                report(place, segment);
            }
        }
        if answers.len() > 0 {
            self.removed = None;
        }
    }

    /// The event of a removed class ends. `classes` has the names from before the change.
    pub(super) fn regroup(&mut self, places: &Places, classes: &[String]) {
        let Some(segment) = &mut self.current else { return };
        segment.reasons.iter_mut().for_each(|sums| sums.regroup(places));
        let Some(name) = classes.get(usize::from(segment.class)) else { return };
        segment.class = places[usize::from(segment.class)].map_or(REMOVED, |place| place as u16);
        if segment.class == REMOVED {
            (segment.is_over, self.removed) = (true, Some(name.as_str().into()));
        }
    }

    /// An event of unknown rows ends, under the `name` that those had.
    pub(super) fn forget_unknown(&mut self, name: &str) {
        if let Some(segment) = self.current.as_mut().filter(|segment| segment.class == UNKNOWN) {
            (segment.class, segment.is_over, self.removed) = (REMOVED, true, Some(name.into()));
        }
    }

    /// Ends the current event. That is reported with the next answer.
    pub(super) fn interrupt(&mut self) {
        if let Some(segment) = &mut self.current {
            segment.is_over = true;
        }
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        if let Some(Segment { class, start, last, rows, confidence, ref reasons, is_over }) = self.current {
            sections.put(&StoredEvent {
                span: StoredEvent1 { class, start, last, rows, confidence, is_over },
                removed: self.removed.clone(),
                reasons: reasons.as_ref().map(|sums| sums.save()).unwrap_or_default(),
            });
        }
    }

    pub(super) fn restore(
        sections: &mut Sections,
        is_class: impl Fn(u16) -> bool,
        columns: usize,
        next_row: u64,
    ) -> Result<Self, SnapshotError> {
        let Some(StoredEvent { span, removed, reasons }) = sections.take_converted::<StoredEvent1, _>()?
        else {
            return Ok(Self::default());
        };
        let StoredEvent1 { class, start, last, rows, confidence, is_over } = span;
        let is_sound = (is_class(class) || class == REMOVED && removed.is_some())
            && (start..next_row).contains(&last)
            && (1..=next_row).contains(&rows)
            && (0.0..=rows as f64).contains(&confidence);
        let reasons =
            Reasons::restore(reasons, columns).filter(|_| is_sound).ok_or_else(StoredEvent::invalid)?;
        let reasons = (reasons != Reasons::default()).then(|| Box::new(reasons));
        Ok(Self {
            current: Some(Segment { class, start, last, rows, confidence, reasons, is_over }),
            removed,
        })
    }
}
