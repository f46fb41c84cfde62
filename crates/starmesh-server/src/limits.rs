//! The limits that `docs/server.md` states.

use std::time::Duration;

const MIB: usize = 1 << 20;

/// Bytes in a request's body or an MQTT message.
pub(crate) const BODY_BYTES: usize = 16 * MIB;
/// Bytes in a snapshot, or in a table that the page opens.
pub(crate) const UPLOAD_BYTES: usize = 256 * MIB;
/// How long a body may take to arrive.
pub(crate) const BODY_TIME: Duration = Duration::from_secs(120);
/// How long a client may take no byte of a reply or a feed.
pub(crate) const STALL_TIME: Duration = Duration::from_secs(10);
/// Megabytes in the bodies of all requests under way. Each request counts for at least one.
pub(crate) const BUSY_MEGABYTES: usize = 1024;

pub(crate) const BATCH_ROWS: usize = 10_000;
pub(crate) const BATCH_VALUES: usize = 1 << 20;
/// Bytes in the answers to one batch, which grow with its rows times the stream's classes.
pub(crate) const REPLY_BYTES: usize = 32 * MIB;

/// Features in a row.
pub(crate) const WIDTH: usize = 4096;
pub(crate) const PASSED_COLUMNS: usize = 64;
/// Bytes in the name of a stream or a client.
pub(crate) const NAME_BYTES: usize = 256;
/// Bytes in a time that is remembered for a late label.
pub(crate) const TIME_BYTES: usize = 64;
/// Bytes in the body that creates a stream.
pub(crate) const SETTINGS_BYTES: usize = 256 << 10;

pub(crate) const STREAMS: usize = 10_000;
/// Bytes that one stream's model may grow to.
pub(crate) const MODEL_BYTES: usize = 400 * MIB;
/// Bytes that the streams in memory may use. Past it, the least recently used leave.
pub(crate) const LOADED_BYTES: usize = 2048 * MIB;
/// Requests that may wait for one stream.
pub(crate) const QUEUE: usize = 128;

/// Bytes in a stream's history.
pub(crate) const HISTORY_BYTES: usize = 32 * MIB;

pub(crate) const RECORDINGS: usize = 10_000;
/// Bytes in a recording's files, and in its rows once they are in memory.
pub(crate) const RECORDING_BYTES: usize = 2048 * MIB;
/// Bytes that the rows of all recordings may take. Past it, the least recently used leave memory.
pub(crate) const RECORDING_MEMORY: usize = 4095 * MIB;
pub(crate) const RECORDING_FILES: usize = 32;
pub(crate) const FILE_NAME_BYTES: usize = 240;
pub(crate) const MARKS: usize = 10_000;
pub(crate) const TRACKS: usize = 32;
/// Proposals that a recording remembers as dismissed.
pub(crate) const DISMISSED: usize = 1000;
/// Thumbnails in one reply.
pub(crate) const THUMBNAILS: usize = 200;
/// Recordings that may be arriving at once.
pub(crate) const UPLOADS: usize = 4;
/// Requests that may work on recordings at once. Others wait.
pub(crate) const RECORDING_JOBS: usize = 8;

pub(crate) const SUBSCRIBERS: usize = 256;
/// Bytes that a subscriber may fall behind by.
pub(crate) const BACKLOG_BYTES: usize = 4 * MIB;
