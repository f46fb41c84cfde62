//! Labelled rows and ranges, as a file that `--labels` reads back.

use std::io::{self, Write};

use super::writer::push_csv_cell;
use crate::options::choices;

choices! {
    /// A layout of marks.
    #[derive(Default)]
    MarkFormat {
        /// Comma-separated values, with a header.
        #[default]
        Csv = "csv",
    }
}

/// A class, and the rows that have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    class: String,
    rows: [u64; 2],
    is_range: bool,
    key: String,
    times: Option<[String; 2]>,
}

impl Mark {
    /// A range, which includes both ends.
    pub fn new(class: impl Into<String>, first_row: u64, last_row: u64) -> Self {
        Self {
            class: class.into(),
            rows: [first_row, last_row],
            is_range: true,
            key: String::new(),
            times: None,
        }
    }

    /// A single row.
    pub fn row(class: impl Into<String>, row: u64) -> Self {
        Self { is_range: false, ..Self::new(class, row, row) }
    }

    /// Confines the mark to one key. Its rows then count from that key's first, without skipped ones.
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Adds the times of the first and the last row, as the input writes them.
    pub fn with_times(self, start: impl Into<String>, end: impl Into<String>) -> Self {
        Self { times: Some([start.into(), end.into()]), ..self }
    }
}

/// Writes `marks` by time if all have times, and otherwise by row. `key_column` is the data's name for the key.
pub fn write_marks(
    out: &mut impl Write,
    format: MarkFormat,
    key_column: Option<&str>,
    marks: &[Mark],
) -> io::Result<()> {
    match format {
        MarkFormat::Csv => write_csv(out, key_column, marks),
    }
}

fn write_csv(out: &mut impl Write, key_column: Option<&str>, marks: &[Mark]) -> io::Result<()> {
    let by_time = !marks.is_empty() && marks.iter().all(|mark| mark.times.is_some());
    let ends: &[&str] = match (by_time, marks.iter().any(|mark| mark.is_range)) {
        (false, false) if key_column.is_some() => &["key_row"],
        (false, true) if key_column.is_some() => &["start_key_row", "end_key_row"],
        (false, false) => &["row"],
        (false, true) => &["start_row", "end_row"],
        (true, false) => &["time"],
        (true, true) => &["start_time", "end_time"],
    };
    write_line(out, key_column.into_iter().chain(ends.iter().copied()).chain(["label"]))?;
    for mark in marks {
        let place = mark.times.clone().filter(|_| by_time).unwrap_or(mark.rows.map(|row| row.to_string()));
        let place = place[..ends.len()].iter().map(String::as_str);
        write_line(out, key_column.map(|_| &*mark.key).into_iter().chain(place).chain([&*mark.class]))?;
    }
    Ok(())
}

fn write_line<'a>(out: &mut impl Write, cells: impl Iterator<Item = &'a str>) -> io::Result<()> {
    let mut line = Vec::new();
    for cell in cells {
        // Text that only looks guarded gets a guard too, so that reading it takes nothing away.
        let guard = if unguarded(cell) == cell { "" } else { "'" };
        push_csv_cell(&mut line, &format!("{guard}{cell}"));
    }
    line.push(b'\n');
    out.write_all(&line[1..])
}

/// A cell without the apostrophe that keeps a spreadsheet from running it as a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    let is_formula = |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']);
    cell.strip_prefix('\'').filter(is_formula).unwrap_or(cell)
}
