//! Marks in a table of any format that data can have, which is what most tools export.

use super::{MarksFile, Rows, Sheet, headerless};
use crate::context::Context;
use crate::labels::titles::{CLASS_NAMES, could_name_classes};
use crate::names::{self, FILE_NAMES};
use crate::records::{Header, Record, Step};
use crate::values::formula::unguarded;
use crate::values::{number, time, unit};
use crate::{Input, Result, Separator, formats};

/// Further names by which a header can be told from the notes above it.
const HEADER_WORDS: [&str; 8] = ["row", "id", "start", "onset", "epoch", "stage", "state", "last_changed"];

pub(super) fn read(file: &MarksFile) -> Result<Sheet> {
    let sheet = read_under(file, None)?;
    // A list of words has no header if its first line comes again.
    let is_unknown =
        |name: &str| !CLASS_NAMES.iter().any(|own| names::same(own, name)) && !could_name_classes(name);
    let may_be_bare =
        matches!(&sheet.names[..], [only] if is_unknown(only)) && file.options.label_column.is_none();
    let bare = (may_be_bare && file.path.is_file()).then(|| read_under(file, Some(0)).ok()).flatten();
    Ok(bare
        .filter(|bare| bare.rows.iter().filter(|(_, cells)| *cells == sheet.names).count() > 1)
        .unwrap_or(sheet))
}

fn read_under(file: &MarksFile, header_line: Option<u64>) -> Result<Sheet> {
    let given = file.options.label_column.iter().map(String::as_str);
    let names = given.chain(CLASS_NAMES).chain(HEADER_WORDS).chain(FILE_NAMES);
    let header_names = names.map(str::to_owned).collect();
    let mut context = Context { header_names, is_of_labels: true, ..Context::default() };
    context.options.encoding.clone_from(&file.options.encoding);
    context.options.header_line = header_line;
    let mut reader = formats::open_table(Input::path(file.path), &context)?;
    let header = reader.header().clone();
    let (mut rows, mut record) = (Rows::new(), Record::default());
    loop {
        match reader.read(&mut record, true)? {
            // Audacity puts the frequencies of a spectral selection on a line of their own.
            Step::Row if record.cell(0).to_text() == "\\" => {}
            // What was pasted from Markdown ends with its fence.
            Step::Row if record.cell(0).to_text() == "```" => {}
            Step::Row => {
                let cells =
                    (0..header.names.len()).map(|index| unguarded(&record.cell(index).to_text()).to_owned());
                rows.push((record.position, cells.collect()));
            }
            Step::Bad(fault) => return Err(fault.at(record.position)),
            Step::End | Step::Pending => break,
        }
    }
    let names =
        if header.numbered { guessed_names(file, &header, &mut rows)? } else { own_names(header, &mut rows) };
    let are_events = names::EVENT_COLUMNS.split(',').all(|field| names.iter().any(|name| name == field));
    let (names, rows) = if are_events { events_by_row(&names, rows) } else { (names, rows) };
    Ok(Sheet { names, rows, notices: reader.take_notices() })
}

/// The names in a header, each with any unit of time that stands under it.
fn own_names(header: Header, rows: &mut Rows) -> Vec<String> {
    let mut names: Vec<_> = header.names.iter().map(|name| unguarded(name).to_owned()).collect();
    let units = if starts_with_units(rows) { rows.remove(0).1 } else { header.units };
    for (name, unit) in names.iter_mut().zip(units) {
        if unit::of_time_named(name).is_none() && unit::of_time_named(&unit).is_some() {
            *name += &format!(" ({})", unit.trim_matches(['(', ')', '[', ']']));
        }
    }
    names
}

/// The names that a file without a header would have, if it is some tool's.
fn guessed_names(file: &MarksFile, header: &Header, rows: &mut Rows) -> Result<Vec<String>> {
    // TIMIT's phones and words.
    if header.names.len() == 3 && (file.has_extension("phn") || file.has_extension("wrd")) {
        return Ok(Sheet::new(["start_sample", "end_sample", "label"]).names);
    } else if header.separator == Some(Separator::Tab) {
        return Ok(headerless::names(rows)?.unwrap_or_default());
    }
    // ELAN can put commas in place of tabs. Other tables are known from it by the tier, and by times with decimals.
    let has_decimals = rows.iter().flat_map(|(_, cells)| cells.iter().skip(1)).any(|cell| cell.contains('.'));
    let names = (header.names.len() > 3 && has_decimals).then(|| headerless::names(rows).ok()?).flatten();
    Ok(names
        .filter(|names| names[0] == "tier" && names.iter().any(|name| name == "start_s"))
        .unwrap_or_default())
}

/// Whether the first row has nothing but units or dashes, above numbers or times.
fn starts_with_units(rows: &Rows) -> bool {
    let [(_, first), (_, second), ..] = &rows[..] else { return false };
    let is_unit = |cell: &str| cell.chars().all(|letter| letter == '-') || unit::is_known(cell);
    let is_value = |cell: &str| number::is_number(cell) || time::is_date(cell);
    let fits = |(cell, below): (&String, &String)| cell.is_empty() || is_unit(cell) && is_value(below);
    first.len() > 1 && first.iter().any(|cell| !cell.is_empty()) && first.iter().zip(second).all(fits)
}

/// A file of `--events`, by its rows, which are beyond doubt. Of an event that has only begun, one row is known.
fn events_by_row(names: &[String], mut rows: Rows) -> (Vec<String>, Rows) {
    let kept = ["key", "start_row", "end_row", "class", "track"];
    let columns = kept.map(|kept| names.iter().position(|name| name == kept));
    for (_, cells) in &mut rows {
        let [key, start, end, class, track] =
            columns.map(|column| column.map(|column| cells[column].clone()).unwrap_or_default());
        *cells = vec![key, start.clone(), if end.is_empty() { start } else { end }, class, track];
    }
    let is_filled = |column: usize| rows.iter().any(|(_, cells)| !cells[column].is_empty());
    let name = |(column, name): (usize, &str)| if is_filled(column) { name } else { "" }.to_owned();
    (kept.into_iter().enumerate().map(name).collect(), rows)
}
