//! The half of a decoder that remembers: labels, last values and the pace of time, in step with the rows handed over.

mod checks;
pub(crate) mod codes;
mod filling;
pub(crate) mod gaps;
mod marking;
mod scout;
pub(crate) mod timeline;
mod trial;

use self::codes::Codes;
use self::marking::Marking;
use self::scout::Scout;
use self::trial::Trial;
use crate::columns::layout::Role;
use crate::formats::programs::Leash;
use crate::formats::{self, Context};
use crate::input::{Progress, parts};
use crate::labels::{Data, LabelTable, Labels};
use crate::message::{Message, Words, counted, message, quoted};
use crate::parser::Parser;
use crate::stream::checks::Checks;
use crate::stream::timeline::{Pace, Timeline};
use crate::{BadRows, Batch, Checkpoint, Input, Missing, Options, Result, Samples, pictures};

/// Skipped rows are named one by one up to here, and after that only counted.
const NAMED_BAD_ROWS: u64 = 5;

/// What is known of the rows that a [`Decoder`](crate::Decoder) or a [`Source`](crate::Source) reads.
pub struct Stream {
    state: Checkpoint,
    missing: Missing,
    bad_rows: BadRows,
    marking: Marking,
    tracks: Vec<String>,
    labels_are_ranges: bool,
    rate: Option<f64>,
    has_columns: bool,
    is_recording: bool,
    sound_rate: Option<f64>,
    rows_stand_alone: bool,
    /// Those that an earlier run skipped, or that are in a format which is not read.
    pub(crate) skipped_pictures: Vec<String>,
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
    /// Whether the last row has been read.
    has_all_rows: bool,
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
        let expects_labels = earlier.is_none() && !options.needs_no_labels;
        let trial = options.labels.as_ref().and_then(|_| Trial::new(&inputs, options, earlier.clone()));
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
        let (mut table, may_lack_labels) = match labelling {
            Labelling::Read(table) => (table, true),
            Labelling::AsOptionsSay => {
                let read = |path| LabelTable::read(path, &of_stream, key, &inputs);
                (options.labels.as_deref().map(read).transpose()?, false)
            }
        };
        context.header_names.extend(table.iter().flat_map(LabelTable::referred));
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
        let lag = lag.or_else(|| table.as_mut()?.lag(timing));
        let moved = lag.map(|lag| Options {
            label_offset: Some(lag + options.label_offset.unwrap_or(0.0)),
            ..options.clone()
        });
        let data = Data {
            layout,
            timing,
            options: moved.as_ref().unwrap_or(options),
            is_resumed: state.rows > 0,
            is_named: false,
            is_recording: parser.header.is_recording,
        };
        let trial =
            trial.filter(|_| !parser.header.is_slow() && parser.header.medium != pictures::Medium::Images);
        let table = table.filter(|_| layout.width() > 0);
        let tried = table.as_ref().filter(|table| options.tries_labels && !table.is_list()).cloned();
        let index = |table| Labels::of_tracks(table, &data, || trial.as_ref()?.length());
        let mut tracks = table.map(index).transpose()?.unwrap_or_default();
        trial.zip(tried).map(|(trial, table)| trial.check(table)).transpose()?;
        let are_images = matches!(parser.header.medium, pictures::Medium::Images | pictures::Medium::Saved);
        tracks.iter_mut().for_each(|labels| labels.rows_are_images = are_images);
        let are_ranges = tracks.first().map(|labels| labels.are_ranges);
        let mut marking = Marking::new(tracks, &data)?;
        let labels_are_ranges = options.ranges
            || marking.has_background()
            // Events among a background are stretches, unless the labels are a truth for every row.
            || options.background.is_some() && (are_ranges.is_some() || !options.fully_labelled)
            || are_ranges.unwrap_or(parser.header.has_ranges);
        state.later.deep.append(&mut parser.deep);
        state.later.date_order = timing.order.map(|order| order.to_string()).or(state.later.date_order);
        state.later.timebase = state.later.timebase.or(timing.start().map(|start| (start, timing.unit)));
        timeline.expect(timing, &mut state.later.burst);

        let mut notices = std::mem::take(&mut parser.notices);
        notices.extend(suggestion);
        let skipped_pictures = parser.header.skipped_pictures.clone();
        // A table for the page tells of them whenever it is opened.
        notices.extend(pictures::about_skipped(&skipped_pictures).filter(|_| !options.thumbnails));
        marking.tell(&mut notices);
        for mark in options.unlabelled.iter().filter(|mark| mark.contains(',')) {
            notices.push(message!("--unlabelled takes {} as one value; repeat it for several", quoted(mark)));
        }
        let lacks_labels =
            are_ranges.is_none() && state.layout.width() > 0 && state.layout.named(Role::Label).is_none();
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
            skipped_pictures,
            is_untaught,
            blank_rows: 0,
            knows_file: false,
            missing: options.missing,
            bad_rows: options.bad_rows,
            tracks: marking
                .labels()
                .map(|labels| labels.track.clone())
                .filter(|name| !name.is_empty())
                .collect(),
            marking,
            labels_are_ranges,
            timeline,
            checks: Checks::new(state.layout.width(), options.fully_labelled || labels_are_ranges, are_codes),
            expects_labels: expects_labels && !lacks_labels,
            counts: Counts::default(),
            notices,
            progress,
            total_bytes: sizes.into_iter().sum(),
            has_all_rows: false,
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

    /// The samples in a second, as the file states it, if the rows are sound.
    pub fn sound_rate(&self) -> Option<f64> {
        self.sound_rate
    }

    /// The classes that rows can have, some perhaps twice, unless they are in a column that is yet to be read.
    pub fn marked_classes(&self) -> Option<impl Iterator<Item = &str>> {
        let are_known = self.marking.labels().next().is_some() || self.state.label_column().is_none();
        are_known.then(|| self.marking.labels().flat_map(Labels::classes))
    }

    /// The names of the labels' tracks, if there are several and [`Options::all_tracks`] takes them.
    pub fn tracks(&self) -> &[String] {
        &self.tracks
    }

    /// Whether each row is a video's frame or an embedding: a whole observation, which needs no window.
    pub fn rows_stand_alone(&self) -> bool {
        self.rows_stand_alone
    }

    /// The notice about pictures that have no row, if there are any.
    pub fn skipped_pictures(&self) -> Option<Message> {
        pictures::about_skipped(&self.skipped_pictures)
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

    /// The next rows of sound, unless one of them might be labelled, lack a value or follow a gap.
    pub(crate) fn take_samples<'a>(&mut self, parser: &'a mut Parser) -> Option<Samples<'a>> {
        let is_plain = self.is_open()
            && self.marking.labels().next().is_none()
            && !self.marking.has_background()
            && !self.codes.are_sought()
            && !self.timeline.has_longest_step()
            && self.state.history.waiting.is_empty()
            && self.state.later.shifts.is_empty();
        let samples = is_plain.then(|| parser.take_samples())??;
        self.state.rows += samples.rows.end - samples.rows.start;
        self.state.last.update("", &samples.values[samples.values.len() - self.state.layout.width()..]);
        self.state.paces.or_insert_with("", Pace::default).latest = samples.times().next_back();
        (self.is_untaught, self.blank_rows) = (false, 0);
        Some(samples)
    }

    /// Takes in a batch from the parser, which says in `outcome` whether more may follow.
    pub(crate) fn take(&mut self, batch: &mut Batch, outcome: Result<bool>) {
        self.notices.append(&mut batch.notices);
        self.ending = match self.admit(batch).and(outcome) {
            Ok(true) => None,
            Ok(false) => {
                self.has_all_rows = true;
                // A list of labels need not cover the empty rows that a spreadsheet saves under a table.
                let rows = [self.state.rows, self.state.rows - self.blank_rows];
                Some(self.marking.finish(&rows, &self.state.unlabelled))
            }
            Err(error) => Some(Err(error)),
        };
        self.marking.tell(&mut self.notices);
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
        self.marking.report_counts(&mut self.notices);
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
            self.knows_file = false;
            self.timeline
                .start_file()
                .map_err(|error| error.in_file(&batch.origin.name))
                .and_then(|()| self.marking.start_file(batch))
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
        let labelled = self.marking.resolve(batch, index, &self.state.unlabelled);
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
        self.marking.count(row);
        row.features()
            .inspect(|features| self.checks.see(features, row.label_as_written(), &mut self.notices));
        Ok(())
    }
}
