//! BORIS's exports, whose times are those of an observation, and not of its media files.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::MarksFile;
use crate::labels::LabelTable;
use crate::labels::files::Owners;
use crate::labels::titles::OBSERVATION;
use crate::message::{listed, quoted};
use crate::records::Line;
use crate::values::number;
use crate::{Error, Result, limits};

/// The titles of columns, as [`LabelTable::titled`] takes them.
const OFFSET: &str = "time offset s";
const MEDIA: [&str; 3] = ["media file name", "media file path", "media file"];

pub(in crate::labels) fn is_export(table: &LabelTable) -> bool {
    table.titled("behavior").is_some()
        && [OBSERVATION, OFFSET, MEDIA[1], "behavior type"].iter().any(|title| table.titled(title).is_some())
}

/// Says in its title that the column `Time` is in seconds.
pub(in crate::labels) fn name_unit(table: &mut LabelTable) {
    if let Some(column) = table.titled("time").filter(|_| is_export(table)) {
        table.names[column] += " (s)";
    }
}

/// BORIS adds an observation's offset to the time in the media.
pub(in crate::labels) fn remove_offset(table: &mut LabelTable, file: &MarksFile) -> Result<()> {
    match table.titled(OFFSET) {
        _ if !is_export(table) => Ok(()),
        Some(column) => table.move_times(|cells| offset(&cells[column])),
        None => {
            let noted = noted_offset(file)?;
            table.move_times(|_| offset(&noted))
        }
    }
}

fn offset(cell: &str) -> Result<f64> {
    let seconds = if number::is_missing(cell) { Some(0.0) } else { number::either(cell) };
    seconds
        .map(|seconds| -seconds)
        .ok_or_else(|| Error::data(format!("the offset {} is not a number", quoted(cell))))
}

/// Older releases write the offset in the notes above the table.
fn noted_offset(file: &MarksFile) -> Result<String> {
    if file.opens_with("Observation id") {
        let mut lines = file.lines()?;
        while lines.number() < limits::PREAMBLE_LINES as u64 && lines.advance(true)? == Line::Ready {
            if let Some(rest) = lines.text()?.trim_start_matches('"').strip_prefix("Time offset (s)") {
                return Ok(rest.trim_matches(['"', ',', ';', '\t', ' ']).to_owned());
            }
        }
    }
    Ok(String::new())
}

/// For marks that the column `by` has sorted into files: counts from each file's start, and lets none have two observations.
pub(in crate::labels) fn keep_apart(table: &mut LabelTable, by: usize, owners: &Owners) -> Result<()> {
    let Some(observation) = table.titled(OBSERVATION).filter(|&column| column != by) else { return Ok(()) };
    for file in &table.data {
        let rows = owners.get(&file.name).into_iter().flatten();
        let observations: IndexSet<_> = rows.map(|&row| &table.rows[row].1[observation]).collect();
        if observations.len() > 1 {
            let (file, observations) = (&file.name, listed(observations));
            return Err(Error::data(format!(
                "{file} is in several observations: {observations}; export one"
            )));
        }
    }
    match [table.titled("source"), table.titled("media duration s")] {
        _ if !MEDIA.iter().any(|title| table.titled(title) == Some(by)) => Ok(()),
        [Some(source), Some(lengths)] => table.move_times(|cells| {
            played_before(&cells[by], &cells[source], &cells[lengths]).map(|seconds| -seconds)
        }),
        _ => check_one_file_each(table, observation, by),
    }
}

/// The seconds before the file `name`, in a `source` such as `player #1:a.mp4;b.mp4` with these `lengths`.
fn played_before(name: &str, source: &str, lengths: &str) -> Result<f64> {
    let first_player = |cell: &'_ str| cell.split('|').next().unwrap_or_default().to_owned();
    let (source, lengths) = (first_player(source), first_player(lengths));
    let mut files = source.trim_start_matches("player #1:").split(';');
    let Some(earlier) = files.position(|file| file == name) else { return Ok(0.0) };
    let mut lengths = lengths.split(';').map(number::either);
    let sum = (0..earlier).map(|_| lengths.next().flatten()).sum::<Option<f64>>();
    sum.ok_or_else(|| Error::data(format!("the length of a file before {} is not given", quoted(name))))
}

/// Without their lengths, nothing says where each of an observation's files starts.
fn check_one_file_each(table: &LabelTable, observation: usize, media: usize) -> Result<()> {
    let mut first_files = HashMap::new();
    for (position, cells) in &table.rows {
        if *first_files.entry(&cells[observation]).or_insert(&cells[media]) != &cells[media] {
            let fault = "this observation runs through several files, and the export lacks their lengths; \
                         export it with the columns `Source` and `Media duration (s)`";
            return Err(Error::data(fault).at(*position));
        }
    }
    Ok(())
}
