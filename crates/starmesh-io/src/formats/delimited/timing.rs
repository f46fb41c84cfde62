//! The rate and the start that the notes above a table may state.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::DateOrder;
use crate::values::time::{self, Time};
use crate::values::{number, unit};

#[derive(Debug, Default)]
pub(crate) struct StatedTiming {
    pub rate: Option<f64>,
    pub start: Option<Time>,
}

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)+) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));)+
    };
}

patterns! {
    RATE = r"(?i)(?:sampl\w*[ _]?(?:rate|freq\w*)|^\W*(?:(?:measurement|data|scan|frame|log\w*)[ _]?)?(?:rate|fs|frequency))\b(\D{0,12}?)(\d+(?:[.,]\d+)?) ?(khz)?";
    HERTZ = r"(?i)(\d+(?:[.,]\d+)?) ?(k?)hz\b";
    FILTER = r"(?i)pass|cut.?off|notch|bandwidth|filter.*hz|mains|line freq";
    INTERVAL = r"(?i)(?:(?:sampl|epoch|log|scan|record)\w*[ _]?(?:interval|period|length)|^\W*(?:interval|delta.?[xt]|dt))\b(\D*?)(\d[\d:]*(?:[.,]\d+)?) ?([a-zµ]*)";
    START = r"(?i)^\W*(?:\w+[ _])?(?:start|begin)|^\W*(?:date|time|recorded)\b";
    DATE = r"\d{1,4}[-/.](?:\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}";
    TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.:]\d+)?)?(?: ?[AaPp][Mm]\b)?(?:Z\b|[+-]\d\d:?\d\d| UTC)?";
    ORDER = r"(?i)\b(?:(d{1,2}[-/.]m{1,2})|m{1,2}[-/.]d{1,2})[-/.]y{2,4}\b";
}

impl StatedTiming {
    pub(super) fn stated_in<'a>(
        notes: impl Iterator<Item = &'a str> + Clone,
        order: Option<DateOrder>,
    ) -> Self {
        let notes = notes.filter(|note| note.len() < 1000);
        let rate = (notes.clone().find_map(interval).map(f64::recip))
            .or_else(|| notes.clone().find_map(named_rate))
            .or_else(|| only_frequency(notes.clone()))
            .filter(|rate| rate.is_normal());
        Self { rate, start: rate.and_then(|_| start(notes, order)) }
    }
}

fn interval(note: &str) -> Option<f64> {
    let found = INTERVAL.captures(note)?;
    let unit = unit::of_time(&found[3].to_lowercase()).or(unit::of_time_named(&found[1])).unwrap_or(1.0);
    Some(Time::recognise(&found[2], None)?.seconds(unit)).filter(|&seconds| seconds > 0.0)
}

fn named_rate(note: &str) -> Option<f64> {
    let found = RATE.captures(note)?;
    let is_kilo = found.get(3).is_some() || found[1].to_lowercase().contains("khz");
    // Some loggers give the time between samples as their rate.
    let word =
        note[found.get(0)?.end()..].split(|letter: char| !letter.is_alphabetic()).next()?.to_lowercase();
    let value = number::either(&found[2])?;
    Some(match unit::of_time(&word).filter(|_| !note.contains('/')) {
        Some(unit) => (value * unit).recip(),
        None => value * if is_kilo { 1e3 } else { 1.0 },
    })
}

fn only_frequency<'a>(notes: impl Iterator<Item = &'a str>) -> Option<f64> {
    let mut all = notes.filter(|note| !FILTER.is_match(note)).flat_map(|note| HERTZ.captures_iter(note));
    let first = all.next().filter(|first| all.all(|other| other[0] == first[0]))?;
    Some(number::either(&first[1])? * if first[2].is_empty() { 1.0 } else { 1e3 })
}

fn start<'a>(notes: impl Iterator<Item = &'a str> + Clone, order: Option<DateOrder>) -> Option<Time> {
    let starts = || notes.clone().filter(|note| START.is_match(note));
    let find = |pattern: &Regex| starts().find_map(|note| Some(pattern.find(note)?.as_str()));
    let Some(time) = find(&TIME) else {
        let numbers = starts().flat_map(|note| note.split([' ', ',', ';', ':', '=', '\t']));
        return numbers
            .filter_map(|word| Time::recognise(word, None))
            .find(|time| time::unix_unit(time.value).is_some() && time.clock == time::Clock::Number);
    };
    let stated = || {
        notes
            .clone()
            .find_map(|note| ORDER.captures(note))
            .map(|found| if found.get(1).is_some() { DateOrder::DayFirst } else { DateOrder::MonthFirst })
    };
    let order = order
        .or_else(stated)
        .or_else(|| time::only_order(notes.clone().filter_map(|note| Some(DATE.find(note)?.as_str()))));
    let dated = find(&DATE).and_then(|date| Time::recognise(&format!("{date} {time}"), order));
    dated.or_else(|| Time::recognise(time, None))
}
