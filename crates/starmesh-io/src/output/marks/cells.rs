//! Users' text in the cells of a table, where it must stay text.

use std::io::{self, Write};

use crate::output::writer::push_csv_cell;
use crate::values::formula::{is_formula, unguarded};

/// Writes cells, in quotes where CSV needs them.
pub fn write_line<'a>(
    out: &mut dyn Write,
    separator: u8,
    cells: impl IntoIterator<Item = &'a str>,
) -> io::Result<()> {
    let mut line = Vec::new();
    for cell in cells {
        let start = line.len();
        push_csv_cell(&mut line, &guarded(cell));
        line[start] = separator;
    }
    line.push(b'\n');
    out.write_all(&line[1..])
}

/// Writes cells for a tool that splits at every tab, and would show quotes as part of the text.
pub(super) fn write_bare_line<'a>(
    out: &mut dyn Write,
    cells: impl IntoIterator<Item = &'a str>,
) -> io::Result<()> {
    let bare = |cell| match guarded(&on_one_line(cell)) {
        // Any other reader would look for this quote's end in the lines that follow.
        cell if cell.trim_start().starts_with('"') => quoted(&cell),
        cell => cell,
    };
    writeln!(out, "{}", Vec::from_iter(cells.into_iter().map(bare)).join("\t"))
}

pub(super) fn on_one_line(text: &str) -> String {
    text.replace(['\t', '\n', '\r'], " ")
}

/// In quotes, with its own doubled.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Text that only looks guarded gets a guard too, so that reading it takes nothing away.
fn guarded(cell: &str) -> String {
    let guard = if is_formula(cell) || unguarded(cell) != cell { "'" } else { "" };
    format!("{guard}{cell}")
}
