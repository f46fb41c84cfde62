//! The European Data Format, with EDF+ and BDF: records of some seconds of every signal.
//!
//! Each sample of the fastest signal becomes a row of `time`, the signals in physical units, `mark` and `label`.

mod annotations;
mod header;
mod records;

use std::collections::VecDeque;

pub(crate) use annotations::Annotation;
pub(super) use header::starts as starts_header;
pub(crate) use records::Records;

use crate::context::Context;
use crate::input::Bytes;
use crate::message::{Message, Position, listed, message};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::values::time::rounded;
use crate::{Error, Result, SortFew, limits, names};

pub(super) struct Edf {
    header: Header,
    records: Records,
    /// Rows in a record, and the number of the next one in it.
    rows: usize,
    row: usize,
    next: u64,
    /// By onset. Unless they were all read first, each record adds its own.
    coming: VecDeque<Annotation>,
    has_all: bool,
    /// The stretches that have begun, the latest last.
    begun: Vec<Annotation>,
    notices: Vec<Message>,
}

impl Edf {
    /// An annotation may be in any record, so they are gathered from `again` first, if the file can be read twice.
    pub(super) fn open(bytes: Bytes, again: Option<Bytes>, context: &Context) -> Result<Self> {
        let (mut records, mut coming) = (Records::open(bytes)?, VecDeque::new());
        let has_record = records.advance(&mut coming)?;
        let file = &records.file;
        let signals = || file.signals.iter().filter(|signal| !signal.is_annotations());
        let chosen =
            signals().filter(|signal| context.is_feature(&signal.name)).map(|signal| signal.samples).max();
        let rows = chosen.or(signals().map(|signal| signal.samples).max());
        let rows = rows.ok_or_else(|| Error::data("it holds only annotations; give it to --labels"))?;
        // EDF+ allows records that take no time, if each has one sample of every signal and says when it is.
        let has_notes = signals().count() < file.signals.len();
        if file.duration < 0.0 || file.duration == 0.0 && !(has_notes && rows == 1) {
            return Err(Error::data(
                "the header gives its records no duration, so their samples have no times",
            ));
        }
        let rate = Some(rows as f64 / file.duration).filter(|rate| rate.is_normal());
        let mut header = Header { rate, start: records.start(), is_recording: true, ..Header::default() };
        header.push("time", Declared::Aside);
        // BioSemi's last channel holds trigger codes.
        let declared =
            |name: &str| if file.size == 3 && name == "Status" { Declared::Aside } else { Declared::Numeric };
        signals().for_each(|signal| header.push(&signal.name, declared(&signal.name)));
        header.units =
            [String::new()].into_iter().chain(signals().map(|signal| signal.unit.clone())).collect();
        let has_all = again.is_some();
        if has_notes {
            ["mark", names::DEFAULT_LABEL].into_iter().for_each(|name| header.push(name, Declared::Aside));
            header.has_ranges = true;
            if let Some(mut again) = again.map(Records::open).transpose()? {
                coming.clear();
                // A fault is left for the real reading to report, after the rows before it.
                while let Ok(true) = again.advance(&mut coming) {}
            }
            coming
                .make_contiguous()
                .sort_few_by(|a, b| a.onset.total_cmp(&b.onset).then(b.duration.total_cmp(&a.duration)));
        }
        let slower = listed(signals().filter(|signal| signal.samples < rows).map(|signal| &signal.name));
        let notice = message!(
            "each sample of a slower signal stands for several rows: {}; --features chooses signals, and the fastest sets the rate",
            slower
        );
        let notices = Vec::from_iter((!slower.is_empty()).then_some(notice));
        let row = if has_record { 0 } else { rows };
        Ok(Self { header, records, rows, row, next: 0, coming, has_all, begun: Vec::new(), notices })
    }

    /// An instant is a `mark` of the nearest row. A stretch is the `label` of the rows from its onset until its end.
    fn push_annotations(&mut self, time: f64, step: f64, record: &mut Record) {
        let start = record.text.len();
        let is_due =
            |next: &Annotation| next.onset <= if next.duration > 0.0 { time } else { time + step / 2.0 };
        let near = self.coming.iter().take_while(|next| next.onset <= time + step / 2.0).count();
        let (due, later): (Vec<_>, Vec<_>) = self.coming.drain(..near).partition(is_due);
        later.into_iter().rev().for_each(|annotation| self.coming.push_front(annotation));
        for annotation in due {
            if annotation.duration > 0.0 {
                self.begun.push(annotation);
            } else {
                let space = if record.text.len() > start { "; " } else { "" };
                record.store_text(format_args!("{space}{}", annotation.text));
            }
        }
        record.slots.push(Slot::Text(start, record.text.len()));
        while self.begun.pop_if(|last| rounded(last.onset + last.duration) <= time).is_some() {}
        record.push_text(self.begun.last().map_or("", |last| &last.text));
    }
}

impl Reader for Edf {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        record.start(Position::Row(self.next));
        if self.row == self.rows {
            let mut found = VecDeque::new();
            if !wait {
                return Ok(Step::Pending);
            } else if !self.records.advance(&mut found).map_err(|error| error.at(record.position))? {
                return Ok(Step::End);
            }
            for annotation in
                found.into_iter().filter(|_| !self.has_all).take(limits::ANNOTATIONS - self.coming.len())
            {
                self.coming
                    .insert(self.coming.partition_point(|other| other.onset <= annotation.onset), annotation);
            }
            self.row = 0;
        }
        let Records { file, record: bytes, onset, .. } = &self.records;
        let step = file.duration / self.rows as f64;
        let time = rounded(onset + self.row as f64 * step);
        record.push_number(time);
        for signal in file.signals.iter().filter(|signal| !signal.is_annotations()) {
            let sample = self.row as u64 * signal.samples as u64 / self.rows as u64;
            record.push_number(signal.physical(bytes, sample as usize, file.size));
        }
        if self.header.has_ranges {
            self.push_annotations(time, step, record);
        }
        (self.row, self.next) = (self.row + 1, self.next + 1);
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.notices.drain(..).chain(self.records.notice.take()).collect()
    }
}
