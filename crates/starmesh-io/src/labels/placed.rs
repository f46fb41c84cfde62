//! The labels of one file of the data, or of the whole stream, put on its clock.

use std::collections::{BTreeMap, HashMap};

use super::align::ROUNDING;
use super::extent::Restart;
use super::group::{Gathered, Group};
use super::label::{Claim, Label};
use super::places::Places;
use super::selection::{By, Selection};
use super::strays::Spans;
use super::{Data, LabelTable};
use crate::by_key::ByKey;
use crate::message::{Message, message, quoted};
use crate::values::number;
use crate::values::time::{Clock, DAY_SECONDS, Time};
use crate::{DateOrder, Error, Result, Row};

#[derive(Debug)]
pub(super) struct Placed {
    by: By,
    clock: Clock,
    date_order: Option<DateOrder>,
    /// The passed-through column whose values have labels of their own.
    key: Option<usize>,
    /// See [`Selection::rival`].
    rival: Option<(usize, String)>,
    /// The seconds in one unit of a place, and the rows in a second, if the places are times.
    unit: Option<f64>,
    rate: Option<f64>,
    groups: ByKey<Group>,
    /// The number of the row that the labels call 0.
    pub first_row: u64,
    key_rows: HashMap<String, u64>,
    /// The restarts that leave in doubt which rows are meant.
    refused: &'static [Restart],
    pub notice: Option<Message>,
}

impl Placed {
    /// Places the `rows` of `table`.
    pub(super) fn new(table: &LabelTable, rows: &[usize], selection: Selection, data: &Data) -> Result<Self> {
        let Selection { column, by, key, rival } = selection;
        let mut places = Places::new(table, column, by, data);
        if matches!(by, By::Time | By::Ordered(_)) {
            places.align(rows.iter().map(|&row| &table.rows[row]))?;
        }
        let mut groups = BTreeMap::<_, Gathered>::new();
        for &number in rows {
            let (position, cells) = &table.rows[number];
            let group = groups.entry(key.map_or("", |[own, _]| &cells[own])).or_default();
            let label = |ends| Label::new(&cells[table.class], *position, ends);
            match by {
                By::Name(_) => group.name(&cells[column], label([0.0; 2])),
                _ if table.is_list() => group.ranges.push(label([number as f64; 2])),
                _ => match places.of(cells).map_err(|error| error.at(*position))? {
                    [start, end] if start == end && by == By::Time => group.points.push(label([start, end])),
                    ends => group.ranges.push(label(ends)),
                },
            }
        }
        let alignment = places.alignment;
        let clock = alignment.as_ref().map_or(Clock::Number, |alignment| alignment.clock);
        let least_step = data.timing.least_step.filter(|_| by == By::Time);
        let tolerance = alignment.as_ref().filter(|_| by == By::Time).map_or(0.0, |alignment| {
            let finest = least_step.filter(|&step| step > 0.0).unwrap_or(f64::INFINITY);
            (ROUNDING / alignment.unit.min(1.0)).min(finest / 4.0)
        });
        let group = |(key, labels)| (key, Group::new(labels, least_step, tolerance));
        Ok(Self {
            by,
            clock,
            date_order: places.order,
            key: key.map(|[_, passed]| passed),
            rival: rival.and_then(|column| Some((column, data.layout.passed().nth(column)?.to_owned()))),
            unit: alignment.as_ref().filter(|_| by == By::Time).map(|alignment| alignment.unit),
            rate: data.timing.rate,
            groups: groups.into_iter().map(group).collect(),
            first_row: 0,
            key_rows: HashMap::new(),
            refused: refused_restarts(table, selection, clock, data),
            notice: alignment.and_then(|alignment| alignment.notice),
        })
    }

    #[inline(always)]
    fn place_of(&self, row: Row) -> Result<Option<f64>> {
        Ok(match self.by {
            _ if self.groups.is_empty() => None,
            By::Time => row.time_on(self.clock, "--labels")?,
            By::Ordered(column) if row.cell(column).is_empty() => None,
            By::Ordered(column) => {
                let place = Time::parse(row.cell(column), self.date_order)?.on(self.clock);
                Some(place.ok_or_else(|| {
                    Error::data("--labels writes this column's values another way").lasting()
                })?)
            }
            By::KeyRow => Some(self.key_rows.get(row.key().unwrap_or("")).map_or(0.0, |&count| count as f64)),
            By::Row => Some((row.number() - self.first_row) as f64),
            By::Name(column) => Some(number::plain(row.cell(column)).unwrap_or(f64::NAN)),
        })
    }

    /// The labels of `row`, which is in the file with the number `file`.
    #[inline]
    pub(super) fn claim_on(&mut self, row: Row, file: u64) -> Result<Option<Claim<&Label>>> {
        let place = self.place_of(row)?;
        let group = self.groups.get_mut(self.key.map_or("", |key| row.cell(key)));
        let Some((group, mut place)) = group.zip(place) else { return Ok(None) };
        // Times of day start again at midnight, and marks that run past it go on counting.
        if self.clock == Clock::Day && place + DAY_SECONDS <= group.reach() + ROUNDING {
            place += DAY_SECONDS;
        }
        if let Some((column, name)) = self.rival.as_ref().filter(|_| place <= group.reach()) {
            check_rival(row.cell(*column), name, place)?;
        }
        match (group.extent.visit(file, place), self.by) {
            (Some(restart), _) if self.refused.contains(&restart) => Err(refusal(restart, self.by)),
            (_, By::Name(column)) => Ok(group.named(row.cell(column))),
            _ => Ok(group.at(place)),
        }
    }

    /// Notes that `row` goes to its model.
    #[inline]
    pub(super) fn count(&mut self, row: Row) {
        if self.by == By::KeyRow {
            *self.key_rows.entry(row.key().unwrap_or("").to_owned()).or_default() += 1;
        }
    }

    /// The labels that no row has had.
    pub(super) fn unused(&self) -> impl Iterator<Item = &Label> {
        self.groups.iter().flat_map(|(_, group)| group.labels()).filter(|label| label.used_at.is_none())
    }

    /// The likeliest reason why most of those have had none.
    pub(super) fn why_unused(&self) -> Option<Message> {
        let unused = |group: &Group| group.labels().filter(|label| label.used_at.is_none()).count();
        let (key, group) = self.groups.iter().max_by_key(|(_, group)| unused(group))?;
        let Some(rows) = group.extent.span() else {
            return self
                .key
                .filter(|_| !matches!(self.by, By::Name(_)))
                .map(|_| message!("no row is of {}", quoted(key)));
        };
        let ends = || group.labels().flat_map(|label| [label.start, label.end]).filter(|end| end.is_finite());
        let marks = [ends().fold(f64::INFINITY, f64::min), ends().fold(f64::NEG_INFINITY, f64::max)];
        let spans = Spans { marks, rows, clock: self.clock, unit: self.unit, rate: self.rate };
        (!matches!(self.by, By::Name(_))).then(|| spans.explain())
    }

    /// The ranges that have rows, but run past the first or the last.
    pub(super) fn clipped(&self) -> impl Iterator<Item = &Label> {
        // A recording lasts until a step after its last row.
        let steps = if self.by == By::Time { 1.5 } else { 0.0 };
        self.groups.iter().flat_map(move |(_, group)| {
            let ranges = group.ranges.labels.iter();
            ranges.filter(move |label| label.used_at.is_some() && group.extent.clips(label, steps))
        })
    }
}

/// Rows and frames are alike as long as the frames count up from 0 or 1.
fn check_rival(cell: &str, name: &str, row: f64) -> Result<()> {
    if number::plain(cell).is_none_or(|count| count == row || count == row + 1.0) {
        return Ok(());
    }
    let word = if crate::names::is_frame(name) { "frame" } else { "depth" };
    let fault = format!(
        "the marks' start and end could be {word}s or rows, which differ here; name them start_{word},end_{word} or \
         start_row,end_row"
    );
    Err(Error::data(fault).in_column(name).lasting())
}

fn refused_restarts(
    table: &LabelTable,
    selection: Selection,
    clock: Clock,
    data: &Data,
) -> &'static [Restart] {
    let first = data.timing.first;
    let counts_from_start = data.timing.counts_from_start();
    let is_for_all_keys = selection.key.is_none() && data.key_column().is_some();
    match selection.by {
        By::Row | By::KeyRow => &[],
        By::Name(_) if !table.is_counter(selection.column) => &[],
        By::Name(_) | By::Ordered(_) => &[Restart::InNewFile],
        // A time of day is meant for each day, and an instant for each sensor.
        By::Time if first.is_some_and(|first| first.clock == Clock::Local) && clock == Clock::Day => &[],
        By::Time if is_for_all_keys && !counts_from_start => &[],
        By::Time if is_for_all_keys || !counts_from_start => &[Restart::InNewFile],
        By::Time => &[Restart::InNewFile, Restart::WithinFile],
    }
}

#[cold]
fn refusal(restart: Restart, by: By) -> Error {
    let clock = if by == By::Time { "time" } else { "the count" };
    let words = match restart {
        Restart::InNewFile => message!(
            "{} starts again in this file, and the marks do not say which file they are of; give them a column `file` \
             with its name",
            clock
        ),
        Restart::WithinFile => message!(
            "{} starts again here, and the marks do not say which pass they are of; name the column that tells the \
             passes apart with --key and give the marks that column too, or mark rows with start_row,end_row",
            clock
        ),
    };
    Error::data(words).lasting()
}
