//! Times of rows, and the ends of labelled ranges.

use std::fmt::Write;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use super::spelling::{DAY, SECOND, Scan};
use super::{number, unit};
use crate::message::{message, quoted};
use crate::{DateOrder, Error, Result};

pub(crate) const DAY_SECONDS: f64 = (DAY / SECOND) as f64;

/// What a time is counted from. Times on different clocks cannot be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    /// A bare number, in the user's own unit.
    Number,
    /// A duration, such as `0 days 00:00:01`.
    Elapsed,
    /// A time of day.
    Day,
    /// A date without a zone, taken as written.
    Local,
    /// A date with an offset from UTC.
    Zoned,
}

impl Clock {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Number => "a plain number",
            Self::Elapsed => "a duration",
            Self::Day => "a time of day",
            Self::Local => "a date without a time zone",
            Self::Zoned => "a date with a time zone",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Time {
    /// Seconds, to the microsecond, unless the clock is [`Clock::Number`].
    pub value: f64,
    pub clock: Clock,
}

impl Time {
    pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Result<Self> {
        Self::recognise(text, order).ok_or_else(|| {
            let shown = quoted(text);
            Error::data(match (Scan(text).date(None).map(|date| date.orders.len()), order) {
                (Some(2..), Some(order)) => message!("{} is not a date under --date-order {}", shown, order),
                (Some(2), None) => {
                    let doubt = "can have the day or the month first; give --date-order dmy or mdy";
                    return Error::data(format!("dates like {shown} ")).adding(doubt).lasting();
                }
                (Some(3), None) => {
                    let doubt =
                        "can have the day, the month or the year first; give --date-order dmy, mdy or ymd";
                    return Error::data(format!("dates like {shown} ")).adding(doubt).lasting();
                }
                _ => message!("{} is not a time; write times as 2024-01-31 13:45:00, or as numbers", shown),
            })
        })
    }

    /// For a time that is no time of day, where `1:30` could be 90 minutes or 90 seconds.
    pub(crate) fn parse_length(text: &str, order: Option<DateOrder>) -> Result<Self> {
        let is_whole = |part: &str| part.parse::<u32>().is_ok();
        if text.split_once(':').is_some_and(|(first, second)| is_whole(first) && is_whole(second)) {
            return Err(Error::data(format!(
                "{} can be minutes and seconds, or hours and minutes; write all three, as 0:01:30, or seconds alone",
                quoted(text)
            )));
        }
        Self::parse(text, order)
    }

    pub(crate) fn recognise(text: &str, order: Option<DateOrder>) -> Option<Self> {
        if let Some(value) = number::either(text) {
            return Some(Self { value, clock: Clock::Number });
        }
        let (clock, micros) = dated(text, order).or_else(|| undated(text)).or_else(|| iso_8601(text))?;
        Some(Self { value: micros as f64 / 1e6, clock })
    }

    /// `unit` is the seconds in one of a plain number.
    pub(crate) fn seconds(self, unit: f64) -> f64 {
        if self.clock == Clock::Number { self.value * unit } else { self.value }
    }

    /// Its value on another clock, where that takes no further knowledge.
    #[inline]
    pub(crate) fn on(self, clock: Clock) -> Option<f64> {
        match (self.clock, clock) {
            (own, other) if own == other => Some(self.value),
            (Clock::Day, Clock::Elapsed) | (Clock::Elapsed, Clock::Day) => Some(self.value),
            (Clock::Local, Clock::Day) => Some(rounded(self.value.rem_euclid(DAY_SECONDS))),
            _ => None,
        }
    }

    /// The instant of a local date, or the local date of an instant.
    pub(crate) fn through(self, zone: &TimeZone) -> Option<f64> {
        let as_utc = Timestamp::from_microsecond((self.value * 1e6).round() as i64).ok()?;
        let other = match self.clock {
            Clock::Local => zone.to_timestamp(Offset::UTC.to_datetime(as_utc)),
            _ => Offset::UTC.to_timestamp(zone.to_datetime(as_utc)),
        };
        Some(other.ok()?.as_microsecond() as f64 / 1e6)
    }

    pub(crate) fn write_to(self, out: &mut String) {
        let instant = Timestamp::from_microsecond((self.value * 1e6).round() as i64);
        match (self.clock, instant) {
            (Clock::Zoned, Ok(instant)) => _ = write!(out, "{instant}"),
            (Clock::Local, Ok(instant)) => _ = write!(out, "{}", Offset::UTC.to_datetime(instant)),
            (Clock::Day, Ok(instant)) => _ = write!(out, "{}", Offset::UTC.to_datetime(instant).time()),
            _ => number::write(self.value, out),
        }
    }
}

/// To the microsecond, so that a time that was worked out equals one that was read.
#[inline]
pub(crate) fn rounded(seconds: f64) -> f64 {
    let micros = seconds * 1e6;
    // This equals `round`, which on plain x86-64 is a call to a library.
    let whole = match micros > 0.0 && micros < 1e15 {
        true => (micros + 0.5_f64.next_down()) as i64 as f64,
        false => micros.round(),
    };
    whole / 1e6
}

fn dated(text: &str, order: Option<DateOrder>) -> Option<(Clock, i64)> {
    let mut scan = Scan(text);
    let date = scan.date(order)?;
    let order =
        if let [only] = date.orders { *only } else { order.filter(|order| date.orders.contains(order))? };
    let mut micros = date.midnight(order)?;
    scan.skip(b" T_,");
    if !scan.0.is_empty() {
        // Some loggers call the midnight that ends a day 24:00.
        micros += scan.time().filter(|&(time, is_of_day)| is_of_day || time == DAY)?.0;
    }
    if scan.0.is_empty() {
        return Some((Clock::Local, micros));
    }
    let offset = scan.offset()?;
    scan.0.is_empty().then_some((Clock::Zoned, micros - offset))
}

fn undated(text: &str) -> Option<(Clock, i64)> {
    let mut scan = Scan(text);
    let days = scan.days();
    let (micros, is_of_day) = scan.time().filter(|_| scan.0.is_empty())?;
    Some((if is_of_day && days.is_none() { Clock::Day } else { Clock::Elapsed }, days.unwrap_or(0) + micros))
}

/// The standard's rarer forms, such as `20240131T100000Z`.
fn iso_8601(text: &str) -> Option<(Clock, i64)> {
    text.get(..4)?.parse::<u16>().ok()?;
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some((Clock::Zoned, instant.as_microsecond()));
    }
    Some((Clock::Local, Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_microsecond()))
}

/// The one order under which all of `texts` that could have several are dates, as `03/15/2024` has.
pub(crate) fn only_order(texts: impl Iterator<Item = impl AsRef<str>>) -> Option<DateOrder> {
    let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
    for date in texts.filter_map(|text| Scan(text.as_ref()).date(None)).filter(|date| date.orders.len() > 1) {
        orders.retain(|order| date.orders.contains(order) && date.midnight(*order).is_some());
    }
    if let [only] = orders[..] { Some(only) } else { None }
}

/// The seconds in one unit of a column of numeric times, by the column's `name` or the size of a Unix `time`.
pub(crate) fn unit_of(name: &str, time: f64) -> f64 {
    stated_unit(name, time).unwrap_or(1.0)
}

/// The same, if either shows it.
pub(crate) fn stated_unit(name: &str, time: f64) -> Option<f64> {
    unit::of_time_named(name).or(unix_unit(time))
}

/// The unit in which `number` would be a Unix time from 2001 to 2096.
pub(crate) fn unix_unit(number: f64) -> Option<f64> {
    [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|unit| (1e9..4e9).contains(&(number * unit)))
}

/// Whether `text` is a date, a time of day or a duration, even an ambiguous one.
pub(crate) fn is_date(text: &str) -> bool {
    Time::recognise(text, None).map_or_else(
        || Scan(text).date(None).is_some_and(|date| date.orders.len() > 1),
        |time| time.clock != Clock::Number,
    )
}

pub(crate) fn is_time_of_day(text: &str) -> bool {
    matches!(undated(text), Some((Clock::Day, _)))
}

pub(crate) fn is_bare_date(text: &str) -> bool {
    is_date(text) && !text.contains([':', 'T'])
}

/// `UTC`, an offset such as `+01:00`, or a name such as `Europe/Berlin`.
pub(crate) fn zone(name: &str) -> Result<TimeZone> {
    let mut scan = Scan(name);
    let fixed = scan.offset().filter(|_| scan.0.is_empty());
    let fixed = fixed.and_then(|offset| Offset::from_seconds((offset / SECOND) as i32).ok());
    fixed.map(TimeZone::fixed).or_else(|| TimeZone::get(name).ok()).ok_or_else(|| {
        Error::usage(message!("--time-zone: {} is unknown; try Europe/Berlin, UTC or +01:00", quoted(name)))
    })
}
