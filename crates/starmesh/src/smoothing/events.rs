//! Events: the stretches of rows that have one prediction.

use serde::{Deserialize, Serialize};

use crate::SnapshotError;
use crate::learner::Verdicts;
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};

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
}

/// An event whose class is a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    class: u16,
    start: u64,
    last: u64,
    /// How many of its rows were answered, and the sum of their confidences.
    rows: u64,
    confidence: f64,
    is_over: bool,
}

/// Stands for the class of an event that outlived it.
const REMOVED: u16 = u16::MAX;

/// The event that the latest row belongs to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Events {
    current: Option<Segment>,
    /// The name of its class, if that has been removed since.
    removed: Option<Box<str>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRemoved(Box<str>);

impl Stored for StoredRemoved {
    const TAG: &'static str = "removed class";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct StoredEvent {
    class: u16,
    start: u64,
    last: u64,
    rows: u64,
    confidence: f64,
    is_over: bool,
}

impl Stored for StoredEvent {
    const TAG: &'static str = "event";
    const VERSION: u32 = 1;
}

impl Events {
    pub(crate) fn current<'a>(&'a self, classes: &'a [String]) -> Option<Event<'a>> {
        self.current.map(|segment| self.name(segment, classes))
    }

    /// `segment` must be the current one, or one that followed it.
    pub(crate) fn name<'a>(&'a self, segment: Segment, classes: &'a [String]) -> Event<'a> {
        let class = classes.get(usize::from(segment.class)).map(String::as_str);
        Event {
            start: segment.start,
            end: segment.is_over.then_some(segment.last),
            class: class.or(self.removed.as_deref()).unwrap_or_default(),
            confidence: segment.confidence / segment.rows as f64,
        }
    }

    /// Each end and start that these answers bring, with the place of the answer that made it known.
    pub(crate) fn list(&self, first_row: u64, answers: &Verdicts) -> Vec<(usize, Segment)> {
        let mut list = Vec::new();
        self.clone().follow(first_row, answers, 0, |place, segment| list.push((place, segment)));
        list
    }

    /// Moves past these answers. Only those since the last change of class matter.
    pub(super) fn pass(&mut self, first_row: u64, answers: &Verdicts) {
        let class = |place| answers.get(place).0.class;
        let change = (1..answers.len()).rev().find(|&place| class(place) != class(place - 1));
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
        mut report: impl FnMut(usize, Segment),
    ) {
        let mut current = self.current;
        for (place, verdict) in answers.verdicts().enumerate().skip(from) {
            let (row, confidence) = (first_row + place as u64, verdict.confidence);
            if let Some(segment) = &mut current {
                if verdict.class == Some(segment.class) && !segment.is_over {
                    (segment.last, segment.rows) = (row, segment.rows + 1);
                    segment.confidence += confidence;
                    continue;
                }
                report(place, Segment { is_over: true, ..*segment });
            }
            let begin = |class| Segment { class, start: row, last: row, rows: 1, confidence, is_over: false };
            current = verdict.class.map(begin).inspect(|&segment| report(place, segment));
        }
        self.current = current;
        if answers.len() > 0 {
            self.removed = None;
        }
    }

    /// The event of a removed class ends. `classes` has the names from before the change.
    pub(super) fn regroup(&mut self, places: &Places, classes: &[String]) {
        let Some(segment) = self.current.as_mut().filter(|segment| segment.class != REMOVED) else { return };
        let class = usize::from(segment.class);
        segment.class = places[class].map_or(REMOVED, |place| place as u16);
        if segment.class == REMOVED {
            (segment.is_over, self.removed) = (true, Some(classes[class].as_str().into()));
        }
    }

    /// Ends the current event. That is reported with the next answer.
    pub(super) fn interrupt(&mut self) {
        if let Some(segment) = &mut self.current {
            segment.is_over = true;
        }
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        if let Some(Segment { class, start, last, rows, confidence, is_over }) = self.current {
            sections.put(&StoredEvent { class, start, last, rows, confidence, is_over });
        }
        self.removed.iter().for_each(|name| sections.put(&StoredRemoved(name.clone())));
    }

    pub(super) fn restore(
        sections: &mut Sections,
        classes: usize,
        next_row: u64,
    ) -> Result<Self, SnapshotError> {
        let Some(StoredEvent { class, start, last, rows, confidence, is_over }) = sections.take_optional()?
        else {
            return Ok(Self::default());
        };
        let removed = sections.take_optional()?.map(|StoredRemoved(name)| name);
        let is_sound = (usize::from(class) < classes || class == REMOVED && removed.is_some())
            && (start..next_row).contains(&last)
            && (1..=next_row).contains(&rows)
            && (0.0..=rows as f64).contains(&confidence);
        let segment = Segment { class, start, last, rows, confidence, is_over };
        is_sound.then_some(Self { current: Some(segment), removed }).ok_or_else(StoredEvent::invalid)
    }
}
