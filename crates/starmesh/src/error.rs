//! Everything that can go wrong.

use std::fmt::Display;

use crate::limits::{MAX_CLASS_BYTES, MAX_CLASSES, MAX_KEYS};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call changes nothing.
///
/// A `row` field counts from the start of the refused batch, except in the errors of `teach`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant and fields")]
pub enum Error {
    #[error("there is no option named {name:?}; the options are {known}")]
    UnknownOption { name: String, known: String },

    #[error("{}", self.worded(str::to_owned))]
    BadOption { name: &'static str, found: String, expected: String },

    #[error("{}", self.worded(str::to_owned))]
    UnusedOption { name: &'static str, method: String, used_by: String },

    #[error("{}", self.worded(str::to_owned))]
    OptionNeeds { name: &'static str, needs: &'static str },

    #[error("{}", self.worded(str::to_owned))]
    Contradiction { name: &'static str, given: String, saved: String },

    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },

    #[error("a row needs at least one column")]
    NoColumns,

    #[error("too many {what}: the limit is {limit}")]
    TooLarge { what: &'static str, limit: usize },

    #[error("row {row}, column {column}: {}", self.cause())]
    BadValue { row: usize, column: usize, value: f64 },

    #[error("row {row}: {}", self.cause())]
    BadClass { row: usize },

    #[error("row {row}: {}", self.cause())]
    TooManyClasses { row: usize },

    #[error("row {row}: {}", self.cause())]
    TooManyKeys { row: usize },

    #[error("row {row}: {}", self.cause())]
    ReservedClass { row: usize, name: String },

    #[error("row {row} has not arrived; the next row is {next}")]
    FutureRow { row: u64, next: u64 },

    #[error("the range ends at row {last}, before its start at row {first}")]
    BackwardRange { first: u64, last: u64 },

    #[error("no row has a class that is kept hidden, so there is nothing to score; show fewer labels")]
    NothingToScore,

    #[error("no recording has a mark, so there is nothing to learn from")]
    NoMarks,

    #[error("this model does not keep its marked rows, so it can label only a stream")]
    NoMarkedRows,

    #[error("{found} cannot be labelled from marks on {marked}")]
    OtherKind { found: String, marked: String },

    #[error("no row has had the key {key:?}")]
    UnknownKey { key: String },

    #[error("{}", self.worded(str::to_owned))]
    ForgottenRow { row: u64, oldest: Option<u64> },

    #[error("a class name must have from 1 to {MAX_CLASS_BYTES} bytes")]
    BadClassName,

    #[error("there is no class {name:?}")]
    UnknownClass { name: String },

    #[error("there is no label {id}: it was never given, or has been taken back or replaced")]
    UnknownLabel { id: u64 },

    #[error("there is no new state {id}: it was never found, or has been named, marked or dismissed")]
    UnknownState { id: u64 },

    #[error(
        "label {id} is older than the labels that are kept, and has been folded in for good; only removing its class takes it back"
    )]
    FoldedLabel { id: u64 },

    #[error(transparent)]
    Snapshot(#[from] SnapshotError),

    #[error(transparent)]
    Graph(#[from] crate::graph::GraphError),
}

/// Why a snapshot cannot be opened.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant and fields")]
pub enum SnapshotError {
    #[error("this is not a starmesh snapshot")]
    Foreign,

    #[error("the snapshot is truncated after {found} bytes; copy it again, or restore a backup")]
    Truncated { found: usize },

    #[error("the snapshot is damaged: its checksum does not match; restore a backup")]
    Damaged,

    #[error("the snapshot is from a newer version of starmesh ({what}); upgrade to open it")]
    Newer { what: String },

    #[error("the snapshot's {section} section is not valid")]
    Invalid { section: &'static str },

    #[error("the snapshot holds one model for each key, not a single model")]
    Keyed,

    #[error("the snapshot holds a single model, not one for each key")]
    NotKeyed,
}

impl Error {
    /// The row of the batch that was refused, if one row was at fault. The rows before it are sound
    /// as far as this error goes, and can be sent again.
    pub fn row(&self) -> Option<usize> {
        self.clone().row_mut().copied()
    }

    /// The message without the [row](Self::row) and column, for a caller that knows a better place.
    pub fn cause(&self) -> String {
        match self {
            Self::BadValue { value, .. } if value.is_nan() => {
                "NaN is not a number, and only the window auto allows missing values".into()
            }
            Self::BadValue { value, .. } => format!("{value:e} is not a number from -1e16 to 1e16"),
            Self::BadClass { .. } => Self::BadClassName.to_string(),
            Self::ReservedClass { name, .. } => {
                format!(
                    "{name:?} is the name for unknown rows, and cannot also be a class; change one of the two"
                )
            }
            Self::TooManyClasses { .. } => {
                format!("more than {MAX_CLASSES} classes; is the label a measurement or an id?")
            }
            Self::TooManyKeys { .. } => {
                format!("more than {MAX_KEYS} keys; is the key a measurement or a row's own id?")
            }
            _ => self.to_string(),
        }
    }

    /// The message, with each option named as `spell` names it, such as `--half-life` for `half_life`.
    pub fn worded(&self, spell: impl Fn(&str) -> String) -> String {
        match self {
            Self::BadOption { name, found, expected } => {
                format!("{} must be {expected}, not {found}", spell(name))
            }
            Self::UnusedOption { name, method, used_by } => format!(
                "the method {method} does not use {}; leave it out, or choose the method {used_by}",
                spell(name)
            ),
            Self::OptionNeeds { name, needs } => {
                // It is another option's name, or else a phrase.
                let is_option = !needs.contains(' ');
                format!("{} needs {}", spell(name), if is_option { spell(needs) } else { (*needs).into() })
            }
            Self::Contradiction { name, given, saved } => format!(
                "{} is {given}, but the saved model has {saved}; leave it out, or start a new model",
                spell(name)
            ),
            Self::ForgottenRow { row, oldest } => format!(
                "row {row} is no longer kept: {}; the option {} keeps more",
                oldest.map_or("no rows are".into(), |row| format!("the oldest kept is row {row}")),
                spell("recent")
            ),
            _ => self.to_string(),
        }
    }

    pub(crate) fn row_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::BadValue { row, .. }
            | Self::BadClass { row }
            | Self::ReservedClass { row, .. }
            | Self::TooManyClasses { row }
            | Self::TooManyKeys { row } => Some(row),
            _ => None,
        }
    }

    /// Of several checks of one batch, the fault in the earliest row.
    pub(crate) fn earliest(checks: impl IntoIterator<Item = Result<()>>) -> Result<()> {
        checks.into_iter().filter_map(Result::err).min_by_key(Self::row).map_or(Ok(()), Err)
    }

    pub(crate) fn bad_option(name: &'static str, found: impl Display, expected: impl Display) -> Self {
        Self::BadOption { name, found: found.to_string(), expected: expected.to_string() }
    }
}
