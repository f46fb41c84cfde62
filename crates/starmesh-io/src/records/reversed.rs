//! A table that lists its newest row first, read from its end.

use super::{Header, Reader, Record, Step};
use crate::message::{Message, message};
use crate::{Error, Result, limits};

pub(crate) struct Reversed {
    reader: Box<dyn Reader>,
    rows: Vec<(Record, Step)>,
}

impl Reversed {
    pub(crate) fn new(mut reader: Box<dyn Reader>) -> Result<Self> {
        let (mut rows, mut record, mut bytes) = (Vec::new(), Record::default(), 0);
        while let step @ (Step::Row | Step::Bad(_)) = reader.read(&mut record, true)? {
            bytes += record.bytes();
            if bytes > limits::HELD_BYTES {
                let limit = limits::HELD_BYTES >> 20;
                return Err(Error::data(message!(
                    "--newest-first holds at most {} MiB of rows; sort the file",
                    limit
                )));
            }
            rows.push((record.clone(), step));
        }
        Ok(Self { reader, rows })
    }
}

impl Reader for Reversed {
    fn header(&self) -> &Header {
        self.reader.header()
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some((last, step)) = self.rows.pop() else { return Ok(Step::End) };
        *record = last;
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.reader.take_notices()
    }
}
