//! Which columns of a labels file pick the rows, and by what.

use super::table::Ends;
use super::tools::studio;
use super::{Data, LabelTable, titles};
use crate::message::{Message, listed, message, quoted};
use crate::names::{self, FILE_NAMES};
use crate::values::number;
use crate::values::time::Clock;
use crate::{Error, Result};

/// What picks a label's rows. The numbers count among the passed-through columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum By {
    Row,
    /// A count of the usable rows of one key, which is how its model numbers them.
    KeyRow,
    /// The stream's own time.
    Time,
    /// Another column that has an order, such as a frame number.
    Ordered(usize),
    Name(usize),
}

/// How the labels of a table pick their rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Selection {
    /// The column that holds a label's place or start, and what that is.
    pub column: usize,
    pub by: By,
    /// A column of the table, and the passed-through one in which a label's rows have the same value.
    pub key: Option<[usize; 2]>,
    /// Where bare numbers are taken for rows, the passed-through column that they could as well be of.
    pub rival: Option<usize>,
}

/// A doubt that was settled goes to `notices`.
pub(super) fn find(table: &LabelTable, data: &Data, notices: &mut Vec<Message>) -> Result<Selection> {
    let (column, by) = find_place(table, data, notices)?;
    // Recordings or subjects that were joined into one table may each have their name in it.
    let file = || {
        let subjects = table.subject_column();
        let is_owner = |index: usize, name: &str| titles::names_files(name) || Some(index) == subjects;
        let mut files = table.selectors().filter(|&(index, name)| index != column && is_owner(index, name));
        files.find_map(|(index, name)| Some([index, data.layout.passed_index(name)?]))
    };
    let key = table.key.zip(data.key_column()).map(Into::into);
    let is_bare = by == By::Row
        && !table.names.is_empty()
        && table.ends.as_ref().is_some_and(|ends| ends.of.is_empty());
    let rival = data.column_like("frame").or(data.column_like("depth")).filter(|_| is_bare);
    Ok(Selection { column, by, key: key.or_else(file), rival })
}

fn find_place(table: &LabelTable, data: &Data, notices: &mut Vec<Message>) -> Result<(usize, By)> {
    let layout = data.layout;
    if table.is_list() {
        return Ok((0, By::Row));
    } else if let Some(ends) = &table.ends {
        return Ok((ends.start, of_ranges(table, ends, data, notices)?));
    }
    let no_selector = || {
        let choices = listed(["row", "start,end", "epoch"].into_iter().chain(layout.passed()));
        Error::data(format!(
            "no column says which rows are meant; beside `label`, the header needs one of: {choices}"
        ))
    };
    let file = FILE_NAMES.iter().find_map(|name| layout.passed_index(name));
    if table.names.is_empty() && table.class == 1 {
        let by = match () {
            () if table.column(0).all(|cell| cell.parse::<u64>().is_ok()) => Some(By::Row),
            () => {
                file.or(layout.passed_index("id")).map(By::Name).or(data.timing.has_times.then_some(By::Time))
            }
        };
        return by.map(|by| (0, by)).ok_or_else(no_selector);
    }
    let (keys, others): (Vec<_>, Vec<_>) =
        table.selectors().partition(|&(index, _)| Some(index) == table.key);
    let found = if others.is_empty() { keys } else { others }.into_iter().find_map(|(index, name)| {
        let is_file = FILE_NAMES.iter().any(|other| names::same(name, other));
        let by = match data.column_like(name).or(file.filter(|_| is_file)) {
            _ if names::same(name, "row") => By::Row,
            _ if names::same(name, "key_row") => By::KeyRow,
            Some(column) if Some(column) == data.time_column() => By::Time,
            Some(column) => By::Name(column),
            None if names::is_frame(name) && data.are_rows_frames() => By::Row,
            None => (data.timing.has_times && (names::is_time(name) || names::same(name, "onset")))
                .then_some(By::Time)?,
        };
        Some((index, by))
    });
    // pandas saves a series with its index unnamed.
    let by_index = || {
        let by = layout.passed_index("index").map_or(By::Row, By::Name);
        matches!(&table.names[..], [index, _] if index.is_empty()).then_some((0, by))
    };
    found.or_else(by_index).ok_or_else(no_selector)
}

fn of_ranges(table: &LabelTable, ends: &Ends, data: &Data, notices: &mut Vec<Message>) -> Result<By> {
    let column = match &*ends.of {
        // A table of 0 and 1 has a line for each frame of the video, even if the data has not.
        "index" if table.absence.is_some() => data.column_like("frame").or(data.column_like("index")),
        "" if !data.timing.has_times && whole_numbers(table, ends).is_none() => data.column_like("depth"),
        name => data.column_like(name),
    };
    match (ends.of.as_str(), column) {
        ("row", _) | ("sample" | "index" | "idx", None) => return Ok(By::Row),
        ("key_row", _) => return Ok(By::KeyRow),
        (_, Some(column)) if Some(column) != data.time_column() => return Ok(By::Ordered(column)),
        (_, Some(_)) => {}
        _ if studio::is_time_series(table) && are_studio_rows(table, ends, data) => {
            return Ok(By::Row);
        }
        _ if ends.are_times() => {}
        ("", _) if are_rows(table, ends, data, notices)? => return Ok(By::Row),
        ("", _) => {}
        (name, _) if names::is_frame(name) && data.are_rows_frames() => return Ok(By::Row),
        (name, _) if names::is_frame(name) => {
            return Err(Error::data(
                "the marks count frames, and the data has times and no column `frame`; give it one, write the marks as \
                 times, or if each row is a frame, name their columns start_row,end_row",
            ));
        }
        (name, _) => return Err(Error::data(format!("the data has no column {}", quoted(name)))),
    }
    let fault = "the marks are times, and the data has none; give --time-column or --rate, or name the columns start_row,end_row";
    if data.timing.has_times { Ok(By::Time) } else { Err(Error::data(fault)) }
}

fn whole_numbers(table: &LabelTable, ends: &Ends) -> Option<Vec<f64>> {
    let cells = table.column(ends.start).chain(table.column(ends.end));
    cells.map(|cell| number::plain(cell).filter(|number| number.fract() == 0.0)).collect()
}

/// Label Studio knows nothing of a rate. It counts rows, unless it writes the values of a time column.
fn are_studio_rows(table: &LabelTable, ends: &Ends, data: &Data) -> bool {
    let first = data.timing.first.filter(|_| data.time_column().is_some());
    let is_no_time =
        |&end: &f64| end < 1e9 && first.is_none_or(|first| first.clock != Clock::Number || end < first.value);
    whole_numbers(table, ends).is_some_and(|wholes| wholes.iter().all(is_no_time))
}

/// Whether a bare `start,end` counts rows rather than time.
fn are_rows(table: &LabelTable, ends: &Ends, data: &Data, notices: &mut Vec<Message>) -> Result<bool> {
    let cells = || table.column(ends.start).chain(table.column(ends.end));
    let Some(wholes) = whole_numbers(table, ends) else { return Ok(false) };
    let timing = data.timing;
    // Nobody labels the billionth row by hand, but Unix times start there.
    if timing.has_times
        && (wholes.iter().all(|&end| end >= 1e9)
            || cells().all(|cell| cell.ends_with(".000") || cell.ends_with(".000000")))
    {
        return Ok(false);
    }
    match timing.first.filter(|time| time.clock == Clock::Number) {
        None => Ok(true),
        Some(first) if wholes.iter().all(|&end| end < first.value) => Ok(true),
        Some(_) if timing.is_unnamed && data.options.time_column.is_none() && data.options.rate.is_none() => {
            notices.push(message!(
                "start and end are taken to be rows; name them start_time,end_time if they are times"
            ));
            Ok(true)
        }
        Some(_) => Err(Error::data(
            "start and end could be rows or times; name the columns start_row,end_row or start_time,end_time",
        )),
    }
}
