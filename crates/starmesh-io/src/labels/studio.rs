//! Label Studio's JSON exports, in which the ranges lie deep inside each task.

use std::path::Path;

use serde_json::Value;

use super::table::{Cells, Rows};
use crate::input::Progress;
use crate::message::Position;
use crate::records::{Line, Lines};
use crate::{Error, Input, Result};

/// A time series without a time column is marked by row.
pub(super) const TIMES_OR_ROWS: [&str; 2] = ["start_ts", "end_ts"];

/// The ranges as a table, if `path` is such an export. Of several tasks, the one that names a file of `data` counts.
pub(super) fn read(path: &Path, data: &[Input]) -> Result<Option<Cells>> {
    if !path.is_file() || !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Ok(None);
    }
    let (mut lines, mut text) =
        (Lines::new(Input::path(path).open(&Progress::default())?, None)?, String::new());
    // The lines are held, so the limit on a line bounds the whole.
    while lines.advance(true)? == Line::Ready {
        text.extend([lines.text()?, "\n"]);
    }
    let tasks = match serde_json::from_str(&text) {
        Ok(Value::Array(tasks)) => tasks,
        Ok(task) => vec![task],
        Err(_) => return Ok(None),
    };
    let mut marked: Vec<_> =
        tasks.iter().map(|task| (task, ranges(task))).filter(|(_, ranges)| !ranges.is_empty()).collect();
    if marked.len() > 1 {
        let count = marked.len();
        let names: Vec<_> = data.iter().filter_map(|input| input.as_path()?.file_name()?.to_str()).collect();
        // An uploaded file gets a prefix and a dash.
        let is_data = |url: &str| {
            names.iter().any(|name| {
                url.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', '-']))
            })
        };
        let fields = |task: &Value| task.get("data").unwrap_or(task).as_object().cloned().unwrap_or_default();
        marked.retain(|(task, _)| fields(task).values().filter_map(Value::as_str).any(is_data));
        if marked.len() != 1 {
            return Err(Error::data(format!(
                "it has {count} tasks, and {} of them name the data's file; export one task",
                marked.len()
            )));
        }
    }
    let Some((_, ranges)) = marked.pop() else { return Ok(None) };
    // A time series is marked in its own time column, and sound in seconds.
    let is_sound = ranges.iter().all(|range| range.get("labels").is_some());
    let names = if is_sound {
        ["start_seconds", "end_seconds", "label"]
    } else {
        [TIMES_OR_ROWS[0], TIMES_OR_ROWS[1], "label"]
    };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut rows = Rows::new();
    for (number, range) in (0..).zip(ranges) {
        for class in classes(range).into_iter().flatten() {
            rows.push((Position::Row(number), [&range["start"], &range["end"], class].map(text).into()));
        }
    }
    Ok(Some((names.map(str::to_owned).into(), rows)))
}

fn classes(range: &Value) -> Option<&Vec<Value>> {
    range.as_object()?.iter().find_map(|(key, value)| value.as_array().filter(|_| key.ends_with("labels")))
}

/// What people marked and did not cancel.
fn ranges(task: &Value) -> Vec<&Value> {
    let members: Vec<&Value> = match task {
        Value::Array(items) => items.iter().collect(),
        Value::Object(_) if task["was_cancelled"] == true => Vec::new(),
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| !["predictions", "prediction", "drafts"].contains(&key.as_str()))
            .map(|(_, value)| value)
            .collect(),
        _ => Vec::new(),
    };
    let is_range = |value: &Value| {
        value.get("start").is_some() && value.get("end").is_some() && classes(value).is_some()
    };
    let found = |value| if is_range(value) { vec![value] } else { ranges(value) };

    members.into_iter().flat_map(found).collect()
}
