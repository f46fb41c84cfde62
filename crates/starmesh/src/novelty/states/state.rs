//! One group of unknown stretches.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::Sampler;
use crate::labels::Example;
use crate::labels::excerpt::shorten;
use crate::verdicts::{Reason, Reasons};

pub(super) const MOST_STRETCHES: usize = 1024;
/// The stretches that keep a sample, how many of those a newcomer is compared with, and their bytes in all.
pub(super) const MOST_SAMPLES: usize = 8;
const EXEMPLARS: usize = 3;
pub(super) const MOST_BYTES: usize = 400_000;

/// Unknown stretches that are alike, and await a name: see [`Model::name_state`](crate::Model::name_state).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewState<'a> {
    /// Its number in its model, from 1. No number is used twice.
    pub id: u64,
    /// The rows of its newest 1,024 stretches, oldest first. The last may still be growing.
    pub stretches: &'a [RangeInclusive<u64>],
    /// How many stretches it has had.
    pub count: u64,
    /// How many rows they had.
    pub rows: u64,
    /// The class that its reasons are told against.
    pub nearest: Option<&'a str>,
    reasons: Reasons,
}

impl NewState<'_> {
    /// The few columns that differ most from the nearest class, the strongest first.
    pub fn reasons(&self) -> impl Iterator<Item = Reason> + use<> {
        self.reasons.iter()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It has been seen too briefly to ask about.
    Passing,
    Lasting,
    Dismissed,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) id: u64,
    pub(crate) stretches: Vec<RangeInclusive<u64>>,
    pub(super) count: u64,
    pub(super) rows: u64,
    /// The largest first, each with a row of its stretch.
    pub(crate) samples: Vec<(u64, Example)>,
    /// Those of its largest sample.
    pub(super) reasons: Reasons,
    pub(super) standing: Standing,
    /// Whether a label says what it is. It is kept in case that is taken back.
    pub(super) is_marked: bool,
    /// The row that was flagged as asked.
    pub(crate) question: Option<u64>,
}

impl State {
    pub(super) fn new(id: u64) -> Self {
        let (stretches, count, rows, samples, reasons, is_marked, question) = Default::default();
        Self {
            id,
            stretches,
            count,
            rows,
            samples,
            reasons,
            standing: Standing::Passing,
            is_marked,
            question,
        }
    }

    pub(crate) fn shown<'a>(&'a self, classes: &'a [String]) -> NewState<'a> {
        let Self { id, ref stretches, count, rows, reasons, .. } = *self;
        NewState { id, stretches, count, rows, nearest: reasons.nearest_of(classes), reasons }
    }

    /// Adds rows, which are a stretch of their own unless they meet some that it has.
    pub(super) fn cover(&mut self, rows: RangeInclusive<u64>) {
        let (mut first, mut last) = rows.into_inner();
        let from = self.stretches.partition_point(|own| own.end() + 1 < first);
        let to = self.stretches.partition_point(|own| *own.start() <= last + 1);
        for met in self.stretches.drain(from..to) {
            (first, last) = (first.min(*met.start()), last.max(*met.end()));
            (self.count, self.rows) = (self.count - 1, self.rows - (met.end() + 1 - met.start()));
        }
        self.stretches.insert(from, first..=last);
        (self.count, self.rows) = (self.count + 1, self.rows + (last + 1 - first));
        if self.stretches.len() > MOST_STRETCHES {
            // A sample teaches as its stretch's label, so those stretches stay.
            let is_spare =
                |rows: &RangeInclusive<u64>| !self.samples.iter().any(|(row, _)| rows.contains(row));
            self.stretches.iter().position(is_spare).map(|place| self.stretches.remove(place));
        }
    }

    /// Gives up the end of its latest stretch.
    pub(super) fn end_before(&mut self, row: u64) {
        if let Some(latest) = self.stretches.last_mut().filter(|own| *own.start() < row && row <= *own.end())
        {
            self.rows -= latest.end() + 1 - row;
            *latest = *latest.start()..=row - 1;
        }
    }

    /// Offers a sample of the stretch that has this `row`. Each stretch keeps its largest.
    pub(super) fn keep(&mut self, row: u64, sample: Example, reasons: Reasons) {
        let Some(stretch) = self.stretches.iter().rfind(|rows| rows.contains(&row)) else { return };
        let is_largest = self.samples.first().is_none_or(|(_, largest)| sample.extent() > largest.extent());
        if is_largest || self.reasons == Reasons::default() {
            self.reasons = reasons;
        }
        match self.samples.iter_mut().find(|(row, _)| stretch.contains(row)) {
            Some((_, own)) if own.extent() >= sample.extent() => return,
            Some((_, own)) => *own = sample,
            None => self.samples.push((row, sample)),
        }
        self.samples.sort_by_key(|(_, own)| Reverse(own.extent()));
        self.samples.truncate(MOST_SAMPLES);
        shorten(self.samples.iter_mut().map(|(_, own)| own), MOST_BYTES);
    }

    pub(super) fn absorb(&mut self, twin: Self) {
        twin.stretches.into_iter().for_each(|rows| self.cover(rows));
        twin.samples.into_iter().for_each(|(row, sample)| self.keep(row, sample, twin.reasons));
        self.standing = self.standing.max(twin.standing);
    }

    /// The samples that it is known by.
    pub(super) fn exemplars(&self, sampler: &dyn Sampler) -> impl Iterator<Item = &Example> {
        let count = if sampler.piece() == 1 { MOST_SAMPLES } else { EXEMPLARS };
        self.samples.iter().take(count).map(|(_, sample)| sample)
    }

    /// The state of least worth gives way to a new one.
    pub(super) fn worth(&self) -> impl Ord {
        (!self.is_marked, self.standing != Standing::Passing, self.standing == Standing::Lasting, self.rows)
    }

    fn awaits_row(&self) -> bool {
        self.question.is_none() && self.standing == Standing::Lasting && !self.is_marked
    }

    pub(super) fn awaits_row_like(&self, reasons: &Reasons) -> bool {
        let foremost = |reasons: &Reasons| reasons.iter().next().map(|reason| (reason.column, reason.shift));
        self.awaits_row() && foremost(reasons) == foremost(&self.reasons)
    }

    /// Says whether this row is the one to ask about.
    pub(super) fn ask_about(&mut self, row: u64) -> bool {
        self.awaits_row() && self.question.replace(row).is_none()
    }

    /// A label that only clips a stretch's end is about the state next to it.
    pub(super) fn is_marked_by(&self, label: &RangeInclusive<u64>) -> bool {
        let later = &self.stretches[self.stretches.partition_point(|rows| rows.end() < label.start())..];
        later.iter().take_while(|rows| rows.start() <= label.end()).any(|rows| {
            label.contains(&rows.start().midpoint(*rows.end()))
                || rows.contains(label.start()) && rows.contains(label.end())
        })
    }
}
