//! One error type, which says where the fault is and how to mend it.

use std::fmt;

use crate::message::{Message, Position, Words};

/// Whose fault an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is malformed or cannot be read.
    Data,
    /// One row cannot be used. With [`BadRows::Skip`](crate::BadRows::Skip), reading would have gone on.
    BadRow,
    /// The options do not fit the input or the checkpoint.
    Usage,
}

/// A failure to read, shown as `file, line, column: what and how to mend it`.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    is_lasting: bool,
    message: Message,
}

impl Error {
    /// Whose fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The place, the cause and the options that it names.
    pub fn message(&self) -> &Message {
        &self.0.message
    }

    fn new(kind: ErrorKind, words: impl Words) -> Self {
        Self(Box::new(Details { kind, is_lasting: false, message: words.into_message() }))
    }

    pub(crate) fn data(words: impl Words) -> Self {
        Self::new(ErrorKind::Data, words)
    }

    pub(crate) fn usage(words: impl Words) -> Self {
        Self::new(ErrorKind::Usage, words)
    }

    #[cfg(not(all(
        feature = "flac",
        feature = "hdf5",
        feature = "images",
        feature = "mp3-ogg",
        feature = "parquet",
        feature = "xlsx"
    )))]
    pub(crate) fn left_out(format: &str, feature: &str) -> Self {
        Self::usage(format!("this build cannot read {format}; build with the cargo feature `{feature}`"))
    }

    /// The fault that a library has found.
    pub(crate) fn foreign(error: impl fmt::Display) -> Self {
        Self::data(error.to_string())
    }

    /// Marks a row's fault as one that later rows will share, so that skipping is no remedy.
    pub(crate) fn lasting(mut self) -> Self {
        self.0.is_lasting = true;
        self
    }

    pub(crate) fn is_lasting(&self) -> bool {
        self.0.is_lasting
    }

    pub(crate) fn skippable(mut self) -> Self {
        self.0.kind = ErrorKind::BadRow;
        self
    }

    fn map(mut self, change: impl FnOnce(Message) -> Message) -> Self {
        self.0.message = change(self.0.message);
        self
    }

    /// Names the file, unless a more exact one is named already.
    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        self.map(|message| message.in_file(file))
    }

    pub(crate) fn at(self, position: Position) -> Self {
        self.map(|message| message.at(position))
    }

    pub(crate) fn adding(self, hint: impl Words) -> Self {
        self.map(|message| message.and(hint))
    }

    pub(crate) fn in_column(self, column: &str) -> Self {
        self.map(|message| message.in_column(column))
    }
}

impl Words for Error {
    fn into_message(self) -> Message {
        self.0.message
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::data("the file is truncated"),
            _ => Self::foreign(error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.message.fmt(f)
    }
}

impl std::error::Error for Error {}
