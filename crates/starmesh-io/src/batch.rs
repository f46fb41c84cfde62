//! Rows on their way from a source to a model.

use std::ops::Range;
use std::sync::Arc;

use crate::message::{Message, Position, Words, quoted};
use crate::records::Cell;
use crate::records::fingerprint::Fingerprint;
use crate::texts::{Place, Texts};
use crate::values::time::{Clock, Time};
use crate::{DateOrder, Decimal, Error, Result, Separator};

/// Consecutive rows of one file. Pass the same batch to each read, and its memory is reused.
#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) shape: Shape,
    pub(crate) origin: Origin,
    pub(crate) first_row: u64,
    pub(crate) values: Vec<f64>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) texts: Texts,
    /// Each row's passed-through cells.
    pub(crate) cells: Vec<Place>,
    /// Where the labels have several tracks, each row's label in each.
    pub(crate) tracks: Vec<Vec<Place>>,
    pub(crate) notices: Vec<Message>,
    /// What the file is known by once so many of these rows have been taken.
    pub(crate) fingerprints: Vec<(usize, Fingerprint)>,
}

/// What all rows of a stream share. `key` and `time` count among the passed-through cells.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shape {
    pub width: usize,
    pub passed: usize,
    pub key: Option<usize>,
    pub time: Option<usize>,
    pub has_times: bool,
    pub date_order: Option<DateOrder>,
    /// The seconds in one unit of a time that is a plain number.
    pub time_unit: f64,
    pub rate: Option<f64>,
}

/// The file that a batch is from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    pub name: Arc<str>,
    pub is_start: bool,
    pub separator: Option<Separator>,
    /// The date at which its times, if they are plain numbers, are 0.
    pub date: Option<Time>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub position: Position,
    /// Where the row's features start in `values`, if it has any.
    pub start: Option<usize>,
    pub fault: Option<Error>,
    pub follows_break: bool,
    pub time: Option<Time>,
    /// The time, if it was worked out and so is in no cell.
    pub time_text: Place,
    pub label: Place,
    /// The decimal mark, as far as this row and those before it have settled it.
    pub decimal: Option<Decimal>,
}

impl Batch {
    /// The number of rows, skipped ones included.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The number of features in a row.
    pub fn width(&self) -> usize {
        self.shape.width
    }

    /// The features of the rows that have them, row after row. All are finite, or NaN if
    /// [masked](crate::Missing::Mask) or if their row has no value at all.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the rows have times, from a column or from a rate.
    pub fn has_times(&self) -> bool {
        self.shape.time.is_some() || self.shape.has_times
    }

    /// All rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The rows whose features make up [`Self::values`].
    pub fn usable_rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows().filter(|row| row.features().is_some())
    }

    /// The first row of each stretch, and its length. The rows of one follow each other without a break, have
    /// one label and one key, and are all usable or all skipped.
    pub fn stretches(&self) -> impl Iterator<Item = (Row<'_>, usize)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let first = self.row(Some(next).filter(|&first| first < self.len())?);
            let (is_usable, label, key) = (first.features().is_some(), first.label(), first.key());
            let differs = |&index: &usize| {
                let (row, entry) = (self.row(index), &self.entries[index]);
                entry.follows_break
                    || entry.start.is_some() != is_usable
                    || row.label() != label
                    || row.key() != key
            };
            next = (first.index + 1..self.len()).find(differs).unwrap_or(self.len());
            Some((first, next - first.index))
        })
    }

    /// Some of the rows, and the features of the usable ones among them.
    pub fn part(&self, rows: Range<usize>) -> (impl Iterator<Item = Row<'_>> + Clone, &[f64]) {
        let entries = self.entries.get(rows.clone()).unwrap_or_default();
        let mut starts = entries.iter().filter_map(|entry| entry.start);
        let span = starts.next().map(|first| first..starts.next_back().unwrap_or(first) + self.shape.width);
        (rows.take(entries.len()).map(|index| self.row(index)), &self.values[span.unwrap_or_default()])
    }

    /// Gives the rows their labels in one of [`Stream::tracks`](crate::Stream::tracks). They come with those of the first.
    pub fn turn_to(&mut self, track: usize) {
        let labels = self.tracks.get(track).into_iter().flatten();
        self.entries.iter_mut().zip(labels).for_each(|(entry, &label)| entry.label = label);
    }

    /// Whether the first row is the first of its file. A batch never spans two files.
    pub(crate) fn starts_file(&self) -> bool {
        self.origin.is_start
    }

    pub(crate) fn row(&self, index: usize) -> Row<'_> {
        Row { batch: self, index }
    }

    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.entries.clear();
        self.texts.clear();
        self.cells.clear();
        self.tracks.iter_mut().for_each(Vec::clear);
        self.fingerprints.clear();
    }

    #[inline(always)]
    pub(crate) fn push_cell(&mut self, cell: Cell) {
        self.cells.push(self.texts.store(cell));
    }

    #[inline(always)]
    pub(crate) fn end_row(
        &mut self,
        position: Position,
        fault: Option<Error>,
        decimal: Option<Decimal>,
        label: Place,
        (time, time_text): (Option<Time>, Place),
    ) {
        let start = fault.is_none().then(|| self.values.len() - self.shape.width);
        let follows_break = false;
        self.entries.push(Entry { position, start, fault, follows_break, decimal, time, time_text, label });
    }

    #[inline(always)]
    pub(crate) fn set_label(&mut self, index: usize, class: &str) {
        self.entries[index].label = self.texts.store(Cell::Text(class));
    }

    /// Closes the gaps in `values` that rows without features, or rows cut off the end, have left.
    pub(crate) fn compact(&mut self) {
        let mut end = 0;
        for start in self.entries.iter_mut().filter_map(|entry| entry.start.as_mut()) {
            if *start != end {
                self.values.copy_within(*start..*start + self.shape.width, end);
                *start = end;
            }
            end += self.shape.width;
        }
        self.values.truncate(end);
    }
}

/// One row of a [`Batch`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    batch: &'a Batch,
    index: usize,
}

impl<'a> Row<'a> {
    /// The row's number in the stream, from 0. It goes on across files and resumed runs.
    pub fn number(self) -> u64 {
        self.batch.first_row + self.index as u64
    }

    /// The features, or `None` if the row is skipped and should get an empty answer.
    #[inline]
    pub fn features(self) -> Option<&'a [f64]> {
        let start = self.batch.entries[self.index].start?;
        Some(&self.batch.values[start..start + self.batch.shape.width])
    }

    /// The class, if the row is labelled.
    #[inline(always)]
    pub fn label(self) -> Option<&'a str> {
        match self.label_as_written() {
            "" => None,
            written => Some(written.trim()).filter(|class| !class.is_empty()),
        }
    }

    /// The row's key, if the stream has a key column.
    #[inline]
    pub fn key(self) -> Option<&'a str> {
        self.batch.shape.key.map(|key| self.cell(key))
    }

    /// Whether a gap in time, a step back or a new recording lies between its key's last row and this one.
    #[inline]
    pub fn follows_break(self) -> bool {
        self.batch.entries[self.index].follows_break
    }

    /// The row's time as it is written, if it has one.
    pub fn time(self) -> Option<&'a str> {
        self.time_as_written().filter(|time| !time.is_empty())
    }

    /// That time in seconds, from 1970, from midnight or from the column's own zero.
    pub fn seconds(self) -> Option<f64> {
        Some(self.stamp()?.seconds(self.batch.shape.time_unit))
    }

    /// The time, if the row has one that can be read.
    pub(crate) fn stamp(self) -> Option<Time> {
        self.batch.entries[self.index].time
    }

    /// The time on `clock`, which `whose` times are on. A time that cannot be read there is an error.
    #[inline]
    pub(crate) fn time_on(self, clock: Clock, whose: &'static str) -> Result<Option<f64>> {
        match self.stamp().and_then(|time| time.on(clock)) {
            None => self.written_time_on(clock, whose),
            time => Ok(time),
        }
    }

    #[cold]
    fn written_time_on(self, clock: Clock, whose: &'static str) -> Result<Option<f64>> {
        let time = match (self.stamp(), self.time()) {
            (Some(time), _) => time,
            (None, Some(text)) => Time::parse(text, self.date_order())?,
            (None, None) => return Ok(None),
        };
        time.on(clock).map(Some).ok_or_else(|| {
            let (text, found) = (quoted(self.time().unwrap_or_default()), time.clock.describe());
            let mend = format!(" has {}; write all times the same way", clock.describe());
            Error::data(format!("{text} is {found}, but ")).adding(whose).adding(mend).lasting()
        })
    }

    pub(crate) fn time_unit(self) -> f64 {
        self.batch.shape.time_unit
    }

    /// The text of the time, if the stream has times.
    pub(crate) fn time_as_written(self) -> Option<&'a str> {
        match (self.batch.shape.time, self.batch.entries[self.index].time_text) {
            (Some(time), Place::Empty) => Some(self.cell(time)),
            (_, worked_out) => self.batch.shape.has_times.then(|| self.batch.texts.get(worked_out)),
        }
    }

    /// Whether the stream has times, though this row may lack its own.
    pub(crate) fn is_timed(self) -> bool {
        self.batch.has_times()
    }

    /// The cells of [`Source::passed_columns`](crate::Source::passed_columns).
    pub fn passed(self) -> impl Iterator<Item = &'a str> {
        (0..self.batch.shape.passed).map(move |index| self.cell(index))
    }

    /// Where the row starts in its file.
    pub fn position(self) -> Position {
        self.batch.entries[self.index].position
    }

    /// An error that names this row's file and line.
    pub fn error(self, message: impl std::fmt::Display) -> Error {
        self.locate(Error::foreign(message))
    }

    pub(crate) fn date_order(self) -> Option<DateOrder> {
        self.batch.shape.date_order
    }

    pub(crate) fn locate(self, error: Error) -> Error {
        error.in_file(&self.batch.origin.name).at(self.batch.entries[self.index].position)
    }

    pub(crate) fn notice(self, words: impl Words) -> Message {
        self.locate(Error::data(words)).into_message()
    }

    pub(crate) fn cell(self, index: usize) -> &'a str {
        self.batch.texts.get(self.place(index)).trim()
    }

    /// A passed-through cell that the file stores as a number.
    #[inline]
    pub(crate) fn number_in(self, index: usize) -> Option<f64> {
        self.batch.texts.number(self.place(index))
    }

    /// The time, if it was worked out from a rate as a plain number.
    #[inline]
    pub(crate) fn worked_out_number(self) -> Option<f64> {
        self.batch.texts.number(self.batch.entries[self.index].time_text)
    }

    #[inline(always)]
    pub(crate) fn label_as_written(self) -> &'a str {
        self.batch.texts.get(self.batch.entries[self.index].label)
    }

    #[inline]
    fn place(self, index: usize) -> Place {
        self.batch.cells[self.index * self.batch.shape.passed + index]
    }
}
