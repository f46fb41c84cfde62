//! A stream's latest rows and labels, kept for the page to draw.

use std::collections::VecDeque;

use serde::Serialize;
use starmesh::{Answer, Model};

use crate::store::records::StoredTrace;

const ROWS: usize = 4000;
const COLUMNS: usize = 6;
const MARKS: usize = 200;
const AGREEMENTS: usize = 20;

/// Its last row is always the model's last, so it need not know row numbers.
#[derive(Default)]
pub(super) struct Trace {
    /// The first few features of each row.
    values: VecDeque<f32>,
    answers: VecDeque<(Option<u16>, f32)>,
    /// As written. Rows from before the first that had one have none.
    times: VecDeque<String>,
    /// The labelled stretches that an earlier release drew, which the model's ledger does not list.
    old_marks: Vec<(u64, u64, u16)>,
    /// For each recent label that put the model to the test, whether the model had said the same.
    agreements: VecDeque<bool>,
}

#[derive(Serialize)]
pub(super) struct Excerpt<'a> {
    pub first: u64,
    pub width: usize,
    pub values: Vec<f32>,
    pub answers: Vec<(Option<u16>, f32)>,
    marks: Vec<(u64, u64, u16)>,
    agreements: &'a VecDeque<bool>,
}

impl Trace {
    pub(super) fn extend<'a>(
        &mut self,
        values: &[f64],
        width: usize,
        answers: impl Iterator<Item = Answer<'a>>,
    ) {
        let shown = width.min(COLUMNS);
        for (row, answer) in values.chunks(width.max(1)).zip(answers) {
            let class = answer.class_index().map(|class| class as u16);
            if self.answers.len() == ROWS {
                self.answers.pop_front();
                self.values.drain(..shown);
            }
            self.values.extend(row[..shown].iter().map(|&value| value as f32));
            self.answers.push_back((class, answer.confidence() as f32));
        }
    }

    /// Adds the times of `rows` more rows. `times` is empty if they have none.
    pub(super) fn extend_times(&mut self, times: &[String], rows: usize) {
        if times.len() != rows {
            self.times.clear();
        }
        self.times.extend(times[times.len().saturating_sub(ROWS)..].iter().cloned());
        self.times.drain(..self.times.len().saturating_sub(ROWS));
    }

    /// The time of a row, if it is still known. `next` is the model's next row.
    pub(super) fn time(&self, row: u64, next: u64) -> Option<String> {
        let index = (self.times.len() as u64 + row).checked_sub(next)?;
        self.times.get(index as usize).filter(|time| !time.is_empty()).cloned()
    }

    pub(super) fn times(&self) -> &VecDeque<String> {
        &self.times
    }

    /// Follows a change in the model's classes. `numbers` has each earlier class's new number, if it is left.
    pub(super) fn renumber(&mut self, numbers: &[Option<u16>]) {
        let renumbered = |class: u16| numbers.get(usize::from(class)).copied().flatten();
        self.answers.iter_mut().for_each(|(class, _)| *class = class.and_then(renumbered));
        self.old_marks.retain_mut(|(.., class)| renumbered(*class).map(|new| *class = new).is_some());
    }

    /// The latest labelled stretches, oldest first. Labels that adjoin are one stretch.
    fn marks(&self, model: &Model) -> Vec<(u64, u64, u16)> {
        let number = |class| model.classes().iter().position(|name| name == class).unwrap_or(0) as u16;
        let listed = model.labels().rev().map(|label| (label.first, label.last, number(label.class)));
        let mut marks = Vec::<(u64, u64, u16)>::new();
        for (first, last, class) in listed.chain(self.old_marks.iter().rev().copied()) {
            let is_full = marks.len() == MARKS;
            match marks.last_mut() {
                Some(next) if last + 1 == next.0 && class == next.2 => next.0 = first,
                _ if is_full => break,
                _ => marks.push((first, last, class)),
            }
        }
        marks.reverse();
        marks
    }

    pub(super) fn score(&mut self, agreed: bool) {
        self.agreements.push_back(agreed);
        self.agreements.drain(..self.agreements.len().saturating_sub(AGREEMENTS));
    }

    pub(super) fn bytes(&self) -> usize {
        let time = size_of::<String>() + self.times.back().map_or(0, String::len);
        self.values.capacity() * size_of::<f32>()
            + self.answers.capacity() * size_of::<(Option<u16>, f32)>()
            + self.times.capacity() * time
    }

    pub(super) fn agreements(&self) -> &VecDeque<bool> {
        &self.agreements
    }

    /// The prediction and confidence of each kept row from `first` on. `next` is the model's next row.
    pub(super) fn answers(&self, first: u64, next: u64) -> impl ExactSizeIterator<Item = (Option<u16>, f32)> {
        let count = next.saturating_sub(first).min(self.answers.len() as u64) as usize;
        self.answers.range(self.answers.len() - count..).copied()
    }

    pub(super) fn excerpt(&self, from: u64, model: &Model) -> Excerpt<'_> {
        let next = model.rows();
        let answers: Vec<_> = self.answers(from, next).collect();
        let width = self.values.len().checked_div(self.answers.len()).unwrap_or(0);
        let values = self.values.range(self.values.len() - answers.len() * width..).copied().collect();
        let first = next - answers.len() as u64;
        Excerpt { first, width, values, answers, marks: self.marks(model), agreements: &self.agreements }
    }

    pub(super) fn to_stored(&self) -> StoredTrace {
        StoredTrace {
            values: self.values.clone().into(),
            answers: self.answers.clone().into(),
            marks: self.old_marks.clone(),
            agreements: self.agreements.clone().into(),
        }
    }

    pub(super) fn restore(
        StoredTrace { values, answers, marks, agreements }: StoredTrace,
        times: Vec<String>,
    ) -> Self {
        let (values, answers, agreements) = (values.into(), answers.into(), agreements.into());
        Self { values, answers, times: times.into(), old_marks: marks, agreements }
    }
}
