//! The half of a source that remembers: labels, last values and the pace of time, in step with the rows handed over.

mod admit;
mod checks;
pub(crate) mod codes;
mod dry_run;
mod filling;
mod first_values;
mod marking;
mod open;
pub(crate) mod parser;
mod timeline;

use self::checks::Checks;
use self::codes::Codes;
use self::first_values::FirstValues;
use self::marking::Marking;
use self::parser::Parser;
use self::timeline::Timeline;
use crate::checkpoint::last::LastTime;
use crate::input::Progress;
use crate::input::programs::KillOnDrop;
use crate::labels::{LabelTable, Labels};
use crate::message::{Message, counted, message};
use crate::{BadRows, Batch, Checkpoint, Missing, Result, Samples, pictures};

/// What is known of the rows that a [`Source`](crate::Source) reads.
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
    first_values: FirstValues,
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
    _programs: KillOnDrop,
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
        self.state.last_times.or_insert_with("", LastTime::default).latest = samples.times().next_back();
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
}
