//! Putting the times of marks on the data's clock.

use jiff::tz::TimeZone;

use super::Data;
use crate::message::{Message, message};
use crate::values::time::{self, Clock, DAY_SECONDS, Time, rounded};
use crate::{Error, Result};

/// Tools write times to the microsecond, so a mark may miss its row by that and by what sums round away.
pub(super) const ROUNDING: f64 = 1.5e-6;

/// How the times of one labels file become places among the rows.
pub(super) struct Alignment {
    /// The clock on which rows are compared with the places.
    pub clock: Clock,
    /// The seconds in one unit of that clock.
    pub unit: f64,
    own: Clock,
    /// The seconds in one of the marks' plain numbers.
    pub own_unit: f64,
    /// Where the marks are dates with a zone and the data's are not, or the other way round.
    zone: Option<TimeZone>,
    /// Seconds to add.
    shift: f64,
    pub notice: Option<Message>,
}

impl Alignment {
    /// `last` is the latest of the marks' times, and `named_unit` the one that their columns state.
    pub(super) fn new(last: Time, named_unit: Option<f64>, data: &Data) -> Result<Self> {
        use Clock::{Day, Elapsed, Local, Number, Zoned};
        let Data { timing, options, .. } = data;
        let first = timing.first.unwrap_or(Time { value: 0.0, clock: last.clock });
        let unit = if first.clock == Number { timing.unit } else { 1.0 };
        let own_unit = named_unit.or(time::unix_unit(last.value)).unwrap_or(unit);
        // A Unix time is an instant like any other.
        let meaning = |time: Time, unit: f64| {
            if time.clock == Number && time::unix_unit(time.value * unit) == Some(1.0) {
                Zoned
            } else {
                time.clock
            }
        };
        let (own, theirs) = (meaning(last, own_unit), meaning(first, unit));
        let origin = timing.origin.filter(|_| theirs == Number);
        let shift = options.label_offset.unwrap_or(0.0);
        let mut alignment =
            Self { clock: first.clock, unit, own: last.clock, own_unit, zone: None, shift, notice: None };
        let lies_before = last.seconds(own_unit) + shift + ROUNDING < first.seconds(unit);
        let is_undated = |seconds: f64| (0.0..366.0 * DAY_SECONDS).contains(&seconds);
        let start = origin.unwrap_or(first).seconds(unit);
        let from_first_row = match (own, origin.map_or(theirs, |origin| origin.clock)) {
            (Number | Elapsed | Day, _) if timing.is_of_video => false,
            (Number | Elapsed | Day, _) if matches!(theirs, Number | Elapsed) => {
                // A rate may go on counting from the file before.
                lies_before && (named_unit.is_some() || data.is_named)
                    || data.is_named && data.time_column().is_none()
            }
            (Number | Elapsed, Local | Zoned) | (Number, Day) => true,
            // Annotation tools write the position in a recording like a time of day.
            (Day, Local | Zoned)
                if named_unit.is_some() && last.value < first.seconds(unit).rem_euclid(DAY_SECONDS) =>
            {
                true
            }
            (Day | Elapsed, Day) => false,
            (Day, Local) => {
                alignment.clock = Day;
                false
            }
            // MNE dates its annotations from 1970 if it knows no date, whatever the recording's file says.
            (Local | Zoned, other)
                if is_undated(last.seconds(own_unit)) && (other == Number || !is_undated(start)) =>
            {
                theirs != Number
            }
            (Local | Zoned, other @ (Local | Zoned)) => {
                if own != other {
                    let (own, other) = (last.clock.describe(), other.describe());
                    let doubt = message!(
                        "each time here is {}, and in the data {}; --time-zone names the zone of those without",
                        own,
                        other
                    );
                    alignment.zone =
                        Some(time::zone(options.time_zone.as_deref().ok_or(Error::data(doubt))?)?);
                }
                alignment.shift -= origin.map_or(0.0, |origin| origin.value);
                false
            }
            _ => {
                let (own, other) = (last.clock.describe(), first.clock.describe());
                let fault = Error::data(format!(
                    "each time here is {own}, and in the data {other}; write them the same way"
                ));
                return Err(match theirs {
                    Day => fault.adding(", or give --date-order if the data has dates too"),
                    Number => fault.adding(", or give --start to date the rows of a --rate"),
                    _ => fault,
                });
            }
        };
        if from_first_row && data.is_resumed && !data.is_named {
            return Err(Error::data(
                "its times count from the first row, and this stream is resumed; write them as the data does",
            ));
        } else if !from_first_row && origin.is_some() && own == Day && named_unit.is_none() {
            alignment.notice = Some(message!(
                "its times are taken to count from the start; for times of day, write their dates too"
            ));
        } else if from_first_row {
            alignment.shift += first.seconds(unit);
            let notice =
                message!("its times are taken to count from the first row; --label-offset moves them");
            alignment.notice = Some(notice).filter(|_| !data.is_named);
        }
        Ok(alignment)
    }

    pub(super) fn place(&self, time: Time) -> Result<f64> {
        if time.on(self.own).is_none() || time.clock == Clock::Local && self.own == Clock::Day {
            let (found, usual) = (time.clock.describe(), self.own.describe());
            return Err(Error::data(format!(
                "this time is {found}, and another {usual}; write all times the same way"
            )));
        } else if self.own == self.clock
            && self.own_unit == self.unit
            && self.shift == 0.0
            && self.zone.is_none()
        {
            return Ok(time.value);
        }
        let mut seconds = time.seconds(self.own_unit);
        if let Some(zone) = &self.zone {
            let moved = Time { value: seconds, ..time }.through(zone);
            seconds = moved.ok_or_else(|| Error::data("the time is out of range"))?;
        }
        Ok(self.in_unit(seconds + self.shift))
    }

    pub(super) fn in_unit(&self, seconds: f64) -> f64 {
        // Dividing by 0.001 would miss whole milliseconds.
        let per_second = 1.0 / self.unit;
        let per_second = if per_second >= 999.0 { per_second.round() } else { per_second };
        if per_second >= 1e3 {
            (seconds * 1e6).round() * per_second / 1e6
        } else {
            rounded(seconds * per_second)
        }
    }
}
