//! From a request's body to rows, by the same reader as the command line's.

use std::io::Cursor;
use std::mem::discriminant;

use axum::body::Bytes;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use starmesh::{Config, Warning};
use starmesh_driver::is_windowed;
use starmesh_io::{Batch, Checkpoint, Format, Input, Message, Position, Row, Source};

use super::{InputOptions, Ticket};
use crate::limits;
use crate::refusal::{Refusal, Result, field};
use crate::store::records::Rows;

/// Rows as they were sent.
pub(crate) struct Body {
    bytes: Bytes,
    format: Format,
    /// Devices add keys as they please, and cannot mend a message that is refused.
    is_from_device: bool,
    /// A bare value, such as `"online"`, is no message with a new key.
    has_bare_values: bool,
    /// What a message should call the reader's line numbers.
    unit: &'static str,
}

/// A batch with a ticket of its own, for transports that have no query string.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a> {
    #[serde(borrow)]
    rows: Vec<&'a RawValue>,
    sequence: Option<u64>,
    #[serde(default)]
    client: String,
}

#[derive(Deserialize)]
struct Peek<'a> {
    #[serde(borrow)]
    rows: Option<&'a RawValue>,
}

/// Rows that have been read, and not yet learned.
pub(crate) struct Table {
    batches: Vec<Batch>,
    pub width: usize,
    /// Empty if some column is a vector.
    pub names: Vec<String>,
    pub passed: Vec<String>,
    /// The line that says which column is which, if these are the stream's first rows.
    pub introduction: Option<String>,
    pub notices: Vec<String>,
    pub checkpoint: Checkpoint,
    labels_are_ranges: bool,
}

impl Body {
    /// A part of a stream, read as a pipe is, so that answers do not depend on where batches end.
    pub(crate) fn text(bytes: Bytes, format: Format) -> Self {
        Self { bytes, format, is_from_device: false, has_bare_values: false, unit: "line" }
    }

    /// One row, an array of rows, or an [`Envelope`], whose ticket is returned.
    pub(crate) fn json(bytes: &[u8]) -> Result<(Self, Ticket)> {
        Self::split_json_or_advise(bytes, false)
    }

    /// [`json`](Self::json), as a device published it.
    pub(crate) fn message(bytes: &[u8]) -> Result<(Self, Ticket)> {
        let (body, ticket) = Self::split_json_or_advise(bytes, true)?;
        Ok((Self { is_from_device: true, ..body }, ticket))
    }

    fn split_json_or_advise(bytes: &[u8], is_from_device: bool) -> Result<(Self, Ticket)> {
        let bytes = without_bom(bytes);
        Self::split_json(bytes).map_err(|refusal| match json_mend(bytes, is_from_device) {
            Some(mend) if refusal.status == StatusCode::BAD_REQUEST => {
                Refusal::invalid(format_args!("{}; {mend}", refusal.message))
            }
            _ => refusal,
        })
    }

    fn split_json(bytes: &[u8]) -> Result<(Self, Ticket)> {
        let is_list = |text: &[u8]| text.trim_ascii_start().starts_with(b"[");
        let is_object = |text: &[u8]| text.trim_ascii_start().starts_with(b"{");
        let mut ticket = Ticket::default();
        let rows = match serde_json::from_slice::<Envelope>(bytes) {
            _ if is_list(bytes) => {
                let items: Vec<&RawValue> = serde_json::from_slice(bytes)?;
                let is_row = |item: &&RawValue| item.get().starts_with(['[', '{']);
                if items.first().is_none_or(is_row) { items } else { vec![serde_json::from_slice(bytes)?] }
            }
            Ok(Envelope { rows, sequence, client }) => {
                ticket = Ticket { sequence, client };
                rows
            }
            Err(error) if is_object(bytes) => match serde_json::from_slice::<Peek>(bytes)?.rows {
                Some(rows) if is_list(rows.get().as_bytes()) => return Err(error.into()),
                _ => vec![serde_json::from_slice(bytes)?],
            },
            Err(_) => vec![serde_json::from_slice(bytes)?],
        };
        if rows.len() > limits::BATCH_ROWS {
            return Err(Refusal::too_large("rows", limits::BATCH_ROWS));
        }
        let mut lines = Vec::with_capacity(bytes.len() + 1);
        for row in rows.iter().map(|row| row.get().as_bytes()) {
            let (open, close) = if is_object(row) { ("", "\n") } else { ("{\"value\":", "}\n") };
            lines.extend(open.as_bytes());
            // In JSON, a line break can only be space between tokens.
            lines.extend(row.iter().map(|&byte| if byte == b'\n' || byte == b'\r' { b' ' } else { byte }));
            lines.extend(close.as_bytes());
        }
        let has_bare_values = !rows.iter().all(|row| is_object(row.get().as_bytes()));
        Ok((Self { unit: "item", has_bare_values, ..Self::text(lines.into(), Format::JsonLines) }, ticket))
    }

    pub(super) fn digest(&self) -> u32 {
        crc32fast::hash(&self.bytes)
    }

    /// Reads all the rows, going on from `earlier`, for a model with this `config`.
    pub(crate) fn read(&self, input: &InputOptions, earlier: Checkpoint, config: &Config) -> Result<Table> {
        // The reader would unpack it, past the limit on a body's size.
        if self.bytes.starts_with(&[0x1f]) {
            return Err(Refusal::invalid("the body is compressed; send it as plain text"));
        }
        let mut options = input.for_reader(self.format, config.window_is_auto())?;
        options.windowed = is_windowed(config);
        options.open_keys |= self.is_from_device && !self.has_bare_values;
        let is_first = earlier.describe_columns().is_none();

        let body = Input::stream("body", Cursor::new(self.bytes.clone()));
        let refuse = |error: starmesh_io::Error| Refusal::invalid(self.word(error.message()));
        let mut source = Source::open(vec![body], &options, Some(earlier)).map_err(refuse)?;
        if source.stream().checkpoint().key_column().is_some() {
            return Err(Refusal::invalid(
                "the rows are of several individuals; give each a stream of its own",
            ));
        }
        let width = source.stream().width();
        let passed: Vec<_> = source.stream().passed_columns().map(String::from).collect();
        if width > limits::WIDTH {
            return Err(Refusal::too_large("features in a row", limits::WIDTH));
        }
        if passed.len() > limits::PASSED_COLUMNS {
            return Err(Refusal::too_large("columns that are not features", limits::PASSED_COLUMNS));
        }
        let (mut batches, mut batch, mut rows) = (Vec::new(), Batch::default(), 0);
        while source.read(&mut batch).map_err(refuse)? {
            rows += batch.len();
            if rows > limits::BATCH_ROWS {
                return Err(Refusal::too_large("rows", limits::BATCH_ROWS));
            }
            if rows * width > limits::BATCH_VALUES {
                return Err(Refusal::too_large("values in all the rows", limits::BATCH_VALUES));
            }
            batches.push(std::mem::take(&mut batch));
        }
        // A device's first message settles its features, and one of nothing but nulls may be no reading at all.
        if self.is_from_device
            && is_first
            && batches.iter().flat_map(Batch::values).all(|value| value.is_nan())
        {
            return Err(Refusal::invalid("the message has no number, and a stream's first must have one"));
        }
        let stream = source.stream_mut();
        let (routine, notices): (Vec<_>, _) =
            stream.take_notices().into_iter().partition(Message::is_routine);
        Ok(Table {
            batches,
            width,
            names: stream.feature_names().unwrap_or_default(),
            passed,
            introduction: routine.first().filter(|_| is_first).map(|notice| self.word(notice)),
            notices: notices.iter().map(|notice| self.word(notice)).collect(),
            checkpoint: stream.checkpoint().clone(),
            labels_are_ranges: stream.labels_are_ranges(),
        })
    }

    fn word(&self, message: &Message) -> String {
        let row = match message.position() {
            Some(Position::Line(line)) => Some(format!("{} {line}", self.unit)),
            position => position.map(|position| position.to_string()).or(message.file().map(Into::into)),
        };
        let column = message.column().map(|name| format!("column {name:?}"));
        let (place, cause) = (row.into_iter().chain(column).collect::<Vec<_>>(), message.cause(field));
        if place.is_empty() { cause } else { format!("{}: {cause}", place.join(", ")) }
    }
}

/// Windows programs start a UTF-8 file with a byte-order mark, which JSON does not allow.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The likely mend for rows that are not valid JSON. A device's message has no Content-Type.
fn json_mend(bytes: &[u8], is_from_device: bool) -> Option<&'static str> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<&RawValue>();
    let has = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
    match (bytes.trim_ascii_start().first()?, values.next()?.is_ok()) {
        (0xfe | 0xff, _) => Some("save it as UTF-8"),
        (b'{' | b'[', false) => has(b"NaN").then_some("JSON has no NaN, so send null for a missing value"),
        _ if is_from_device => Some("a message is one row or an array of rows, in JSON"),
        (b'{' | b'[', true) => {
            values.next().map(|_| "for JSON Lines, set Content-Type to application/x-ndjson")
        }
        _ => Some("for a table, set Content-Type to text/csv"),
    }
}

impl Table {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.batches.iter().flat_map(Batch::rows)
    }

    /// Gives notice of the warnings that these rows brought about.
    pub(super) fn add_warnings(&mut self, before: &[Warning], after: &[Warning]) {
        let has = |class: &str| self.rows().any(|row| row.label() == Some(class));
        let is_told = |warning: &Warning| match warning {
            // The reader has spoken of a pair that came together.
            Warning::LookalikeClasses(a, b) => before.contains(warning) || has(a) && has(b),
            _ => before.iter().any(|earlier| discriminant(earlier) == discriminant(warning)),
        };
        let untold: Vec<_> =
            after.iter().filter(|warning| !is_told(warning)).map(Warning::to_string).collect();
        self.notices.extend(untold);
    }

    /// The time of each row that has features, or nothing if the stream has no times.
    pub(super) fn times(&self) -> Vec<String> {
        let times = self.batches.iter().flat_map(Batch::usable_rows).filter_map(Row::time);
        times.map(|time| if time.len() > limits::TIME_BYTES { "" } else { time }.into()).collect()
    }

    /// The rows as the model and the journal take them.
    pub(crate) fn to_record(&self) -> Rows {
        let usable = || self.rows().filter(|row| row.features().is_some()).enumerate();
        Rows {
            // A row lacks features if a value is missing with no earlier one to take, so such rows come first.
            skipped: self.rows().count() - usable().count(),
            width: self.width,
            values: self.batches.iter().map(Batch::values).collect::<Vec<_>>().concat(),
            labels: usable().filter_map(|(index, row)| Some((index, row.label()?.into()))).collect(),
            labels_are_ranges: self.labels_are_ranges,
            breaks: usable().filter(|(_, row)| row.follows_break()).map(|(index, _)| index).collect(),
            names: self.names.clone(),
            checkpoint: self.checkpoint.to_bytes().into(),
        }
    }
}
