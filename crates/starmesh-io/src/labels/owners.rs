//! The column of a labels file that says which file each mark is of.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::files::{self, FileName};
use super::selection::{By, Selection};
use super::{LabelTable, boris};
use crate::columns::names;
use crate::message::{Message, counted, listed, message, quoted};
use crate::values::number;
use crate::{Error, Result};

/// What the column is called in general, by BORIS and by Raven, in the words of [`names::words`].
const FILE_COLUMNS: [&str; 12] = [
    "file",
    "filename",
    "file name",
    "path",
    "filepath",
    "file path",
    "media file name",
    "media file path",
    "media file",
    "begin path",
    "begin file",
    boris::OBSERVATION,
];
/// These count only if they do name a file of the data.
const VAGUE_COLUMNS: [&str; 4] = ["recording", "video", "audio", "source"];

pub(super) fn names_files(column: &str) -> bool {
    FILE_COLUMNS.contains(&&*names::words(column).join(" "))
}

/// The rows of the table that are of each file, under the name that batches have for it.
pub(super) type Owners = HashMap<String, Vec<usize>>;

/// Sorts the `rows` by their files, unless they name none of the data's, and so are for the stream as a whole.
pub(super) fn find(
    table: &mut LabelTable,
    rows: &[usize],
    selection: Selection,
    notices: &mut Vec<Message>,
) -> Result<Option<(usize, Owners)>> {
    // An id or an image's path is the same in whichever file it is.
    if matches!(selection.by, By::Name(_)) && !table.is_counter(selection.column) {
        return Ok(None);
    }
    let is_free = |column: usize| {
        column != selection.column
            && selection.key.is_none_or(|[own, _]| own != column)
            && !table.ends.as_ref().is_some_and(|ends| ends.uses(column))
    };
    let columns: Vec<_> = (0..table.width())
        .filter(|&column| column != table.class && is_free(column))
        .filter(|&column| !table.column(column).all(number::is_missing))
        .map(|column| Column::new(table, rows, column))
        .collect();
    let is_expected = columns.iter().any(|column| column.is_titled);
    let scored = columns.iter().rev().map(|column| (column.fitting_names(table, is_expected), column));
    let fitting = scored.filter(|&(fits, _)| fits > 0).max_by_key(|&(fits, column)| (column.is_titled, fits));
    let Some((_, column)) = fitting else {
        // Keys may say all that is needed.
        if selection.key.is_none() {
            notices.extend(check_unfitting(table, &columns)?);
        }
        return Ok(None);
    };
    let owners = column.sort(table, rows, notices)?;
    boris::keep_apart(table, column.index, &owners)?;
    Ok(Some((column.index, owners)))
}

/// A column that may hold the names of files.
struct Column {
    index: usize,
    title: String,
    /// Whether its title says that it does.
    is_titled: bool,
    /// Its distinct cells.
    names: Vec<FileName>,
}

impl Column {
    fn new(table: &LabelTable, rows: &[usize], index: usize) -> Self {
        let title = table.names.get(index).map_or_else(String::new, |name| names::words(name).join(" "));
        let is_titled = FILE_COLUMNS.contains(&&*title);
        let cells = rows.iter().map(|&row| &*table.rows[row].1[index]);
        let cells: IndexSet<_> = cells.filter(|cell| is_titled || !number::is_number(cell)).collect();
        Self { index, title, is_titled, names: cells.into_iter().map(FileName::new).collect() }
    }

    /// Unless some title shows that files are named, a cell must be a file's very name to count.
    fn fitting_names(&self, table: &LabelTable, is_expected: bool) -> usize {
        let is_lenient = is_expected || VAGUE_COLUMNS.contains(&&*self.title);
        let fits = |name: &&FileName| {
            let mut fits = table.data.iter().filter_map(|file| name.fit(file));
            fits.any(|fit| is_lenient || fit.is_exact && name.extension().is_some())
        };
        self.names.iter().filter(fits).count()
    }

    fn sort(&self, table: &LabelTable, rows: &[usize], notices: &mut Vec<Message>) -> Result<Owners> {
        let assigned = files::assign(&self.names, &table.data)?;
        let files: HashMap<_, _> = self.names.iter().map(|name| &*name.written).zip(assigned).collect();
        let (mut owners, mut others) = (Owners::new(), Vec::new());
        for &row in rows {
            let (position, cells) = &table.rows[row];
            match files.get(&*cells[self.index]).copied().flatten() {
                Some(file) => owners.entry(table.data[file].name.clone()).or_default().push(row),
                None if cells[self.index].is_empty() => {
                    return Err(Error::data("this mark names no file, and others do").at(*position));
                }
                None => others.push((*position, &cells[self.index])),
            }
        }
        if let Some(&(first, _)) = others.first() {
            let names = listed(others.iter().map(|&(_, name)| name).collect::<IndexSet<_>>());
            if table.data.len() > 1 {
                let fault = format!("no file of the data fits {names}; mend the name, or give that file too");
                return Err(Error::data(fault).at(first));
            }
            notices.push(message!(
                "left out {} of other files: {}",
                counted(others.len() as u64, "mark"),
                names
            ));
        }
        Ok(owners)
    }
}

/// Marks that name only other files are refused, unless the data could have been made from the one that they name.
fn check_unfitting(table: &LabelTable, columns: &[Column]) -> Result<Option<Message>> {
    let titled = || columns.iter().filter(|column| column.is_titled && !column.names.is_empty());
    let observations = titled().find(|column| column.title == boris::OBSERVATION);
    let Some(named) = observations.or_else(|| titled().next()) else { return Ok(None) };
    let mut media =
        titled().filter(|column| column.title != boris::OBSERVATION).flat_map(|column| &column.names);
    match (&named.names[..], &table.data[..]) {
        ([name], [file]) if media.all(|name| name.could_be_source_of(&table.data)) => {
            Ok(Some(message!("the marks of {} are taken for those of {}", quoted(&name.written), file.name)))
        }
        (names, _) => {
            let fault = files::no_marks(&table.data, names.iter().map(|name| &name.written));
            Err(fault.in_column(&table.names[named.index]))
        }
    }
}
