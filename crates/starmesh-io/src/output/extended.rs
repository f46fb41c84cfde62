//! A user's own table, with the answers added.

use std::io::Write;

use super::style::Style;
use super::writer::{Verdict, push_csv_cell};
use crate::columns::answers;
use crate::columns::layout::{Layout, Role};
use crate::context::Context;
use crate::pictures::{EMBEDDING, PIXELS, THUMBNAIL};
use crate::records::{Cell, Medium, Reader, Record, Step};
use crate::{Checkpoint, Decimal, Input, Options, Result, Separator, formats, names};

const ADDED: [&str; 3] = ["prediction", "confidence", "basis"];

/// Writes every cell of `input` as it stands, and after each row the `verdict` for its number.
///
/// `options` and `read` are those with which a [`Source`](crate::Source) read it, and ended. A table keeps its
/// separator, its BOM and its line ends, and any other format becomes CSV. Answers that it has already are replaced.
/// Text that a spreadsheet would run gets an apostrophe before it.
pub fn write_extended<'a>(
    input: Input,
    options: &Options,
    read: &Checkpoint,
    verdict: impl Fn(u64) -> Verdict<'a>,
    out: &mut dyn Write,
) -> Result<()> {
    let again = input.again();
    let mut reader = open(input, options)?;
    let mut header = reader.header().clone();
    // Nobody wants pictures in a spreadsheet. Their columns come last.
    let is_saved = header.medium == Medium::Saved;
    while header.names.pop_if(|name| is_saved && [THUMBNAIL, EMBEDDING, PIXELS].contains(&&**name)).is_some()
    {
    }
    let separator = match header.separator {
        Some(Separator::Semicolon) => b';',
        Some(Separator::Tab) => b'\t',
        _ => b',',
    };
    let table = again.filter(|_| header.separator.is_some());
    let style = table.map_or(Ok(Style::PLAIN), |table| Style::of(table, options.encoding.as_deref()))?;
    style.start(out)?;
    let mut line = Line { bytes: Vec::new(), separator, style };
    let kept = kept_columns(&header.names, &read.layout);
    let own = kept.iter().map(|&index| header.names[index].as_str());
    let mut all = Vec::from_iter(own.clone().chain(ADDED).map(String::from));
    names::make_distinct(&mut all);
    own.chain(all[kept.len()..].iter().map(String::as_str)).for_each(|name| line.push(name));
    line.end(out)?;
    if header.separator.is_some() && !header.units.is_empty() {
        let units = kept.iter().map(|&index| header.units.get(index).map_or("", String::as_str));
        units.chain(ADDED.map(|_| "")).for_each(|unit| line.push(unit));
        line.end(out)?;
    }

    let (mut record, mut row) = (Record::default(), 0);
    while let Step::Row | Step::Bad(_) = reader.read(&mut record, true)? {
        if is_saved {
            record.slots.truncate(header.names.len());
        }
        kept.iter().for_each(|&index| line.push_cell(record.cell(index)));
        let Verdict { prediction, confidence, basis, .. } = verdict(row);
        let confidence = ((confidence * 1e6).round() / 1e6).to_string();
        line.push(prediction.unwrap_or(""));
        line.push(&if read.decimal == Some(Decimal::Comma) {
            confidence.replace('.', ",")
        } else {
            confidence
        });
        line.push(basis);
        // A malformed row's surplus goes last, so that the answers stay in their columns.
        let used =
            (0..record.len()).rfind(|&index| record.cell(index) != Cell::Text("")).map_or(0, |last| last + 1);
        (header.names.len()..used).for_each(|index| line.push_cell(record.cell(index)));
        line.end(out)?;
        row += 1;
    }
    Ok(())
}

/// The numbers of the rows of a table in which no cell has anything, not even a word for a missing value.
pub fn blank_rows(input: Input, options: &Options) -> Result<Vec<u64>> {
    let (mut reader, mut record) = (open(input, options)?, Record::default());
    let (mut blank, mut row) = (Vec::new(), 0);
    while let Step::Row | Step::Bad(_) = reader.read(&mut record, true)? {
        let is_blank = |cell: Cell| !matches!(cell, Cell::Vector(_)) && cell.to_text().is_empty();
        blank.extend((0..record.len()).all(|index| is_blank(record.cell(index))).then_some(row));
        row += 1;
    }
    Ok(blank)
}

fn open(input: Input, options: &Options) -> Result<Box<dyn Reader>> {
    formats::open(input, &Context { options: options.clone(), ..Context::default() })
}

/// All but earlier answers. Those stay too if the user has put one to use, as by correcting it to serve as the label.
fn kept_columns(names: &[String], layout: &Layout) -> Vec<usize> {
    let in_use = layout.columns.iter().filter(|column| matches!(column.role, Role::Feature(_) | Role::Label));
    let is_in_use = |name: &String| in_use.clone().any(|column| column.name == *name);
    let stale =
        answers::among(names).filter(|answers| answers.prefix.is_empty()).map(|answers| answers.columns);
    let stale =
        Vec::from_iter(stale.filter(|columns| !names[columns.clone()].iter().any(is_in_use)).flatten());
    (0..names.len()).filter(|index| stale.binary_search(index).is_err()).collect()
}

/// Each cell has a separator before it.
struct Line {
    bytes: Vec<u8>,
    separator: u8,
    style: Style,
}

impl Line {
    fn push(&mut self, text: &str) {
        let start = self.bytes.len();
        push_csv_cell(&mut self.bytes, text);
        self.bytes[start] = self.separator;
    }

    fn push_cell(&mut self, cell: Cell) {
        match cell {
            Cell::Text(text) => self.push(text),
            Cell::Number(_) => self.push(&cell.to_text()),
            Cell::Vector(numbers) => self.push(&format!("{numbers:?}")),
        }
    }

    fn end(&mut self, out: &mut dyn Write) -> Result<()> {
        self.style.write_line(&self.bytes[1..], out)?;
        self.bytes.clear();
        Ok(())
    }
}
