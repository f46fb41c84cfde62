//! Why a request or a message was not carried out.

use std::fmt::Display;
use std::io;

use axum::http::StatusCode;
use serde_json::json;

pub(crate) type Result<T = (), E = Refusal> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn conflict(message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub(crate) fn too_large(what: &str, limit: usize) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, format_args!("too many {what}: the limit is {limit}"))
    }

    pub(crate) fn no_stream(name: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format_args!("there is no stream named {name:?}; PUT creates one"))
    }

    pub(crate) fn internal(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// Whether the same request may well succeed a little later.
    pub(crate) fn is_passing(&self) -> bool {
        use StatusCode as Code;
        matches!(
            self.status,
            Code::TOO_MANY_REQUESTS | Code::SERVICE_UNAVAILABLE | Code::INSUFFICIENT_STORAGE
        )
    }

    pub(crate) fn to_json(&self) -> String {
        json!({ "error": self.message }).to_string()
    }
}

/// An option, as a request gives it.
pub(crate) fn field(option: &str) -> String {
    let is_of_model = starmesh::Options::catalogue().iter().any(|other| other.name == option);
    if is_of_model { option.into() } else { format!("input.{option}") }
}

impl From<starmesh::Error> for Refusal {
    fn from(error: starmesh::Error) -> Self {
        use starmesh::Error::*;
        match error {
            ForgottenRow { .. } | FoldedLabel { .. } => Self::new(StatusCode::GONE, error),
            UnknownLabel { .. } | UnknownClass { .. } | UnknownState { .. } => {
                Self::new(StatusCode::NOT_FOUND, error)
            }
            FutureRow { .. } => Self::conflict(error),
            TooLarge { .. } => Self::new(StatusCode::PAYLOAD_TOO_LARGE, error),
            _ => Self::invalid(error),
        }
    }
}

impl From<starmesh_driver::Error> for Refusal {
    fn from(error: starmesh_driver::Error) -> Self {
        match error {
            starmesh_driver::Error::Model(error) => error.into(),
            starmesh_driver::Error::Unwritten(_, error) => error.into(),
            error => Self::invalid(error.worded(field)),
        }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::invalid(format_args!("the body is not the JSON expected: {error}"))
    }
}

/// For errors of the store.
impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::new(
                StatusCode::INSUFFICIENT_STORAGE,
                "the server's disk is full, so nothing was changed; send this again once there is room",
            ),
            InvalidData => Self::internal(error),
            _ => Self::new(StatusCode::SERVICE_UNAVAILABLE, format_args!("the store failed: {error}")),
        }
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::other(refusal.message)
    }
}
