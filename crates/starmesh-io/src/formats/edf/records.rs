//! The records of a file, one at a time, for as long as there are whole ones: the header's count may be stale.

use std::collections::VecDeque;
use std::io::Read;

use super::annotations::{Annotation, List};
use super::header::{self, Description};
use crate::formats::length;
use crate::input::Bytes;
use crate::message::Message;
use crate::values::time::{Time, rounded};
use crate::{Error, Result};

pub(crate) struct Records {
    bytes: Bytes,
    pub(super) file: Description,
    pub record: Vec<u8>,
    count: u64,
    /// When the first record starts, from the time in the header, and when the current one does, from there.
    origin: f64,
    pub onset: f64,
    has_ended: bool,
    /// What is to be said of the file's length, once it has ended.
    pub notice: Option<Message>,
}

impl Records {
    pub(crate) fn open(mut bytes: Bytes) -> Result<Self> {
        let (file, record) = (header::read(&mut bytes)?, Vec::new());
        Ok(Self { bytes, file, record, count: 0, origin: 0.0, onset: 0.0, has_ended: false, notice: None })
    }

    /// When the first record starts, once it has been read. Only it can state a fraction of a second.
    pub(crate) fn start(&self) -> Option<Time> {
        self.file.start.map(|start| Time { value: start.value + self.origin, ..start })
    }

    /// Moves to the next record, if there is one, and adds its annotations to `found`.
    pub(crate) fn advance(&mut self, found: &mut VecDeque<Annotation>) -> Result<bool> {
        if self.has_ended || !self.read_record()? {
            return Ok(false);
        }
        let Description { signals, size, duration, .. } = &self.file;
        let notes = signals.iter().filter(|signal| signal.is_annotations());
        let lists = notes.flat_map(|signal| List::all(signal.bytes(&self.record, *size)));
        let lists = lists.collect::<Result<Vec<_>>>()?;
        let stated = lists.first().and_then(List::record_start);
        if self.count == 0 {
            self.origin = stated.unwrap_or(0.0);
        }
        lists.iter().try_for_each(|list| list.add_to(found, self.origin))?;
        self.onset = stated.map_or(self.count as f64 * duration, |start| rounded(start - self.origin));
        self.count += 1;
        Ok(true)
    }

    fn read_record(&mut self) -> Result<bool> {
        let Description { records, record_bytes, size, ref signals, .. } = self.file;
        self.record.clear();
        let found = (&mut self.bytes).take(record_bytes as u64).read_to_end(&mut self.record)?;
        let is_uncounted = records.is_none_or(|records| self.count >= records);
        if is_uncounted && header::starts(&self.record) {
            return Err(Error::data(
                "a second EDF file is joined to this one; give each as a file of its own",
            ));
        }
        // A record of EDF+ starts with a signed time, which padding lacks.
        let is_padding = || {
            let notes = signals.iter().find(|signal| signal.is_annotations());
            notes.is_some_and(|notes| !matches!(notes.bytes(&self.record, size)[0], b'+' | b'-'))
        };
        self.has_ended = found < record_bytes || is_uncounted && is_padding();
        if self.has_ended {
            self.notice = length::mismatch(records, self.count, found > 0, "record");
        }
        Ok(!self.has_ended)
    }
}
