//! Rows in, answers out.

use std::ops::Range;

use indexmap::IndexMap;
use starmesh::{Answer, Answers, Result, Value};

use super::{Inner, Models, room};
use crate::error::placed;
use crate::{Answered, Rows, is_windowed};

impl Models {
    /// Learns from the rows at the places `span`, and adds their answers to `out`. The rows that were
    /// skipped before each are counted, and so are those at the end by the span that reaches it.
    ///
    /// An error names its row by place. The rows that `out` has no answer for were not learned from.
    pub fn observe<T: Value>(
        &mut self,
        rows: &Rows<T>,
        span: Range<usize>,
        out: &mut Answered,
    ) -> Result<()> {
        for run in rows.runs(span.clone()) {
            self.skip(rows.skipped_before(run.start));
            if rows.follows_break(run.start) {
                self.interrupt(rows.key(run.start));
            }
            out.push(self.observe_run(rows, &run).map_err(|error| placed(error, |row| run.start + row))?);
        }
        if span.end == rows.len() {
            self.skip(rows.skipped_before(span.end));
        }
        Ok(())
    }

    /// [`observe`](Self::observe) for all of `rows`, or for all those before the one that is refused.
    pub fn observe_until_refused(&mut self, rows: &Rows) -> (Answered, Result<()>) {
        let mut answered = Answered::default();
        let outcome = self.observe(rows, 0..rows.len(), &mut answered);
        let (start, refused) = (answered.len(), outcome.as_ref().err().and_then(starmesh::Error::row));
        // What came before the refused run's first row has been counted already.
        let sound = refused.map(|row| self.observe_run(rows, &(start..row)).map(|run| answered.push(run)));
        (answered, sound.unwrap_or(Ok(())).and(outcome))
    }

    fn observe_run<T: Value>(&mut self, rows: &Rows<T>, run: &Range<usize>) -> Result<Answers> {
        let (values, width) = (rows.values_at(run), rows.width);
        let labels = rows.labels.get(run.clone()).unwrap_or_default();
        let keys = rows.keys.get(run.clone()).unwrap_or_default();
        if let Inner::Keyed(fleet) = &self.0 {
            room::check(fleet, keys)?;
        }
        match (&mut self.0, rows.labels_are_ranges) {
            (Inner::One(model), false) => model.observe_many(values, width, labels),
            (Inner::One(model), true) => model.observe_ranges(values, width, labels),
            (Inner::Keyed(fleet), false) => fleet.observe_many(keys, values, width, labels),
            (Inner::Keyed(fleet), true) => fleet.observe_ranges(keys, values, width, labels),
        }
    }

    /// Learns from one row, and lends its answer to `read`. A single model allocates nothing for it.
    pub fn observe_one<R>(
        &mut self,
        key: &str,
        row: &[f64],
        label: Option<&str>,
        read: impl FnOnce(&Answer<'_>) -> R,
    ) -> Result<R> {
        Ok(match &mut self.0 {
            Inner::One(model) => read(&model.observe(row, label)?),
            Inner::Keyed(fleet) => {
                room::check(fleet, &[key])?;
                let answers = fleet.observe_many(&[key], row, row.len(), &[label])?;
                read(&answers.get(0).ok_or(starmesh::Error::NoColumns)?)
            }
        })
    }

    /// [`observe`](Self::observe)'s answers, as far as they can be had without learning.
    ///
    /// Each call starts from the models' own windows and held classes.
    pub fn predict<T: Value>(&self, rows: &Rows<T>, span: Range<usize>, out: &mut Answered) -> Result<()> {
        if let Inner::One(_) = self.0 {
            let mut model = self.next_for("");
            for run in rows.runs(span) {
                if rows.follows_break(run.start) {
                    model.to_mut().interrupt();
                }
                let answers = model.predict_many(rows.values_at(&run), rows.width);
                out.push_predicted("", answers.map_err(|error| placed(error, |row| run.start + row))?, &[]);
            }
            return Ok(());
        }
        let mut by_key = IndexMap::<_, Vec<usize>>::new();
        span.for_each(|place| by_key.entry(rows.key(place)).or_default().push(place));
        for (key, places) in by_key {
            let mut model = self.next_for(key);
            for run in places.chunk_by(|_, &next| !rows.follows_break(next)) {
                if rows.follows_break(run[0]) {
                    model.to_mut().interrupt();
                }
                let values: Vec<T> =
                    run.iter().flat_map(|&at| rows.values_at(&(at..at + 1))).copied().collect();
                let answers = model.predict_many(&values, rows.width);
                out.push_predicted(key, answers.map_err(|error| placed(error, |row| run[row]))?, run);
            }
        }
        Ok(())
    }

    /// Whether a prediction depends on the rows just before it, so that a batch must go in one call.
    pub fn predictions_follow_on(&self) -> bool {
        let config = self.template().config();
        is_windowed(config) || config.hold().is_some() || config.unknown().is_some()
    }

    /// See [`starmesh::Model::interrupt`].
    pub fn interrupt(&mut self, key: &str) {
        match &mut self.0 {
            Inner::One(model) => model.interrupt(),
            Inner::Keyed(fleet) => fleet.interrupt(key),
        }
    }

    fn skip(&mut self, rows: usize) {
        (0..rows).for_each(|_| either!(&mut self.0, each => each.skip()));
    }
}
