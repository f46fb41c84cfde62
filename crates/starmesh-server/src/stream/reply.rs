//! Answers as JSON. Each is the record that `starmesh label --format jsonl` writes.

use std::collections::HashSet;

use serde_json::json;
use starmesh::{Event, Model};
use starmesh_driver::{Answered, Reporting};
use starmesh_io::{AnswerWriter, OutputFormat};

use super::intake::Table;
use crate::feed::write_event;
use crate::limits;
use crate::refusal::{Refusal, Result};

/// More than the bytes of a score or a cell, with its punctuation.
const FIELD_BYTES: usize = 32;

#[derive(Clone)]
pub(crate) struct Reply {
    pub json: Vec<u8>,
    /// The events in `json`, one by one. A retry has none, since they are not news.
    pub events: Vec<String>,
}

/// Refuses, before any is learned, rows whose answers would be too long.
pub(super) fn check_size(model: &Model, table: &Table) -> Result {
    let known = model.classes().iter().map(String::as_str);
    let classes: HashSet<_> = known.chain(table.rows().filter_map(|row| row.label())).collect();
    let names = classes.into_iter().chain(table.passed.iter().map(String::as_str));
    let row_bytes: usize = names.map(|name| name.len() + FIELD_BYTES).sum();
    if table.rows().count() * row_bytes > limits::REPLY_BYTES {
        return Err(Refusal::too_large("rows for this many classes", limits::REPLY_BYTES / row_bytes));
    }
    Ok(())
}

/// The reply to `table`. Its answers and events are also added to `news`, as server-sent events.
pub(super) fn write(model: &Model, table: &Table, answered: &Answered, news: Option<&mut Vec<u8>>) -> Reply {
    let lines = lines(model, table, answered).unwrap_or_default();
    let lines = || lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    let reporting = Reporting::of(model, table.checkpoint.background());
    let events = answered.events().map(|(_, event)| event).filter(|event| reporting.includes(event));
    let events: Vec<_> = events.map(|event| event_json(event, &reporting)).collect();
    if let Some(news) = news {
        lines().for_each(|line| write_event(news, "answer", line));
        events.iter().for_each(|event| write_event(news, "event", event.as_bytes()));
    }
    let notices: Vec<_> = table.introduction.iter().chain(&table.notices).collect();
    let rest = format!("],\"events\":[{}],\"notices\":{}}}", events.join(","), json!(notices));
    let answers = lines().collect::<Vec<_>>().join(&b',');
    Reply { json: [b"{\"answers\":[", &answers[..], rest.as_bytes()].concat(), events }
}

fn lines(model: &Model, table: &Table, answered: &Answered) -> std::io::Result<Vec<u8>> {
    let (asks, mut lines) = (model.config().ask().is_some(), Vec::new());
    let passed = table.passed.iter().map(String::as_str);
    let mut writer = AnswerWriter::new(&mut lines, OutputFormat::JsonLines, passed, asks);
    answered.write(table.rows(), &mut writer)?;
    writer.flush()?;
    drop(writer);
    Ok(lines)
}

/// The fields are those of the same names in `starmesh label --events`.
fn event_json(event: Event, reporting: &Reporting) -> String {
    let Event { class, start, end, confidence, .. } = event;
    let mut json =
        json!({ "class": class, "start_row": start, "end_row": end, "confidence": rounded(confidence) });
    reporting.reasons(&event).inspect(|reasons| json["reasons"] = json!(reasons));
    json.to_string()
}

pub(super) fn rounded(confidence: f64) -> f64 {
    (confidence * 1e6).round() / 1e6
}
