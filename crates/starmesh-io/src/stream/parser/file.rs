//! One input of a stream, from its first rows to its last.

use crate::batch::Origin;
use crate::columns::binding::Binding;
use crate::columns::clock::{RowClock, Timing};
use crate::columns::first_rows::FirstRows;
use crate::columns::layout::{Layout, Role};
use crate::columns::units::{self, Units};
use crate::context::Context;
use crate::message::Message;
use crate::records::fingerprint::Fingerprinter;
use crate::records::{self, Declared, Header, LateRows, Reader, Record, Sampled, Step};
use crate::values::number;
use crate::values::time::{self, Clock, Time};
use crate::{BadRows, Batch, DateOrder, Decimal, Error, Input, Options, Result, formats, names};

/// A pipe is awaited for this many changes of time, if its rate is needed.
const RATE_STEPS: usize = 16;
/// A batch of this many values stays in the cache between the parser and the model.
const BATCH_VALUES: usize = 1 << 17;

/// An open input, read as far as its first well-formed row.
pub(super) struct File {
    pub reader: Sampled,
    pub header: Header,
    pub origin: Origin,
    pub decimal: Option<Decimal>,
    pub is_whole: bool,
    record: Record,
    /// The same input, unless it is a pipe.
    pub twin: Option<Input>,
    pub fingerprinter: Option<Fingerprinter>,
}

impl File {
    pub(super) fn open(input: Input, context: &Context) -> Result<Self> {
        let name = input.name.clone();
        Self::read_to_first_row(input, context).map_err(|error| error.in_file(name))
    }

    fn read_to_first_row(input: Input, context: &Context) -> Result<Self> {
        let (name, is_whole) = (input.name.as_str().into(), input.is_whole());
        let twin = input.twin();
        let mut reader = Sampled::new(formats::open(input, context)?);
        let mut header = reader.header().clone();
        header
            .weights
            .iter()
            .try_for_each(|weights| weights.check_against(context.embedding.weights.as_ref()))?;
        names::make_distinct(&mut header.names);
        header.rate = context.options.rate.or(header.rate);
        if let Some(start) = &context.options.start {
            let order = context.options.date_order.or_else(|| time::only_order([start].into_iter()));
            header.start =
                Some(Time::parse(start, order).map_err(|fault| Error::usage("--start: ").adding(fault))?);
        }
        if header.numbered && header.names.len() == context.known.len() {
            header.names.clone_from(&context.known);
        }
        if !context.known_late.is_empty() {
            let own = names::Names::new(&header.names);
            let lacking = context.known_late.iter().filter(|name| own.find(name).is_none());
            lacking.for_each(|name| header.push(name, Declared::Nothing));
        }
        reader.hold_past_blanks();
        let skips = context.options.bad_rows == BadRows::Skip;
        while skips && reader.rows().all(Record::is_blank) && reader.hold_next() {}
        if let (None, Some(fault)) = (reader.rows().next(), reader.fault()) {
            return Err(fault);
        }
        if is_whole && header.is_slow() {
            _ = (0..RATE_STEPS).all(|_| reader.hold_next());
        } else if is_whole {
            reader.hold_all();
        }
        let is_whole = is_whole && !header.is_slow();
        let date = header.start.filter(|start| start.clock != Clock::Number);
        let origin = Origin { name, is_start: true, separator: header.separator, date };
        let decimal = context.options.decimal;
        Ok(Self {
            reader,
            header,
            origin,
            decimal,
            is_whole,
            record: Record::default(),
            twin,
            fingerprinter: None,
        })
    }

    /// A second reader of the file, which is no pipe.
    pub(super) fn reopen(&self, context: &Context) -> Result<Box<dyn Reader>> {
        let twin = self.twin.as_ref().and_then(Input::twin);
        formats::open(twin.ok_or_else(|| Error::data("a pipe cannot be read twice"))?, &context.uncounted())
    }

    /// Looks past the first rows for the columns that they leave undecided.
    pub(super) fn late_rows(&self, first_rows: &FirstRows, context: &Context) -> Result<LateRows> {
        let columns = first_rows.undecided()?;
        if columns.is_empty() || !self.is_whole || self.reader.is_complete() {
            return Ok(LateRows::new());
        }
        Ok(records::late_rows(self.reopen(context)?, columns, |row, index| first_rows.has_value(row, index)))
    }

    pub(super) fn clock(
        &self,
        layout: &Layout,
        options: &Options,
        order: Option<DateOrder>,
    ) -> Result<RowClock> {
        RowClock::new(layout, &self.header, &self.reader.rows().collect::<Vec<_>>(), options, order)
    }

    pub(super) fn bind(
        self,
        layout: &Layout,
        options: &Options,
        clock: RowClock,
        units: &mut Units,
    ) -> Result<(Self, Binding)> {
        let rows: Vec<_> = self.reader.rows().collect();
        let binding = Binding::new(layout, &self.header, &rows, self.decimal, &options.missing_values, clock);
        let here = |error: Error| error.in_file(&self.origin.name);
        let mut binding = binding.map_err(here)?;
        binding.convert(&units::reconcile(units, layout, &self.header).map_err(here)?);
        Ok((self, binding))
    }

    pub(super) fn take_notices(&mut self) -> impl Iterator<Item = Message> {
        self.reader.take_notices().into_iter().map(|notice| notice.in_file(&self.origin.name))
    }

    pub(super) fn timing(&mut self, layout: &Layout, options: &Options, clock: &RowClock) -> Timing {
        let key =
            layout.named(Role::Key).and_then(|key| self.header.names.iter().position(|name| name == key));
        let waits = options.needs_rate && self.header.rate.is_none() && clock.has_times();
        loop {
            let times = clock.times(self.reader.rows(), key);
            let changes = times.windows(2).filter(|pair| pair[0] != pair[1]).count();
            if !(waits && changes < RATE_STEPS && self.reader.hold_next()) {
                return clock.timing(&self.header, &times);
            }
        }
    }

    #[inline]
    fn push(&mut self, binding: &mut Binding, batch: &mut Batch) {
        match self.origin.is_start && batch.is_empty() {
            true => self.push_first(binding, batch),
            false => binding.push(&self.record, batch),
        }
        if let Some(fingerprinter) = &mut self.fingerprinter {
            let so_far = fingerprinter.add(&self.record);
            batch.fingerprints.extend(fingerprinter.is_telling().then_some((batch.entries.len(), so_far)));
        }
    }

    fn push_first(&self, binding: &mut Binding, batch: &mut Batch) {
        binding.push(&self.record, batch);
        let could_be_units =
            self.origin.separator.is_some() && !self.record.texts().any(number::is_meant_as_number);
        if let Some(entry) = batch.entries.last_mut().filter(|_| could_be_units) {
            entry.fault =
                entry.fault.take().map(|fault| fault.adding("; if this row holds units, give --units-row"));
        }
    }

    pub(super) fn takes_samples(&self, binding: &Binding) -> bool {
        self.header.sound.is_some() && self.fingerprinter.is_none() && binding.takes_samples()
    }

    /// Adds rows to `batch`, and says whether the file has more.
    pub(super) fn fill(&mut self, binding: &mut Binding, batch: &mut Batch) -> Result<bool> {
        let most = (BATCH_VALUES / batch.shape.width.max(1)).clamp(16, 4096);
        let takes_samples = self.takes_samples(binding);
        while batch.len() < most && batch.texts.bytes() < 8 * BATCH_VALUES {
            if takes_samples && let Some(samples) = self.reader.take_samples(most - batch.len()) {
                binding.push_samples(&samples, batch);
                continue;
            }
            // On a pipe, rows in hand are never kept waiting for more.
            match self.reader.read(&mut self.record, batch.is_empty() || self.is_whole)? {
                Step::Row => self.push(binding, batch),
                Step::Bad(fault) => binding.push_malformed(&self.record, fault, batch),
                Step::Pending => break,
                Step::End => {
                    let whole = self.fingerprinter.as_ref().and_then(Fingerprinter::of_whole);
                    batch.fingerprints.extend(whole.map(|whole| (batch.entries.len(), whole)));
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
