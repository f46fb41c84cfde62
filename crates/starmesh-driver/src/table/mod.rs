//! A finished table, held in as little memory as will do.

mod coded;
mod ethograms;
mod keyed;
mod labelling;
mod located;
mod origin;
mod values;

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use coded::Coded;
pub use labelling::Marks;
use starmesh::limits::{MAX_CLASSES, MAX_KEYS};
use starmesh::same_class;
use starmesh_io::{AnswerWriter, Batch, PassedCells, Row, RowLocation, Samples, Verdict};
use values::Values;

pub use self::located::{FoundEvent, Span};
pub use self::origin::Origin;
use crate::answered::verdict;
use crate::{Answered, Reporting};

/// The most that the features and the passed-through cells may take.
const MAX_BYTES: usize = 4 << 30;

/// All that a reader gave. Beside its features, a row takes only what is passed through.
#[derive(Debug)]
pub struct Table {
    values: Values,
    width: usize,
    /// The labels of each track, and the number of the track in hand.
    tracks: Vec<Labels>,
    track: usize,
    keys: Coded,
    breaks: Vec<usize>,
    skips: Vec<usize>,
    cells: PassedCells,
    /// The name of unknown rows, which no class may have.
    unknown: Option<String>,
}

#[derive(Debug, Default)]
struct Labels {
    of_rows: Coded,
    /// One spelling of each class.
    classes: Vec<String>,
}

impl Labels {
    fn push(&mut self, place: usize, label: Option<&str>, unknown: Option<&str>) -> starmesh::Result<()> {
        if let (true, Some(label)) = (self.of_rows.push(place, label), label)
            && !self.classes.iter().any(|class| same_class(class, label))
        {
            if let Some(name) = unknown.filter(|name| same_class(name, label)) {
                return Err(starmesh::Error::ReservedClass { row: place, name: name.into() });
            } else if self.classes.len() == MAX_CLASSES {
                return Err(starmesh::Error::TooManyClasses { row: place });
            }
            self.classes.push(label.into());
        }
        Ok(())
    }
}

impl Default for Table {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Table {
    /// For rows that will be labelled with this option `unknown`.
    pub fn new(unknown: Option<String>) -> Self {
        Self {
            values: Values::default(),
            width: 0,
            tracks: vec![Labels::default()],
            track: 0,
            keys: Coded::default(),
            breaks: Vec::new(),
            skips: Vec::new(),
            cells: PassedCells::default(),
            unknown,
        }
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

    /// Adds the next rows of sound, which follow a batch. The caller sets a limit to their [bytes](Self::bytes).
    pub fn push_samples(&mut self, samples: &Samples) {
        self.values.extend(samples.values());
        self.cells.push_samples(samples);
    }

    /// [`Self::push`], with their labels in each of so many `tracks`.
    pub fn push_tracks(&mut self, batch: &mut Batch, tracks: usize) -> Result<(), starmesh_io::Error> {
        let start = self.len();
        self.push(batch)?;
        self.tracks.resize_with(tracks.max(1), Labels::default);
        for (track, labels) in self.tracks.iter_mut().enumerate().skip(1) {
            batch.turn_to(track);
            let mut place = start;
            for (first, rows) in batch.stretches().filter(|(first, _)| first.features().is_some()) {
                let pushed = labels.push(place, first.label(), self.unknown.as_deref());
                pushed.map_err(|refusal| first.error(refusal.cause()))?;
                place += rows;
            }
        }
        Ok(())
    }

    /// Makes its marks and classes those of another track.
    pub fn turn_to(&mut self, track: usize) {
        self.track = track.min(self.tracks.len() - 1);
    }

    fn describe(&mut self, place: usize, row: Row) -> starmesh::Result<()> {
        self.breaks.extend(row.follows_break().then_some(place));
        self.tracks[0].push(place, row.label(), self.unknown.as_deref())?;
        self.keys.push(place, row.key());
        if self.keys.distinct() > MAX_KEYS {
            Err(starmesh::Error::TooManyKeys { row: place })
        } else {
            Ok(())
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

    /// Fills `out` with one feature of the rows at `places`, in single precision.
    pub fn copy_column(&self, places: Range<usize>, feature: usize, out: &mut [f32]) {
        self.values.copy_column(places.start * self.width..places.end * self.width, self.width, feature, out);
    }

    /// One of the passed-through cells of a row, which goes by its number in the input.
    pub fn cell(&self, row: usize, cell: usize) -> Option<Cow<'_, str>> {
        self.cells.get(row, cell)
    }

    /// The classes of the labels, in the order first seen.
    pub fn classes(&self) -> &[String] {
        &self.tracks[self.track].classes
    }

    /// All that its answers may have: a `background`, which needs no label, those, and the name of `unknown` rows.
    pub fn classes_with(&self, background: Option<&str>, unknown: Option<String>) -> Vec<String> {
        let others =
            self.classes().iter().filter(|class| background.is_none_or(|name| !same_class(name, class)));
        background.map(str::to_owned).into_iter().chain(others.cloned()).chain(unknown).collect()
    }

    /// The bytes that the features and the passed-through cells take.
    pub fn bytes(&self) -> usize {
        self.values.bytes() + self.cells.bytes()
    }

    /// The events that are reported, whole and in order of their starts.
    pub fn events(&self, answered: &Answered, reporting: &Reporting) -> impl Iterator<Item = FoundEvent> {
        answered.events().filter(|(_, event)| reporting.includes(event)).map(|(_, event)| {
            let ends = [event.start, event.end.unwrap_or(event.start)].map(|place| place as usize);
            FoundEvent {
                key: self.keys.at(ends[0]).map(str::to_owned),
                class: event.class.into(),
                confidence: event.confidence,
                rows: ends.map(|place| self.row_at(place) as u64),
                times: ends.map(|place| self.time_at(place).map(Cow::into_owned)),
                reasons: reporting.reasons(&event),
            }
        })
    }

    /// Writes a record for each row, from the answers of each track.
    pub fn write(&self, tracks: &[&Answered], writer: &mut AnswerWriter<impl Write>) -> io::Result<()> {
        self.for_each_record(tracks, |row, cells, verdicts| {
            writer.write_tracks(row, cells.iter().map(String::as_str), verdicts)
        })
    }

    /// Visits each row's number, passed-through cells and answers.
    pub(crate) fn for_each_record(
        &self,
        tracks: &[&Answered],
        mut visit: impl FnMut(u64, &[String], &[Verdict]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut skips, mut row, mut cells) = (self.skips.iter().peekable(), 0, Vec::new());
        let mut write_next = |verdicts: &[Verdict]| {
            self.cells.read(row, &mut cells);
            row += 1;
            visit(row as u64 - 1, &cells, verdicts)
        };
        let none = vec![Verdict::NONE; tracks.len()];
        let mut tracks = Vec::from_iter(tracks.iter().map(|answered| answered.stretches().peekable()));
        let mut start = 0;
        // Each turn is a stretch over which no track's answer changes.
        while let Some(end) = tracks.iter_mut().filter_map(|track| Some(track.peek()?.0.end)).min() {
            let verdicts = Vec::from_iter(
                tracks.iter_mut().map(|track| track.peek().map_or(Verdict::NONE, |(_, own)| verdict(own))),
            );
            for place in start..end {
                while skips.next_if_eq(&&place).is_some() {
                    write_next(&none)?;
                }
                write_next(&verdicts)?;
            }
            tracks.iter_mut().for_each(|track| _ = track.next_if(|(places, _)| places.end == end));
            start = end;
        }
        skips.try_for_each(|_| write_next(&none))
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

    fn whereabouts<'a>(&'a self, place: usize, time: Option<&'a str>) -> RowLocation<'a> {
        RowLocation::new(self.keys.at(place), self.row_at(place) as u64, time)
    }
}
