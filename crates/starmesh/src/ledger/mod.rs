//! Every label that a model was given. Labels are facts; what the stages know of them is derived.

mod audience;
mod lesson;
mod stored;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

pub(crate) use audience::Audience;
pub(crate) use lesson::Lesson;

use crate::limits::{LEDGER_LABELS, LEDGER_RANGE_BYTES, LEDGER_ROW_BYTES};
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
    pub(crate) lesson: Lesson,
    pub(crate) audience: Audience,
}

/// How much of its budget one kind of label takes.
#[derive(Clone, Copy, Debug, Default)]
struct Load {
    labels: usize,
    bytes: usize,
    /// The newest label of this kind that has been folded.
    folded_through: u64,
}

/// Single rows and ranges each have a budget, past which the oldest of that kind are folded: the
/// learner keeps what they taught, and the ledger forgets them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// By id.
    entries: VecDeque<Entry>,
    latest_id: u64,
    /// Every label before this one has been offered its times.
    unstamped_from: u64,
    /// Of single rows, and of ranges.
    loads: [Load; 2],
    /// The classes that have labels which are not listed, in order.
    folded: Vec<usize>,
}

impl Ledger {
    /// For a model whose labels so far are known only to its learner.
    pub(crate) fn with_folded(classes: usize) -> Self {
        Self { folded: (0..classes).collect(), ..Self::default() }
    }

    pub(crate) fn labels<'a>(
        &'a self,
        classes: &'a [String],
        doubts: impl Fn(&Lesson) -> bool,
    ) -> impl DoubleEndedIterator<Item = Label<'a>> {
        self.entries.iter().map(move |entry| Label {
            id: entry.id,
            key: None,
            first: entry.first,
            last: entry.last,
            class: &classes[entry.lesson.class],
            is_range: entry.is_range,
            is_doubted: !entry.lesson.is_empty() && doubts(&entry.lesson),
            first_time: entry.times[0].as_deref(),
            last_time: entry.times[1].as_deref(),
        })
    }

    /// Records a label whose points are still to come, and gives its id.
    pub(crate) fn open(&mut self, rows: RangeInclusive<u64>, class: usize, is_range: bool) -> u64 {
        self.latest_id += 1;
        let (id, (first, last)) = (self.latest_id, rows.into_inner());
        let (lesson, audience) = (Lesson::empty(class), Audience::EVERY_KEY);
        if self.entries.capacity() == 0 {
            // Most keys of a large fleet have a label or two.
            self.entries.reserve_exact(2);
        }
        self.entries.push_back(Entry { id, first, last, is_range, times: [None, None], lesson, audience });
        self.loads[usize::from(is_range)].labels += 1;
        self.fold_excess(is_range);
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
    pub(crate) fn fill(&mut self, id: u64, lesson: Lesson) {
        let Some(entry) = self.get_mut(id) else { return };
        let (is_range, bytes) = (entry.is_range, lesson.bytes());
        let before = std::mem::replace(&mut entry.lesson, lesson).bytes();
        let load = &mut self.loads[usize::from(is_range)];
        load.bytes = load.bytes + bytes - before;
        self.fold_excess(is_range);
    }

    pub(crate) fn get_mut(&mut self, id: u64) -> Option<&mut Entry> {
        self.place_of(id).map(|place| &mut self.entries[place])
    }

    pub(crate) fn overlapping(&self, rows: &RangeInclusive<u64>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.first <= *rows.end() && *rows.start() <= entry.last)
    }

    /// Takes a label out.
    pub(crate) fn take(&mut self, id: u64) -> Result<Entry> {
        let is_folded = id > 0 && self.loads.iter().any(|load| id <= load.folded_through);
        let missing = if is_folded { Error::FoldedLabel { id } } else { Error::UnknownLabel { id } };
        self.place_of(id).and_then(|place| self.remove_at(place)).ok_or(missing)
    }

    /// Whether the learner may know a label of this class.
    pub(crate) fn has_class(&self, class: usize) -> bool {
        self.folded.binary_search(&class).is_ok()
            || self.entries.iter().any(|entry| entry.lesson.class == class)
    }

    /// Returns how many labelled rows went with the removed classes.
    pub(crate) fn regroup(&mut self, places: &Places) -> u64 {
        let mut rows = 0;
        for place in (0..self.entries.len()).rev() {
            let class = &mut self.entries[place].lesson.class;
            match places[*class] {
                Some(new) => *class = new,
                None => rows += self.remove_at(place).map_or(0, |entry| entry.rows()),
            }
        }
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

    fn remove_at(&mut self, place: usize) -> Option<Entry> {
        let entry = self.entries.remove(place)?;
        let load = &mut self.loads[usize::from(entry.is_range)];
        (load.labels, load.bytes) = (load.labels - 1, load.bytes - entry.lesson.bytes());
        Some(entry)
    }

    /// The newest label of a kind stays, however wide its points are.
    fn fold_excess(&mut self, is_range: bool) {
        let (kind, budget) =
            (usize::from(is_range), if is_range { LEDGER_RANGE_BYTES } else { LEDGER_ROW_BYTES });
        while self.loads[kind].labels > if self.loads[kind].bytes > budget { 1 } else { LEDGER_LABELS } {
            let oldest = self.entries.iter().position(|entry| entry.is_range == is_range);
            let Some(entry) = oldest.and_then(|place| self.remove_at(place)) else { return };
            self.loads[kind].folded_through = entry.id;
            if let Err(place) = self.folded.binary_search(&entry.lesson.class) {
                self.folded.insert(place, entry.lesson.class);
            }
        }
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
