//! Times of rows, and the ends of labelled ranges.

use jiff::Timestamp;
use jiff::civil::{self, DateTime};
use jiff::fmt::strtime;

use crate::message::{message, quoted};
use crate::values::number;
use crate::{DateOrder, Error, Result};

/// What a time is counted from. Times on different clocks cannot be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clock {
    /// A bare number, in the user's own unit.
    Number,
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
            Self::Day => "a time of day",
            Self::Local => "a date without a time zone",
            Self::Zoned => "a date with a time zone",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Time {
    /// Seconds, unless the clock is [`Clock::Number`].
    pub value: f64,
    pub clock: Clock,
}

/// Spellings besides ISO 8601 that have only one reading.
const DATES: [&str; 6] = ["%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES_OF_DAY: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

impl Time {
    /// `unit` is the seconds in one of a plain number.
    pub(crate) fn seconds(self, unit: f64) -> f64 {
        if self.clock == Clock::Number { self.value * unit } else { self.value }
    }

    pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Result<Self> {
        Self::recognise(text, order).ok_or_else(|| {
            let shown = quoted(text);
            match order {
                _ if !has_two_readings(text) => Error::data(format!(
                    "{shown} is not a time; write times as 2024-01-31 13:45:00, or as numbers"
                )),
                Some(order) => Error::data(message!("{} is not a date under --date-order {}", shown, order)),
                None => Error::data(message!(
                    "dates like {} can have the day or the month first; give --date-order dmy or mdy",
                    shown
                ))
                .lasting(),
            }
        })
    }

    pub(crate) fn recognise(text: &str, order: Option<DateOrder>) -> Option<Self> {
        let on = |clock, value| Some(Self { value, clock });
        if number::is_number(text) {
            return on(
                Clock::Number,
                number::plain(text).or_else(|| number::plain(&text.replace(',', ".")))?,
            );
        }
        if let Ok(instant) = text.parse::<Timestamp>() {
            return on(Clock::Zoned, instant.as_duration().as_secs_f64());
        }
        let (clock, date) =
            text.strip_suffix(" UTC").map_or((Clock::Local, text), |date| (Clock::Zoned, date));
        if let Some(local) = date.parse().ok().or_else(|| spelled_date(date, order)) {
            return on(clock, local.duration_since(civil::date(1970, 1, 1).into()).as_secs_f64());
        }
        on(Clock::Day, time_of_day(text)?.duration_since(civil::Time::midnight()).as_secs_f64())
    }
}

fn spelled_date(text: &str, order: Option<DateOrder>) -> Option<DateTime> {
    let ordered: &[&str] = match order {
        Some(DateOrder::DayFirst) => &DAY_FIRST,
        Some(DateOrder::MonthFirst) => &MONTH_FIRST,
        None => &[],
    };
    ordered.iter().chain(&DATES).find_map(|format| {
        let (parts, length) = strtime::BrokenDownTime::parse_prefix(format, text).ok()?;
        let date = parts.to_date().ok().filter(|date| date.year() >= 1000)?;
        match text.get(length..)?.trim_start_matches([' ', 'T']) {
            "" => Some(date.into()),
            rest => Some(date.to_datetime(time_of_day(rest)?)),
        }
    })
}

fn time_of_day(text: &str) -> Option<civil::Time> {
    TIMES_OF_DAY.iter().find_map(|format| civil::Time::strptime(format, text).ok())
}

/// Whether `text` starts with a date such as `01/02/2024` or `01-02-2024`.
fn has_two_readings(text: &str) -> bool {
    let date = text.split([' ', 'T']).next().unwrap_or_default();
    let parts = || date.split(['/', '-']);
    parts().count() == 3
        && parts().all(|part| part.parse::<u16>().is_ok())
        && parts().take(2).all(|part| part.len() <= 2)
}

/// The seconds in one unit of a column of numeric times, by the column's `name` or the size of a Unix `time`.
pub(crate) fn unit(name: &str, time: f64) -> f64 {
    let name = name.to_lowercase();
    let named = name.rsplit(|letter: char| !letter.is_alphabetic()).find_map(|word| match word {
        "ns" | "nanos" | "nanoseconds" => Some(1e-9),
        "us" | "µs" | "μs" | "micros" | "microseconds" => Some(1e-6),
        "ms" | "msec" | "millis" | "milliseconds" => Some(1e-3),
        "s" | "sec" | "secs" | "seconds" => Some(1.0),
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        _ => None,
    });
    named.unwrap_or(match time {
        1e17.. => 1e-9,
        1e14.. => 1e-6,
        1e11.. => 1e-3,
        _ => 1.0,
    })
}

/// Whether `text` is a date or a time of day, even an ambiguous one.
pub(crate) fn is_date(text: &str) -> bool {
    has_two_readings(text) || Time::recognise(text, None).is_some_and(|time| time.clock != Clock::Number)
}

pub(crate) fn is_time_of_day(text: &str) -> bool {
    time_of_day(text).is_some()
}
