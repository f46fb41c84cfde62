//! Audacity's label tracks and ELAN's tiers, which have tabs and no header, and always count time.
//!
//! A line has a start, an end and a class. ELAN may put a tier and a participant before them and a duration after the
//! end, and may write each time in several ways at once: as `hh:mm:ss.ms`, as seconds and as milliseconds.

use super::table::Rows;
use crate::values::time::{Clock, Time};
use crate::{Error, Result};

/// Nobody marks only stretches of fewer milliseconds than this, all within the first second.
const SHORTEST_MILLISECONDS: f64 = 50.0;

/// A column of which every cell is a time.
struct Times {
    values: Vec<f64>,
    is_clock: bool,
    has_decimals: bool,
}

impl Times {
    fn read(rows: &Rows, column: usize) -> Option<Self> {
        let cells = || rows.iter().map(|(_, cells)| &cells[column]);
        let times: Vec<_> = cells().map(|cell| Time::recognise(cell, None)).collect::<Option<_>>()?;
        let is_clock = times.iter().all(|time| matches!(time.clock, Clock::Day | Clock::Elapsed));
        let is_plain = times.iter().all(|time| time.clock == Clock::Number) && !cells().any(|cell| cell.contains('e'));
        let has_decimals = cells().any(|cell| cell.contains(['.', ',']));
        let values = times.iter().map(|time| time.value).collect();
        // A time of day that somebody typed has no milliseconds.
        (is_plain || is_clock && has_decimals).then_some(Self { values, is_clock, has_decimals })
    }

    fn all(&self, other: &Self, holds: impl Fn(f64, f64) -> bool) -> bool {
        self.values.iter().zip(&other.values).all(|(&own, &other)| holds(own, other))
    }

    fn could_end_at(&self, end: &Self) -> bool {
        let is_in_milliseconds = self.has_decimals
            && !end.has_decimals
            && self.all(end, |seconds, milliseconds| (seconds * 1e3 - milliseconds).abs() < 0.5);
        self.is_clock == end.is_clock && !is_in_milliseconds && self.all(end, |start, end| start <= end)
    }
}

/// The header that `rows` lack, if they are such a track. They get a column for the class if none has one.
pub(super) fn header(rows: &mut Rows) -> Result<Option<Vec<String>>> {
    let width = rows.first().map_or(0, |(_, cells)| cells.len());
    let Some((first, starts)) = (0..width.min(3)).find_map(|column| Some((column, Times::read(rows, column)?))) else {
        return Ok(None);
    };
    let ends = (first + 1..width.min(first + 5))
        .find_map(|column| Some((column, Times::read(rows, column).filter(|end| starts.could_end_at(end))?)));
    let Some((end, ends)) = ends else { return Ok(None) };
    let spellings = end - first;
    let lengths = Vec::from_iter(starts.values.iter().zip(&ends.values).map(|(start, end)| end - start));
    let after_ends = end + spellings;
    let has_durations = after_ends + spellings < width
        && Times::read(rows, after_ends).is_some_and(|durations| {
            durations.values.iter().zip(&lengths).all(|(stated, length)| (stated - length).abs() < 0.0015)
        });
    let class = after_ends + if has_durations { spellings } else { 0 };
    let has_six_decimals = |cell: &String| cell.rsplit_once(['.', ',']).is_some_and(|(_, decimals)| decimals.len() == 6);
    if width == 2 && rows.iter().all(|(_, cells)| cells.iter().all(has_six_decimals)) {
        rows.iter_mut().for_each(|(_, cells)| cells.push(String::new()));
    } else if class >= width || spellings > 1 && !starts.has_decimals {
        return Ok(None);
    }
    let greatest = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
    let unit = match () {
        () if starts.has_decimals || ends.has_decimals => "s",
        // Whole numbers with nothing of ELAN's around them may well be rows.
        () if first == 0 && !has_durations => return Ok(None),
        () if greatest(&ends.values) >= 1e3 => "ms",
        () if greatest(&lengths) < SHORTEST_MILLISECONDS => "s",
        () => {
            return Err(Error::data(
                "its whole numbers could be seconds, milliseconds or rows; add a header that names their columns \
                 start_s and end_s, start_ms and end_ms, or start_row and end_row",
            ));
        }
    };
    let mut names = vec![String::new(); width.max(3)];
    (names[first], names[end], names[class]) = (format!("start_{unit}"), format!("end_{unit}"), "label".to_owned());
    // An export of several documents ends each line with the name of its own.
    let document = (class + 1..width).find(|&column| rows.iter().all(|(_, cells)| cells[column].ends_with(".eaf")));
    document.inspect(|&column| names[column] = "file".to_owned());
    Ok(Some(names))
}
