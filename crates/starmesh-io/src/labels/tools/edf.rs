//! An EDF+ file as marks for another recording, as a hypnogram often is.

use std::collections::VecDeque;
use std::path::Path;

use super::{MarksFile, Sheet};
use crate::columns::clock::Timing;
use crate::formats::edf::{Annotation, Records};
use crate::input::Progress;
use crate::message::{Message, message};
use crate::values::time::{Clock, DAY_SECONDS as DAY, Time, rounded};
use crate::{Format, Input, Options, Result, formats};

/// 1 January 1985, in days from 1970: the date that EDF+ gives a recording whose own is hidden or unknown.
const NO_DATE: f64 = 5479.0;

/// All that a file holds, if it is an EDF file.
fn annotations(path: &Path) -> Option<Result<(Records, VecDeque<Annotation>)>> {
    let input = Input::path(path);
    (formats::format_of(&input, &Options::default()) == Some(Format::Edf)).then(|| {
        let (mut records, mut found) = (Records::open(input.open(&Progress::default())?)?, VecDeque::new());
        while records.advance(&mut found)? {}
        Ok((records, found))
    })
}

/// A file's annotations as a table of labels, if it is an EDF file. They count from its own start.
pub(super) fn read(file: &MarksFile) -> Result<Option<Sheet>> {
    Ok(annotations(file.path).transpose()?.map(|(_, mut found)| {
        // Beside stretches, an instant is a remark such as "Lights off".
        let has_stretches = found.iter().any(|annotation| annotation.duration > 0.0);
        found.retain(|annotation| annotation.duration > 0.0 || !has_stretches);
        let mut sheet = Sheet::new(["onset", "duration", "label"]);
        for Annotation { onset, duration, text } in found {
            sheet.push([onset.to_string(), duration.to_string(), text]);
        }
        sheet
    }))
}

/// The seconds by which an EDF file of marks starts later than the data, if both say when they start.
pub(crate) fn edf_lag(path: &Path, data: &Timing, notices: &mut Vec<Message>) -> Option<f64> {
    let (mut records, _) = annotations(path)?.ok()?;
    let mut tell = |notice: Message| notices.push(notice.in_file(path.display()));
    records.notice.take().map(&mut tell);
    let theirs = data.first.filter(|first| first.clock != Clock::Number).or(data.origin)?;
    let lag = lag(records.start()?, theirs).filter(|&lag| lag != 0.0)?;
    let side = if lag > 0.0 { "after" } else { "before" };
    tell(message!(
        "by its header it starts {} s {} the data, so its marks count from there; --label-offset moves them",
        lag.abs(),
        side
    ));
    Some(lag)
}

fn lag(own: Time, theirs: Time) -> Option<f64> {
    let is_undated = |time: Time| time.clock == Clock::Day || (time.value / DAY).floor() == NO_DATE;
    let is_untimed = |time: Time| time.value == NO_DATE * DAY;
    let lag = own.value - theirs.value;
    match theirs.clock {
        // EDF names no time zone.
        Clock::Number | Clock::Elapsed | Clock::Zoned => None,
        _ if is_untimed(own) != is_untimed(theirs) && is_undated(own) != is_undated(theirs) => None,
        _ if is_undated(own) || is_undated(theirs) => Some(rounded(lag - (lag / DAY).round() * DAY)),
        _ => Some(rounded(lag)),
    }
}
