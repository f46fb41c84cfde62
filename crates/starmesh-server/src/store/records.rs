//! What a journal's frames hold, in postcard.
//!
//! Once released, a variant and its fields never change: a new layout is a new variant at the end.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A stream's whole state.
#[derive(Serialize, Deserialize)]
pub(crate) enum Base {
    V1(BaseV1),
    /// Its trace's marks are only those from before the model kept a ledger.
    V2(BaseV1, Timing),
    V3(BaseV1, Timing, Box<Monitoring>),
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct BaseV1 {
    /// The model's snapshot, with the reader's checkpoint attached.
    pub model: ByteBuf,
    /// The input options, as the JSON that the API takes.
    pub input: String,
    pub receipts: Vec<Receipt>,
    pub trace: StoredTrace,
}

/// What is kept of the rows' times.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// Those of the latest rows, as written.
    pub times: Vec<String>,
    /// While the times have yet to show the rate that the options need, every change so far.
    pub early: Vec<Entry>,
}

/// What is kept for the person who watches the stream. Times are in seconds from 1970.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Monitoring {
    pub arrivals: Arrivals,
    pub alarms: Alarms,
    /// When the first row of the latest event arrived.
    pub event_since: Option<f64>,
    /// Questions about this many of the first rows were dismissed.
    pub dismissed_rows: u64,
    pub former: FormerClasses,
}

/// A time on the server's [own clock](crate::uptime), and on the calendar.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub uptime: f64,
    pub unix: f64,
}

/// The arrivals of rows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Arrivals {
    pub last: Option<Moment>,
    /// The longest gap in each recent period, and the seconds of the last period so far.
    pub gaps: Vec<f64>,
    pub period: f64,
    /// How many gaps were pauses, and the sum of the others.
    pub pauses: u32,
    pub flowing: f64,
    /// Whether the silence since the last has been acknowledged.
    pub is_acknowledged: bool,
}

/// Oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Alarms(pub Vec<Alarm>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Alarm {
    pub stretch: Difference,
    pub since: Option<f64>,
    pub until: Option<f64>,
    pub is_active: bool,
    pub is_acknowledged: bool,
}

/// Some unknown rows, and how they differ from the nearest class.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub first: u64,
    pub last: u64,
    pub nearest: Option<String>,
    pub reasons: Vec<StoredReason>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredReason {
    /// The column's place in a row, and its name.
    pub place: usize,
    pub column: String,
    pub shift: String,
    pub deviations: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FormerClasses(pub Vec<FormerClass>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FormerClass {
    pub name: String,
    /// The class that its labels went to.
    pub heir: Option<String>,
}

/// One change since the base.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Entry {
    Rows(Rows),
    Label {
        first: u64,
        last: u64,
        class: String,
    },
    Receipt(Receipt),
    /// With the time of each row that has features.
    TimedRows(Rows, Vec<String>),
    Correction(Correction),
    /// With those times, if the rows have any, and that of their arrival.
    ArrivedRows(Rows, Vec<String>, Moment),
    Response(Response),
    NameState {
        id: u64,
        class: String,
    },
    DismissState {
        id: u64,
    },
}

/// What a person says to the stream's first `rows` rows.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Response {
    Acknowledge { rows: u64, silence: bool },
    DismissQuestions { rows: u64 },
}

/// A change to the ledger.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Correction {
    Retract { id: u64 },
    Rename { class: String, name: String },
    Remove { class: String },
}

/// A batch as it was read, so that replaying it does not depend on the reader.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rows {
    /// Rows without features, which come before the others.
    pub skipped: usize,
    pub width: usize,
    pub values: Vec<f64>,
    /// Each label, with its row's place in `values`.
    pub labels: Vec<(usize, String)>,
    pub labels_are_ranges: bool,
    /// The places of the rows that follow a gap in time or a step back, in order.
    pub breaks: Vec<usize>,
    /// The features' names, if this batch is the first to give them.
    pub names: Vec<String>,
    /// The reader's checkpoint after the batch.
    pub checkpoint: ByteBuf,
}

impl Rows {
    pub(crate) fn for_models(&self) -> starmesh_driver::Rows<'_> {
        let mut rows = starmesh_driver::Rows::new(&self.values, self.width);
        rows.labels = vec![None; rows.len()];
        for (place, class) in &self.labels {
            rows.labels.get_mut(*place).into_iter().for_each(|label| *label = Some(class));
        }
        rows.labels_are_ranges = self.labels_are_ranges;
        (rows.breaks, rows.skips) = (self.breaks.clone(), vec![0; self.skipped]);
        rows
    }
}

/// A numbered request, and what it was told.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub client: String,
    pub sequence: u64,
    pub digest: u32,
    /// Empty once it is no longer kept.
    pub reply: ByteBuf,
}

/// The latest rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredTrace {
    pub values: Vec<f32>,
    /// For each row, its prediction and confidence.
    pub answers: Vec<(Option<u16>, f32)>,
    /// No longer read: the labelled stretches that the first page drew.
    pub marks: Vec<(u64, u64, u16)>,
    pub agreements: Vec<bool>,
}
