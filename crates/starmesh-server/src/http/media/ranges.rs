//! A video's bytes, or the range of them that a browser asks for as it seeks (RFC 9110, section 14).

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;

use crate::http::{file_body, guard};
use crate::refusal::{Refusal, Result};

/// A browser asks for all the rest and stops reading when it has enough, which would end its connection.
const LONGEST_RANGE: u64 = 2 << 20;

pub(super) fn reply(mut file: File, headers: &HeaderMap) -> Result<Response> {
    let length = file.metadata()?.len();
    let mut start = Vec::new();
    (&mut file).take(4).read_to_end(&mut start)?;
    let kind = match &start[..] {
        b"\x1a\x45\xdf\xa3" => "video/webm",
        b"OggS" => "video/ogg",
        _ => "video/mp4",
    };
    let reply = Response::builder().header(header::ACCEPT_RANGES, "bytes");
    let (reply, bytes) = match guard::text(headers, header::RANGE).and_then(|text| asked(text, length)) {
        None => (reply, 0..length),
        Some(bytes) if bytes.is_empty() => {
            let reply = reply.status(StatusCode::RANGE_NOT_SATISFIABLE);
            (reply.header(header::CONTENT_RANGE, format!("bytes */{length}")), 0..0)
        }
        Some(bytes) => {
            let range = format!("bytes {}-{}/{length}", bytes.start, bytes.end - 1);
            (reply.status(StatusCode::PARTIAL_CONTENT).header(header::CONTENT_RANGE, range), bytes)
        }
    };
    let count = bytes.end - bytes.start;
    file.seek(SeekFrom::Start(bytes.start))?;
    let reply = reply.header(header::CONTENT_TYPE, kind).header(header::CONTENT_LENGTH, count);
    reply.body(file_body(file, count)).map_err(Refusal::internal)
}

/// None for what is not one range of bytes, since such a header may be ignored.
fn asked(header: &str, length: u64) -> Option<Range<u64>> {
    match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", count) => Some(length.saturating_sub(count.parse().ok()?)..length),
        (first, "") => {
            first.parse().ok().map(|first: u64| first..length.min(first.saturating_add(LONGEST_RANGE)))
        }
        (first, last) => Some(first.parse().ok()?..length.min(last.parse::<u64>().ok()?.saturating_add(1))),
    }
}
