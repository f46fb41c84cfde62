//! The class of the rows that somebody looked at and did not mark.

use super::extent::{Extent, Restart};
use super::{Data, Labels};
use crate::columns::clock::Timing;
use crate::message::{Message, counted, message, quoted};
use crate::values::number;
use crate::values::time::{Clock, Time};
use crate::{Error, Result, Row};

#[derive(Debug)]
pub(crate) struct Background {
    pub class: String,
    span: Span,
    /// How many rows have been given the class, and the last of them.
    rows: u64,
    last: u64,
    /// The files so far, and their times, if those count from a start that each file could have.
    files: u64,
    extent: Option<Extent>,
}

/// Both ends are included. Without a clock they are row numbers.
#[derive(Debug)]
struct Span {
    start: f64,
    end: f64,
    clock: Option<Clock>,
}

impl Background {
    /// Nothing if no row is to be given the class.
    pub(crate) fn new(data: &Data, labels: Option<&Labels>) -> Result<Option<Self>> {
        let Data { options, layout, timing, .. } = data;
        let Some(class) = options.background.as_deref().map(str::trim) else { return Ok(None) };
        if number::is_unlabelled(class) {
            return Err(Error::usage(message!("--background: {} means \"no class\"", quoted(class))));
        }
        let Some(reviewed) = options.reviewed.as_ref().filter(|_| layout.width() > 0) else {
            return Ok(None);
        };
        let span = Span::parse(reviewed, timing, labels.is_some_and(Labels::go_by_time))
            .map_err(|error| Error::usage(message!("--reviewed: ").and(error)))?;
        let extent = (span.clock.is_some() && timing.counts_from_start()).then(Extent::new);
        Ok(Some(Self { class: class.to_owned(), span, rows: 0, last: 0, files: 0, extent }))
    }

    pub(crate) fn start_file(&mut self) {
        self.files += 1;
    }

    /// Refuses a row whose file has the same times as an earlier one, since nobody may have reviewed it.
    #[inline]
    pub(crate) fn check(&mut self, row: Row) -> Result<()> {
        let Some((extent, time)) = self.extent.as_mut().zip(row.stamp()) else { return Ok(()) };
        if extent.visit(self.files, time.value) == Some(Restart::InNewFile) {
            let fault = "time starts again in this file, and --reviewed does not say which file it is of; give \
                         one file at a time, or mark the background as a class";
            return Err(Error::data(fault).lasting());
        }
        Ok(())
    }

    /// Whether an unmarked row takes the class.
    pub(crate) fn claims(&mut self, row: Row) -> Result<bool> {
        let place = match self.span.clock {
            Some(clock) => row.time_on(clock, "--reviewed")?,
            None => Some(row.number() as f64),
        };
        let is_reviewed = place.is_some_and(|place| (self.span.start..=self.span.end).contains(&place));
        if is_reviewed {
            (self.rows, self.last) = (self.rows + 1, row.number());
        }
        Ok(is_reviewed)
    }

    pub(crate) fn notice(&self) -> Message {
        let class = quoted(&self.class);
        match self.rows {
            0 => message!("no unmarked row was in the reviewed span, so none became {}", class),
            rows => message!("{} up to row {} became {}", counted(rows, "unmarked row"), self.last, class),
        }
    }
}

impl Span {
    /// Whole numbers are rows, unless the labels go by time.
    fn parse(text: &str, timing: &Timing, prefers_times: bool) -> Result<Self> {
        let (start, end) = text.split_once("..").ok_or_else(|| Error::data("expected START..END"))?;
        let ends = [start.trim(), end.trim()].map(|end| Some(end).filter(|end| !end.is_empty()));
        let are_rows = !prefers_times && ends.iter().flatten().all(|end| end.parse::<u64>().is_ok());
        let [start, end] = ends.map(|end| end.map(|end| Time::parse(end, timing.order)).transpose());
        let (start, end) = (start?, end?);
        let clock = start.or(end).map(|time| time.clock).filter(|_| !are_rows);
        if clock.is_some() && !timing.has_times {
            return Err(Error::data("the data has no times; give row numbers, or --time-column"));
        } else if start
            .zip(end)
            .is_some_and(|(start, end)| start.clock != end.clock || start.value > end.value)
        {
            return Err(Error::data("the end must be written like the start, and come after it"));
        }
        let value = |time: Option<Time>, otherwise| time.map_or(otherwise, |time| time.value);
        Ok(Self { start: value(start, f64::NEG_INFINITY), end: value(end, f64::INFINITY), clock })
    }
}
