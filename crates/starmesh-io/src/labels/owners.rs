//! The column of a labels file that says which file each mark is of.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::LabelTable;
use super::files::{self, DataFile, FileName, Owners};
use super::selection::{By, Selection};
use super::titles::{FILE_COLUMNS, OBSERVATION};
use super::tools::boris;
use crate::message::{Message, counted, listed, message, quoted};
use crate::values::number;
use crate::{Error, Result, names};

/// These count only if they do name a file of the data.
const VAGUE_COLUMNS: [&str; 5] = ["recording", "video", "audio", "source", names::KEY_FROM_NAME];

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
    let is_free =
        |column: usize| column != selection.column && selection.key.is_none_or(|[own, _]| own != column);
    let columns = Column::all(table, rows, is_free);
    let Some(column) = Column::naming_files(&columns, table) else {
        // Keys may say all that is needed.
        if selection.key.is_none() {
            notices.extend(check_unfitting(table, &columns)?);
        }
        return Ok(None);
    };
    let owners = column.sort(table, rows, Some(notices).filter(|_| table.data.len() == 1))?;
    boris::keep_apart(table, column.index, &owners)?;
    Ok(Some((column.index, owners)))
}

impl LabelTable {
    /// For each file of the data, the table of its marks, if it has any. Nothing if no column names those files.
    pub(crate) fn by_file(&self) -> Result<Option<Vec<Option<Self>>>> {
        let rows: Vec<_> = (0..self.rows.len()).collect();
        let columns = Column::all(self, &rows, |_| true);
        let Some(column) = Column::naming_files(&columns, self) else { return Ok(None) };
        let owners = column.sort(self, &rows, None)?;
        let bare = Self { rows: Vec::new(), data: Vec::new(), ..self.clone() };
        let part = |file: &DataFile| {
            let rows = owners.get(&file.name)?.iter().map(|&row| self.rows[row].clone()).collect();
            Some(Self { rows, data: vec![file.clone()], ..bare.clone() })
        };
        Ok(Some(self.data.iter().map(part).collect()))
    }

    /// The error for marks that name none of a study's files.
    pub(crate) fn unnamed(&self) -> Error {
        let rows: Vec<_> = (0..self.rows.len()).collect();
        check_unfitting(self, &Column::all(self, &rows, |_| true)).err().unwrap_or_else(|| {
            Error::data(
                "the marks do not say which recording they are of; give them a column `file` with its name, or put \
                 each recording's marks under its name in a folder, and give that",
            )
        })
    }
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
    /// Those that are free, and hold neither the class nor a place.
    fn all(table: &LabelTable, rows: &[usize], is_free: impl Fn(usize) -> bool) -> Vec<Self> {
        (0..table.width())
            .filter(|&column| column != table.class && Some(column) != table.absence && is_free(column))
            .filter(|&column| !table.ends.as_ref().is_some_and(|ends| ends.uses(column)))
            .filter(|&column| !table.column(column).all(number::is_missing))
            .map(|column| Self::new(table, rows, column))
            .collect()
    }

    /// The one that names most of the data's files, if any names one.
    fn naming_files<'a>(columns: &'a [Self], table: &LabelTable) -> Option<&'a Self> {
        let is_expected = columns.iter().any(|column| column.is_titled);
        let scored = columns.iter().rev().map(|column| (column.fitting_names(table, is_expected), column));
        let fitting =
            scored.filter(|&(fits, _)| fits > 0).max_by_key(|&(fits, column)| (column.is_titled, fits));
        fitting.map(|(_, column)| column)
    }

    fn new(table: &LabelTable, rows: &[usize], index: usize) -> Self {
        let title = table.title(index);
        let is_titled = FILE_COLUMNS.contains(&&*title);
        let cells = rows.iter().map(|&row| &*table.rows[row].1[index]);
        let cells: IndexSet<_> = cells
            .filter(|cell| is_titled || VAGUE_COLUMNS.contains(&&*title) || !number::is_number(cell))
            .collect();
        Self { index, title, is_titled, names: cells.into_iter().map(FileName::new).collect() }
    }

    /// Unless some title shows that files are named, a cell must be a file's very name to count, or every cell one
    /// of several files' names.
    fn fitting_names(&self, table: &LabelTable, is_expected: bool) -> usize {
        let is_lenient = is_expected || VAGUE_COLUMNS.contains(&&*self.title);
        let fits = |name: &&FileName| {
            let mut fits = table.data.iter().filter_map(|file| name.fit(file));
            fits.any(|fit| is_lenient || fit.is_exact && name.extension().is_some())
        };
        let is_a_file =
            |name: &FileName| table.data.iter().any(|file| name.fit(file).is_some_and(|fit| fit.is_exact));
        let are_all_files = table.data.len() > 1 && self.names.iter().all(is_a_file);
        if are_all_files { self.names.len() } else { self.names.iter().filter(fits).count() }
    }

    /// Marks of other files are an error, unless there are `notices` to count them in.
    fn sort(&self, table: &LabelTable, rows: &[usize], notices: Option<&mut Vec<Message>>) -> Result<Owners> {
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
            let names: IndexSet<_> = others.iter().map(|&(_, name)| name).collect();
            let Some(notices) = notices else { return Err(files::strays(names).at(first)) };
            notices.push(message!(
                "left out {} of other files: {}",
                counted(others.len() as u64, "mark"),
                listed(names)
            ));
        }
        Ok(owners)
    }
}

/// Marks that name only other files are refused, unless the data could have been made from the one that they name.
fn check_unfitting(table: &LabelTable, columns: &[Column]) -> Result<Option<Message>> {
    let titled = || columns.iter().filter(|column| column.is_titled && !column.names.is_empty());
    let observations = titled().find(|column| column.title == OBSERVATION);
    let Some(named) = observations.or_else(|| titled().next()) else { return Ok(None) };
    let mut media = titled().filter(|column| column.title != OBSERVATION).flat_map(|column| &column.names);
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
