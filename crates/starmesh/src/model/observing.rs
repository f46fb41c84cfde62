//! The path of rows through a model's stages.

use super::Model;
use crate::answer::Run;
use crate::frames::window::Features;
use crate::labels::check_unreserved;
use crate::novelty::states::States;
use crate::pipeline::{self, Call, Tag};
use crate::rows::Rows;
use crate::rows::missing::{BRIDGED, Spell, readings, spells};
use crate::verdicts::{Stretches, Verdicts};
use crate::{Answer, Answers, Error, Result, Value};

/// What a batch's labels mean.
#[derive(Clone, Copy)]
pub(crate) enum Labelling {
    /// Each describes its own row.
    Rows,
    /// Consecutive rows with one label are a marked range.
    Ranges,
}

impl Model {
    /// Answers for the next row, and learns from it.
    pub fn observe<T: Value>(&mut self, row: &[T], label: Option<&str>) -> Result<Answer<'_>> {
        self.observe_one(Rows::new(row, row.len())?, label)
    }

    /// [`observe`](Self::observe) for many rows: faster, with the same results.
    ///
    /// `values` has the rows one after the other, each `width` long. `labels` has one entry a row, or
    /// is empty if none is labelled. The batch is taken whole or not at all.
    pub fn observe_many<T: Value>(
        &mut self,
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Answers> {
        self.observe_batch(Rows::new(values, width)?, labels, Labelling::Rows)
    }

    /// [`observe_many`](Self::observe_many) for labels that come from marked ranges: consecutive rows
    /// with one label are one range, which may run on into the next call.
    ///
    /// When a range ends, the model learns from up to 16 points spread through it, so a long range
    /// does not outvote a short one. Only windows that lie inside the range are used; if none does,
    /// the window at its last row is.
    pub fn observe_ranges<T: Value>(
        &mut self,
        values: &[T],
        width: usize,
        labels: &[Option<&str>],
    ) -> Result<Answers> {
        self.observe_batch(Rows::new(values, width)?, labels, Labelling::Ranges)
    }

    /// Answers as if this were the next row, and changes nothing.
    pub fn predict<T: Value>(&self, row: &[T]) -> Result<Answer<'_>> {
        let verdicts = self.predict_rows(Rows::new(row, row.len())?)?;
        let (verdict, scores) = verdicts.get(0);
        Ok(Answer::new(self.rows, verdict, scores.to_vec().into(), self.classes(), self.config.unknown()))
    }

    /// [`predict`](Self::predict) for many rows. They pass through a copy of the window, if there is
    /// one, but nothing is learned from them.
    pub fn predict_many<T: Value>(&self, values: &[T], width: usize) -> Result<Answers> {
        let verdicts = self.predict_rows(Rows::new(values, width)?)?;
        Ok(Answers::single(self.run_of(self.rows, verdicts)))
    }

    fn observe_batch(
        &mut self,
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
    ) -> Result<Answers> {
        let rows = self.check(rows, labels)?;
        Ok(Answers::single(self.observe_checked(rows, labels, labelling)))
    }

    fn observe_one(&mut self, row: Rows<'_>, label: Option<&str>) -> Result<Answer<'_>> {
        let row = self.check(row, &[label])?;
        let mut lent = std::mem::take(&mut self.lent);
        lent.clear();
        self.feed(row, &[label], Labelling::Rows, &mut lent);
        self.lent = lent;
        let (verdict, scores) = self.lent.get(0);
        Ok(Answer::new(self.rows - 1, verdict, scores.into(), self.classes(), self.config.unknown()))
    }

    pub(crate) fn observe_checked(
        &mut self,
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
    ) -> Run {
        let (first_row, mut verdicts) = (self.rows, Verdicts::with_capacity(rows.len, self.classes.len()));
        let events = Some(self.smoothing.events.clone());
        self.feed(rows, labels, labelling, &mut verdicts);
        Run { events, ..self.run_of(first_row, verdicts) }
    }

    fn run_of(&self, first_row: u64, verdicts: Verdicts) -> Run {
        let (classes, config) = (self.classes.names().clone(), Some(self.config.clone()));
        Run { first_row, classes, config, verdicts, ends: Vec::new(), events: None }
    }

    /// `out` starts empty. New states take their samples on the way, while the pipeline still has the rows.
    fn feed(&mut self, rows: Rows<'_>, labels: &[Option<&str>], labelling: Labelling, out: &mut Verdicts) {
        if self.config.unknown().is_none() {
            return self.feed_part(rows, labels, labelling, out);
        }
        let mut answers = Verdicts::default();
        while out.len() < rows.len {
            let (row, part) = (self.rows, out.len()..rows.len.min(out.len() + States::rows_due(self.rows)));
            answers.clear();
            self.feed_part(
                rows.slice(part.clone()),
                labels.get(part).unwrap_or_default(),
                labelling,
                &mut answers,
            );
            self.states.pass(row, &mut answers, self.config.ask().is_some());
            self.review_states();
            out.append(&answers);
        }
    }

    fn feed_part(
        &mut self,
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
        out: &mut Verdicts,
    ) {
        let first_row = self.rows;
        // In a recording, consecutive rows with one label are one stretch of a state.
        let labelling = if self.config.window_is_auto() { Labelling::Ranges } else { labelling };
        for Spell { rows: span, is_dropout } in spells(rows) {
            self.fix_width(rows.width);
            if is_dropout {
                self.pass_dropouts(span.len(), labels.get(span.clone()).unwrap_or_default());
                span.for_each(|_| out.push_none());
            } else {
                self.feed_readings(
                    rows.slice(span.clone()),
                    labels.get(span).unwrap_or_default(),
                    labelling,
                    out,
                );
            }
        }
        self.smoothing.pass(&self.config, first_row, out);
    }

    /// Their labels teach nothing, but may carry the open range on.
    fn pass_dropouts(&mut self, rows: usize, labels: &[Option<&str>]) {
        for (row, name) in (self.rows..).zip(labels).filter_map(|(row, label)| Some((row, (*label)?))) {
            if let Some(open) = self.classes.find(name).and_then(|class| self.range_to_carry_on(class, row)) {
                self.ledger.extend(open.id, row);
            }
        }
        self.pass_over(rows);
    }

    /// The open range, if it is of this class and no long dropout lies between it and this row.
    fn range_to_carry_on(&mut self, class: usize, row: u64) -> Option<Tag> {
        let open = self.pipeline.as_ref()?.open_range().filter(|open| open.class == class)?;
        self.ledger.get_mut(open.id).is_none_or(|entry| row - entry.last <= BRIDGED + 1).then_some(open)
    }

    /// Passes labelled rows on one by one, and ranges and the runs between labels whole.
    fn feed_readings(
        &mut self,
        rows: Rows<'_>,
        labels: &[Option<&str>],
        labelling: Labelling,
        out: &mut Verdicts,
    ) {
        let mut start = 0;
        while start < rows.len {
            let ahead = labels.get(start..).unwrap_or_default();
            let label = ahead.first().copied().flatten();
            let taken = match (label, labelling) {
                (Some(_), Labelling::Rows) => 1,
                _ => ahead.iter().position(|next| *next != label).unwrap_or(rows.len - start),
            };
            let run = rows.slice(start..start + taken);
            match label {
                None => self.with_pipeline(|pipeline, call| pipeline.observe(run, call, out)),
                Some(name) => self.feed_labelled(run, name, labelling, out),
            }
            start += taken;
            self.rows += taken as u64;
        }
    }

    fn feed_labelled(&mut self, rows: Rows<'_>, name: &str, labelling: Labelling, out: &mut Verdicts) {
        let (class, last) = (self.classes.number(name), self.rows + rows.len as u64 - 1);
        let is_range = matches!(labelling, Labelling::Ranges);
        let tag = match self.range_to_carry_on(class, self.rows).filter(|_| is_range) {
            Some(open) => {
                self.ledger.extend(open.id, last);
                open
            }
            None => Tag { id: self.ledger.open(self.rows..=last, class, is_range), class },
        };
        self.with_pipeline(|pipeline, call| match labelling {
            Labelling::Rows => pipeline.observe_labelled(rows, tag, call),
            Labelling::Ranges => pipeline.observe_marked(rows, tag, call),
        });
        (0..rows.len).for_each(|_| out.push_given(class, self.classes.len()));
        self.labelled_rows += rows.len as u64;
    }

    fn predict_rows(&self, rows: Rows<'_>) -> Result<Verdicts> {
        self.check(rows, &[])?;
        let (config, classes, learned) = (&*self.config, self.classes.len(), &mut |_, _, _: Option<&_>| ());
        let (&Self { ref medium, threads, .. }, background) = (self, self.classes.background());
        let call = &mut Call { config, medium, threads, row: self.readings(), classes, background, learned };
        let spells = Vec::from_iter(spells(rows));
        let copy = readings(rows, &spells);
        let read = rows.or_copy(copy.as_deref());
        let mut out = Verdicts::with_capacity(rows.len, classes);
        match &self.pipeline {
            Some(pipeline) => pipeline.predict(read, call, &mut out),
            None => pipeline::new(config, rows.width).predict(read, call, &mut out),
        }
        if copy.is_some() {
            out = Stretches { ends: (1..=read.len).collect(), verdicts: out }
                .with_dropouts(&spells)
                .one_a_row();
        }
        self.smoothing.preview(config, &mut out);
        config.ask().inspect(|_| self.states.preview(self.rows, &mut out));
        Ok(out)
    }

    pub(super) fn check_width(&self, found: usize) -> Result<()> {
        match self.width() {
            Some(expected) if expected != found => {
                Err(Error::Length { what: "values in a row", expected, found })
            }
            None if found == 0 => Err(Error::NoColumns),
            _ => Features::check_size(&self.config, found),
        }
    }

    /// Refuses the batch's first bad row.
    fn check<'a>(&self, rows: Rows<'a>, labels: &[Option<&str>]) -> Result<Rows<'a>> {
        self.check_shape(rows, labels)?;
        let mut checked = rows;
        let values = rows.checked(self.config.window_is_auto(), self.threads).map(|rows| checked = rows);
        Error::earliest([values, self.check_labels(labels)]).map(|()| checked)
    }

    pub(crate) fn check_shape(&self, rows: Rows<'_>, labels: &[Option<&str>]) -> Result<()> {
        if !labels.is_empty() && labels.len() != rows.len {
            return Err(Error::Length { what: "labels, one a row", expected: rows.len, found: labels.len() });
        }
        self.check_width(rows.width)
    }

    pub(crate) fn check_labels(&self, labels: &[Option<&str>]) -> Result<()> {
        Error::earliest([self.classes.check(labels), check_unreserved(labels, &self.config)])
    }
}
