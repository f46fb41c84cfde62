//! A stream's latest rows, answers and times, as its journal keeps them.

use std::collections::VecDeque;

use starmesh::Answer;

use crate::store::records::StoredTrace;

const ROWS: usize = 4000;
const COLUMNS: usize = 6;
const AGREEMENTS: usize = 20;

/// Its last row is always the model's last, so it need not know row numbers.
#[derive(Default)]
pub(super) struct Trace {
    /// The first few features of each row.
    values: VecDeque<f32>,
    answers: VecDeque<(Option<u16>, f32)>,
    /// As written. Rows from before the first that had one have none.
    times: VecDeque<String>,
    /// For each recent label that put the model to the test, whether the model had said the same.
    agreements: VecDeque<bool>,
}

/// The rows that a trace has, from `first` on.
pub(super) struct Excerpt {
    pub first: u64,
    pub width: usize,
    pub values: Vec<f32>,
    pub answers: Vec<(Option<u16>, f32)>,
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

    pub(super) fn excerpt(&self, next: u64) -> Excerpt {
        let answers: Vec<_> = self.answers(0, next).collect();
        let width = self.values.len().checked_div(self.answers.len()).unwrap_or(0);
        let values = self.values.range(self.values.len() - answers.len() * width..).copied().collect();
        let first = next - answers.len() as u64;
        Excerpt { first, width, values, answers }
    }

    pub(super) fn to_stored(&self) -> StoredTrace {
        StoredTrace {
            values: self.values.clone().into(),
            answers: self.answers.clone().into(),
            marks: Vec::new(),
            agreements: self.agreements.clone().into(),
        }
    }

    pub(super) fn restore(
        StoredTrace { values, answers, agreements, .. }: StoredTrace,
        times: Vec<String>,
    ) -> Self {
        let (values, answers, agreements) = (values.into(), answers.into(), agreements.into());
        Self { values, answers, times: times.into(), agreements }
    }
}
