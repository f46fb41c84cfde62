//! Where each label of a table starts and ends.

use super::align::{Alignment, ROUNDING};
use super::selection::By;
use super::{Data, LabelTable, serial_dates};
use crate::columns::clock::Timing;
use crate::message::{Position, quoted};
use crate::values::time::{self, Clock, DAY_SECONDS, Time};
use crate::values::{number, unit};
use crate::{DateOrder, Error, Result};

pub(super) struct Places<'a> {
    table: &'a LabelTable,
    data: &'a Data<'a>,
    start: usize,
    by: By,
    pub(super) order: Option<DateOrder>,
    /// Whether plain numbers are a spreadsheet's dates.
    are_serial: bool,
    /// Where times of day are of one night, the date and time after which each next comes.
    eve: Option<f64>,
    /// Unless the places are rows.
    pub(super) alignment: Option<Alignment>,
}

impl<'a> Places<'a> {
    pub(super) fn new(table: &'a LabelTable, start: usize, by: By, data: &'a Data) -> Self {
        let columns =
            table.ends.iter().flat_map(|ends| [ends.end].into_iter().chain(ends.date)).chain([start]);
        let own_order = || time::only_order(columns.flat_map(|column| table.column(column)));
        let order = data.options.date_order.or_else(own_order).or(data.timing.order);
        let is_unitless = table.ends.as_ref().is_none_or(|ends| ends.units[0].is_none());
        let are_serial = by == By::Time && is_unitless && serial_dates::fit(table.column(start), data.timing);
        let eve = eve(table, start, data.timing).filter(|_| by == By::Time && is_unitless);
        Self { table, data, start, by, order, are_serial, eve, alignment: None }
    }

    fn time(&self, cells: &[String], column: usize) -> Result<Time> {
        Ok(match (self.time_as_written(cells, column)?, self.eve) {
            (Time { value, clock: Clock::Day }, Some(eve)) => {
                Time { value: eve + (value - eve).rem_euclid(DAY_SECONDS), clock: Clock::Local }
            }
            (time, _) => time,
        })
    }

    fn time_as_written(&self, cells: &[String], column: usize) -> Result<Time> {
        match self.table.ends.as_ref().filter(|ends| ends.date.is_some()) {
            Some(ends) => ends.time(cells, column, self.order),
            None if self.are_serial => serial_dates::read(&cells[column]),
            None if self.by == By::Time
                && self.eve.is_none()
                && self.data.timing.first.is_some_and(|first| first.clock == Clock::Number) =>
            {
                Time::parse_length(&cells[column], self.order)
            }
            None => Time::parse(&cells[column], self.order),
        }
    }

    pub(super) fn align(&mut self, rows: impl Iterator<Item = &'a (Position, Vec<String>)>) -> Result<()> {
        let starts =
            rows.map(|(position, cells)| self.time(cells, self.start).map_err(|error| error.at(*position)));
        let Some(last) =
            starts.collect::<Result<Vec<_>>>()?.into_iter().max_by(|a, b| a.value.total_cmp(&b.value))
        else {
            return Ok(());
        };
        let named = self.table.names.get(self.start).and_then(|name| unit::of_time_named(name));
        let unit = self.table.ends.as_ref().map_or(named, |ends| ends.units[0]);
        // Another column's values are compared as they are written.
        let plain = Timing {
            unit: unit.or(time::unix_unit(last.value)).unwrap_or(1.0),
            first: Some(Time { value: f64::MIN, ..last }),
            ..Timing::default()
        };
        let data = if self.by == By::Time {
            *self.data
        } else {
            Data { timing: &plain, is_named: false, ..*self.data }
        };
        self.alignment = Some(Alignment::new(last, unit, &data)?);
        Ok(())
    }

    fn place(&self, cells: &[String], column: usize) -> Result<f64> {
        let Some(alignment) = &self.alignment else {
            let row = number::plain(&cells[column]).filter(|row| row.fract() == 0.0);
            return row.ok_or_else(|| Error::data(format!("{} is not a row number", quoted(&cells[column]))));
        };
        alignment.place(self.time(cells, column)?)
    }

    pub(super) fn of(&self, cells: &[String]) -> Result<[f64; 2]> {
        let start = self.place(cells, self.start)?;
        let Some(ends) = &self.table.ends else { return Ok([start; 2]) };
        let end = match &self.alignment {
            _ if ends.excludes_end && cells[ends.end].is_empty() => f64::INFINITY,
            _ if ends.is_duration && number::is_missing(&cells[ends.end]) => start,
            None if ends.is_duration => start + (self.place(cells, ends.end)? - 1.0).max(0.0),
            Some(alignment) if ends.is_duration => {
                let length = Time::parse_length(&cells[ends.end], None)?;
                let is_in_days = self.are_serial && length.value < 1.0 && length.clock == Clock::Number;
                let unit = ends.units[1].unwrap_or(if is_in_days { DAY_SECONDS } else { alignment.own_unit });
                alignment.in_unit(start * alignment.unit + length.seconds(unit))
            }
            Some(alignment) if ends.date.is_some() && self.place(cells, ends.end)? < start => {
                self.place(cells, ends.end)? + alignment.in_unit(DAY_SECONDS)
            }
            _ => self.place(cells, ends.end)?,
        };
        let is_of_day = self.alignment.as_ref().is_some_and(|alignment| alignment.clock == Clock::Day);
        let passes_midnight = is_of_day && start - end > DAY_SECONDS / 2.0;
        let end = if passes_midnight { end + DAY_SECONDS } else { end };
        if end < start {
            return Err(Error::data("the range ends before it starts"));
        }
        // Further than times may miss their rows by, and less than any step between rows.
        let short = self.alignment.as_ref().map_or(0.5, |alignment| 3.0 * ROUNDING / alignment.unit.min(1.0));
        Ok([start, if ends.excludes_end { start.max(end - short) } else { end }])
    }
}

/// Times of day are of one night in a log of states, and where they begin at the hour at which a recording says it does.
fn eve(table: &LabelTable, start: usize, data: &Timing) -> Option<f64> {
    let first =
        Time::recognise(table.column(start).next()?, None).filter(|time| time.clock == Clock::Day)?.value;
    let is_local = |time: &Time| time.clock == Clock::Local;
    let near = |begin: Time| first + ((begin.value - first) / DAY_SECONDS).round() * DAY_SECONDS;
    if let Some(begin) = data.first.filter(is_local) {
        return table.ends.as_ref().filter(|ends| ends.excludes_end).map(|_| near(begin));
    }
    // Earlier in the day, they are as likely to count from its start.
    let begin = data.origin.filter(is_local)?;
    let hour = begin.value.rem_euclid(DAY_SECONDS);
    (hour >= 3600.0 && first >= hour - 60.0).then(|| begin.value - hour + first.min(hour))
}
