//! Every label that a model was given. Labels are facts; what the stages know of them is derived.

mod audience;
mod budget;

mod stored;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

pub(crate) use audience::Audience;

use crate::labels::Example;
use crate::regrouping::Places;
use crate::{Error, Result};

/// A longer text is no time, and is not kept.
const LONGEST_TIME: usize = 64;

/// A label that can still be taken back: a row, or a range of rows, and its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label<'a> {
    /// Its number in its model, from 1. No number is used twice.
    pub id: u64,
    /// Its model's key, if it is listed by a fleet.
    pub key: Option<&'a str>,
    /// Its first row.
    pub first: u64,
    /// Its last row.
    pub last: u64,
    /// Its class.
    pub class: &'a str,
    /// Whether it was given as a range, however short.
    pub is_range: bool,
    /// Whether the rows around it and the other labels say that it is a slip. The default method then weighs it less.
    pub is_doubted: bool,
    /// The time of its first row, if it was [stamped](crate::Model::stamp_labels).
    pub first_time: Option<&'a str>,
    /// The time of its last row, likewise.
    pub last_time: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) id: u64,
    pub(crate) first: u64,
    pub(crate) last: u64,
    pub(crate) is_range: bool,
    pub(crate) times: [Option<Box<str>>; 2],
    /// It has no points while its range is open or its window fills, nor if its row made none.
    pub(crate) example: Example,
    pub(crate) audience: Audience,
}

/// Past its [`budget`], labels are folded: the learner keeps what they taught, and the ledger forgets them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// By id.
    entries: VecDeque<Entry>,
    latest_id: u64,
    /// Every label before this one has been offered its times.
    unstamped_from: u64,
    /// Of all the entries' points.
    bytes: usize,
    /// The newest label that has been folded.
    folded_through: u64,
    /// The classes that have labels which are not listed, in order.
    folded: Vec<usize>,
}

impl Ledger {
    pub(crate) fn ids(&self) -> impl Iterator<Item = u64> {
        self.entries.iter().map(|entry| entry.id)
    }

    /// For a model whose labels so far are known only to its learner.
    pub(crate) fn with_folded(classes: usize) -> Self {
        Self { folded: (0..classes).collect(), ..Self::default() }
    }

    pub(crate) fn labels<'a>(
        &'a self,
        classes: &'a [String],
        doubts: impl Fn(&Example) -> bool,
    ) -> impl DoubleEndedIterator<Item = Label<'a>> {
        self.entries.iter().map(move |entry| Label {
            id: entry.id,
            key: None,
            first: entry.first,
            last: entry.last,
            class: &classes[entry.example.class],
            is_range: entry.is_range,
            is_doubted: !entry.example.is_empty() && doubts(&entry.example),
            first_time: entry.times[0].as_deref(),
            last_time: entry.times[1].as_deref(),
        })
    }

    /// Records a label whose points are still to come, and gives its id.
    pub(crate) fn open(&mut self, rows: RangeInclusive<u64>, class: usize, is_range: bool) -> u64 {
        self.latest_id += 1;
        let (id, (first, last)) = (self.latest_id, rows.into_inner());
        let (example, audience) = (Example::empty(class), Audience::EVERY_KEY);
        if self.entries.capacity() == 0 {
            // Most keys of a large fleet have a label or two.
            self.entries.reserve_exact(2);
        }
        self.entries.push_back(Entry { id, first, last, is_range, times: [None, None], example, audience });
        self.keep_to_budget(id);
        id
    }

    /// Moves the end of a range that is still being marked.
    pub(crate) fn extend(&mut self, id: u64, last: u64) {
        if let Some(entry) = self.get_mut(id) {
            (entry.last, entry.times[1]) = (last, None);
            self.unstamped_from = self.unstamped_from.min(id);
        }
    }

    /// Records the points of a label.
    pub(crate) fn fill(&mut self, id: u64, example: Example) {
        let Some(entry) = self.get_mut(id) else { return };
        let bytes = example.bytes();
        let before = std::mem::replace(&mut entry.example, example).bytes();
        self.bytes = self.bytes + bytes - before;
        self.keep_to_budget(id);
    }

    pub(crate) fn get_mut(&mut self, id: u64) -> Option<&mut Entry> {
        self.place_of(id).map(|place| &mut self.entries[place])
    }

    pub(crate) fn overlapping(&self, rows: &RangeInclusive<u64>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.first <= *rows.end() && *rows.start() <= entry.last)
    }

    /// What is left of these rows without the labels that clip their ends. None may cover their middle.
    pub(crate) fn unlabelled_part(&self, rows: &RangeInclusive<u64>) -> RangeInclusive<u64> {
        let (middle, (mut first, mut last)) = (rows.start().midpoint(*rows.end()), rows.clone().into_inner());
        for entry in self.overlapping(rows) {
            if entry.last < middle {
                first = first.max(entry.last + 1);
            } else if middle < entry.first {
                last = last.min(entry.first - 1);
            }
        }
        first..=last
    }

    pub(crate) fn examples(&self) -> Vec<Example> {
        self.entries.iter().map(|entry| entry.example.clone()).collect()
    }

    /// The rows of each label.
    pub(crate) fn rows(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        self.entries.iter().map(|entry| entry.first..=entry.last)
    }

    /// The rows of each range, in order.
    pub(crate) fn ranges(&self) -> Vec<RangeInclusive<u64>> {
        let ranges = self.entries.iter().filter(|entry| entry.is_range);
        let mut ranges: Vec<_> = ranges.map(|entry| entry.first..=entry.last).collect();
        ranges.sort_by_cached_key(|rows| *rows.start());
        ranges
    }

    /// Takes a label out.
    pub(crate) fn take(&mut self, id: u64) -> Result<Entry> {
        let is_folded = (1..=self.folded_through).contains(&id);
        let missing = if is_folded { Error::FoldedLabel { id } } else { Error::UnknownLabel { id } };
        let entry = self.place_of(id).and_then(|place| self.entries.remove(place)).ok_or(missing)?;
        self.bytes -= entry.example.bytes();
        Ok(entry)
    }

    /// Whether the learner may know a label of this class.
    pub(crate) fn has_class(&self, class: usize) -> bool {
        self.folded.binary_search(&class).is_ok()
            || self.entries.iter().any(|entry| entry.example.class == class)
    }

    /// Returns how many labelled rows went with the removed classes.
    pub(crate) fn regroup(&mut self, places: &Places) -> u64 {
        let mut rows = 0;
        self.entries.retain_mut(|entry| {
            let place = places[entry.example.class];
            match place {
                Some(place) => entry.example.class = place,
                None => (rows, self.bytes) = (rows + entry.rows(), self.bytes - entry.example.bytes()),
            }
            place.is_some()
        });
        self.folded = self.folded.iter().filter_map(|&class| places[class]).collect();
        self.folded.sort_unstable();
        self.folded.dedup();
        rows
    }

    pub(crate) fn stamp(&mut self, mut time_of: impl FnMut(u64) -> Option<String>) {
        let from = self.entries.partition_point(|entry| entry.id < self.unstamped_from);
        for entry in self.entries.range_mut(from..) {
            for (time, row) in entry.times.iter_mut().zip([entry.first, entry.last]) {
                if time.is_none() {
                    *time = time_of(row).filter(|text| text.len() <= LONGEST_TIME).map(Into::into);
                }
            }
        }
        self.unstamped_from = self.latest_id + 1;
    }

    fn place_of(&self, id: u64) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }
}

impl Entry {
    pub(crate) fn rows(&self) -> u64 {
        self.last - self.first + 1
    }

    /// Keeps the times of the ends that it shares with a label that it replaces.
    pub(crate) fn take_times_from(&mut self, old: &Self) {
        for (end, is_shared) in [self.first == old.first, self.last == old.last].into_iter().enumerate() {
            if is_shared {
                self.times[end].clone_from(&old.times[end]);
            }
        }
    }
}
