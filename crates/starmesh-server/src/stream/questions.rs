//! The rows that a stream with the option `ask` wants labelled.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::history::code;
use super::{Stream, Ticket, reply};
use crate::refusal::Result;
use crate::store::records::{Entry, Response};

impl Stream {
    /// All that await a label and were not dismissed, oldest first.
    pub(crate) fn asked(&self) -> Vec<Value> {
        let rows: Vec<_> = self.undismissed().collect();
        let mut asked = self.with_answers(&rows);
        for (question, row) in asked.iter_mut().zip(rows) {
            self.new_state_at(row).inspect(|&id| question["new_state"] = id.into());
        }
        asked
    }

    /// Those that are put to a person, apart from the new states. One lapses when the history can no longer show its row.
    pub(super) fn questions(&self) -> Vec<u64> {
        let kept = self.kept();
        self.undismissed().filter(|&row| kept.contains(&row) && self.new_state_at(row).is_none()).collect()
    }

    /// Drops the questions about the first `rows` rows.
    pub(crate) fn dismiss_questions(&mut self, rows: Option<u64>, ticket: &Ticket) -> Result<Vec<u8>> {
        self.once(ticket, &format!("dismiss questions {rows:?}"), "dismissal", |stream| {
            let rows = stream.rows_seen(rows)?;
            let reply = json!({ "asked": stream.undismissed().filter(|&row| row < rows).count() });
            let response = Response::DismissQuestions { rows };
            stream.state.respond(&response);
            Ok((Entry::Response(response), reply))
        })
    }

    /// Gives each row the answer that it had. The trace has the newest, and the history the others.
    pub(super) fn with_answers(&self, rows: &[u64]) -> Vec<Value> {
        let (model, trace, former) = (self.state.model(), &self.state.trace, &self.state.monitoring.former);
        let predictions = self.state.predictions();
        let traced = |row: u64| {
            let mut since = trace.answers(row, model.rows());
            let (class, confidence) = (since.len() as u64 == model.rows() - row).then(|| since.next())??;
            Some((class.and_then(|class| model.classes().get(usize::from(class))), confidence))
        };
        let names = predictions.iter().chain(former.0.iter().map(|former| &former.name));
        let names: HashMap<_, _> = names.map(|name| (code(name), former.shown(name))).collect();
        let (kept, mut remembered) = (self.kept(), HashMap::new());
        let older =
            rows.iter().filter(|&&row| kept.contains(&row) && !matches!(traced(row), Some((Some(_), _))));
        _ = self.history.read_all(
            model.width().unwrap_or(0),
            older.map(|&row| row..row + 1),
            |row, record| {
                let class = record.class().and_then(|class| names.get(&class).copied());
                remembered.insert(row, (class, record.confidence()));
            },
        );
        let question = |row| {
            let traced = traced(row).map(|(class, confidence)| (class.map(String::as_str), confidence));
            let (class, confidence) = remembered.get(&row).copied().or(traced).unzip();
            let prediction = class.flatten().filter(|&class| predictions.iter().any(|name| name == class));
            let confidence = confidence.map(|confidence| reply::rounded(confidence.into()));
            json!({ "row": row, "prediction": prediction, "confidence": confidence })
        };
        rows.iter().copied().map(question).collect()
    }

    fn undismissed(&self) -> impl Iterator<Item = u64> {
        self.state.model().asked().filter(|&row| row >= self.state.monitoring.dismissed_rows)
    }

    /// The rows that the history has.
    pub(super) fn kept(&self) -> Range<u64> {
        let model = self.state.model();
        self.history.kept(model.width().unwrap_or(0), model.rows())
    }
}
