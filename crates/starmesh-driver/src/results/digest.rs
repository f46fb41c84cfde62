//! What is kept of a labelled input once its rows have gone.

use std::path::{Path, PathBuf};

use starmesh_io::{Checkpoint, EventLine, EventReason, Stream, Whereabouts};

use crate::{Answered, Ethogram, Likeness, Marks, Reporting, Table, Unit};

/// What a finished table was read from.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// What its rows go by, if they have no keys of their own.
    pub key: String,
    /// Its file, if it is one.
    pub path: Option<PathBuf>,
    /// Its columns and its clock.
    pub stream: Checkpoint,
    /// The names of its passed-through columns.
    pub passed: Vec<String>,
    /// Its rows in a second.
    pub rate: Option<f64>,
    pub(crate) sound_rate: Option<f64>,
    /// Whether its time starts again on the way.
    pub(crate) starts_again: bool,
}

impl Origin {
    /// What a stream has shown so far.
    pub fn new(key: &str, path: Option<&Path>, stream: &Stream) -> Self {
        Self {
            key: key.into(),
            path: path.map(Path::to_owned),
            stream: stream.checkpoint().clone(),
            passed: stream.passed_columns().map(str::to_owned).collect(),
            rate: stream.rate().filter(|rate| rate.is_normal() && *rate > 0.0),
            sound_rate: stream.sound_rate(),
            starts_again: stream.time_starts_again(),
        }
    }

    /// What its lengths are counted in.
    pub fn unit(&self) -> Unit {
        if self.rate.is_some() { Unit::Seconds } else { Unit::Rows }
    }
}

/// An event that is reported.
#[derive(Debug, Clone)]
pub struct Found {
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

impl Found {
    /// Its line in a file of events.
    pub fn line(&self) -> EventLine<'_> {
        let [first, last] = [0, 1]
            .map(|end| Whereabouts::new(self.key.as_deref(), self.rows[end], self.times[end].as_deref()));
        let line = EventLine::between(first, last, &self.class, self.confidence);
        self.reasons.clone().into_iter().fold(line, EventLine::with_reasons)
    }
}

/// The events and bouts of one input.
#[derive(Debug, Clone)]
pub struct Digest {
    /// What it was read from.
    pub origin: Origin,
    /// In order of their starts.
    pub events: Vec<Found>,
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
