//! The pipeline of `window=auto`.
//!
//! Its state is facts only: the marks, the last rows, and a copy of the rows that it last studied. The fit
//! and the live engine are caches, made from those when first needed, so a restored model equals an unbroken one.

mod asking;

mod marks;
mod passages;
mod review;
mod stored;
mod table;

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use asking::Asker;
use marks::{Kept, Marks, Urgency};
use passages::Excerpts;
use review::Schedule;
use table::Table;

use super::buffer::RowBuffer;
use super::{Call, Pipeline, Tag};
use crate::engine::{Choice, Engine, LiveEngine};
use crate::labels::excerpt::{self, Excerpt};
use crate::labels::{Example, Passage};
use crate::matrix::evenly;
use crate::novelty::likeness::Summary;
use crate::regrouping::Places;
use crate::rows::Rows;
use crate::rows::medium::Medium;
use crate::snapshot::Sections;
use crate::verdicts::Verdicts;
use crate::{Config, Error, Result, SnapshotError, Warning};

/// The values in a buffer, unless that makes fewer rows than this.
const BUFFER_VALUES: usize = 1 << 17;
const FEWEST_BUFFER_ROWS: usize = 1024;
/// An open range with fewer rows is not yet shared with other streams.
const SHORTEST_SHARED: u64 = 16;
/// The rows kept before a mark that starts where the last ended, and so can be joined to it.
const SEAM: usize = 16;
/// An unknown stretch is read in pieces, of which a typical mark has so many.
const PIECES_A_MARK: usize = 6;
/// So many marks of a class show what it is like, beside which unknown stretches are compared.
const SUMMED_MARKS: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Recording {
    /// For the fit, which is made when it is first needed.
    config: Arc<Config>,
    medium: Medium,
    background: Option<usize>,
    columns: usize,
    marks: Marks,
    open: Option<(Tag, Excerpt)>,
    history: RowBuffer,
    /// The clock of the stream's row 0.
    origin: u64,
    /// The rows that the fit learns from.
    study: Arc<RowBuffer>,
    schedule: Schedule,
    asker: Asker,
    /// It answers instead, while the rows show no order.
    table: Option<Table>,
    fit: Arc<Fit>,
    live: OnceLock<Option<LiveEngine>>,
}

/// What is made from the marks and the study, once it is needed.
#[derive(Debug, Default)]
struct Fit {
    engine: OnceLock<Option<Arc<Engine>>>,
    /// Of each class's frames.
    summaries: OnceLock<Vec<Summary>>,
}

fn studied_rows(columns: usize) -> usize {
    (BUFFER_VALUES / columns).max(FEWEST_BUFFER_ROWS)
}

fn kept_rows(config: &Config, columns: usize) -> usize {
    studied_rows(columns).max(config.recent().unwrap_or(0))
}

pub(super) fn memory_bound(config: &Config, columns: usize, classes: usize) -> f64 {
    /// The trees and the other sources, and the history of the contexts.
    const FIT_BYTES: f64 = 8e6;
    let row = 8.0 * (columns as f64 + 1.0);
    let buffers = 2.5 * row * (kept_rows(config, columns) + studied_rows(columns)) as f64;
    // Each class keeps a shortened mark whatever the budget, and a third of them may wait whole for the next fit.
    let mark = |class: usize| row * excerpt::most_rows(columns, class) as f64;
    let kept = |class: usize| row * excerpt::FEWEST_ROWS as f64 + mark(class) / 3.0;
    let marks = 1.25 * marks::MOST_BYTES as f64 + (0..classes).map(kept).sum::<f64>() + 34.0 * mark(0);
    buffers
        + marks
        + FIT_BYTES
        + 5e3 * classes as f64
        + super::windowed::memory_bound(config, columns, classes)
}

impl Recording {
    pub(super) fn new(config: &Config, columns: usize) -> Self {
        Self {
            config: config.clone().into(),
            medium: Medium::default(),
            background: None,
            columns,
            marks: Marks::default(),
            open: None,
            history: RowBuffer::new(columns, kept_rows(config, columns), 0),
            origin: 0,
            study: RowBuffer::new(columns, studied_rows(columns), 0).into(),
            schedule: Schedule::starting_at(0),
            asker: Asker::default(),
            table: None,
            fit: Arc::default(),
            live: OnceLock::new(),
        }
    }

    /// Moves past rows, and answers for them if there is an `out`.
    fn pass(&mut self, mut rows: Rows<'_>, call: &mut Call<'_>, mut out: Option<&mut Verdicts>) {
        while rows.len > 0 {
            let part = rows.slice(0..rows.len.min((self.schedule.review - self.history.end) as usize));
            let row = self.history.end - self.origin;
            if let Some(table) = &mut self.table {
                table.observe(part, row, call, out.as_deref_mut());
            } else if let Some(out) = out.as_deref_mut() {
                self.live();
                match self.live.get_mut() {
                    Some(Some(live)) => live.pass(part, Some((out, call.classes))),
                    _ => (0..part.len).for_each(|_| out.push_none()),
                }
                self.asker.consider(call.config, row, part.len, self.window(), out);
            } else if let Some(Some(live)) = self.live.get_mut() {
                live.pass(part, None);
            }
            self.history.push(part);
            self.asker.forget_before(self.history.first - self.origin);
            if self.history.end == self.schedule.review {
                self.review(call, out.is_some());
            }
            rows = rows.slice(part.len..rows.len);
        }
    }

    /// The window of the fit, if that has been made.
    fn window(&self) -> usize {
        self.fit.engine.get().and_then(Option::as_ref).map_or(1, |fit| fit.window())
    }

    /// An excerpt that starts at a kept clock. A table's rows owe nothing to those before them.
    fn excerpt_from(&self, clock: u64) -> Excerpt {
        let before = self.history.before(clock);
        let follows_mark = self.marks.all.last().is_some_and(|mark| mark.end == Some(clock));
        let lead = if self.table.is_some() {
            0
        } else if follows_mark {
            SEAM
        } else {
            before.len
        };
        Excerpt::new(clock - self.origin, before.slice(before.len.saturating_sub(lead)..before.len))
    }

    /// The mark that some kept rows would make.
    fn example_of(&self, clocks: Range<u64>, class: usize) -> Example {
        let mut excerpt = self.excerpt_from(clocks.start);
        excerpt.extend(self.history.rows(clocks));
        excerpt.example(class, self.columns)
    }

    /// Learns a mark. If it is not `urgent`, the fit may wait for more of them.
    fn add(&mut self, mark: Kept, is_urgent: bool, call: &mut Call<'_>) {
        if let Some(table) = &mut self.table {
            table.learn(&mark.example, call);
        }
        let (class, ends_now) = (mark.example.class, mark.end == Some(self.history.end));
        let is_due = is_urgent
            || match self.marks.urgency(class) {
                Urgency::Now => true,
                Urgency::Later => false,
                Urgency::UnlessServed => !self.stand_in_for(&mark.example),
            };
        self.marks.all.push(mark);
        if is_due {
            self.marks_changed(call);
        } else if let Some(Some(live)) = self.live.get_mut().filter(|_| ends_now) {
            live.pin(class);
        }
    }

    /// Tries to answer for a mark's new class without another fit.
    fn stand_in_for(&mut self, mark: &Example) -> bool {
        // No stand-in can tell a new class from an unknown state.
        if self.table.is_some() || self.config.unknown().is_some() {
            return self.table.is_some();
        }
        self.live();
        self.live.get_mut().into_iter().flatten().any(|live| review::introduce(mark, live))
    }
}

impl Pipeline for Recording {
    fn columns(&self) -> usize {
        self.columns
    }

    fn point_width(&self) -> usize {
        self.columns
    }

    fn point_span(&self) -> usize {
        1
    }

    fn choice(&self) -> Option<Choice> {
        if self.table.is_some() { Some(Choice::Table) } else { self.fit().map(|fit| fit.choice()) }
    }

    fn describe_input(&mut self, call: &Call<'_>) {
        if (&self.medium, self.background) != (call.medium, call.background) {
            (self.medium, self.background) = (call.medium.clone(), call.background);
            (self.fit, self.live) = Default::default();
        }
    }

    fn observe(&mut self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts) {
        self.close_range(false, call);
        self.pass(rows, call, Some(out));
    }

    fn observe_labelled(&mut self, row: Rows<'_>, tag: Tag, call: &mut Call<'_>) {
        self.observe_marked(row, tag, call);
        self.close_range(false, call);
    }

    fn observe_marked(&mut self, rows: Rows<'_>, tag: Tag, call: &mut Call<'_>) {
        if self.open_range() != Some(tag) {
            self.close_range(false, call);
            self.open = Some((tag, self.excerpt_from(self.history.end)));
        }
        self.open.iter_mut().for_each(|(_, excerpt)| excerpt.extend(rows));
        self.pass(rows, call, None);
    }

    fn predict(&self, rows: Rows<'_>, call: &mut Call<'_>, out: &mut Verdicts) {
        if self.open.is_some() {
            let mut closed = self.clone();
            closed.close_range(false, call);
            closed.predict(rows, call, out);
        } else if let Some(table) = &self.table {
            table.predict(rows, call, out);
        } else if let Some(live) = self.live() {
            live.clone().pass(rows, Some((out, call.classes)));
            self.asker.clone().consider(call.config, call.row, rows.len, self.window(), out);
        } else {
            (0..rows.len).for_each(|_| out.push_none());
        }
    }

    fn open_range(&self) -> Option<Tag> {
        self.open.as_ref().map(|(tag, _)| *tag)
    }

    fn close_range(&mut self, if_ready: bool, call: &mut Call<'_>) {
        let is_due = |(_, excerpt): &mut (Tag, Excerpt)| !if_ready || excerpt.seen() >= SHORTEST_SHARED;
        if let Some((tag, excerpt)) = self.open.take_if(is_due) {
            let example = excerpt.example(tag.class, self.columns);
            self.add(Kept { example: example.clone(), end: Some(self.history.end) }, false, call);
            (call.learned)(tag.id, example, None);
        }
    }

    fn check_kept(&self, rows: &RangeInclusive<u64>, _is_range: bool) -> Result<()> {
        let (row, oldest) = (*rows.start(), self.oldest_kept());
        if oldest.is_some_and(|oldest| oldest <= row) {
            Ok(())
        } else {
            Err(Error::ForgottenRow { row, oldest })
        }
    }

    fn teach(&mut self, rows: RangeInclusive<u64>, _is_range: bool, tag: Tag, call: &mut Call<'_>) {
        let clocks = rows.start() + self.origin..rows.end() + self.origin + 1;
        let example = self.example_of(clocks.clone(), tag.class);
        self.add(Kept { example: example.clone(), end: Some(clocks.end) }, true, call);
        self.asker.settle(&rows);
        (call.learned)(tag.id, example, None);
    }

    fn learn(&mut self, example: &Example, call: &mut Call<'_>) {
        self.add(Kept { example: example.clone(), end: None }, false, call);
    }

    fn learn_now(&mut self, example: &Example, call: &mut Call<'_>) {
        self.add(Kept { example: example.clone(), end: None }, true, call);
        self.table.iter_mut().for_each(|table| table.0.judge_anew(&[], call));
    }

    fn unlearn(&mut self, example: &Example, call: &mut Call<'_>) {
        self.table.iter_mut().for_each(|table| table.unlearn(example, call));
        self.marks.remove(example);
        self.marks_changed(call);
    }

    fn abandon(&mut self, id: u64) {
        self.open.take_if(|(tag, _)| tag.id == id);
    }

    fn regroup(&mut self, places: &Places, call: &mut Call<'_>) {
        self.table.iter_mut().for_each(|table| table.0.regroup(places, call));
        self.open = self.open.take().and_then(|(tag, excerpt)| Some((tag.regrouped(places)?, excerpt)));
        self.marks.regroup(places);
        self.marks_changed(call);
    }

    fn interrupt(&mut self, call: &mut Call<'_>) {
        self.close_range(false, call);
        self.history.interrupt();
        self.table.iter_mut().for_each(|table| table.0.interrupt(call));
        self.live.get_mut().into_iter().flatten().for_each(LiveEngine::interrupt);
    }

    fn restart(&mut self, call: &mut Call<'_>) {
        self.interrupt(call);
        self.table.iter_mut().for_each(|table| table.0.restart(call));
        self.origin = self.history.end;
        self.history = RowBuffer::new(self.columns, kept_rows(call.config, self.columns), self.origin);
        (self.schedule, self.asker, self.live) =
            (Schedule::starting_at(self.origin), Asker::default(), OnceLock::new());
    }

    fn judge_anew(&mut self, _examples: &[Example], call: &mut Call<'_>) {
        self.config = call.config.clone().into();
        if let Some(table) = &mut self.table {
            let examples = Vec::from_iter(self.marks.examples().map(|mark| table.points_of(mark)));
            table.0.judge_anew(&examples, call);
        }
        self.marks_changed(call);
    }

    fn piece(&self) -> usize {
        let fit = self.table.is_none().then(|| self.fit()).flatten();
        fit.map_or(1, |fit| (fit.scales().typical / PIECES_A_MARK).clamp(2, self.half_buffer() as usize))
    }

    fn sample(&self, rows: RangeInclusive<u64>) -> Option<Example> {
        let clocks = (rows.start() + self.origin).max(self.history.first)..rows.end() + self.origin + 1;
        (clocks.start < clocks.end).then(|| self.example_of(clocks, 0))
    }

    fn is_sample(&self, sample: &Example) -> bool {
        excerpt::is_mark(sample, self.columns)
    }

    fn summary(&self, sample: &Example, config: &Config) -> Option<Summary> {
        match &self.table {
            Some(table) => table.0.summary(&table.points_of(sample), config),
            None => Some(self.fit()?.summary(excerpt::pieces(sample).map(|piece| (piece.rows, piece.lead)))),
        }
    }

    fn class_summaries(&self, config: &Config) -> &[Summary] {
        let make = || {
            let mut marks = Vec::from_iter(self.marks.examples().take(self.marks.fitted));
            marks.sort_by_cached_key(|mark| mark.class);
            let summary = |own: &[&Example]| {
                evenly(own.len(), SUMMED_MARKS).filter_map(|at| self.summary(own[at], config)).sum()
            };
            marks.chunk_by(|a, b| a.class == b.class).map(summary).collect()
        };
        match &self.table {
            Some(table) => table.0.class_summaries(config),
            None => self.fit.summaries.get_or_init(make),
        }
    }

    fn readings(&self) -> Option<u64> {
        (self.history.len() > 0).then(|| self.history.end - self.origin)
    }

    fn show_passages(&self, visit: &mut dyn FnMut(&Passage<'_>)) {
        let excerpts = Excerpts::new(&self.marks.all, &self.study, self.columns);
        excerpts.passages(&self.marks.all, &self.study).iter().for_each(visit);
    }

    fn oldest_kept(&self) -> Option<u64> {
        (self.history.len() > 0).then(|| self.history.first - self.origin)
    }

    fn asked(&self) -> Vec<u64> {
        let mut asked =
            self.table.as_ref().map_or_else(|| self.asker.waiting.clone().into(), |table| table.0.asked());
        asked.retain(|&row| row + self.origin >= self.history.first);
        asked
    }

    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }

    fn save(&self, sections: &mut Sections) {
        self.store(sections);
    }

    fn restore(&mut self, sections: &mut Sections, call: &Call<'_>) -> Result<(), SnapshotError> {
        self.load(sections, call)
    }
}
