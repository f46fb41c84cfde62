//! The cells of one sheet, as text.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use calamine::{DataRef, ExcelDateTime};

use super::{Book, fault};
use crate::formats::allowance::Allowance;
use crate::message::quoted;
use crate::values::{number, time};
use crate::{Decimal, Error, Result};

const MIDNIGHT: &str = " 00:00:00";

/// A cell that is not empty. Its row and column count from 0.
struct Filled {
    row: u32,
    column: u32,
    text: Range<usize>,
    /// Its text ends in [`MIDNIGHT`].
    is_midnight: bool,
}

pub(super) struct Sheet {
    pub name: String,
    /// Row by row.
    cells: Vec<Filled>,
    text: String,
}

impl Sheet {
    pub(super) fn read(
        book: &mut Book,
        name: &str,
        allowance: &Allowance,
        decimal: Option<Decimal>,
    ) -> Result<Self> {
        let mut sheet = Self { name: name.to_owned(), cells: Vec::new(), text: String::new() };
        let mut reader = book.worksheet_cells_reader(name).map_err(fault)?;
        let (mut text, mut timed_columns) = (String::new(), HashSet::new());
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(fault)? {
            let (row, column) = cell.pos;
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                return Err(Error::data(format!(
                    "the formula in {} was never calculated; open the workbook in a spreadsheet, and save it",
                    sheet.place(row, column)
                )));
            }
            text.clear();
            write_value(&cell.value, decimal, &mut text);
            if !text.trim().is_empty() {
                allowance.spend((size_of::<Filled>() + text.len()) as u64)?;
                let start = sheet.text.len();
                sheet.text.push_str(&text);
                let is_time = matches!(cell.value, DataRef::DateTime(_));
                let is_midnight = is_time && text.ends_with(MIDNIGHT);
                timed_columns.extend((is_time && !is_midnight).then_some(column));
                sheet.cells.push(Filled { row, column, text: start..sheet.text.len(), is_midnight });
            }
        }
        // A column of nothing but midnights is one of dates.
        let dates =
            sheet.cells.iter_mut().filter(|cell| cell.is_midnight && !timed_columns.contains(&cell.column));
        dates.for_each(|date| date.text.end -= MIDNIGHT.len());
        sheet.cells.sort_by_key(|cell| (cell.row, cell.column));
        sheet.cells.dedup_by_key(|cell| (cell.row, cell.column));
        Ok(sheet)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether it has rows of numbers or times, and not only notes and settings such as `Rate, 50`.
    pub(super) fn has_table(&self) -> bool {
        let is_value = |cell: &Filled| number::is_number(self.text(cell)) || time::is_date(self.text(cell));
        let rows = self.cells.chunk_by(|a, b| a.row == b.row);
        let mut rows = rows.filter(|row| is_value(&row[0]) || row.len() > 2 && row.iter().any(is_value));
        rows.next().is_some_and(|first| first.len() > 1 || rows.next().is_some())
    }

    /// From the first row, so that lines keep their numbers, and from the first column that is used.
    pub(super) fn to_csv(&self, allowance: &Allowance) -> Result<String> {
        let columns = || self.cells.iter().map(|cell| cell.column);
        let (Some(left), Some(right), Some(last)) = (columns().min(), columns().max(), self.cells.last())
        else {
            return Err(Error::data(format!("the sheet {} is empty", quoted(&self.name))));
        };
        allowance.spend((u64::from(last.row) + 1) * (u64::from(right - left) + 1)).map_err(|error| {
            error.adding(format!(", or clear any stray cells up to {}", self.place(last.row, right)))
        })?;
        let (mut csv, mut cells) = (String::new(), self.cells.iter().peekable());
        for row in 0..=last.row {
            for column in left..=right {
                match cells
                    .next_if(|cell| (cell.row, cell.column) == (row, column))
                    .map(|cell| self.text(cell))
                {
                    Some(text) if text.contains([',', '"', '\n', '\r']) => {
                        _ = write!(csv, "\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
                    }
                    text => csv.extend(text),
                }
                csv.push(if column == right { '\n' } else { ',' });
            }
        }
        Ok(csv)
    }

    fn text(&self, cell: &Filled) -> &str {
        &self.text[cell.text.clone()]
    }

    /// Such as `"Sheet1"!AB12`.
    fn place(&self, row: u32, column: u32) -> String {
        let digits = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<_> = digits.map(|digit| char::from(b'A' + (digit % 26) as u8)).collect();
        format!("{}!{}{}", quoted(&self.name), String::from_iter(letters.iter().rev()), u64::from(row) + 1)
    }
}

fn write_value(value: &DataRef, decimal: Option<Decimal>, out: &mut String) {
    match value {
        DataRef::Empty => {}
        DataRef::Int(whole) => _ = write!(out, "{whole}"),
        // The mark that the user gives for numbers in text must not turn these into thousands.
        DataRef::Float(number) if decimal == Some(Decimal::Comma) => {
            out.push_str(&number.to_string().replace('.', ","));
        }
        DataRef::Float(number) => number::write(*number, out),
        DataRef::Bool(truth) => out.push_str(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => out.push_str(text),
        DataRef::SharedString(text) => out.push_str(text),
        DataRef::DateTime(time) => write_time(time, out),
        DataRef::Error(error) => _ = write!(out, "{error}"),
    }
}

/// Excel counts days, and keeps milliseconds. Under a day there is no date, and a length of time may pass 24 hours.
fn write_time(time: &ExcelDateTime, out: &mut String) {
    let days = time.as_f64();
    let millis = if time.is_duration() || days < 1.0 {
        let millis = (days.abs() * time::DAY_SECONDS * 1e3).round() as u64;
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, millis / 1000);
        _ = write!(out, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        millis % 1000
    } else {
        let (year, month, day, hour, minute, second, millis) = time.to_ymd_hms_milli();
        _ = write!(out, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
        millis.into()
    };
    if millis > 0 {
        _ = write!(out, ".{millis:03}");
    }
}
