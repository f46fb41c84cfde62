//! Reading ahead of the stream, to see what a file holds before its first row is used.

use std::collections::VecDeque;

use super::{Header, Reader, Record, Samples, Step};
use crate::message::Message;
use crate::names::{self, Names};
use crate::values::time;
use crate::{Error, Options, Result};

/// The most rows and bytes that are read ahead.
const ROWS: usize = 1001;
const BYTES: usize = 8 << 20;

/// A reader whose first rows can be looked at, and are then read as if nobody had.
pub(crate) struct Sampled {
    reader: Box<dyn Reader>,
    /// Each with its fault, if it is malformed.
    held: VecDeque<(Record, Option<Error>)>,
    bytes: usize,
    /// How many of them have only empty cells. These show nothing, and so do not count toward `ROWS`.
    blanks: usize,
    /// How the file ends after the rows held, if that has been seen.
    ending: Option<Result<Step>>,
    notices: Vec<Message>,
}

impl Sampled {
    pub(crate) fn new(reader: Box<dyn Reader>) -> Self {
        Self { reader, held: VecDeque::new(), bytes: 0, blanks: 0, ending: None, notices: Vec::new() }
    }

    /// Waits for one more row, and says whether there was one and room for it.
    pub(crate) fn hold_next(&mut self) -> bool {
        if self.ending.is_some() || self.held.len() >= ROWS + self.blanks || self.bytes >= BYTES {
            return false;
        }
        let mut record = Record::default();
        let fault = match self.reader.read(&mut record, true) {
            Ok(Step::Row) => None,
            Ok(Step::Bad(fault)) => Some(fault),
            ending => {
                self.ending = Some(ending);
                return false;
            }
        };
        self.bytes += record.bytes();
        self.blanks += usize::from(fault.is_none() && record.is_blank());
        self.held.push_back((record, fault));
        true
    }

    /// Holds as many rows as there is room for.
    pub(crate) fn hold_all(&mut self) {
        while self.hold_next() {}
    }

    /// Whether no row comes after those that are held.
    pub(crate) fn is_complete(&self) -> bool {
        self.ending.is_some()
    }

    /// Waits for a row that shows something, or is malformed.
    pub(crate) fn hold_past_blanks(&mut self) {
        while self.held.len() == self.blanks && self.hold_next() {}
    }

    /// Holds the first rows of a whole file, or the first of a pipe.
    pub(crate) fn hold_first(&mut self, is_whole: bool) {
        self.hold_past_blanks();
        while is_whole && self.hold_next() {}
    }

    /// The column of times: the one that the options name, or else the likeliest of those that `may_be` it.
    pub(crate) fn time_column(&self, options: &Options, may_be: impl Fn(usize) -> bool) -> Option<usize> {
        let (all, first) = (&self.header().names, self.rows().next()?);
        let rest = || (0..all.len()).filter(|&index| may_be(index));
        (options.time_column.as_deref().and_then(|name| Names::new(all).require(name, "").ok()))
            .or_else(|| rest().find(|&index| names::is_time(&all[index])))
            .or_else(|| rest().find(|&index| time::is_date(&first.cell(index).to_text())))
            .or_else(|| rest().find(|&index| first.cell(index).number().and_then(time::unix_unit).is_some()))
    }

    /// The well-formed rows that are held.
    pub(crate) fn all_rows(&self) -> impl Iterator<Item = &Record> + Clone {
        self.held.iter().filter(|(_, fault)| fault.is_none()).map(|(record, _)| record)
    }

    /// Those of them that are not blank, unless all are.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Record> + Clone {
        let are_all_blank = self.all_rows().all(Record::is_blank);
        self.all_rows().filter(move |record| are_all_blank || !record.is_blank())
    }

    pub(crate) fn tell(&mut self, notice: Message) {
        self.notices.push(notice);
    }

    /// The first fault that has been met.
    pub(crate) fn fault(&self) -> Option<Error> {
        let malformed = self.held.iter().find_map(|(record, fault)| Some(fault.clone()?.at(record.position)));
        malformed.or_else(|| self.ending.as_ref()?.as_ref().err().cloned())
    }
}

impl Reader for Sampled {
    fn header(&self) -> &Header {
        self.reader.header()
    }

    #[inline]
    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        if let Some((held, fault)) = self.held.pop_front() {
            *record = held;
            return Ok(fault.map_or(Step::Row, Step::Bad));
        }
        self.ending.take().unwrap_or_else(|| self.reader.read(record, wait))
    }

    fn await_samples(&mut self) {
        if self.ending.is_none() {
            self.reader.await_samples();
        }
    }

    fn take_samples(&mut self, most: usize) -> Option<Samples<'_>> {
        (self.held.is_empty() && self.ending.is_none()).then(|| self.reader.take_samples(most))?
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.reader.take_notices().into_iter().chain(self.notices.drain(..)).collect()
    }
}
