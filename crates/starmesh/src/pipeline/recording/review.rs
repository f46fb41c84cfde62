//! When a recording's model is fitted again, and how its caches are made.

use std::sync::{Arc, OnceLock};

use super::passages::{Excerpts, census};
use super::{Call, Recording, Table, studied_rows};
use crate::engine::{Engine, LiveEngine, TrainingSet};
use crate::frames::is_orderless;
use crate::labels::{Example, excerpt};

/// The rows from a change of the marks to the first review. Each later one waits as long again.
const FIRST_REVIEW: u64 = 32;

/// Clocks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// When the marks last changed.
    pub(super) changed: u64,
    /// The live engine has run since a little before this.
    pub(super) anchor: u64,
    /// When the model next considers what it has seen.
    pub(super) review: u64,
}

impl Schedule {
    pub(super) fn starting_at(clock: u64) -> Self {
        Self { changed: clock, anchor: clock, review: clock + FIRST_REVIEW }
    }
}

impl Recording {
    /// Half of a buffer. It bounds a live engine's warm-up and its life, so that the buffer can always replay both.
    pub(super) fn half_buffer(&self) -> u64 {
        studied_rows(self.columns) as u64 / 2
    }

    pub(super) fn marks_changed(&mut self, call: &Call<'_>) {
        // Reviews must still come if the marks never stop changing.
        let review = self.schedule.review.min(self.history.end + FIRST_REVIEW);
        self.schedule = Schedule { review, ..Schedule::starting_at(self.history.end) };
        self.refit(call);
    }

    fn refit(&mut self, call: &Call<'_>) {
        self.marks.settle(call.classes);
        if !call.config.freeze() {
            self.study = self.study.continued_by(&self.history).into();
        }
        (self.fit, self.live, self.schedule.anchor) = (Arc::default(), OnceLock::new(), self.history.end);
    }

    /// `is_unlabelled` says whether the last row was.
    pub(super) fn review(&mut self, call: &mut Call<'_>, is_unlabelled: bool) {
        let now = self.history.end;
        self.schedule.review = now + (now - self.schedule.changed).clamp(FIRST_REVIEW, self.half_buffer());
        if is_unlabelled && !call.config.freeze() && !self.marks.all.is_empty() {
            self.choose_reading(call);
            // A fit costs in proportion to its study and its marks, so this keeps its cost a row constant.
            let marked = self
                .marks
                .examples()
                .map(|mark| mark.rows.len())
                .sum::<usize>()
                .min(studied_rows(self.columns));
            let is_full = self.study.len() == studied_rows(self.columns);
            let patience = if is_full && !self.marks.has_newcomer() { 2 } else { 1 };
            if now - self.study.end >= patience * self.study.len().max(marked / 2) as u64 {
                self.refit(call);
            }
        }
        if self.schedule.review - self.schedule.anchor > self.half_buffer() {
            (self.live, self.schedule.anchor) = (OnceLock::new(), now);
        }
    }

    /// Takes the rows as a table or as a recording, by those since the last range.
    fn choose_reading(&mut self, call: &mut Call<'_>) {
        let ranges = self.marks.all.iter().filter(|mark| mark.example.extent() > 1);
        let from = ranges.filter_map(|mark| mark.end).max().unwrap_or(0);
        let runs = self.history.runs(from).filter(|run| !run.is_empty());
        let unlabelled: Vec<_> = runs.map(|run| self.history.rows(run)).collect();
        if unlabelled.iter().map(|run| run.len as u64).sum::<u64>() < FIRST_REVIEW {
            return;
        }
        let pieces = |example| excerpt::pieces(example).map(|piece| (example.class, piece.inside()));
        let marked: Vec<_> = self.marks.examples().flat_map(pieces).collect();
        let may_be_table = self.background.is_none() && self.medium.sound.is_none();
        if (may_be_table && is_orderless(&unlabelled, &marked, call.classes)) != self.table.is_some() {
            self.table = self.table.is_none().then(|| Table::catch_up(self, call));
            self.refit(call);
        }
    }

    /// There is none without a mark.
    pub(super) fn fit(&self) -> Option<&Arc<Engine>> {
        let make = || {
            let (marks, Self { config, medium, study, .. }) = (&self.marks.all[..self.marks.fitted], self);
            let (census, excerpts) =
                (census(marks, self.background)?, Excerpts::new(marks, study, self.columns));
            let passages = &excerpts.passages(marks, study);
            Some(
                Engine::live(TrainingSet { passages, census: &census, medium, config, progress: &|_| () })
                    .into(),
            )
        };
        self.fit.engine.get_or_init(make).as_ref()
    }

    /// The live engine, which if need be is brought up to now from the buffer.
    pub(super) fn live(&self) -> Option<&LiveEngine> {
        let replay = || {
            let (fit, buffer) = (self.fit()?, &self.history);
            let (mut live, hop) = (LiveEngine::new(fit.clone()), fit.scales().hop as u64);
            self.marks.examples().skip(self.marks.fitted).for_each(|late| _ = introduce(late, &mut live));
            let warm = self.schedule.anchor.saturating_sub((fit.warm_up() as u64).min(self.half_buffer()));
            let mut runs = buffer.runs(warm);
            let first = runs.next()?;
            // Frames keep their phase within a run.
            let start = buffer.start_of(first.start);
            let mut clock = (start + (first.start - start).next_multiple_of(hop)).min(first.end);
            // The ends of marks, with their classes, and then any break that comes at the same clock.
            let ends = self.marks.all.iter().filter_map(|mark| Some((mark.end?, Some(mark.example.class))));
            let mut stops: Vec<_> =
                ends.filter(|&(end, _)| end > clock).chain(runs.map(|run| (run.start, None))).collect();
            stops.sort_by_cached_key(|&(end, _)| end);
            for (end, class) in stops {
                live.pass(buffer.rows(clock..end), None);
                match class {
                    Some(class) => live.pin(class),
                    None => live.interrupt(),
                }
                clock = end;
            }
            live.pass(buffer.rows(clock..buffer.end), None);
            Some(live)
        };
        self.live.get_or_init(replay).as_ref()
    }
}

/// Shows a live engine the start of a mark that came after its fit, and says whether it can answer for its class.
pub(super) fn introduce(mark: &Example, live: &mut LiveEngine) -> bool {
    excerpt::pieces(mark).next().is_some_and(|piece| live.meet(piece.rows, piece.lead, mark.class))
}
