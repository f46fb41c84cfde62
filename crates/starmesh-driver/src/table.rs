//! A finished table, held in as little memory as will do.

use std::io::{self, Write};

use indexmap::IndexSet;
use starmesh::limits::{MAX_CLASSES, MAX_KEYS};
use starmesh::{Event, same_class};
use starmesh_io::{AnswerWriter, Batch, EventLine, Row, Whereabouts};

use crate::answered::verdict;
use crate::{Answered, Events, Models, Reporting, Rows};

/// How many answers a replay holds at once.
const REPLAYED_ROWS: usize = 1 << 14;

/// All that a reader gave. Beside its features, a row takes only the text that is passed through.
#[derive(Debug, Default)]
pub struct Table {
    values: Vec<f64>,
    width: usize,
    labels: Coded,
    keys: Coded,
    breaks: Vec<usize>,
    skips: Vec<usize>,
    /// The passed-through cells of every row, end to end, and the length of each.
    cells: String,
    cell_lengths: Vec<u32>,
    passed: usize,
    /// Which of a row's cells is its time.
    time: Option<usize>,
    /// One spelling of each class.
    classes: Vec<String>,
    /// The name of unknown rows, which no class may have.
    unknown: Option<String>,
}

/// A column of text, as its runs.
#[derive(Debug, Default)]
struct Coded {
    texts: IndexSet<String>,
    /// The place of each run's first row, and its text.
    runs: Vec<(usize, Option<u32>)>,
}

impl Coded {
    /// Says whether the text is new.
    fn push(&mut self, place: usize, text: Option<&str>) -> bool {
        let known = self.texts.len();
        if self.runs.last().and_then(|&(_, code)| self.text(code)) != text {
            let code = |text: &str| {
                self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32
            };
            self.runs.push((place, text.map(code)));
        }
        self.texts.len() > known
    }

    fn text(&self, code: Option<u32>) -> Option<&str> {
        self.texts.get_index(code? as usize).map(String::as_str)
    }

    fn at(&self, place: usize) -> Option<&str> {
        self.text(self.runs[..self.runs.partition_point(|&(first, _)| first <= place)].last()?.1)
    }

    /// The text of each of `rows`. The system gives no memory to the stretches that stay `None`.
    fn spread(&self, rows: usize) -> Vec<Option<&str>> {
        let (mut all, mut end) = (vec![None; rows], rows);
        for &(first, code) in self.runs.iter().rev() {
            self.text(code).inspect(|&text| all[first..end].fill(Some(text)));
            end = first;
        }
        all
    }
}

/// A row of the input, with its place among the usable rows if it is one.
struct Stored {
    number: u64,
    place: Option<usize>,
    /// Where its cells start in `cells`.
    start: usize,
}

impl Table {
    /// For rows that will be labelled with this option `unknown`.
    pub fn new(unknown: Option<String>) -> Self {
        Self { unknown, ..Self::default() }
    }

    /// Adds the next rows. One class or key too many is refused at once, with its file and line.
    pub fn push(&mut self, batch: &Batch) -> Result<(), starmesh_io::Error> {
        let mut place = self.len();
        (self.width, self.time) = (batch.width(), batch.time_cell());
        self.values.extend(batch.values());
        for row in batch.rows() {
            self.passed = row.passed().count();
            for cell in row.passed() {
                self.cells.push_str(cell);
                self.cell_lengths.push(cell.len() as u32);
            }
            if row.features().is_none() {
                self.skips.push(place);
                continue;
            }
            self.describe(place, row).map_err(|refusal| row.error(refusal.cause()))?;
            place += 1;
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
        match (self.classes.len(), self.keys.texts.len()) {
            (classes, _) if classes > MAX_CLASSES => Err(starmesh::Error::TooManyClasses { row: place }),
            (_, keys) if keys > MAX_KEYS => Err(starmesh::Error::TooManyKeys { row: place }),
            _ => Ok(()),
        }
    }

    fn len(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// The features, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// One of the passed-through cells, for every row of the input.
    pub fn column(&self, cell: usize) -> impl Iterator<Item = &str> {
        self.stored().filter_map(move |row| self.cells_of(&row).nth(cell))
    }

    /// Whether any row has a label.
    pub fn has_labels(&self) -> bool {
        !self.classes.is_empty()
    }

    /// The bytes that the features and the passed-through cells take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + self.cells.len() + size_of_val(&self.cell_lengths[..])
    }

    /// The rows, as the models take them.
    pub fn rows(&self, labels_are_ranges: bool) -> Rows<'_> {
        Rows {
            labels: self.labels.spread(self.len()),
            labels_are_ranges,
            keys: self.keys.spread(self.len()).into_iter().flatten().collect(),
            breaks: self.breaks.clone(),
            skips: self.skips.clone(),
            ..Rows::new(&self.values, self.width.max(1))
        }
    }

    /// Streams the table's `rows` through new `models`, and leaves them ready for the rows that follow.
    pub fn replay(&self, rows: &Rows, models: &mut Models) -> starmesh::Result<()> {
        let (mut events, mut whereabouts) = (Events::default(), self.whereabouts());
        for start in (0..self.len().max(1)).step_by(REPLAYED_ROWS) {
            let mut answered = Answered::default();
            models.observe(rows, start..self.len().min(start + REPLAYED_ROWS), &mut answered)?;
            let places: Vec<_> = whereabouts.by_ref().take(answered.len()).collect();
            models.stamp_observed(rows, start, &answered, |place| places[place - start].time.map(Into::into));
            _ = events.follow(places.into_iter(), &answered, |_| Ok(()));
        }
        events.attach_to(models);
        Ok(())
    }

    /// Reports each event, whole and in order of its start.
    pub fn report_events(
        &self,
        answered: &Answered,
        reporting: &Reporting,
        mut report: impl FnMut(EventLine) -> io::Result<()>,
    ) -> io::Result<()> {
        let ends_of = |event: &Event| [event.start, event.end.unwrap_or(event.start)].map(|row| row as usize);
        let mut ends: Vec<_> = answered.events().flat_map(|(_, event)| ends_of(&event)).collect();
        ends.sort_unstable();
        ends.dedup();
        let mut wanted = ends.iter().peekable();
        let found: Vec<_> = self
            .whereabouts()
            .enumerate()
            .filter_map(|(place, row)| wanted.next_if_eq(&&place).map(|_| row))
            .collect();
        for (_, event) in answered.events() {
            let [first, last] = ends_of(&event).map(|end| found[ends.partition_point(|&other| other < end)]);
            let line =
                reporting.line(&event, || EventLine::between(first, last, event.class, event.confidence));
            line.map(&mut report).transpose()?;
        }
        Ok(())
    }

    /// Where each usable row was in the input.
    pub fn whereabouts(&self) -> impl Iterator<Item = Whereabouts<'_>> {
        self.stored().filter_map(|row| {
            let time = self.time.and_then(|time| self.cells_of(&row).nth(time));
            Some(Whereabouts::new(self.keys.at(row.place?), row.number, time))
        })
    }

    /// Writes a record for each row.
    pub fn write(&self, answered: &Answered, writer: &mut AnswerWriter<impl Write>) -> io::Result<()> {
        let mut joined = answered.join(self.stored(), |row| row.place.is_some());
        joined.try_for_each(|(row, answer)| {
            writer.write_cells(row.number, self.cells_of(&row), verdict(&answer))
        })
    }

    fn stored(&self) -> impl Iterator<Item = Stored> {
        let (mut skips, mut next_place, mut next_start) = (self.skips.iter().peekable(), 0, 0);
        (0..(self.len() + self.skips.len()) as u64).map(move |number| {
            let place = skips.next_if_eq(&&next_place).is_none().then_some(next_place);
            let row = Stored { number, place, start: next_start };
            next_place += usize::from(place.is_some());
            next_start += self.lengths_of(&row).sum::<usize>();
            row
        })
    }

    fn lengths_of(&self, row: &Stored) -> impl Iterator<Item = usize> + use<'_> {
        self.cell_lengths[row.number as usize * self.passed..][..self.passed].iter().map(|&len| len as usize)
    }

    fn cells_of(&self, row: &Stored) -> impl Iterator<Item = &str> + use<'_> {
        self.lengths_of(row).scan(row.start, |start, length| {
            *start += length;
            Some(&self.cells[*start - length..*start])
        })
    }
}
