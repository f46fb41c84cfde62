//! Finds the two columns of a labels file that say where each range starts and ends.

use super::counters;
use super::table::{Ends, LabelTable};
use crate::values::time::{self, Clock, Time};
use crate::values::{number, unit};
use crate::{DateOrder, Result, SortFew, names};

const STARTS: [&str; 6] = ["start", "begin", "onset", "from", "tmin", "xmin"];
const ENDS: [&str; 7] = ["end", "stop", "offset", "finish", "to", "tmax", "xmax"];
/// A bed's ends in a well.
const TOPS: [&str; 1] = ["top"];
const BASES: [&str; 3] = ["base", "bottom", "bot"];
const DURATIONS: [&str; 2] = ["duration", "dur"];
/// A duration with one of these words in its name is that of the whole recording, and not of a mark.
const WHOLES: &str = "observation media coding total recording session file video audio";
/// Words in a name that say only that it is a time, or how that is written.
const TIME_WORDS: [&str; 13] =
    ["time", "date", "datetime", "timestamp", "ts", "t", "at", "utc", "local", "in", "hh", "mm", "ss"];

impl Ends {
    pub(super) fn find(table: &LabelTable) -> Option<Self> {
        let ends = if table.names.is_empty() { Self::by_content(table) } else { Self::by_name(table) }?;
        Some(ends.dated(table))
    }

    /// For marks that have been given an `end`, which counts what their `place` does.
    pub(super) fn paired(table: &LabelTable, place: usize, end: usize) -> Self {
        let name = &table.names[place];
        let of = match () {
            () if names::has_word(name, "top") => counters::DEPTHS[0].into(),
            () if names::is_time(name) || names::is_frame(name) || counters::is_index(name) => {
                name.to_lowercase()
            }
            () => "time".into(),
        };
        let is_in_seconds = names::has_word(name, "onset sf");
        let units = [unit::of_time_named(name).or(is_in_seconds.then_some(1.0)); 2];
        Self { start: place, end, is_duration: false, excludes_end: false, of, date: None, units }
            .dated(table)
    }

    fn dated(self, table: &LabelTable) -> Self {
        let lacks_dates = table.column(self.start).all(time::is_time_of_day);
        let date =
            (0..table.width()).find(|&index| lacks_dates && table.column(index).all(time::is_bare_date));
        Self { date, ..self }
    }

    fn by_name(table: &LabelTable) -> Option<Self> {
        let is_place = |&(index, _): &(usize, &String)| {
            Some(index) != table.named_class()
                && table
                    .column(index)
                    .any(|cell| number::is_number(cell) || time::is_date(cell) || cell == "n/a")
        };
        let places: Vec<_> = table.names.iter().enumerate().filter(is_place).collect();
        let having = |words: &'static [&str]| {
            places.iter().filter_map(move |&(index, name)| {
                Some((index, words.iter().find_map(|word| rest(name, word))?))
            })
        };
        let mut starts: Vec<_> = having(&STARTS).collect();
        // Of a date and a time of day in two columns, the time is the start.
        starts.sort_few_by_key(|(index, _)| table.column(*index).all(time::is_bare_date));
        // BIDS has its own two columns, beside any others such as `stim_onset`.
        if let Some(onset) = table.titled("onset").filter(|_| table.titled("duration").is_some()) {
            starts.retain(|&(start, _)| start == onset);
        }
        let with_end = starts.iter().find_map(|(start, of)| {
            let (end, _) = having(&ENDS).find(|(_, other)| other == of)?;
            Some((*start, end, false, of.clone()))
        });
        let with_base = || {
            let ((top, _), (base, _)) = having(&TOPS).next().zip(having(&BASES).next())?;
            Some((top, base, false, counters::DEPTHS[0].into()))
        };
        let with_duration = || {
            let time = || {
                places
                    .iter()
                    .find(|(_, name)| names::is_time(name))
                    .map(|&(index, name)| (index, name.to_lowercase()))
            };
            let is_of_mark = |(_, of): &(usize, String)| !names::has_word(of, WHOLES);
            let (end, _) = having(&DURATIONS).filter(is_of_mark).min_by_key(|(_, of)| !of.is_empty())?;
            let (start, of) = starts.first().cloned().or_else(time)?;
            Some((start, end, true, of))
        };
        let (start, end, is_duration, of) = with_end.or_else(with_duration).or_else(with_base)?;
        let is_in_seconds = of.is_empty()
            && ["onset", "tmin", "xmin"].iter().any(|word| rest(&table.names[start], word).is_some());
        let first = unit::of_time_named(&table.names[start]).or(is_in_seconds.then_some(1.0));
        Some(Self {
            start,
            end,
            is_duration,
            excludes_end: false,
            of,
            date: None,
            units: [first, unit::of_time_named(&table.names[end]).or(first)],
        })
    }

    /// Without a header, the ends are the first two columns that are written alike and in order.
    fn by_content(table: &LabelTable) -> Option<Self> {
        const WIDEST: usize = 16;
        let clock = |cell: &str| {
            Time::recognise(cell, None).map(|time| time.clock).or(time::is_date(cell).then_some(Clock::Local))
        };
        let places: Vec<_> = (0..table.width().min(WIDEST))
            .filter(|&index| table.column(index).all(|cell| clock(cell).is_some()))
            .collect();
        let are_ends = |&(start, end): &(usize, usize)| {
            table.column(start).zip(table.column(end)).all(|(start, end)| {
                let times = Time::recognise(start, None).zip(Time::recognise(end, None));
                clock(start) == clock(end) && times.is_none_or(|(start, end)| start.value <= end.value)
            })
        };
        let mut pairs = places
            .iter()
            .flat_map(|&start| places.iter().filter(move |&&end| end > start).map(move |&end| (start, end)));
        let (start, end) = match table.width() {
            ..=2 => return None,
            3 if table.column(0).any(|cell| clock(cell).is_some()) => (0, 1),
            _ => pairs.find(are_ends)?,
        };
        // Tools that write no header count seconds.
        let units = [table
            .column(start)
            .chain(table.column(end))
            .any(|cell| cell.contains(['.', ',']) && !cell.contains('e') && !cell.ends_with(".0"))
            .then_some(1.0); 2];
        Some(Self {
            start,
            end,
            is_duration: false,
            excludes_end: false,
            of: String::new(),
            date: None,
            units,
        })
    }

    /// The time in one of its columns, with its date if that stands apart.
    pub(super) fn time(&self, cells: &[String], column: usize, order: Option<DateOrder>) -> Result<Time> {
        match self.date {
            Some(date) => Time::parse(&format!("{} {}", cells[date], cells[column]), order),
            None => Time::parse(&cells[column], order),
        }
    }

    /// Whether the names or the layout say that the ends are times.
    pub(super) fn are_times(&self) -> bool {
        let words = names::words(&self.of);
        let is_time_word =
            |word: &String| TIME_WORDS.contains(&word.as_str()) || unit::of_time(word).is_some();
        words.iter().all(is_time_word) && (!words.is_empty() || self.units[0].is_some())
    }
}

/// A name without `word` at its start or end, and without a unit in brackets.
fn rest(name: &str, word: &str) -> Option<String> {
    let bare = name.split(['(', '[']).next().unwrap_or(name).trim();
    let small = bare.to_lowercase();
    let after = small.strip_prefix(word).map(|rest| rest.trim_start_matches(['_', ' ', '-', '.']));
    let before =
        || small.strip_suffix(word).filter(|_| names::words(bare).last().is_some_and(|last| last == word));
    after.or_else(|| Some(before()?.trim_end_matches(['_', ' ', '-', '.']))).map(str::to_owned)
}
