//! Label Studio's JSON exports, in which the ranges lie deep inside each task.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::LabelTable;
use super::files::{self, DataFile, FileName};
use super::table::{Cells, Rows};
use crate::input::{Progress, parts};
use crate::message::{Position, listed};
use crate::records::{Line, Lines};
use crate::{Error, Input, Result};

/// A time series without a time column is marked by row.
const TIMES_OR_ROWS: [&str; 2] = ["start_ts", "end_ts"];

pub(super) fn is_time_series(table: &LabelTable) -> bool {
    table.names.first().is_some_and(|name| name == TIMES_OR_ROWS[0])
}

/// One person's work on one task.
struct Annotation<'a> {
    author: &'a Value,
    is_ground_truth: bool,
    ranges: Vec<&'a Value>,
}

/// The ranges as a table, if `path` is such an export. Only the tasks that name a file of `data` count.
pub(super) fn read(path: &Path, data: &[DataFile]) -> Result<Option<Cells>> {
    let tasks = tasks(path)?;
    let mut marked = IndexMap::<_, Vec<_>>::new();
    for task in &tasks {
        marked.entry(file_of(task, data)).or_default().extend(annotations(task));
    }
    if marked.values().all(Vec::is_empty) {
        return Ok(None);
    }
    let names: Vec<_> = marked.keys().map(|name| FileName::new(name)).collect();
    let mut chosen = IndexMap::<_, Vec<_>>::new();
    let mut strays = Vec::new();
    for (file, (name, annotations)) in files::assign(&names, data)?.into_iter().zip(&marked) {
        match file {
            _ if annotations.is_empty() => {}
            Some(file) => chosen.entry(&*data[file].name).or_default().extend(annotations),
            None => strays.push(name),
        }
    }
    match &names[..] {
        _ if !chosen.is_empty() && !strays.is_empty() && data.len() > 1 => return Err(files::strays(strays)),
        _ if !chosen.is_empty() => {}
        [name] if name.written.is_empty() && tasks.len() > 1 => {
            return Err(Error::data(format!(
                "none of its {} tasks names a file; export one task",
                tasks.len()
            )));
        }
        [name] if name.written.is_empty() || name.could_be_source_of(data) => {
            chosen.insert(&name.written, marked[0].iter().collect());
        }
        _ => {
            let with_marks = marked.iter().filter(|(_, annotations)| !annotations.is_empty());
            return Err(files::no_marks(data, with_marks.map(|(name, _)| name)));
        }
    }
    let (mut rows, mut is_sound) = (Rows::new(), true);
    for (file, annotations) in chosen {
        for range in agreed(file, annotations)? {
            // A time series is marked in its own time column, and sound in seconds.
            is_sound &= range.get("labels").is_some();
            for cells in cells(range) {
                let cells = cells.into_iter().chain([file.to_owned()]);
                rows.push((Position::Row(rows.len() as u64), cells.collect()));
            }
        }
    }
    let [start, end] = if is_sound { ["start_seconds", "end_seconds"] } else { TIMES_OR_ROWS };
    let file = if rows.iter().all(|(_, cells)| cells[3].is_empty()) { "" } else { "media file" };
    Ok(Some(([start, end, "label", file].map(str::to_owned).into(), rows)))
}

/// Nothing, unless the file is JSON.
fn tasks(path: &Path) -> Result<Vec<Value>> {
    if !path.is_file() || !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Ok(Vec::new());
    }
    let (mut lines, mut text) =
        (Lines::new(Input::path(path).open(&Progress::default())?, None)?, String::new());
    // The lines are held, so the limit on a line bounds the whole.
    while lines.advance(true)? == Line::Ready {
        text.extend([lines.text()?, "\n"]);
    }
    Ok(match serde_json::from_str(&text) {
        Ok(Value::Array(tasks)) => tasks,
        Ok(task) => vec![task],
        Err(_) => Vec::new(),
    })
}

/// The path of the file that a task shows, by preference one of `data`, or an empty string.
fn file_of(task: &Value, data: &[DataFile]) -> String {
    let fields = task.get("data").unwrap_or(task).as_object().into_iter().flat_map(|fields| fields.values());
    let names = fields.chain(task.get("file_upload")).filter_map(Value::as_str).flat_map(paths_in);
    let names: Vec<_> =
        names.map(|path| FileName::new(&path)).filter(|name| name.extension().is_some()).collect();
    let name = names.iter().find(|name| name.fits_any(data)).or(names.first());
    name.map(|name| name.written.clone()).unwrap_or_default()
}

/// The path in an address, and if it is an upload's, the name without the eight hexadecimal digits that were put before it.
fn paths_in(address: &str) -> impl Iterator<Item = String> {
    // Local storage has the path in the query, and cloud storage a signature.
    let path = address.split_once("?d=").map_or(address, |(_, path)| path);
    let path = parts::unescaped(path.split('?').next().unwrap_or_default());
    let is_prefix = |prefix: &str| {
        // A date has eight digits too.
        prefix.len() == 8
            && prefix.chars().all(|digit| digit.is_ascii_hexdigit())
            && (path.contains("upload/") || prefix.contains(char::is_alphabetic))
    };
    let uploaded = path.rsplit('/').next().and_then(|name| name.split_once('-'));
    let uploaded = uploaded.filter(|(prefix, _)| is_prefix(prefix)).map(|(_, name)| name.to_owned());
    [path].into_iter().chain(uploaded)
}

/// Those that have ranges. In the minimal export, each is a task of its own.
fn annotations(task: &Value) -> impl Iterator<Item = Annotation<'_>> {
    let listed = ["annotations", "completions"].iter().find_map(|key| task.get(key)?.as_array());
    let annotations = listed.map_or(std::slice::from_ref(task), Vec::as_slice).iter().map(|annotation| {
        let author = annotation.get("completed_by").unwrap_or(&annotation["annotator"]);
        Annotation {
            author: author.get("email").or(author.get("id")).unwrap_or(author),
            is_ground_truth: annotation["ground_truth"] == true,
            ranges: ranges(annotation),
        }
    });
    annotations.filter(|annotation| !annotation.ranges.is_empty())
}

/// The ranges of one file. Several people's are never pooled, since where one marked nothing is a judgement too.
fn agreed<'a>(file: &str, mut annotations: Vec<&'a Annotation<'a>>) -> Result<&'a [&'a Value]> {
    if annotations.iter().any(|annotation| annotation.is_ground_truth) {
        annotations.retain(|annotation| annotation.is_ground_truth);
    }
    let marks = |annotation: &Annotation| {
        IndexSet::<_>::from_iter(annotation.ranges.iter().flat_map(|range| cells(range)))
    };
    if annotations.windows(2).any(|pair| marks(pair[0]) != marks(pair[1])) {
        let authors =
            annotations.iter().map(|annotation| annotation.author).filter(|author| !author.is_null());
        let authors = listed(authors.map(text));
        return Err(Error::data(format!(
            "{} has {} annotations that differ, by the annotators {}; export one, or make one the ground truth",
            if file.is_empty() { "the task" } else { file },
            annotations.len(),
            if authors.is_empty() { "unknown" } else { &authors }
        )));
    }
    Ok(annotations.first().map_or(&[], |annotation| &annotation.ranges))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The start, the end and the class, for each class of a range.
fn cells(range: &Value) -> impl Iterator<Item = [String; 3]> {
    let mut classes: Vec<_> = classes(range).into_iter().flatten().map(text).collect();
    classes.resize(classes.len().max(1), String::new());
    classes.into_iter().map(|class| [text(&range["start"]), text(&range["end"]), class])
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
