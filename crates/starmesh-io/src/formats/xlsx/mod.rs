//! Excel workbooks. A sheet is read as the CSV that it would be saved as, so its lines are the sheet's rows.

mod sheet;

use std::io::{self, Cursor, Read};

use calamine::{Reader as _, SheetType, SheetVisible, Xlsx};
use sheet::Sheet;
use zip::ZipArchive;

use super::allowance::{Allowance, Whole};
use super::delimited::{Delimited, DialectHints};
use super::guard::guarded;
use crate::context::Context;
use crate::message::{Message, listed, message, quoted};
use crate::records::{Header, Lines, Reader, Record, Step};
use crate::{Error, Result, Separator, names};

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

struct Workbook {
    table: Delimited,
    notice: Option<Message>,
}

pub(super) fn open(Whole { bytes, allowance }: Whole, context: &Context) -> Result<Box<dyn Reader>> {
    let (csv, notice) = guarded("xlsx", || {
        check_archive(&bytes, allowance.clone())?;
        let mut book = Book::new(Cursor::new(&bytes)).map_err(fault)?;
        let (sheet, notice) = choose(&mut book, &allowance, context)?;
        Ok((sheet.to_csv(&allowance)?, notice))
    })?;
    let hints = DialectHints { separator: Some(Separator::Comma), ..context.hints(true) };
    let table = Delimited::open(Lines::new(Cursor::new(csv), None)?, &hints, context.label())?;
    Ok(Box::new(Workbook { table, notice }))
}

impl Reader for Workbook {
    fn header(&self) -> &Header {
        self.table.header()
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        self.table.read(record, wait)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.notice.take().into_iter().chain(self.table.take_notices()).collect()
    }
}

/// Unpacks each part to nowhere first, since the sizes that an archive states may be false.
fn check_archive(bytes: &[u8], allowance: Allowance) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(fault)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(Error::data(
            "this is a zip archive, and no xlsx workbook; unpack it, or save the sheet as xlsx or CSV",
        ));
    }
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(fault)?.take(allowance.left() + 1);
        allowance.spend(io::copy(&mut part, &mut io::sink()).map_err(fault)?)?;
    }
    Ok(())
}

/// The sheet that the user names, or else the first in view that has a table, or failing that anything.
fn choose(book: &mut Book, allowance: &Allowance, context: &Context) -> Result<(Sheet, Option<Message>)> {
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let all = || sheets.iter().map(|sheet| sheet.name.as_str());
    let mut read = |name: &str| Sheet::read(book, name, allowance, context.options.decimal);
    if let Some(wanted) = &context.options.table {
        let name = all().find(|name| names::same(name, wanted)).ok_or_else(|| {
            Error::usage(message!(
                "--table: there is no sheet {}; give one of {}",
                quoted(wanted),
                listed(all())
            ))
        })?;
        return Ok((read(name)?, None));
    }
    let mut chosen = None;
    for shown in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let sheet = read(&shown.name)?;
        if sheet.has_table() {
            chosen = Some(sheet);
            break;
        }
        chosen = chosen.or(Some(sheet).filter(|sheet| !sheet.is_empty()));
    }
    let sheet = chosen.ok_or_else(|| Error::data("the workbook's sheets are empty or hidden"))?;
    let others = listed(all().filter(|&name| name != sheet.name));
    let notice = (sheets.len() > 1).then(|| match context.is_of_labels {
        true => message!("read the sheet {}, and not {}", quoted(&sheet.name), others),
        false => message!("read the sheet {}; --table picks another: {}", quoted(&sheet.name), others),
    });
    Ok((sheet, notice))
}

fn fault(cause: impl std::fmt::Display) -> Error {
    Error::data(format!("the workbook is damaged or cut off ({cause}); save it again, or its sheet as CSV"))
}
