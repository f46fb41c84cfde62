//! The half of a decoder that remembers: labels, last values and the pace of time, in step with the rows handed over.

mod checks;
pub(crate) mod codes;
mod filling;
pub(crate) mod gaps;
mod scout;
pub(crate) mod timeline;

use self::codes::Codes;
use self::scout::Scout;
use crate::columns::layout::Role;
use crate::formats::programs::Leash;
use crate::formats::{self, Context};
use crate::input::{Progress, parts};
use crate::labels::background::Background;
use crate::labels::{Data, LabelTable, Labels, Marked};
use crate::message::{Message, Words, counted, message, quoted};
use crate::parser::Parser;
use crate::stream::checks::Checks;
use crate::stream::timeline::Timeline;
use crate::values::{class, number};
use crate::{BadRows, Batch, Checkpoint, Error, Input, Missing, Options, Result, limits, pictures};

/// Skipped rows are named one by one up to here, and after that only counted.
const NAMED_BAD_ROWS: u64 = 5;

/// What is known of the rows that a [`Decoder`](crate::Decoder) or a [`Source`](crate::Source) reads.
pub struct Stream {
    state: Checkpoint,
    missing: Missing,
    bad_rows: BadRows,
    labels: Option<Labels>,
    background: Option<Background>,
    labels_are_ranges: bool,
    rate: Option<f64>,
    has_columns: bool,
    is_recording: bool,
    sound_rate: Option<f64>,
    rows_stand_alone: bool,
    codes: Codes,
    scout: Scout,
    /// Whether no row with a value has been handed over, in this run or an earlier one.
    is_untaught: bool,
    /// How many of the latest rows have no value at all.
    blank_rows: u64,
    /// Whether the checkpoint has a fingerprint of the current file.
    knows_file: bool,
    timeline: Timeline,
    checks: Checks,
    expects_labels: bool,
    counts: Counts,
    notices: Vec<Message>,
    progress: Progress,
    total_bytes: Option<u64>,
    /// How the stream ends, once that is known.
    ending: Option<Result<()>>,
    _leash: Leash,
}

#[derive(Debug, Default)]
struct Counts {
    filled: u64,
    masked: u64,
    blank: u64,
    blank_labels: u64,
    incomplete: u64,
    lost_labels: u64,
    bad: u64,
}

/// Where a stream's labels come from.
#[expect(clippy::large_enum_variant, reason = "there is one for each stream")]
pub(crate) enum Labelling {
    AsOptionsSay,
    /// From this table, or else from a column, if there is one.
    Read(Option<LabelTable>),
}

impl Stream {
    /// Waits for the first data row.
    pub(crate) fn open(
        inputs: Vec<Input>,
        options: &Options,
        earlier: Option<Checkpoint>,
    ) -> Result<(Self, Parser)> {
        Self::with_labels(inputs, options, earlier, Labelling::AsOptionsSay)
    }

    pub(crate) fn with_labels(
        inputs: Vec<Input>,
        options: &Options,
        earlier: Option<Checkpoint>,
        labelling: Labelling,
    ) -> Result<(Self, Parser)> {
        let expects_labels = earlier.is_none();
        let mut state = earlier.unwrap_or_default();
        let mut context = Context { options: options.clone(), ..Context::default() };
        state.adopt(&mut context.options)?;
        let are_codes = context.options.beats && options.labels.is_none();
        let mut timeline = Timeline::new(&context.options);
        let inputs = parts::expand(inputs, options.format)?;
        let sizes = inputs.iter().map(|input| formats::size(input, options)).collect::<Result<Vec<_>>>()?;
        let (progress, leash) = (context.progress.clone(), Leash(context.programs.clone()));

        let key = context.options.key.as_deref().or(state.key_column());
        let of_stream = Options { key_from_name: context.options.key_from_name.clone(), ..options.clone() };
        let (table, may_lack_labels) = match labelling {
            Labelling::Read(table) => (table, true),
            Labelling::AsOptionsSay => {
                let read = |path| LabelTable::read(path, &of_stream, key, &inputs);
                (options.labels.as_deref().map(read).transpose()?, false)
            }
        };
        context.header_names.extend(table.as_ref().and_then(LabelTable::referred));
        context.is_label_elsewhere =
            may_lack_labels || table.as_ref().is_some_and(|table| table.has_label_column);
        let missing_values = context.options.missing_values.clone();
        let (twins, scouting) = (inputs.iter().map_while(Input::twin).collect(), context.options.clone());
        let is_untaught = state.layout.width() == 0;
        let mut parser = Parser::open(inputs, context, &state)?;
        if !parser.header.names.is_empty() {
            pictures::check_options(options, &parser.header)?;
        }
        let suggestion = pictures::suggestion(options, &parser.header).filter(|_| state.layout.width() == 0);
        state.layout = parser.layout.clone();
        state.seeing.weights = parser.header.weights.clone().or(state.seeing.weights);
        state.history.units.clone_from(&parser.units);
        let late = state
            .layout
            .placed()
            .filter(|(at, column)| column.is_passed() && !state.later.shifts.contains_key(at));
        state.history.waiting.extend(late.map(|(at, _)| at));
        let (layout, timing) = (&state.layout, &parser.timing);
        let lag =
            options.labels.as_ref().and_then(|path| formats::edf_lag(path, timing, &mut parser.notices));
        let moved = lag.map(|lag| Options {
            label_offset: Some(lag + options.label_offset.unwrap_or(0.0)),
            ..options.clone()
        });
        let is_resumed = state.rows > 0;
        let data =
            Data { layout, timing, options: moved.as_ref().unwrap_or(options), is_resumed, is_named: false };
        let mut labels =
            table.filter(|_| layout.width() > 0).map(|table| Labels::new(table, &data)).transpose()?;
        let are_images = matches!(parser.header.medium, pictures::Medium::Images | pictures::Medium::Saved);
        labels.iter_mut().for_each(|labels| labels.rows_are_images = are_images);
        let background = Background::new(&data, labels.as_ref())?;
        let labels_are_ranges = options.ranges
            || background.is_some()
            // Events among a background are stretches, unless the labels are a truth for every row.
            || options.background.is_some() && (labels.is_some() || !options.fully_labelled)
            || labels.as_ref().map_or(parser.header.has_ranges, |labels| labels.are_ranges);
        state.later.deep.append(&mut parser.deep);
        state.later.date_order = timing.order.map(|order| order.to_string()).or(state.later.date_order);
        state.later.timebase = state.later.timebase.or(timing.start().map(|start| (start, timing.unit)));
        timeline.expect(timing, &mut state.later.burst);

        let mut notices = std::mem::take(&mut parser.notices);
        notices.extend(suggestion);
        notices.extend(labels.iter_mut().flat_map(|labels| labels.notices.drain(..)));
        for mark in options.unlabelled.iter().filter(|mark| mark.contains(',')) {
            notices.push(message!("--unlabelled takes {} as one value; repeat it for several", quoted(mark)));
        }
        let lacks_labels =
            labels.is_none() && state.layout.width() > 0 && state.layout.named(Role::Label).is_none();
        if expects_labels && lacks_labels {
            notices.push("no column is named \"label\", so there is nothing to learn from; give --label-column or --labels".into_message());
        }
        let stream = Self {
            rate: parser.timing.rate,
            has_columns: !parser.header.names.is_empty(),
            is_recording: parser.header.is_recording,
            sound_rate: parser.header.sound,
            rows_stand_alone: parser.header.is_slow() || parser.header.medium == pictures::Medium::Saved,
            codes: Codes::new(&missing_values, &parser.header, state.layout.width(), &state.later.deep),
            scout: Scout::new(twins, &scouting, state.columns_only()),
            is_untaught,
            blank_rows: 0,
            knows_file: false,
            missing: options.missing,
            bad_rows: options.bad_rows,
            labels,
            background,
            labels_are_ranges,
            timeline,
            checks: Checks::new(state.layout.width(), options.fully_labelled || labels_are_ranges, are_codes),
            expects_labels: expects_labels && !lacks_labels,
            counts: Counts::default(),
            notices,
            progress,
            total_bytes: sizes.into_iter().sum(),
            ending: None,
            _leash: leash,
            state,
        };
        Ok((stream, parser))
    }

    /// The number of features in a row. It is 0 only if the stream has never had a row.
    pub fn width(&self) -> usize {
        self.state.layout.width()
    }

    /// Whether this run's input has shown its columns, which it does with its first row.
    pub fn has_columns(&self) -> bool {
        self.has_columns
    }

    /// The name of each feature, unless some column is a vector.
    pub fn feature_names(&self) -> Option<Vec<String>> {
        self.state.layout.features().map(|(name, width)| (width == 1).then(|| name.to_owned())).collect()
    }

    /// The columns that go to the output unchanged, the key among them.
    pub fn passed_columns(&self) -> impl Iterator<Item = &str> {
        self.state.layout.passed()
    }

    /// Whether consecutive rows with one label are a marked range, and not labels in their own right.
    pub fn labels_are_ranges(&self) -> bool {
        self.labels_are_ranges
    }

    /// Whether the format holds nothing but signals, as WAV, FLAC and EDF do.
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// The samples in a second, as the file states it, if the rows are sound from WAV or FLAC.
    pub fn sound_rate(&self) -> Option<f64> {
        self.sound_rate
    }

    /// The classes that rows can have, some perhaps twice, unless they are in a column that is yet to be read.
    pub fn marked_classes(&self) -> Option<impl Iterator<Item = &str>> {
        let are_known = self.labels.is_some() || self.state.label_column().is_none();
        are_known.then(|| self.labels.iter().flat_map(Labels::classes))
    }

    /// Whether each row is a video's frame or an embedding: a whole observation, which needs no window.
    pub fn rows_stand_alone(&self) -> bool {
        self.rows_stand_alone
    }

    /// The rows of one key in a second, as the file states it or its first times show it.
    ///
    /// A pipe's times show it only with [`Options::needs_rate`].
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// Whether time has started again so far, as it does in each of several sound files.
    pub fn time_starts_again(&self) -> bool {
        self.timeline.has_restarted
    }

    /// Changes [`Options::windowed`], for a caller that chooses its window by what the stream turns out to be.
    pub fn set_windowed(&mut self, windowed: bool) {
        self.timeline.set_windowed(windowed);
    }

    /// Changes [`Options::missing`] for the rows to come, as [`Self::set_windowed`] does its option.
    pub fn set_missing(&mut self, missing: Missing) {
        self.missing = missing;
    }

    /// What a later run needs to go on after the last batch.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.state
    }

    /// Bytes read so far, and the total if it is known.
    pub fn progress(&self) -> (u64, Option<u64>) {
        (self.progress.bytes(), self.total_bytes)
    }

    /// What the user should be told, since the last call.
    pub fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// Has the parser fill `batch` on this thread, and says whether the stream had more rows.
    pub(crate) fn read(&mut self, parser: &mut Parser, batch: &mut Batch) -> Result<bool> {
        batch.clear();
        while self.is_open() {
            let outcome = parser.fill(batch);
            self.take(batch, outcome);
            if !batch.is_empty() {
                return Ok(true);
            }
        }
        self.close().map(|()| false)
    }

    /// Takes in a batch from the parser, which says in `outcome` whether more may follow.
    pub(crate) fn take(&mut self, batch: &mut Batch, outcome: Result<bool>) {
        self.notices.append(&mut batch.notices);
        self.ending = match self.admit(batch).and(outcome) {
            Ok(true) => None,
            Ok(false) => Some(self.labels.as_mut().map_or(Ok(()), |labels| {
                let mut finish = |rows| labels.finish(rows, &self.state.unlabelled);
                // A list of labels need not cover the empty rows that a spreadsheet saves under a table.
                finish(self.state.rows)
                    .or_else(|fault| finish(self.state.rows - self.blank_rows).or(Err(fault)))
            })),
            Err(error) => Some(Err(error)),
        };
        self.notices.extend(self.labels.iter_mut().flat_map(|labels| labels.notices.drain(..)));
        let is_whole = matches!(self.ending, Some(Ok(())));
        self.checks.report(&self.state.layout, is_whole, &mut self.notices);
        if is_whole && self.expects_labels && self.checks.has_seen_rows_but_no_label() {
            self.notices.push(message!("no row was labelled, so there was nothing to learn from; label some in the input, or in a file for --labels"));
        }
    }

    /// How the stream has ended. An error is given once.
    pub(crate) fn close(&mut self) -> Result<()> {
        self.report_counts();
        self.ending.replace(Ok(())).unwrap_or(Ok(()))
    }

    /// Adds notices that count the missing values and skipped rows. The end of the stream does so itself.
    pub fn report_counts(&mut self) {
        self.timeline.report_counts(&mut self.notices);
        self.notices.extend(self.labels.as_mut().and_then(Labels::take_doubts));
        self.notices.extend(self.background.take().map(|background| background.notice()));
        let Counts { filled, masked, blank, blank_labels, incomplete, lost_labels, bad } =
            std::mem::take(&mut self.counts);
        for (count, noun, fate) in [
            (
                filled,
                "missing value",
                "took the column's last one, or else its first; --missing error refuses such rows",
            ),
            (masked, "missing value", "masked; --missing error refuses such rows"),
            (blank, "row", "had no value at all; --missing error refuses such rows"),
            (
                blank_labels,
                "labelled row",
                "had no value, so a class that is marked only there is not learned",
            ),
            (incomplete, "row", "got no answer, for a missing value with no earlier one to take"),
            (lost_labels, "label", "on such rows taught nothing; fill the value in, or --ignore its column"),
            (bad, "bad row", "skipped"),
        ] {
            if count > 0 {
                self.notices.push(message!("{} ", counted(count, noun)).and(fate));
            }
        }
    }

    /// Takes parsed rows into the stream. At a bad row that stops it, the batch is cut short.
    fn admit(&mut self, batch: &mut Batch) -> Result<()> {
        batch.first_row = self.state.rows;
        if batch.starts_file() {
            self.background.iter_mut().for_each(Background::start_file);
            self.knows_file = false;
            self.timeline
                .start_file()
                .map_err(|error| error.in_file(&batch.origin.name))
                .and_then(|()| self.labels.iter_mut().try_for_each(|labels| labels.start_file(batch)))
                .inspect_err(|_| batch.clear())?;
        }
        // Most batches of a single stream have nothing to fill, and only their last row need be remembered.
        let is_whole = batch.shape.key.is_none()
            && self.state.history.waiting.is_empty()
            && self.state.later.shifts.is_empty()
            && gaps::count_missing(&batch.values) == 0
            && !self.codes.may_be_among(&batch.values);
        let mut outcome = Ok(());
        for index in 0..batch.len() {
            let Err(fault) = self.admit_row(batch, index, is_whole) else { continue };
            let fault = batch.row(index).locate(fault);
            if self.bad_rows == BadRows::Stop || fault.is_lasting() {
                batch.entries.truncate(index);
                outcome = Err(if fault.is_lasting() { fault } else { fault.skippable() });
                break;
            }
            batch.entries[index].start = None;
            batch.set_label(index, "");
            self.counts.bad += 1;
            if self.counts.bad <= NAMED_BAD_ROWS {
                self.notices.push(fault.adding("; the row is skipped").into_message());
            }
        }
        batch.compact();
        if is_whole && !batch.values.is_empty() {
            self.state.last.update("", &batch.values[batch.values.len() - batch.shape.width..]);
            (self.is_untaught, self.blank_rows) = (false, 0);
        }
        if let Some(&(_, file)) = batch.fingerprints.iter().rfind(|(rows, _)| *rows <= batch.len()) {
            self.state.history.files.add(file, std::mem::replace(&mut self.knows_file, true));
        }
        if let Some(last) = batch.entries.last() {
            self.state.rows += batch.len() as u64;
            (self.state.separator, self.state.decimal) = (batch.origin.separator, last.decimal);
        }
        outcome
    }

    #[inline(always)]
    fn admit_row(&mut self, batch: &mut Batch, index: usize, is_whole: bool) -> Result<()> {
        let labelled = self.resolve_label(batch, index);
        if let Some(fault) = batch.entries[index].fault.take() {
            return Err(fault);
        }
        labelled?;
        if !is_whole {
            let Some(start) = batch.entries[index].start else {
                self.count_blank();
                return Ok(());
            };
            // Lifting the values out lets them be changed while the row's text is borrowed.
            let mut values = std::mem::take(&mut batch.values);
            let is_usable = self.fill_gaps(batch.row(index), &mut values[start..start + batch.shape.width]);
            batch.values = values;
            if !is_usable? {
                batch.entries[index].start = None;
                return Ok(());
            }
        }
        batch.entries[index].follows_break = self.timeline.advance(
            &mut self.state.paces,
            &mut self.state.later.burst,
            batch.row(index),
            &mut self.notices,
        );
        let row = batch.row(index);
        self.labels.iter_mut().for_each(|labels| labels.count(row));
        row.features()
            .inspect(|features| self.checks.see(features, row.label_as_written(), &mut self.notices));
        Ok(())
    }

    /// Leaves the row's class in its label cell, or nothing.
    fn resolve_label(&mut self, batch: &mut Batch, index: usize) -> Result<()> {
        if let Some(labels) = &mut self.labels {
            let marked = labels.of(batch.row(index))?;
            batch.set_label(index, if let Marked::As(class) = marked { class } else { "" });
            if marked == Marked::InDoubt {
                return Ok(());
            }
        } else if let Some(class) = class::visible(batch.row(index).label_as_written()) {
            batch.set_label(index, &class);
        }
        self.background.iter_mut().try_for_each(|background| background.check(batch.row(index)))?;
        let class = batch.row(index).label().unwrap_or("");
        if class.len() > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES;
            return Err(Error::data(format!("the class {} is longer than {limit} bytes", quoted(class))));
        }
        let means = |mark: &String| class::same(mark, class);
        if class.is_empty() || number::is_unlabelled(class) || self.state.unlabelled.iter().any(means) {
            batch.set_label(index, "");
            if let Some(background) = &mut self.background
                && background.claims(batch.row(index))?
            {
                batch.set_label(index, &background.class);
            }
        }
        Ok(())
    }
}
