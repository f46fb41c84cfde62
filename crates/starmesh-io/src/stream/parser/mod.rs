//! The half of a source that reads: from files in order to batches of parsed rows.

mod file;

use std::collections::{BTreeSet, VecDeque};

use self::file::File;
use super::codes;
use crate::batch::Shape;
use crate::columns::binding::Binding;
use crate::columns::clock::{RowClock, Timing};
use crate::columns::first_rows::FirstRows;
use crate::columns::layout::{Layout, Role};
use crate::columns::units::Units;
use crate::context::Context;
use crate::message::{Message, Words, listed, message, quoted};
use crate::records::fingerprint::{Fingerprinter, Fingerprints};
use crate::records::{Header, LateRows, Reader, Samples};
use crate::{Batch, Checkpoint, Error, Input, Result};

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
    learned: Fingerprints,
    unlabelled: Vec<String>,
}

impl Parser {
    /// Reads as far as the first data row, which settles the layout.
    pub(crate) fn open(inputs: Vec<Input>, mut context: Context, earlier: &Checkpoint) -> Result<Self> {
        context.settle(&earlier.layout);
        context.embedding.weights.clone_from(&earlier.picture_settings.weights);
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
        let first_rows = FirstRows {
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
        let late_rows = &file.late_rows(&first_rows, &self.context)?;
        let (layout, guesses) = Layout::settle(&FirstRows { late_rows, ..first_rows })?;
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
            clock.go_on_from(earlier.last_times.iter().filter_map(|(key, last)| Some((key, last.latest?))));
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
        self.context.embedding.weights =
            self.header.weights.clone().or(self.context.embedding.weights.take());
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
                    let fingerprinter = Fingerprinter::new(&file.header, &self.unlabelled);
                    let checked =
                        self.learned.check(fingerprinter.clone(), first, || file.reopen(&self.context));
                    checked.map_err(|error| error.in_file(&file.origin.name))?;
                    file.fingerprinter = Some(fingerprinter);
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
            file.fingerprinter
                .as_ref()
                .and_then(Fingerprinter::of_whole)
                .inspect(|&whole| self.learned.add(whole, false));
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
