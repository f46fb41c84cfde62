//! The ways that a command can end early, and the exit status of each.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use starmesh_io::{ErrorKind, Row};

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Failure {
    Data(String),
    Usage(String),
    /// Whoever read the output has had enough, as `head` does. That is no fault.
    OutputClosed,
    Signal(u8),
}

impl Failure {
    pub(crate) fn in_file(path: &Path, error: impl Display) -> Self {
        Self::Data(format!("{}: {error}", path.display()))
    }

    /// The library's refusal of a row, placed by file and line instead of by its number in a batch.
    pub(crate) fn in_row(row: Row, refusal: &starmesh::Error) -> Self {
        row.error(refusal.cause()).into()
    }

    /// Tells the user, and returns the exit status.
    pub(crate) fn report(self) -> u8 {
        let (status, message) = match self {
            Self::Data(message) => (1, message),
            Self::Usage(message) => (2, message),
            Self::OutputClosed => return 0,
            Self::Signal(number) => return 128 + number,
        };
        _ = writeln!(io::stderr(), "starmesh: error: {message}");
        status
    }
}

/// An option as it is typed.
pub(crate) fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// For errors of the output. Those of any other file should name it, with [`Failure::in_file`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Data(format!("cannot write the output: {error}")),
        }
    }
}

impl From<starmesh_io::Error> for Failure {
    fn from(error: starmesh_io::Error) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage(error.to_string()),
            ErrorKind::BadRow => Self::Data(format!("{error} (--on-bad-row skip goes on past bad rows)")),
            _ => Self::Data(error.to_string()),
        }
    }
}

impl From<starmesh::Error> for Failure {
    fn from(error: starmesh::Error) -> Self {
        use starmesh::Error::*;
        let message = error.worded(flag);
        match error {
            BadOption { .. }
            | UnusedOption { .. }
            | OptionNeeds { .. }
            | Contradiction { .. }
            | UnknownOption { .. } => Self::Usage(message),
            UnknownLabel { .. }
            | UnknownState { .. }
            | FoldedLabel { .. }
            | UnknownClass { .. }
            | UnknownKey { .. }
            | BadClassName => Self::Usage(message),
            _ => Self::Data(message),
        }
    }
}

impl From<starmesh_driver::Error> for Failure {
    fn from(error: starmesh_driver::Error) -> Self {
        match error {
            starmesh_driver::Error::Model(error) => error.into(),
            starmesh_driver::Error::Input(error) => error.into(),
            other if other.is_of_usage() => Self::Usage(other.worded(flag)),
            other => Self::Data(other.worded(flag)),
        }
    }
}
