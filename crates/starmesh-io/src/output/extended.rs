//! A user's own table, with the answers added.

use std::io::Write;

use super::writer::{Verdict, push_csv_cell};
use crate::columns::names;
use crate::formats::{self, Context};
use crate::pictures::{EMBEDDING, Medium, PIXELS, THUMBNAIL};
use crate::records::{Cell, Record, Step};
use crate::{Checkpoint, Decimal, Input, Options, Result, Separator};

const ADDED: [&str; 3] = ["prediction", "confidence", "basis"];

/// Writes every cell of `input` as it stands, and after each row the `verdict` for its number.
///
/// `options` and `read` are those with which a [`Decoder`](crate::Decoder) read it, and ended. A table keeps its
/// separator, and any other format becomes CSV. Text that a spreadsheet would run gets an apostrophe before it.
pub fn write_extended<'a>(
    input: Input,
    options: &Options,
    read: &Checkpoint,
    verdict: impl Fn(u64) -> Verdict<'a>,
    out: &mut impl Write,
) -> Result<()> {
    let mut reader = formats::open(input, &Context { options: options.clone(), ..Context::default() })?;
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
    let mut line = Line { bytes: Vec::new(), separator };
    let mut all = [header.names.clone(), ADDED.map(String::from).into()].concat();
    names::make_distinct(&mut all);
    header.names.iter().chain(&all[header.names.len()..]).for_each(|name| line.push(name));
    line.end(out)?;
    if header.separator.is_some() && !header.units.is_empty() {
        (0..all.len()).for_each(|index| line.push(header.units.get(index).map_or("", String::as_str)));
        line.end(out)?;
    }

    let (mut record, mut row) = (Record::default(), 0);
    while let Step::Row | Step::Bad(_) = reader.read(&mut record, true)? {
        if is_saved {
            record.slots.truncate(header.names.len());
        }
        (0..header.names.len()).for_each(|index| line.push_cell(record.cell(index)));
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

/// Each cell has a separator before it.
struct Line {
    bytes: Vec<u8>,
    separator: u8,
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

    fn end(&mut self, out: &mut impl Write) -> Result<()> {
        self.bytes.push(b'\n');
        out.write_all(&self.bytes[1..])?;
        self.bytes.clear();
        Ok(())
    }
}
