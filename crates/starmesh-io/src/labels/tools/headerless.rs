//! Audacity's label tracks and ELAN's tiers, which have tabs and no header, and always count time.
//!
//! A line has a start, an end and a class. ELAN may put a tier and a participant before them and a duration after the
//! end, and may write each time in several ways at once: as `hh:mm:ss.ms`, as seconds and as milliseconds.

use super::Rows;
use crate::values::number;
use crate::values::time::{self, Clock, Time};
use crate::{Error, Result};

const MILLISECOND: f64 = 1e-3;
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
        rows.first()?.1.get(column)?;
        let cells = || rows.iter().map(|(_, cells)| &cells[column]);
        let times: Vec<_> = cells().map(|cell| Time::recognise(cell, None)).collect::<Option<_>>()?;
        let is_clock = times.iter().all(|time| matches!(time.clock, Clock::Day | Clock::Elapsed));
        let is_plain =
            times.iter().all(|time| time.clock == Clock::Number) && !cells().any(|cell| cell.contains('e'));
        let has_decimals = cells().any(|cell| cell.contains(['.', ',']));
        let values = times.iter().map(|time| time.value).collect();
        // A time of day that somebody typed has no milliseconds, and no tier before it.
        let is_position = is_clock
            && (has_decimals
                || column > 0 && !number::is_number(&rows[0].1[0]) && !time::is_date(&rows[0].1[0]));
        (is_plain || is_position).then_some(Self { values, is_clock, has_decimals: has_decimals || is_clock })
    }

    fn all(&self, other: &Self, holds: impl Fn(f64, f64) -> bool) -> bool {
        self.values.iter().zip(&other.values).all(|(&own, &other)| holds(own, other))
    }

    /// Whether `other` has the same times, in the way that ELAN writes them next.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let scale = if other.has_decimals { 1.0 } else { 1e3 };
        self.has_decimals
            && !other.is_clock
            && (self.is_clock || !other.has_decimals)
            && self.all(other, |own, other| (own - other / scale).abs() < MILLISECOND / 2.0)
    }
}

/// Where the times of a line are.
struct Layout {
    start: usize,
    end: usize,
    /// The first column after them.
    next: usize,
    has_decimals: bool,
    has_durations: bool,
    last_end: f64,
    longest: f64,
}

impl Layout {
    fn starting_at(rows: &Rows, start: usize) -> Option<Self> {
        let starts = Times::read(rows, start)?;
        let repeats =
            |column: &usize| Times::read(rows, *column).is_some_and(|other| starts.is_repeated_by(&other));
        let spellings = 1 + (start + 1..start + 3).take_while(repeats).count();
        let (end, after) = (start + spellings, start + 2 * spellings);
        let ends = Times::read(rows, end)?;
        let lengths = Vec::from_iter(starts.values.iter().zip(&ends.values).map(|(start, end)| end - start));
        let has_durations = after + spellings < rows[0].1.len()
            && Times::read(rows, after).is_some_and(|durations| {
                durations
                    .values
                    .iter()
                    .zip(&lengths)
                    .all(|(stated, length)| (stated - length).abs() < 1.5 * MILLISECOND)
            });
        let greatest = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
        (starts.is_clock == ends.is_clock && lengths.iter().all(|&length| length >= 0.0)).then(|| Self {
            start,
            end,
            next: after + if has_durations { spellings } else { 0 },
            has_decimals: starts.has_decimals || ends.has_decimals,
            has_durations,
            last_end: greatest(&ends.values),
            longest: greatest(&lengths),
        })
    }

    fn find(rows: &Rows) -> Option<Self> {
        let first = (0..3).find_map(|start| Self::starting_at(rows, start))?;
        // A column of whole numbers before the times counts the marks, or is a participant.
        let is_numbering = !first.has_durations && !Times::read(rows, first.start)?.has_decimals;
        let second = Self::starting_at(rows, first.start + 1).filter(|second| {
            is_numbering && second.next < rows[0].1.len() && (second.has_decimals || first.start == 1)
        });
        second.or(Some(first))
    }

    /// Nothing for whole numbers with nothing of ELAN's around them, which may well be rows.
    fn unit(&self) -> Result<Option<&'static str>> {
        match () {
            () if self.has_decimals => Ok(Some("s")),
            () if self.start == 0 && !self.has_durations => Ok(None),
            () if self.last_end >= 1e3 => Ok(Some("ms")),
            () if self.longest < SHORTEST_MILLISECONDS => Ok(Some("s")),
            () => Err(Error::data(
                "its whole numbers could be seconds, milliseconds or rows; add a header that names their columns \
                 start_s and end_s, start_ms and end_ms, or start_row and end_row",
            )),
        }
    }
}

/// The header that `rows` lack, if they are such a track. They get a column for the class if none has one.
pub(super) fn names(rows: &mut Rows) -> Result<Option<Vec<String>>> {
    let Some(layout) = Layout::find(rows) else { return Ok(None) };
    let has_six_decimals =
        |cell: &String| cell.rsplit_once(['.', ',']).is_some_and(|(_, decimals)| decimals.len() == 6);
    if rows.iter().all(|(_, cells)| cells.len() == 2 && cells.iter().all(has_six_decimals)) {
        rows.iter_mut().for_each(|(_, cells)| cells.push(String::new()));
    }
    let width = rows[0].1.len();
    if layout.next >= width {
        return Ok(None);
    }
    let Some(unit) = layout.unit()? else { return Ok(None) };
    // A score may come before the class.
    let is_text = |cell: &str| !number::is_number(cell) && !cell.ends_with(".eaf") && !cell.is_empty();
    let class = (layout.next..width).find(|&column| rows.iter().any(|(_, cells)| is_text(&cells[column])));
    let class = class.unwrap_or(layout.next);
    let mut names = vec![String::new(); width];
    (names[layout.start], names[layout.end]) = (format!("start_{unit}"), format!("end_{unit}"));
    names[class] = "label".to_owned();
    // Only ELAN has text before the times.
    if layout.start > 0 && rows.iter().all(|(_, cells)| is_text(&cells[0])) {
        names[0] = "tier".to_owned();
    }
    // An export of several documents ends each line with the name of its own.
    let document =
        (class + 1..width).find(|&column| rows.iter().all(|(_, cells)| cells[column].ends_with(".eaf")));
    document.inspect(|&column| names[column] = "file".to_owned());
    Ok(Some(names))
}
