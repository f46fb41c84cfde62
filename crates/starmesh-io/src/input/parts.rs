//! A folder that is one table in many files, as Spark and pyarrow write it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Error, Format, Input, Result, SortFew};

/// What Hive calls a partition whose value is null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// `inputs`, with the parts in place of each folder that has some.
pub(crate) fn expand(inputs: Vec<Input>, format: Option<Format>) -> Result<Vec<Input>> {
    let mut expanded = Vec::new();
    for input in inputs {
        let folder = input.as_path().filter(|path| path.is_dir() && format != Some(Format::Images));
        let parts = folder.map(parts_of).transpose().map_err(|error| error.in_file(&input.name))?;
        match parts.filter(|parts| !parts.is_empty()) {
            Some(parts) => expanded.extend(parts),
            None => expanded.push(input),
        }
    }
    Ok(expanded)
}

fn parts_of(root: &Path) -> Result<Vec<Input>> {
    let mut files =
        files_under(root, |name| name.starts_with('_') && !name.contains('='), |name| name.contains('='))?;
    files.retain(|file| {
        let name = file.rsplit('/').next().unwrap_or(file).trim_end_matches(".gz");
        name.ends_with(".parquet")
            || name.starts_with("part-") && [".csv", ".json"].iter().any(|end| name.ends_with(end))
    });
    let part = |file: &String| {
        let folders = file.rsplit('/').skip(1).filter_map(|folder| folder.split_once('='));
        let value = |value| if value == NULL_PARTITION { String::new() } else { unescaped(value) };
        let mut constants: Vec<_> = folders.map(|(name, text)| (unescaped(name), value(text))).collect();
        constants.reverse();
        Input { constants, ..Input::path(root.join(file)) }
    };
    Ok(files.iter().map(part).collect())
}

/// Whether a path within a folder is such as Spark and pyarrow give a table's parts.
pub(crate) fn is_named_as_part(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_partition = folders.split('/').all(|folder| folder.contains('='));
    name.starts_with("part-") && (is_partition || folders.is_empty())
        || is_partition && name.ends_with(".parquet")
}

/// Undoes `%2F` and its like.
pub(crate) fn unescaped(text: &str) -> String {
    let mut runs = text.split('%');
    let mut bytes = Vec::from(runs.next().unwrap_or_default());
    for run in runs {
        match run.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&run.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(run.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The paths from `root` to its files, in the order that people count in. Hidden ones are left out.
pub(crate) fn files_under(
    root: &Path,
    is_hidden: fn(&str) -> bool,
    is_entered: fn(&str) -> bool,
) -> Result<Vec<String>, Error> {
    let (mut files, mut folders, mut visited) = (Vec::new(), vec![String::new()], HashSet::<PathBuf>::new());
    while let Some(folder) = folders.pop() {
        // Links may form a loop.
        if !visited.insert(root.join(&folder).canonicalize()?) {
            continue;
        }
        for entry in root.join(&folder).read_dir()? {
            let entry = entry?;
            match entry.file_name().to_string_lossy() {
                name if name.starts_with('.') || is_hidden(&name) => {}
                name if entry.path().is_dir() => {
                    folders.extend(is_entered(&name).then(|| format!("{folder}{name}/")))
                }
                name => files.push(format!("{folder}{name}")),
            }
        }
    }
    files.sort_few_by_key(|name| (natural_order(name), name.clone()));
    Ok(files)
}

/// A sort key that puts `frame2` before `frame10`, and `1.25` before `1.5`.
pub(crate) fn natural_order(name: &str) -> Vec<u8> {
    let runs: Vec<_> = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let joins = |at: usize| at > 0 && at + 1 < runs.len() && runs[at] == b".";
    let mut key = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        // In `1.2.10` there is no fraction.
        let is_fraction = at > 0 && joins(at - 1) && !joins(at + 1) && !(at > 2 && joins(at - 3));
        if run[0].is_ascii_digit() && !is_fraction {
            key.extend(std::iter::repeat_n(b'0', 20usize.saturating_sub(run.len())));
        }
        // A whole number comes before those with a fraction.
        key.extend(joins(at).then_some(u8::MAX));
        key.extend(*run);
    }
    key
}
