//! Label Studio's JSON exports, in which the ranges lie deep inside each task.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{MarksFile, Sheet};
use crate::input::parts;
use crate::labels::LabelTable;
use crate::labels::files::{self, DataFile, FileName};
use crate::message::listed;
use crate::{Error, Result};

/// A time series without a time column is marked by row.
const TIMES_OR_ROWS: [&str; 2] = ["start_ts", "end_ts"];

pub(in crate::labels) fn is_time_series(table: &LabelTable) -> bool {
    table.names.first().is_some_and(|name| name == TIMES_OR_ROWS[0])
}

/// One person's work on one task.
struct Annotation<'a> {
    author: &'a Value,
    is_ground_truth: bool,
    ranges: Vec<Range>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Range {
    ends: [String; 2],
    class: String,
    /// The name of the set of labels that the class is from.
    control: String,
    /// The titles of the ends, which say what they count.
    titles: [&'static str; 2],
}

/// Only the tasks that name a file of the data count.
pub(super) fn read(file: &MarksFile) -> Result<Option<Sheet>> {
    let (tasks, data) = (tasks(file)?, file.data);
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
    let mut ranges = Vec::new();
    for (file, annotations) in chosen {
        ranges.extend(agreed(file, annotations)?.iter().map(|range| (file, range)));
    }
    let [start, end] = ranges.first().map_or(TIMES_OR_ROWS, |(_, range)| range.titles);
    if ranges.iter().any(|(_, range)| range.titles != [start, end]) {
        return Err(Error::data(
            "it mixes marks on sound, on video and on a time series; export those of one kind",
        ));
    }
    let file = if ranges.iter().all(|(file, _)| file.is_empty()) { "" } else { "media file" };
    let has_tiers = ranges.iter().any(|(_, range)| range.control != ranges[0].1.control);
    let mut sheet = Sheet::new([start, end, "label", file, if has_tiers { "tier" } else { "" }]);
    for (file, range) in ranges {
        let Range { ends: [start, end], class, control, .. } = range.clone();
        sheet.push([start, end, class, file.to_owned(), control]);
    }
    Ok(Some(sheet))
}

/// Nothing, unless the file is JSON.
fn tasks(file: &MarksFile) -> Result<Vec<Value>> {
    if !file.path.is_file() || !file.has_extension("json") {
        return Ok(Vec::new());
    }
    Ok(match serde_json::from_str(&file.text()?) {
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
            ranges: ranges(annotation, ""),
        }
    });
    annotations.filter(|annotation| !annotation.ranges.is_empty())
}

/// The ranges of one file. Several people's are never pooled, since where one marked nothing is a judgement too.
fn agreed<'a>(file: &str, mut annotations: Vec<&'a Annotation<'a>>) -> Result<&'a [Range]> {
    if annotations.iter().any(|annotation| annotation.is_ground_truth) {
        annotations.retain(|annotation| annotation.is_ground_truth);
    }
    let marks = |annotation: &'a Annotation| IndexSet::<_>::from_iter(&annotation.ranges);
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

/// What people marked and did not cancel. In the minimal export, a `control` is the key that its ranges are under.
fn ranges(value: &Value, control: &str) -> Vec<Range> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| ranges(item, control)).collect(),
        Value::Object(members) if value["was_cancelled"] != true => {
            region(value, control).unwrap_or_else(|| {
                let kept = members
                    .iter()
                    .filter(|(key, _)| !["predictions", "prediction", "drafts"].contains(&key.as_str()));
                kept.flat_map(|(key, member)| ranges(member, value["from_name"].as_str().unwrap_or(key)))
                    .collect()
            })
        }
        _ => Vec::new(),
    }
}

/// A range for each class of `value`, if it is a region.
fn region(value: &Value, control: &str) -> Option<Vec<Range>> {
    let mut members = value.as_object()?.iter();
    let (kind, classes) =
        members.find_map(|(key, list)| Some((key, list.as_array().filter(|_| key.ends_with("labels"))?)))?;
    let mut classes = Vec::from_iter(classes.iter().map(text));
    classes.resize(classes.len().max(1), String::new());
    let (titles, spans) = match value["ranges"].as_array() {
        // A video's frames count from 1.
        Some(ranges) => {
            let frame =
                |end: &Value| end.as_f64().map_or_else(|| text(end), |frame| (frame - 1.0).to_string());
            let span = |range: &Value| [frame(&range["start"]), frame(&range["end"])];
            (["start_frame", "end_frame"], ranges.iter().map(span).collect())
        }
        // A time series is marked in its own time column, and sound in seconds.
        None => {
            let titles = if kind == "labels" { ["start_seconds", "end_seconds"] } else { TIMES_OR_ROWS };
            (titles, vec![[text(value.get("start")?), text(value.get("end")?)]])
        }
    };
    let range = |ends: &[String; 2], class: &String| Range {
        ends: ends.clone(),
        class: class.clone(),
        control: control.into(),
        titles,
    };
    Some(spans.iter().flat_map(|ends| classes.iter().map(|class| range(ends, class))).collect())
}
