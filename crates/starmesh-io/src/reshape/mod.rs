//! From the rows that a file has to those that a stream needs: one for each time, of one individual.

mod bursts;
mod individuals;
mod long;
mod pose;
mod wide;

use crate::Result;
use crate::context::Context;
use crate::records::{Medium, Reader, Record, Step};

/// `table` behind the stages that it needs, which for most is none. `again` opens it anew, if it is a whole file.
pub(crate) fn reshape(
    mut table: Box<dyn Reader>,
    context: &Context,
    again: Option<impl FnOnce() -> Result<Box<dyn Reader>>>,
) -> Result<Box<dyn Reader>> {
    let ahead = &mut Ahead { unopened: again.map(|open| Box::new(open) as Opener), reader: None };
    // Unless it is asked for, each layout is told by its names.
    let is_number =
        |name: &String| name.strip_prefix("column_").is_some_and(|end| end.parse::<u32>().is_ok());
    if table.header().medium != Medium::Numbers
        || context.options.series.is_none() && table.header().names.iter().all(is_number)
    {
        return Ok(table);
    }
    for stage in [bursts::unpack, pose::unstack, long::widen, pose::screen, individuals::tell_apart] {
        table = stage(table, context, ahead)?;
    }
    Ok(table)
}

type Opener<'a> = Box<dyn FnOnce() -> Result<Box<dyn Reader>> + 'a>;

/// A second reading of a file as it is written, for what its first rows cannot show. It only goes forward.
struct Ahead<'a> {
    unopened: Option<Opener<'a>>,
    reader: Option<Box<dyn Reader>>,
}

impl Ahead<'_> {
    /// A pipe has none.
    fn exists(&self) -> bool {
        self.unopened.is_some() || self.reader.is_some()
    }

    fn reader(&mut self) -> Result<Option<&mut Box<dyn Reader>>> {
        if let Some(open) = self.unopened.take() {
            self.reader = Some(open()?);
        }
        Ok(self.reader.as_mut())
    }

    /// Where the file has a column, which an earlier stage may have moved.
    fn column(&mut self, name: &str) -> Result<Option<usize>> {
        Ok(self.reader()?.and_then(|reader| reader.header().names.iter().position(|other| other == name)))
    }

    /// The next row that `fits`. A fault is left for the real reading to report.
    fn find(&mut self, mut fits: impl FnMut(&Record) -> bool) -> Result<Option<Record>> {
        let (Some(reader), mut record) = (self.reader()?, Record::default()) else { return Ok(None) };
        loop {
            match reader.read(&mut record, true) {
                Ok(Step::Row) if !record.is_blank() && fits(&record) => return Ok(Some(record)),
                Ok(Step::Row | Step::Bad(_)) => {}
                Ok(Step::End | Step::Pending) | Err(_) => return Ok(None),
            }
        }
    }
}
