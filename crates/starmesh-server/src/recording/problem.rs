//! Why a file cannot be read, in the words of the page's controls.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use axum::http::StatusCode;
use serde::Serialize;
use starmesh_io::{Error, ErrorKind, Message};

use crate::refusal::Refusal;

/// The first bytes of kinds of file that people mistake for recordings.
const STRANGERS: [(&[u8], &str); 4] = [
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
];
const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone, Default, Serialize)]
pub(super) struct Problem {
    cause: String,
    /// Whether other options for reading may get past it.
    is_mendable: bool,
    /// Whether skipping bad rows would get past it.
    is_bad_row: bool,
    /// Whether the fault is in the store's copy, and not in the file that was given.
    is_damage: bool,
}

impl Problem {
    pub(super) fn plain(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), ..Self::default() }
    }

    pub(super) fn damage(cause: String) -> Self {
        Self { cause, is_damage: true, ..Self::default() }
    }

    /// `path` is the recording's file. The error may be in a file of labels instead.
    pub(super) fn of(error: &Error, path: &Path) -> Self {
        let message = error.message();
        let mut start = Vec::new();
        _ = File::open(message.file().map_or(path, Path::new))
            .and_then(|file| file.take(8).read_to_end(&mut start));
        if let Some((_, kind)) = STRANGERS.iter().find(|(mark, _)| start.starts_with(mark)) {
            return Self::plain(format_args!("it is {kind}, not a table or a recording"));
        } else if start.starts_with(GZIP) && !unpacks(message.file().map_or(path, Path::new)) {
            return Self::plain(
                "it is packed with gzip, and is damaged or cut short; copy or download it again",
            );
        }
        Self {
            cause: worded(message, path),
            is_mendable: true,
            is_bad_row: error.kind() == ErrorKind::BadRow,
            is_damage: false,
        }
    }
}

/// Damage often shows first as a bad row, since only the end of the file has its checksum.
fn unpacks(path: &Path) -> bool {
    let most = crate::limits::RECORDING_BYTES as u64;
    let unpack =
        |file| std::io::copy(&mut flate2::read::MultiGzDecoder::new(file).take(most), &mut std::io::sink());
    File::open(path).and_then(unpack).is_ok()
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            format_args!("the file cannot be read: {}", problem.cause),
        )
    }
}

/// It names a file only if that is not the recording at `path`, and never says where the store is.
pub(super) fn worded(message: &Message, path: &Path) -> String {
    let other = message.file().map(Path::new).filter(|&file| file != path).and_then(Path::file_name);
    let place = [
        other.map(|name| name.to_string_lossy().into_owned()),
        message.position().map(|position| position.to_string()),
        message.column().map(|name| format!("column {name:?}")),
    ];
    let place: Vec<_> = place.into_iter().flatten().collect();
    let mut cause = message.cause(control);
    for folder in [Some(path), message.file().map(Path::new)].into_iter().filter_map(|file| file?.parent()) {
        if !folder.as_os_str().is_empty() {
            cause = cause.replace(&folder.join("").display().to_string(), "");
        }
    }
    if place.is_empty() { cause } else { format!("{}: {cause}", place.join(", ")) }
}

/// An option, as the page's dialog calls it.
pub(super) fn control(option: &str) -> String {
    let title = match option {
        "features" => "channels",
        "ignore" => "columns to leave out",
        "decimal" => "decimal mark",
        "on_bad_row" => "skip bad rows",
        other => &other.replace('_', " "),
    };
    let (initial, rest) = title.split_at_checked(1).unwrap_or_default();
    format!("“{}{rest}”", initial.to_uppercase())
}
