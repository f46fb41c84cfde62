//! A finished table, held in as little memory as will do.

mod coded;
mod ethograms;
mod labelling;
mod values;

use std::borrow::Cow;
use std::io::{self, Write};

use starmesh::limits::{MAX_CLASSES, MAX_KEYS};
use starmesh::same_class;
use starmesh_io::{AnswerWriter, Batch, PassedCells, Row, Verdict, Whereabouts};

pub use labelling::Marks;

use crate::answered::verdict;
use crate::{Answered, Found, Reporting};
use coded::Coded;
use values::Values;

/// The most that the features and the passed-through cells may take.
const MAX_BYTES: usize = 4 << 30;

/// All that a reader gave. Beside its features, a row takes only what is passed through.
#[derive(Debug, Default)]
pub struct Table {
    values: Values,
    width: usize,
    labels: Coded,
    keys: Coded,
    breaks: Vec<usize>,
    skips: Vec<usize>,
    cells: PassedCells,
    /// One spelling of each class.
    classes: Vec<String>,
    /// The name of unknown rows, which no class may have.
    unknown: Option<String>,
}

impl Table {
    /// For rows that will be labelled with this option `unknown`.
    pub fn new(unknown: Option<String>) -> Self {
        Self { unknown, ..Self::default() }
    }

    /// Adds the next rows. One class or key too many is refused at once, with its file and line.
    pub fn push(&mut self, batch: &Batch) -> Result<(), starmesh_io::Error> {
        let mut place = self.len();
        self.width = batch.width();
        self.values.extend(batch.values());
        self.cells.push(batch);
        for (first, rows) in batch.stretches() {
            if first.features().is_none() {
                self.skips.extend(std::iter::repeat_n(place, rows));
            } else {
                self.describe(place, first).map_err(|refusal| first.error(refusal.cause()))?;
                place += rows;
            }
            if self.bytes() > MAX_BYTES {
                return Err(
                    first.error("the input is too large to hold (over 4 GB); `starmesh label` streams it")
                );
            }
        }
        Ok(())
    }

    fn describe(&mut self, place: usize, row: Row) -> starmesh::Result<()> {
        self.breaks.extend(row.follows_break().then_some(place));
        if let (true, Some(label)) = (self.labels.push(place, row.label()), row.label())
            && !self.classes.iter().any(|class| same_class(class, label))
        {
            if let Some(name) = self.unknown.clone().filter(|name| same_class(name, label)) {
                return Err(starmesh::Error::ReservedClass { row: place, name });
            }
            self.classes.push(label.into());
        }
        self.keys.push(place, row.key());
        match (self.classes.len(), self.keys.distinct()) {
            (classes, _) if classes > MAX_CLASSES => Err(starmesh::Error::TooManyClasses { row: place }),
            (_, keys) if keys > MAX_KEYS => Err(starmesh::Error::TooManyKeys { row: place }),
            _ => Ok(()),
        }
    }

    /// The number of rows that have features.
    pub fn len(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether no row has features.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One feature of the row at `place`.
    #[inline]
    pub fn value(&self, place: usize, feature: usize) -> f64 {
        self.values.get(place * self.width + feature)
    }

    /// One of the passed-through cells of a row, which goes by its number in the input.
    pub fn cell(&self, row: usize, cell: usize) -> Option<Cow<'_, str>> {
        self.cells.get(row, cell)
    }

    /// The classes of the labels, in the order first seen.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// All that its answers may have: a `background`, which needs no label, those, and the name of `unknown` rows.
    pub fn classes_with(&self, background: Option<&str>, unknown: Option<String>) -> Vec<String> {
        let others =
            self.classes.iter().filter(|class| background.is_none_or(|name| !same_class(name, class)));
        background.map(str::to_owned).into_iter().chain(others.cloned()).chain(unknown).collect()
    }

    /// The bytes that the features and the passed-through cells take.
    pub fn bytes(&self) -> usize {
        self.values.bytes() + self.cells.bytes()
    }

    /// The events that are reported, whole and in order of their starts.
    pub fn events(&self, answered: &Answered, reporting: &Reporting) -> impl Iterator<Item = Found> {
        answered.events().filter(|(_, event)| reporting.includes(event)).map(|(_, event)| {
            let ends = [event.start, event.end.unwrap_or(event.start)].map(|place| place as usize);
            Found {
                key: self.keys.at(ends[0]).map(str::to_owned),
                class: event.class.into(),
                confidence: event.confidence,
                rows: ends.map(|place| self.row_at(place) as u64),
                times: ends.map(|place| self.time_at(place).map(Cow::into_owned)),
                reasons: reporting.reasons(&event),
            }
        })
    }

    /// Writes a record for each row.
    pub fn write(&self, answered: &Answered, writer: &mut AnswerWriter<impl Write>) -> io::Result<()> {
        self.for_each_record(answered, |row, cells, verdict| {
            writer.write_cells(row, cells.iter().map(String::as_str), verdict)
        })
    }

    /// Visits each row's number, passed-through cells and answer.
    pub(crate) fn for_each_record(
        &self,
        answered: &Answered,
        mut visit: impl FnMut(u64, &[String], Verdict) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut skips, mut row, mut cells) = (self.skips.iter().peekable(), 0, Vec::new());
        let mut write_next = |verdict: Verdict| {
            self.cells.read(row, &mut cells);
            row += 1;
            visit(row as u64 - 1, &cells, verdict)
        };
        for (places, answer) in answered.stretches() {
            for place in places {
                while skips.next_if_eq(&&place).is_some() {
                    write_next(Verdict::NONE)?;
                }
                write_next(verdict(&answer))?;
            }
        }
        skips.try_for_each(|_| write_next(Verdict::NONE))
    }

    /// Gives all its rows one key.
    pub(crate) fn set_key(&mut self, key: &str) {
        self.keys = Coded::default();
        self.keys.push(0, Some(key));
    }

    /// The number in the input of the row at `place`.
    fn row_at(&self, place: usize) -> usize {
        place + self.skips.partition_point(|&next| next <= place)
    }

    fn time_at(&self, place: usize) -> Option<Cow<'_, str>> {
        self.cells.time(self.row_at(place))
    }

    fn whereabouts<'a>(&'a self, place: usize, time: Option<&'a str>) -> Whereabouts<'a> {
        Whereabouts::new(self.keys.at(place), self.row_at(place) as u64, time)
    }
}
