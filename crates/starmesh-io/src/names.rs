//! Finding columns by what users call them.

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};

use crate::message::{listed, quoted};
use crate::{Error, Result};

pub(crate) const DEFAULT_LABEL: &str = "label";
/// The column that holds a key taken from a file's name.
pub(crate) const KEY_FROM_NAME: &str = "key";
/// What a column of file names tends to be called.
pub(crate) const FILE_NAMES: [&str; 5] = ["file", "filename", "file_name", "path", "image"];
/// Those that every file of events has.
pub(crate) const EVENT_COLUMNS: &str = "key,start,end,class,confidence,start_row,end_row";

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// `str::trim`, which is quick where there is nothing to take off.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

pub(crate) fn same(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        trimmed(a).eq_ignore_ascii_case(trimmed(b))
    } else {
        folded(a) == folded(b)
    }
}

/// The words of a name in small letters: `sampleTime (ms)` has three.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether one of a name's [`words`] is in `list`, which has spaces between its own.
pub(crate) fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| list.contains(word) && list.split_whitespace().any(|other| other == word))
}

/// An index of a header. An exact match wins over one that differs in letter case.
#[derive(Debug)]
pub(crate) struct Names {
    /// The names end to end, and where each starts and the last ends.
    text: String,
    bounds: Vec<usize>,
    /// Most users of an index want a column or two, for which a search is cheaper than the maps.
    searches: Cell<usize>,
    exact: OnceCell<HashMap<String, usize>>,
    loose: OnceCell<HashMap<String, usize>>,
}

impl Names {
    const MOST_SEARCHES: usize = 8;

    pub(crate) fn new(names: &[String]) -> Self {
        let mut bounds = vec![0];
        names.iter().for_each(|name| bounds.push(bounds[bounds.len() - 1] + name.len()));
        Self {
            text: names.concat(),
            bounds,
            searches: 0.into(),
            exact: OnceCell::new(),
            loose: OnceCell::new(),
        }
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.bounds.windows(2).map(|ends| &self.text[ends[0]..ends[1]])
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        if self.searches.get() < Self::MOST_SEARCHES {
            self.searches.update(|count| count + 1);
            return self
                .all()
                .position(|own| own == name)
                .or_else(|| self.all().position(|own| same(own, name)));
        }
        let map =
            |key: fn(&str) -> String| self.all().enumerate().rev().map(|(at, own)| (key(own), at)).collect();
        let exact = self.exact.get_or_init(|| map(str::to_owned)).get(name);
        exact.or_else(|| self.loose.get_or_init(|| map(folded)).get(&folded(name))).copied()
    }

    /// The column that the user gave to `flag`, by name or by number.
    pub(crate) fn require(&self, given: &str, flag: &'static str) -> Result<usize> {
        self.find(given).or_else(|| self.by_number(given)).ok_or_else(|| {
            Error::usage(flag).adding(format!(
                ": there is no column {}; give a number from 1 to {}, or one of {}",
                quoted(given),
                self.all().len(),
                listed(self.all())
            ))
        })
    }

    /// Which columns the user gave to `flag`, where `2-5` is a range of numbers.
    pub(crate) fn select(&self, given: &[String], flag: &'static str) -> Result<Vec<bool>> {
        let mut chosen = vec![false; self.all().len()];
        for item in given {
            let range = item.split_once('-').and_then(|(a, b)| self.by_number(a).zip(self.by_number(b)));
            match range {
                Some((first, last)) if first <= last && self.find(item).is_none() => {
                    chosen[first..=last].fill(true)
                }
                _ => chosen[self.require(item, flag)?] = true,
            }
        }
        Ok(chosen)
    }

    fn by_number(&self, text: &str) -> Option<usize> {
        text.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < self.all().len())
    }
}

/// Gives each column a name of its own: an unnamed first one is pandas' index, and a repeat gets its number.
pub(crate) fn make_distinct(names: &mut [String]) {
    let mut taken = HashSet::new();
    for (index, name) in names.iter_mut().enumerate() {
        *name = match name.trim() {
            "" if index == 0 => "index".to_owned(),
            "" => format!("column_{}", index + 1),
            name => name.to_owned(),
        };
        while !taken.insert(name.clone()) {
            *name = format!("{name}_{}", index + 1);
        }
    }
}

/// Whether a column of this name holds times: `timestamp`, `Time (s)`, `time_ms`.
pub(crate) fn is_time(name: &str) -> bool {
    const UNITS: [&str; 10] = ["s", "sec", "secs", "seconds", "ms", "us", "ns", "utc", "stamp", "time"];
    let name = folded(name);
    let mut words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.next().is_some_and(|word| ["time", "timestamp", "datetime", "date"].contains(&word))
        && words.all(|word| UNITS.contains(&word))
}

/// Whether a column of this name numbers frames: `frame` or `FrameIndex`, and not `frame_len`.
pub(crate) fn is_frame(name: &str) -> bool {
    const ENDS: [&str; 9] = ["", "s", "no", "nr", "num", "number", "id", "idx", "index"];
    let name = words(name).concat();
    name == "fnum" || name.strip_prefix("frame").is_some_and(|end| ENDS.contains(&end))
}

/// Whether a column of this name is for words, and so is empty in most rows.
pub(crate) fn is_remark(name: &str) -> bool {
    const WORDS: [&str; 10] = [
        "note",
        "comment",
        "remark",
        "event",
        "annotation",
        "message",
        "description",
        "text",
        "mark",
        "marker",
    ];
    words(name).last().is_some_and(|word| WORDS.contains(&word.trim_end_matches('s')))
}

/// Whether a column of this name says which row it is, or its true class, rather than measuring it.
pub fn is_bookkeeping(name: &str) -> bool {
    let stem = ["ID", "Id"].iter().find_map(|id| name.trim().strip_suffix(id));
    let is_camel_case_id = stem.is_some_and(|stem| stem.ends_with(char::is_lowercase));
    let name = folded(name);
    ["id", "index", "idx", "row", "truth", "unnamed: 0", "__index_level_0__"].contains(&name.as_str())
        || name.starts_with("unnamed: 0.")
        || is_camel_case_id
        || ["_id", " id", "-id", "identifier"].iter().any(|end| name.ends_with(end))
        || is_time(&name)
}
