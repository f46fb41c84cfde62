//! Events and spans of a finished table, by the input's own rows and times.

use starmesh_io::{EventLine, EventReason, RowLocation};

/// Where consecutive rows of one key were in the input.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// Their key, or that of their file in a study.
    pub key: Option<String>,
    /// The numbers of the first and the last.
    pub rows: [u64; 2],
    /// Their times, as written.
    pub times: [Option<String>; 2],
}

/// An event that is reported.
#[derive(Debug, Clone)]
pub struct FoundEvent {
    /// The key of its rows, if they have one.
    pub key: Option<String>,
    /// Their prediction.
    pub class: String,
    /// The mean of their confidences.
    pub confidence: f64,
    /// The numbers of its first row and its last.
    pub rows: [u64; 2],
    /// Their times, as written.
    pub times: [Option<String>; 2],
    /// With the option `unknown`, how it differs from the nearest class.
    pub reasons: Option<Vec<EventReason>>,
}

impl FoundEvent {
    /// Its line in a file of events.
    pub fn line(&self) -> EventLine<'_> {
        let [first, last] = [0, 1]
            .map(|end| RowLocation::new(self.key.as_deref(), self.rows[end], self.times[end].as_deref()));
        let line = EventLine::between(first, last, &self.class, self.confidence);
        self.reasons.clone().into_iter().fold(line, EventLine::with_reasons)
    }
}
