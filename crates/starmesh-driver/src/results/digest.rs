//! What is kept of a labelled input once its rows have gone.

use crate::{Answered, Ethogram, FoundEvent, Likeness, Marks, Origin, Reporting, Table};

/// The events and bouts of one input.
#[derive(Debug, Clone)]
pub struct Digest {
    /// What it was read from.
    pub origin: Origin,
    /// In order of their starts.
    pub events: Vec<FoundEvent>,
    /// One for each key.
    pub ethograms: Vec<Ethogram>,
    /// For a recording of a study, how like the marked ones it is.
    pub likeness: Option<Likeness>,
}

impl Digest {
    /// `classes` are all that the answers may have.
    pub fn new(
        table: &Table,
        marks: &Marks,
        answered: &Answered,
        origin: Origin,
        classes: &[String],
        reporting: &Reporting,
    ) -> Self {
        let stretches = answered.events().map(|(_, event)| {
            (
                [event.start, event.end.unwrap_or(event.start)].map(|place| place as usize),
                event.class,
                event.confidence,
            )
        });
        let ethograms = table.ethograms(stretches, marks, classes, &origin);
        Self { origin, events: table.events(answered, reporting).collect(), ethograms, likeness: None }
    }
}
