//! The half of a decoder that reads: from files in order to batches of parsed rows.

use std::collections::{BTreeSet, VecDeque};

use crate::batch::{Origin, Shape};
use crate::checkpoint::learned::{Learned, Tracer};
use crate::columns::binding::Binding;
use crate::columns::clock::{RowClock, Timing};
use crate::columns::evidence::Evidence;
use crate::columns::layout::{Layout, Role};
use crate::columns::names;
use crate::columns::units::{self, Units};
use crate::formats::{self, Context};
use crate::message::{Message, Words, listed, message, quoted};
use crate::records::{self, Declared, Header, LateRows, Reader, Record, Sampled, Samples, Step};
use crate::stream::codes;
use crate::values::number;
use crate::values::time::{self, Clock, Time};
use crate::{BadRows, Batch, Checkpoint, DateOrder, Decimal, Error, Input, Options, Result};

/// A pipe is awaited for this many changes of time, if its rate is needed.
const RATE_STEPS: usize = 16;
/// A batch of this many values stays in the cache between the parser and the model.
const BATCH_VALUES: usize = 1 << 17;

#[derive(Default)]
pub(crate) struct Parser {
    context: Context,
    inputs: VecDeque<Input>,
    file: Option<(File, Binding)>,
    pub layout: Layout,
    pub shape: Shape,
    pub notices: Vec<Message>,
    pub timing: Timing,
    /// What the first file says of itself.
    pub header: Header,
    /// The features that the first rows show to go far below 0, where codes for no reading lie.
    pub deep: BTreeSet<usize>,
    /// The clock of the last file.
    clock: Option<RowClock>,
    pub units: Units,
    /// The files so far, those of earlier runs included, and the labels that mean no class.
    learned: Learned,
    unlabelled: Vec<String>,
}

/// An open input, read as far as its first well-formed row.
struct File {
    reader: Sampled,
    header: Header,
    origin: Origin,
    decimal: Option<Decimal>,
    is_whole: bool,
    record: Record,
    /// The same input, unless it is a pipe.
    twin: Option<Input>,
    tracer: Option<Tracer>,
}

impl File {
    fn open(input: Input, context: &Context) -> Result<Self> {
        let name = input.name.clone();
        Self::read_to_first_row(input, context).map_err(|error| error.in_file(name))
    }

    fn read_to_first_row(input: Input, context: &Context) -> Result<Self> {
        let (name, is_whole) = (input.name.as_str().into(), input.is_whole());
        let twin = input.twin();
        let mut reader = Sampled::new(formats::open(input, context)?);
        let mut header = reader.header().clone();
        header.weights.iter().try_for_each(|weights| weights.check_against(context.weights.as_ref()))?;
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
        Ok(Self { reader, header, origin, decimal, is_whole, record: Record::default(), twin, tracer: None })
    }

    /// A second reader of the file, which is no pipe.
    fn reopen(&self, context: &Context) -> Result<Box<dyn Reader>> {
        let twin = self.twin.as_ref().and_then(Input::twin);
        formats::open(twin.ok_or_else(|| Error::data("a pipe cannot be read twice"))?, &context.uncounted())
    }

    /// Looks past the first rows for the columns that they leave undecided.
    fn late_rows(&self, evidence: &Evidence, context: &Context) -> Result<LateRows> {
        let columns = evidence.undecided()?;
        if columns.is_empty() || !self.is_whole || self.reader.is_complete() {
            return Ok(LateRows::new());
        }
        Ok(records::late_rows(self.reopen(context)?, columns, |row, index| evidence.has_value(row, index)))
    }

    fn clock(&self, layout: &Layout, options: &Options, order: Option<DateOrder>) -> Result<RowClock> {
        RowClock::new(layout, &self.header, &self.reader.rows().collect::<Vec<_>>(), options, order)
    }

    fn bind(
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

    fn take_notices(&mut self) -> impl Iterator<Item = Message> {
        self.reader.take_notices().into_iter().map(|notice| notice.in_file(&self.origin.name))
    }

    fn timing(&mut self, layout: &Layout, options: &Options, clock: &RowClock) -> Timing {
        let key = self.header.names.iter().position(|name| Some(name.as_str()) == layout.named(Role::Key));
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
        if let Some(tracer) = &mut self.tracer {
            let so_far = tracer.add(&self.record);
            batch.fingerprints.extend(tracer.is_telling().then_some((batch.entries.len(), so_far)));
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

    fn takes_samples(&self, binding: &Binding) -> bool {
        self.header.sound.is_some() && self.tracer.is_none() && binding.takes_samples()
    }

    /// Adds rows to `batch`, and says whether the file has more.
    fn fill(&mut self, binding: &mut Binding, batch: &mut Batch) -> Result<bool> {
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
                    let whole = self.tracer.as_ref().and_then(Tracer::of_whole);
                    batch.fingerprints.extend(whole.map(|whole| (batch.entries.len(), whole)));
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

impl Parser {
    /// Reads as far as the first data row, which settles the layout.
    pub(crate) fn open(inputs: Vec<Input>, mut context: Context, earlier: &Checkpoint) -> Result<Self> {
        context.settle(&earlier.layout);
        context.weights.clone_from(&earlier.seeing.weights);
        let mut parser = Self {
            context,
            inputs: inputs.into(),
            layout: earlier.layout.clone(),
            units: earlier.history.units.clone(),
            learned: earlier.history.files.clone(),
            unlabelled: earlier.unlabelled.clone(),
            ..Self::default()
        };
        if let Some(file) = parser.next_file()? {
            let name = file.origin.name.clone();
            parser.begin_with(file, earlier).map_err(|error| error.in_file(name))?;
        }
        let layout = &parser.layout;
        parser.shape = Shape {
            width: layout.width(),
            passed: layout.passed().count(),
            key: layout.named(Role::Key).and_then(|name| layout.passed_index(name)),
            time: layout.time.as_ref().and_then(|name| layout.passed_index(name)),
            has_times: parser.timing.has_times,
            date_order: parser.timing.order,
            time_unit: parser.timing.unit,
            rate: parser.timing.rate,
        };
        Ok(parser)
    }

    fn begin_with(&mut self, mut file: File, earlier: &Checkpoint) -> Result<()> {
        let Context { options, header_names, is_label_elsewhere, .. } = &self.context;
        // A stream that has begun keeps its key, or its lack of one.
        file.header.key.take_if(|_| earlier.rows > 0 || options.key.is_some());
        let rows: Vec<_> = file.reader.rows().collect();
        let is_last = file.is_whole && self.inputs.is_empty();
        let evidence = Evidence {
            header: &file.header,
            rows: &rows,
            is_complete: file.reader.is_complete() && is_last,
            late_rows: &LateRows::new(),
            is_open: !is_last || options.late_numbers,
            options,
            earlier: Some(&earlier.layout).filter(|layout| layout.width() > 0),
            referred: header_names,
            is_label_elsewhere: *is_label_elsewhere,
        };
        let late_rows = &file.late_rows(&evidence, &self.context)?;
        let (layout, guesses) = Layout::settle(&Evidence { late_rows, ..evidence })?;
        if layout.width() == 0 || !rows[0].is_blank() && layout.placed().all(|(_, column)| column.is_passed())
        {
            return Err(no_features(&layout).at(rows[0].position));
        }
        self.deep = codes::deep_features(&layout, &file.header, &rows);
        if file.origin.separator == earlier.separator {
            file.decimal = file.decimal.or(earlier.decimal);
        }
        let mut clock = file.clock(&layout, options, earlier.date_order())?;
        if options.rate.is_some() {
            clock.go_on_from(earlier.paces.iter().filter_map(|(key, pace)| Some((key, pace.latest?))));
        }
        self.timing = file.timing(&layout, options, &clock);
        self.header = file.header.clone();
        self.notices.push(layout.describe().into_message().routine());
        self.notices.extend(guesses);
        if let Some(key) = file.header.key {
            let notice = message!(
                "{} tells several individuals apart, so each has its own model, as with --key; --ignore pools them",
                quoted(&file.header.names[key])
            );
            self.notices.push(notice.in_file(&file.origin.name));
        }
        if layout.time.is_none()
            && options.rate.is_none()
            && let Some(rate) = file.header.rate
        {
            let mut start = String::new();
            self.timing.first.inspect(|first| first.write_to(&mut start));
            let notice = message!(
                "by its header it has {} rows a second from {}; --rate and --start can say otherwise",
                rate,
                start
            );
            self.notices.push(notice.in_file(&file.origin.name));
        }
        self.file = Some(file.bind(&layout, options, clock, &mut self.units)?);
        self.context.settle(&layout);
        self.context.weights = self.header.weights.clone().or(self.context.weights.take());
        self.layout = layout;
        Ok(())
    }

    /// The next input that has a row.
    fn next_file(&mut self) -> Result<Option<File>> {
        while let Some(input) = self.inputs.pop_front() {
            let mut file = File::open(input, &self.context)?;
            self.notices.extend(file.take_notices());
            let first = file.reader.all_rows().next();
            if let Some(first) = first {
                if self.context.options.refuses_repeats && file.twin.is_some() {
                    let tracer = Tracer::new(&file.header, &self.unlabelled);
                    let checked = self.learned.check(tracer.clone(), first, || file.reopen(&self.context));
                    checked.map_err(|error| error.in_file(&file.origin.name))?;
                    file.tracer = Some(tracer);
                }
                return Ok(Some(file));
            }
            self.notices.push(message!("{} has no rows", file.origin.name));
        }
        Ok(None)
    }

    /// Refills `batch`, and says whether more may follow. Rows read before an error stay in the batch.
    pub(crate) fn fill(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        batch.shape = self.shape;
        let outcome = self.fill_from_file(batch);
        batch.notices.append(&mut self.notices);
        outcome
    }

    /// The next rows, if they are plain sound from a file that has given a batch already.
    pub(crate) fn take_samples(&mut self) -> Option<Samples<'_>> {
        let (file, _) = self
            .file
            .as_mut()
            .filter(|(file, binding)| !file.origin.is_start && file.takes_samples(binding))?;
        file.reader.await_samples();
        file.reader.take_samples(usize::MAX)
    }

    fn fill_from_file(&mut self, batch: &mut Batch) -> Result<bool> {
        let (mut file, mut binding) = match self.file.take() {
            Some(open) => open,
            None => match self.next_file()? {
                Some(file) => {
                    let options = &self.context.options;
                    let mut clock = file.clock(&self.layout, options, self.timing.order)?;
                    // Without a start, each file is a recording of its own.
                    self.clock
                        .take()
                        .filter(|_| options.start.is_some())
                        .into_iter()
                        .for_each(|last| clock.follow(last));
                    file.bind(&self.layout, options, clock, &mut self.units)?
                }
                None => return Ok(false),
            },
        };
        if !binding.left_out.is_empty() {
            let (name, columns) = (&file.origin.name, listed(binding.left_out.drain(..)));
            self.notices
                .push(message!("left out columns that the first file lacks: {}", columns).in_file(name));
        }
        let outcome = file.fill(&mut binding, batch);

        batch.origin = file.origin.clone();
        file.origin.is_start = false;
        self.notices.extend(file.take_notices());
        if outcome.map_err(|error| error.in_file(&file.origin.name))? {
            self.file = Some((file, binding));
        } else {
            self.clock = Some(binding.clock);
            file.tracer.as_ref().and_then(Tracer::of_whole).inspect(|&whole| self.learned.add(whole, false));
        }
        Ok(true)
    }
}

fn no_features(layout: &Layout) -> Error {
    Error::data(message!(
        "no column can be a feature: the first row has only text, times and ids ({}). Give --units-row if it holds \
         units, or else --features, --separator or --header-line",
        listed(layout.names())
    ))
}
