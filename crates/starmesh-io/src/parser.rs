//! The half of a decoder that reads: from files in order to batches of parsed rows.

use std::collections::VecDeque;

use crate::batch::{Origin, Shape};
use crate::columns::binding::Binding;
use crate::columns::layout::{Evidence, Layout, Role};
use crate::columns::names;
use crate::formats::{self, Context};
use crate::message::{Message, Words, listed, message};
use crate::records::{Header, Reader, Record, Sampled, Step};
use crate::values::time::{self, Time};
use crate::values::{number, rate};
use crate::{BadRows, Batch, Checkpoint, Decimal, Error, Input, Options, Result};

/// A pipe is awaited for this many changes of time, if its rate is needed.
const RATE_STEPS: usize = 16;
/// A batch of this many values stays in the cache between the parser and the model.
const BATCH_VALUES: usize = 1 << 17;

pub(crate) struct Parser {
    context: Context,
    inputs: VecDeque<Input>,
    file: Option<(File, Binding)>,
    pub layout: Layout,
    pub shape: Shape,
    pub notices: Vec<Message>,
    /// Rows a second, for one key.
    pub rate: Option<f64>,
    pub is_recording: bool,
}

/// An open input, read as far as its first well-formed row.
struct File {
    reader: Sampled,
    header: Header,
    origin: Origin,
    decimal: Option<Decimal>,
    is_whole: bool,
    record: Record,
}

impl File {
    fn open(input: Input, context: &Context) -> Result<Self> {
        let name = input.name.clone();
        Self::read_to_first_row(input, context).map_err(|error| error.in_file(name))
    }

    fn read_to_first_row(input: Input, context: &Context) -> Result<Self> {
        let (name, is_whole) = (input.name.as_str().into(), input.is_whole());
        let mut reader = Sampled::new(formats::open(input, context)?);
        let mut header = reader.header().clone();
        names::make_distinct(&mut header.names);
        header.rate = context.options.rate.or(header.rate);
        if header.numbered && header.names.len() == context.known.len() {
            header.names.clone_from(&context.known);
        }
        while reader.hold_next()
            && reader.rows().next().is_none()
            && context.options.bad_rows == BadRows::Skip
        {}
        if let (None, Some(fault)) = (reader.rows().next(), reader.fault()) {
            return Err(fault);
        }
        let origin = Origin { name, is_start: true, separator: header.separator };
        let decimal = context.options.decimal;
        Ok(Self { reader, header, origin, decimal, is_whole, record: Record::default() })
    }

    fn bind(self, layout: &Layout) -> Result<(Self, Binding)> {
        let binding = Binding::new(layout, &self.header, self.decimal);
        let mut binding = binding.map_err(|error| error.in_file(&self.origin.name))?;
        self.reader.rows().take(1).for_each(|first| binding.learn_decimal_mark(first));
        Ok((self, binding))
    }

    fn take_notices(&mut self) -> impl Iterator<Item = Message> {
        self.reader.take_notices().into_iter().map(|notice| notice.in_file(&self.origin.name))
    }

    /// The cells of a column in the rows that have been read ahead.
    fn cells(&self, name: Option<&str>) -> impl Iterator<Item = String> {
        let index = self.header.names.iter().position(|other| Some(other.as_str()) == name);
        self.reader.rows().map(move |row| index.map(|index| row.cell(index).to_text()).unwrap_or_default())
    }

    /// The times of the first key among the rows that have been read ahead.
    fn times(&self, layout: &Layout, options: &Options) -> Vec<Time> {
        let keys = || self.cells(layout.named(Role::Key));
        let first = keys().next();
        let times =
            self.cells(layout.time.as_deref()).zip(keys()).filter(|(_, key)| Some(key) == first.as_ref());
        times.filter_map(|(time, _)| Time::recognise(&time, options.date_order)).collect()
    }

    /// The rate, and the seconds in one unit of a time that is a plain number.
    fn pace(&mut self, layout: &Layout, options: &Options) -> (Option<f64>, f64) {
        let Some(column) = &layout.time else { return (self.header.rate, 1.0) };
        let changes = |times: Vec<Time>| times.windows(2).filter(|pair| pair[0] != pair[1]).count();
        while options.needs_rate
            && self.header.rate.is_none()
            && changes(self.times(layout, options)) < RATE_STEPS
            && self.reader.hold_next()
        {}
        let times = self.times(layout, options);
        let unit = time::unit(column, times.first().map_or(0.0, |time| time.value));
        let seconds: Vec<_> = times.iter().map(|time| time.seconds(unit)).collect();
        (self.header.rate.or_else(|| rate::of(&seconds)), unit)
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

    /// Adds rows to `batch`, and says whether the file has more.
    fn fill(&mut self, binding: &mut Binding, batch: &mut Batch) -> Result<bool> {
        let most = (BATCH_VALUES / batch.shape.width.max(1)).clamp(16, 4096);
        while batch.len() < most && batch.text.len() < 8 * BATCH_VALUES {
            // On a pipe, rows in hand are never kept waiting for more.
            match self.reader.read(&mut self.record, batch.is_empty() || self.is_whole)? {
                Step::Row if self.origin.is_start && batch.is_empty() => self.push_first(binding, batch),
                Step::Row => binding.push(&self.record, batch),
                Step::Bad(fault) => binding.push_malformed(&self.record, fault, batch),
                Step::Pending => break,
                Step::End => return Ok(false),
            }
        }
        Ok(true)
    }
}

impl Parser {
    /// Reads as far as the first data row, which settles the layout.
    pub(crate) fn open(
        inputs: Vec<Input>,
        mut context: Context,
        earlier: &Checkpoint,
        referred: &[String],
    ) -> Result<Self> {
        let earlier_layout = Some(&earlier.layout).filter(|layout| layout.width() > 0);
        context.known = earlier.layout.names();
        let mut parser = Self {
            context,
            inputs: inputs.into(),
            file: None,
            layout: earlier.layout.clone(),
            shape: Shape::default(),
            notices: Vec::new(),
            rate: None,
            is_recording: false,
        };
        let mut time_unit = 1.0;
        if let Some(mut file) = parser.next_file()? {
            let Context { options, .. } = &parser.context;
            while file.is_whole && file.reader.hold_next() {}
            let rows: Vec<_> = file.reader.rows().collect();
            let evidence =
                Evidence { header: &file.header, rows: &rows, options, earlier: earlier_layout, referred };
            let layout = Layout::settle(&evidence);
            parser.layout = layout.map_err(|error| error.in_file(&file.origin.name))?;
            if parser.layout.width() == 0 {
                return Err(no_features(&parser.layout).in_file(&file.origin.name).at(rows[0].position));
            }
            (parser.rate, time_unit) = file.pace(&parser.layout, options);
            parser.is_recording = file.header.is_recording;
            if file.origin.separator == earlier.separator {
                file.decimal = file.decimal.or(earlier.decimal);
            }
            parser.context.known = parser.layout.names();
            parser.notices.push(parser.layout.describe().into_message().routine());
            parser.file = Some(file.bind(&parser.layout)?);
        }
        let layout = &parser.layout;
        parser.shape = Shape {
            width: layout.width(),
            passed: layout.passed().count(),
            key: layout.named(Role::Key).and_then(|name| layout.passed_index(name)),
            time: layout.time.as_ref().and_then(|name| layout.passed_index(name)),
            date_order: parser.context.options.date_order,
            time_unit,
        };
        Ok(parser)
    }

    /// The next input that has a row.
    fn next_file(&mut self) -> Result<Option<File>> {
        while let Some(input) = self.inputs.pop_front() {
            let mut file = File::open(input, &self.context)?;
            self.notices.extend(file.take_notices());
            if file.reader.rows().next().is_some() {
                return Ok(Some(file));
            }
            self.notices.push(message!("{} has no rows", file.origin.name));
        }
        Ok(None)
    }

    /// The first row's cell in the time column.
    pub(crate) fn first_time(&self) -> Option<String> {
        let (file, _) = self.file.as_ref()?;
        file.cells(Some(self.layout.time.as_ref()?)).next()
    }

    /// Refills `batch`, and says whether more may follow. Rows read before an error stay in the batch.
    pub(crate) fn fill(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        batch.shape = self.shape;
        let outcome = self.fill_from_file(batch);
        batch.notices.append(&mut self.notices);
        outcome
    }

    fn fill_from_file(&mut self, batch: &mut Batch) -> Result<bool> {
        let (mut file, mut binding) = match self.file.take() {
            Some(open) => open,
            None => match self.next_file()? {
                Some(file) => file.bind(&self.layout)?,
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
