//! A line of output when an event starts, and another when it ends.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::names::EVENT_COLUMNS;
use crate::output::writer::push_csv_cell;
use crate::{Error, MarkRecord, OutputFormat, Result, Row};

/// Follows each key's current event, so that its start and end can be given as the input gave them.
///
/// `start` and `end` are times if the input has them, and row numbers if not.
#[derive(Debug, Default)]
pub struct EventLog {
    spans: BTreeMap<String, Span>,
}

/// Where a row was in the input.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RowLocation<'a> {
    /// Its key, if the stream has keys.
    pub key: Option<&'a str>,
    /// Its number among the rows of all keys.
    pub row: u64,
    /// Its time as written, if the stream has times.
    pub time: Option<&'a str>,
}

impl<'a> RowLocation<'a> {
    /// For a row that is no longer in a batch.
    pub fn new(key: Option<&'a str>, row: u64, time: Option<&'a str>) -> Self {
        Self { key, row, time }
    }
}

impl<'a> From<Row<'a>> for RowLocation<'a> {
    fn from(row: Row<'a>) -> Self {
        Self::new(row.key(), row.number(), row.time_as_written())
    }
}

/// These two are stored as they are, so their fields never change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Span {
    first: Place,
    last: Place,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Place {
    row: u64,
    time: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Stored {
    V1(BTreeMap<String, Span>),
}

/// One line about an event.
#[derive(Debug, Serialize)]
pub struct EventLine<'a> {
    key: Option<&'a str>,
    start: String,
    end: Option<String>,
    class: &'a str,
    confidence: f64,
    start_row: u64,
    end_row: Option<u64>,
    /// Whether `start` and `end` are times, and not row numbers.
    #[serde(skip)]
    is_timed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    track: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasons: Option<Vec<EventReason>>,
}

/// The fields that only some files of events have.
#[derive(Debug, Clone, Copy, Default)]
pub struct EventFields {
    /// See [`EventLine::in_track`].
    pub track: bool,
    /// See [`EventLine::with_reasons`].
    pub reasons: bool,
}

/// One way in which the rows of an event differ from the nearest class. It displays as `flow lower (4.2 sd)`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EventReason {
    /// The column's name.
    pub column: String,
    /// Which way it differs.
    pub shift: &'static str,
    /// By how many standard deviations, to one decimal.
    pub deviations: f64,
}

impl EventReason {
    /// Rounds `deviations`.
    pub fn new(column: String, shift: &'static str, deviations: f64) -> Self {
        Self { column, shift, deviations: (deviations * 10.0).round() / 10.0 }
    }
}

impl fmt::Display for EventReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({:?} sd)", self.column, self.shift, self.deviations)
    }
}

impl Place {
    fn move_to(&mut self, row: RowLocation) {
        self.row = row.row;
        match row.time {
            Some(time) => time.clone_into(self.time.get_or_insert_default()),
            None => self.time = None,
        }
    }

    fn text(&self) -> String {
        self.time.clone().unwrap_or_else(|| self.row.to_string())
    }
}

impl Span {
    fn line<'a>(
        &self,
        key: Option<&'a str>,
        class: &'a str,
        confidence: f64,
        is_over: bool,
    ) -> EventLine<'a> {
        let Self { first, last } = self;
        let (end, end_row) = is_over.then(|| (last.text(), last.row)).unzip();
        let confidence = (confidence * 1e6).round() / 1e6;
        EventLine {
            key,
            start: first.text(),
            end,
            class,
            confidence,
            start_row: first.row,
            end_row,
            is_timed: first.time.is_some() && last.time.is_some(),
            track: None,
            reasons: None,
        }
    }
}

impl EventLog {
    /// Notes that an event starts at `row`.
    pub fn start(&mut self, row: Row) {
        self.start_at(row.into());
    }

    /// [`Self::start`] for a row that is no longer in a batch.
    pub fn start_at(&mut self, row: RowLocation) {
        self.spans.entry(row.key.unwrap_or("").to_owned()).or_default().first.move_to(row);
    }

    /// Takes over an event that began in another program, unless it is known. Only its rows can be given.
    pub fn adopt(&mut self, key: Option<&str>, first: u64, last: u64) {
        let [first, last] = [first, last].map(|row| Place { row, time: None });
        self.spans.entry(key.unwrap_or("").to_owned()).or_insert(Span { first, last });
    }

    /// Notes the latest row of its key, after any event has ended before it or started at it.
    pub fn pass(&mut self, row: Row) {
        self.pass_at(row.into());
    }

    /// [`Self::pass`] for a row that is no longer in a batch.
    pub fn pass_at(&mut self, row: RowLocation) {
        if let Some(span) = self.spans.get_mut(row.key.unwrap_or("")) {
            span.last.move_to(row);
        }
    }

    /// The line for a key's current event.
    pub fn line<'a>(
        &self,
        key: Option<&'a str>,
        class: &'a str,
        confidence: f64,
        is_over: bool,
    ) -> EventLine<'a> {
        self.spans.get(key.unwrap_or("")).unwrap_or(&Span::default()).line(key, class, confidence, is_over)
    }

    /// Bytes that every later release can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&Stored::V1(self.spans.clone())).expect("writing to a vector cannot fail")
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |_| Error::data("the saved events are damaged, or from a newer release");
        let Stored::V1(spans) = postcard::from_bytes(bytes).map_err(damaged)?;
        Ok(Self { spans })
    }
}

impl<'a> EventLine<'a> {
    /// The line for an event that is known whole.
    pub fn between(first: RowLocation<'a>, last: RowLocation, class: &'a str, confidence: f64) -> Self {
        let mut span = Span::default();
        span.first.move_to(first);
        span.last.move_to(last);
        span.line(first.key, class, confidence, true)
    }

    /// The event as a marked range, once it is over.
    pub fn to_mark(&self) -> Option<MarkRecord> {
        let mark = MarkRecord::new(self.class, self.start_row, self.end_row?);
        let mark = mark.with_key(self.key.unwrap_or_default()).in_track(self.track.unwrap_or_default());
        Some(if self.is_timed { mark.with_times(&self.start, self.end.as_deref()?) } else { mark })
    }

    /// Adds the field `track`, which then every line of the file must have.
    pub fn in_track<'b>(self, track: Option<&'b str>) -> EventLine<'b>
    where
        'a: 'b,
    {
        EventLine { track, ..self }
    }

    /// Adds the field `reasons`, which then every line of the file must have.
    pub fn with_reasons(self, reasons: Vec<EventReason>) -> Self {
        Self { reasons: Some(reasons), ..self }
    }

    /// Writes what comes before the first line, for lines that have these further `fields`.
    pub fn write_header(format: OutputFormat, fields: EventFields, out: &mut dyn Write) -> io::Result<()> {
        let [track, reasons] = [(fields.track, ",track"), (fields.reasons, ",reasons")];
        let [track, reasons] = [track, reasons].map(|(is_there, name)| if is_there { name } else { "" });
        if format == OutputFormat::Csv { writeln!(out, "{EVENT_COLUMNS}{track}{reasons}") } else { Ok(()) }
    }

    /// Writes the line.
    pub fn write(&self, format: OutputFormat, out: &mut dyn Write) -> io::Result<()> {
        if format == OutputFormat::JsonLines {
            serde_json::to_writer(&mut *out, self)?;
            return writeln!(out);
        }
        let mut cells = Vec::new();
        for text in [self.key.unwrap_or(""), &self.start, self.end.as_deref().unwrap_or(""), self.class] {
            push_csv_cell(&mut cells, text);
        }
        let end_row = self.end_row.map(|row| row.to_string()).unwrap_or_default();
        write!(cells, ",{},{},{end_row}", self.confidence, self.start_row)?;
        self.track.inspect(|track| push_csv_cell(&mut cells, track));
        if let Some(reasons) = &self.reasons {
            push_csv_cell(
                &mut cells,
                &reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
            );
        }
        cells.push(b'\n');
        out.write_all(&cells[1..])
    }
}
