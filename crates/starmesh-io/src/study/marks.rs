//! Which marks are of which recording.

use std::path::Path;

use super::Marks;
use super::file_names::{SUFFIXES, extension, names_in, stem};
use crate::input::parts;
use crate::labels::{LabelTable, files};
use crate::message::{Message, counted, listed, message};
use crate::{Error, Input, Options, Result};

/// The extensions of files of marks.
const EXTENSIONS: &str = "csv tsv txt json jsonl parquet npy edf eaf textgrid boris xlsx xlsm lab phn wrd";

/// Whether marks often have this word after the name of their `recording`, as in Raven's `a.Table.1.selections.txt`.
fn is_usual(word: &str, recording: &Path) -> bool {
    let mut usual = SUFFIXES.into_iter().chain(["table", "1", "selections"]);
    usual.any(|own| word.eq_ignore_ascii_case(own)) || recording.extension().is_some_and(|own| own == word)
}

/// For each of the `recordings`, the file in a folder that has its name.
pub(super) fn in_folder(
    root: &Path,
    recordings: &[&Path],
    options: &Options,
    is_output: &dyn Fn(&Path) -> bool,
    notices: &mut Vec<Message>,
) -> Result<Vec<Marks>> {
    let here = |error: Error| error.in_file(root.display());
    let canonical: std::collections::HashSet<_> =
        recordings.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let data = files::DataFile::all(&inputs(recordings), options.key_from_name.as_deref());
    // Results lie here only if the recordings do. Events that bear a recording's name serve as its marks.
    let is_shared =
        root.canonicalize().is_ok_and(|root| canonical.iter().any(|path| path.starts_with(&root)));
    let is_named = |name: &str| names_in(name).any(|name| !matches!(files::meant_by(name, &data), Ok(None)));
    let is_data = |name: &str| {
        let path = root.join(name);
        path.canonicalize().is_ok_and(|path| canonical.contains(&path))
            || is_shared && is_output(&path) && !is_named(name)
    };
    let mut names = parts::files_under(root, |name| name == "__MACOSX" || name.starts_with("~$"), |_| true)
        .map_err(here)?;
    names.retain(|name| !is_data(name));
    let is_marks = |name: &String| {
        EXTENSIONS.split(' ').any(|own| own == extension(name)) && !stem(name).eq_ignore_ascii_case("readme")
    };
    let (names, others): (Vec<_>, Vec<_>) = names.into_iter().partition(is_marks);
    if !others.is_empty() {
        let count = counted(others.len() as u64, "file");
        notices.push(
            message!("left out {} that cannot hold marks: {}", count, listed(&others))
                .in_file(root.display()),
        );
    }
    let (mut marks, mut strays) = (Vec::from_iter(recordings.iter().map(|_| Marks::Nowhere)), Vec::new());
    let unkeyed = Options { key_from_name: None, ..options.clone() };
    for name in &names {
        let owner = |part| files::meant_by(part, &data).map(|file| Some((file?, part))).transpose();
        match names_in(name).find_map(owner).transpose().map_err(here)? {
            None => strays.push(name),
            Some((file, part)) => {
                // `a.day2.csv` and `day2/a.csv` may be of a recording that is missing.
                let mut added = stem(name)[part.len()..].split(['.', '_', '-', ' ']).skip(1);
                let folders = [Path::new(name), recordings[file]].map(|path| path.parent().unwrap_or(path));
                if !folders[1].ends_with(folders[0]) || !added.all(|word| is_usual(word, recordings[file])) {
                    let notice = message!("taken for the marks of {}", recordings[file].display());
                    notices.push(notice.in_file(root.join(name).display()));
                }
                let table =
                    LabelTable::read_any(&root.join(name), &unkeyed, None, &inputs(&recordings[file..=file]));
                let own = Marks::File(root.join(name), table.map(|table| table.map(Box::new)));
                if let Marks::File(other, _) = std::mem::replace(&mut marks[file], own) {
                    let [other, recording] = [&other, recordings[file]].map(Path::display);
                    let fault = format!(
                        "{other} and {} are both marks of {recording}; keep one",
                        root.join(name).display()
                    );
                    return Err(Error::data(fault));
                }
            }
        }
    }
    match () {
        () if names.is_empty() => Err(here(Error::data("there are no marks in it"))),
        () if strays.is_empty() => Ok(marks),
        () => Err(here(Error::data(format!(
            "no recording fits {}; give a file of marks its recording's name, or move it away",
            listed(strays)
        )))),
    }
}

/// For each of the `recordings`, the marks of one table that name it. Unless they name none, which a study `must`.
pub(super) fn in_table(
    path: &Path,
    recordings: &[&Path],
    options: &Options,
    must: bool,
) -> Result<Option<Vec<Marks>>> {
    let table = LabelTable::read(path, options, None, &inputs(recordings))?;
    let part = |table: Option<LabelTable>| {
        table.map_or(Marks::Nowhere, |table| Marks::File(path.to_owned(), Ok(Some(table.into()))))
    };
    match table.by_file().map_err(|error| error.in_file(path.display()))? {
        Some(parts) => Ok(Some(parts.into_iter().map(part).collect())),
        None if !must => Ok(None),
        None if recordings.len() == 1 => Ok(Some(vec![part(Some(table))])),
        None => Err(table.unnamed().in_file(path.display())),
    }
}

fn inputs(recordings: &[&Path]) -> Vec<Input> {
    recordings.iter().map(Input::path).collect()
}
