//! The European Data Format, with EDF+ and BDF: records of some seconds of every signal.
//!
//! Each sample of the fastest signal becomes a row of `time`, the signals in physical units, `mark` and `label`.

mod header;

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;

use header::Description;

use super::Context;
use crate::columns::names;
use crate::input::{Bytes, Progress};
use crate::labels::Cells;
use crate::message::{Message, Position, listed, message, quoted};
use crate::records::{Declared, Header, Reader, Record, Slot, Step};
use crate::values::number;
use crate::values::time::{Time, rounded};
use crate::{Error, Format, Input, Options, Result, limits};

struct Annotation {
    onset: f64,
    duration: f64,
    text: String,
}

/// The records of a file, one at a time.
struct Records {
    bytes: Bytes,
    file: Description,
    record: Vec<u8>,
    count: u64,
    /// When the first record starts, by the file's own clock, and when the current one does, from there.
    origin: Option<f64>,
    onset: f64,
}

impl Records {
    fn open(mut bytes: Bytes) -> Result<Self> {
        let file = header::read(&mut bytes)?;
        Ok(Self { bytes, file, record: Vec::new(), count: 0, origin: None, onset: 0.0 })
    }

    /// Moves to the next record, if there is one, and adds its annotations to `found`.
    fn advance(&mut self, found: &mut VecDeque<Annotation>) -> Result<bool> {
        if Some(self.count) == self.file.records {
            return Ok(false);
        }
        self.record.clear();
        if (&mut self.bytes).take(self.file.record_bytes as u64).read_to_end(&mut self.record)?
            < self.file.record_bytes
        {
            return if self.file.records.is_some() {
                Err(Error::data("the file is truncated"))
            } else {
                Ok(false)
            };
        }
        let mut stated = None;
        for signal in self.file.signals.iter().filter(|signal| signal.is_annotations()) {
            let lists =
                String::from_utf8_lossy(&self.record[signal.offset..][..signal.samples * self.file.size]);
            // A list is an onset, perhaps a duration, and texts. A record's first has no text, and says when it starts.
            for mut fields in lists.split('\0').filter(|list| !list.is_empty()).map(|list| list.split('\x14'))
            {
                let times = fields.next().unwrap_or_default();
                let (onset, duration) = times.split_once('\x15').unwrap_or((times, "0"));
                let (onset, duration) =
                    number::plain(onset).zip(number::plain(duration)).ok_or_else(|| {
                        Error::data(format!(
                            "expected an annotation's onset and duration, found {}",
                            quoted(times)
                        ))
                    })?;
                let onset = rounded(onset - *self.origin.get_or_insert(onset));
                stated.get_or_insert(onset);
                let texts = fields.map(str::trim).filter(|text| !text.is_empty());
                found.extend(texts.map(|text| Annotation { onset, duration, text: text.to_owned() }));
            }
        }
        if found.len() > limits::ANNOTATIONS {
            return Err(Error::data(format!(
                "there are more than the limit of {} annotations",
                limits::ANNOTATIONS
            )));
        }
        self.onset = stated.unwrap_or(self.count as f64 * self.file.duration);
        self.count += 1;
        Ok(true)
    }
}

/// A file's annotations as a table of labels, if it is an EDF file, as a hypnogram often is.
pub(crate) fn annotations_of(path: &Path) -> Option<Result<Cells>> {
    let input = Input::path(path);
    (super::format_of(&input, &Options::default()) == Some(Format::Edf)).then(|| {
        let (mut records, mut found) = (Records::open(input.open(&Progress::default())?)?, VecDeque::new());
        while records.advance(&mut found)? {}
        // Beside stretches, an instant is a remark such as "Lights off".
        let has_stretches = found.iter().any(|annotation| annotation.duration > 0.0);
        found.retain(|annotation| annotation.duration > 0.0 || !has_stretches);
        let cells =
            |Annotation { onset, duration, text }| vec![onset.to_string(), duration.to_string(), text];
        let rows = (0..).map(Position::Row).zip(found.into_iter().map(cells));
        Ok((["onset", "duration", "label"].map(str::to_owned).into(), rows.collect()))
    })
}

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
        let records = Records::open(bytes)?;
        let (file, mut coming) = (&records.file, VecDeque::new());
        let signals = || file.signals.iter().filter(|signal| !signal.is_annotations());
        let chosen =
            signals().filter(|signal| context.is_feature(&signal.name)).map(|signal| signal.samples).max();
        let rows = chosen.or(signals().map(|signal| signal.samples).max()).filter(|_| file.duration > 0.0);
        let rows = rows.ok_or_else(|| Error::data("it holds only annotations; give it to --labels"))?;
        let rate = Some(rows as f64 / file.duration).filter(|rate| rate.is_normal());
        let mut header = Header { rate, start: file.start, is_recording: true, ..Header::default() };
        header.push("time", Declared::Aside);
        // BioSemi's last channel holds trigger codes.
        let declared =
            |name: &str| if file.size == 3 && name == "Status" { Declared::Aside } else { Declared::Numeric };
        signals().for_each(|signal| header.push(&signal.name, declared(&signal.name)));
        let has_all = again.is_some();
        if signals().count() < file.signals.len() {
            ["mark", names::DEFAULT_LABEL].into_iter().for_each(|name| header.push(name, Declared::Aside));
            header.has_ranges = true;
            if let Some(mut again) = again.map(Records::open).transpose()? {
                // A fault is left for the real reading to report, after the rows before it.
                while let Ok(true) = again.advance(&mut coming) {}
                coming
                    .make_contiguous()
                    .sort_by(|a, b| a.onset.total_cmp(&b.onset).then(b.duration.total_cmp(&a.duration)));
                header.start = file
                    .start
                    .map(|start| Time { value: start.value + again.origin.unwrap_or(0.0), ..start });
            }
        }
        let slower = listed(signals().filter(|signal| signal.samples < rows).map(|signal| &signal.name));
        let notice = message!(
            "each sample of a slower signal stands for several rows: {}; --features chooses signals, and the fastest sets the rate",
            slower
        );
        let notices = Vec::from_iter((!slower.is_empty()).then_some(notice));
        Ok(Self { header, records, rows, row: rows, next: 0, coming, has_all, begun: Vec::new(), notices })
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
        std::mem::take(&mut self.notices)
    }
}
