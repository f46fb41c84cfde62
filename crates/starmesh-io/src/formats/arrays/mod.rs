//! Files of named arrays, as HDF5 and MATLAB have them, read as a table.

mod array;
mod choice;
mod variable;
mod workspace;

pub(super) use array::{Array, Meaning, misshapen};
pub(super) use variable::{Kind, Variable};
pub(super) use workspace::Workspace;

use crate::message::{Message, Position};
use crate::records::{Declared, Header, Reader, Record, Step};
use crate::{Error, Result, limits};

/// Vectors of one length, side by side.
#[derive(Default)]
pub(super) struct Table {
    pub header: Header,
    pub notices: Vec<Message>,
    columns: Vec<Array>,
    next: usize,
}

impl Table {
    pub(super) fn push(&mut self, name: String, declared: Declared, column: Array) -> Result<()> {
        check_width(self.columns.len() + 1)?;
        if column.shape() != [self.columns.first().unwrap_or(&column).rows()] {
            return Err(misshapen().in_column(&name));
        }
        self.header.push(name, declared);
        self.columns.push(column);
        Ok(())
    }
}

impl Reader for Table {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next as u64));
        if self.columns.first().is_none_or(|column| self.next == column.rows()) {
            return Ok(Step::End);
        }
        self.columns.iter().for_each(|column| column.push_to(&[self.next], record));
        self.next += 1;
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}

pub(super) fn check_width(columns: usize) -> Result<()> {
    if columns > limits::COLUMNS {
        return Err(Error::data(format!("there are more than the limit of {} columns", limits::COLUMNS)));
    }
    Ok(())
}
