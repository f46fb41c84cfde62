//! Plain tables of labels.

use std::io::{self, Write};

use crate::MarkRecord;
use crate::output::marks::cells::write_line;
use crate::output::marks::part::Part;

/// A table whose first marks choose its columns.
#[derive(Debug, Default)]
pub(crate) struct Table(Option<Columns>);

#[derive(Debug, Clone, Copy, Default)]
struct Columns {
    by_time: bool,
    has_ranges: bool,
}

impl Table {
    pub(crate) fn write(&mut self, out: &mut dyn Write, part: &Part) -> io::Result<()> {
        if part.marks.is_empty() {
            return Ok(());
        }
        let own = Columns::of(part.marks);
        if self.0.is_none() {
            own.write_header(out, part.key_column, part.track_column())?;
        }
        let Columns { by_time, has_ranges } = *self.0.get_or_insert(own);
        if by_time && !own.by_time || own.has_ranges && !has_ranges {
            return Err(io::Error::other("these marks do not fit the columns of the recordings before them"));
        }
        part.marks.iter().try_for_each(|mark| {
            let ends = mark.times.clone().filter(|_| by_time).unwrap_or(mark.rows.map(|row| row.to_string()));
            let ends = ends.iter().map(String::as_str).take(if has_ranges { 2 } else { 1 });
            write_line(
                out,
                b',',
                part.key_of(mark).into_iter().chain(ends).chain([&*mark.class]).chain(part.track_of(mark)),
            )
        })
    }

    /// A table without marks still has a header.
    pub(crate) fn finish(&self, out: &mut dyn Write, key_column: Option<&str>) -> io::Result<()> {
        if self.0.is_none() { Columns::default().write_header(out, key_column, None) } else { Ok(()) }
    }
}

impl Columns {
    fn of(marks: &[MarkRecord]) -> Self {
        Self {
            by_time: marks.iter().all(|mark| mark.times.is_some()),
            has_ranges: marks.iter().any(|mark| mark.is_range),
        }
    }

    fn write_header(
        self,
        out: &mut dyn Write,
        key_column: Option<&str>,
        track_column: Option<&str>,
    ) -> io::Result<()> {
        let ends: &[&str] = match (self.by_time, self.has_ranges) {
            (false, false) if key_column.is_some() => &["key_row"],
            (false, true) if key_column.is_some() => &["start_key_row", "end_key_row"],
            (false, false) => &["row"],
            (false, true) => &["start_row", "end_row"],
            (true, false) => &["time"],
            (true, true) => &["start_time", "end_time"],
        };
        write_line(
            out,
            b',',
            key_column.into_iter().chain(ends.iter().copied()).chain(["label"]).chain(track_column),
        )
    }
}

/// Writes CSV that gives a class to each row with some value in `column`, such as a file's name.
pub fn write_labels_by(
    out: &mut dyn Write,
    column: &str,
    labels: impl IntoIterator<Item = [String; 2]>,
) -> io::Result<()> {
    write_line(out, b',', [column, "label"])?;
    labels.into_iter().try_for_each(|cells| write_line(out, b',', cells.iter().map(String::as_str)))
}
