//! A spreadsheet's dates, saved as the days since 1899-12-30.

use crate::columns::clock::Timing;
use crate::message::quoted;
use crate::values::number;
use crate::values::time::{self, Clock, DAY_SECONDS, Time};
use crate::{Error, Result};

/// The serial of 1 January 1970.
const UNIX_EPOCH: f64 = 25_569.0;

/// Whether all of these numbers, as such dates, lie from just before the data's start to a year after it.
pub(super) fn fit<'a>(mut cells: impl Iterator<Item = &'a str>, data: &Timing) -> bool {
    let is_date = |time: &Time| {
        matches!(time.clock, Clock::Local | Clock::Zoned) || time::unix_unit(time.value).is_some()
    };
    let Some(first) = data.first.filter(is_date).or(data.origin) else { return false };
    let day = first.seconds(data.unit) / DAY_SECONDS + UNIX_EPOCH;
    cells.all(|cell| number::either(cell).is_some_and(|serial| (day - 2.0..day + 366.0).contains(&serial)))
}

/// The roundest time that the decimals allow, since somebody typed it before it was rounded to them.
pub(super) fn read(cell: &str) -> Result<Time> {
    let fault = || Error::data(format!("{} is not a spreadsheet's date, as the others are", quoted(cell)));
    let seconds = (number::either(cell).ok_or_else(fault)? - UNIX_EPOCH) * DAY_SECONDS;
    let decimals = cell.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len().min(9));
    let precision = 0.5 * DAY_SECONDS / 10_f64.powi(decimals as i32);
    let [minute, second, milli] = [60.0, 1.0, 1e-3].map(|step| (seconds / step).round() * step);
    let value =
        [minute, second].into_iter().find(|round| (round - seconds).abs() <= precision).unwrap_or(milli);
    Ok(Time { value: time::rounded(value), clock: Clock::Local })
}
