//! A stream's labels: giving, listing and correcting them.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use starmesh::{Label, same_class};
use starmesh_io::MarkFormat;

use super::{Stream, Ticket};
use crate::feed::write_event;
use crate::refusal::{Refusal, Result};
use crate::store::records::{Correction, Entry};

impl Stream {
    pub(crate) fn teach(
        &mut self,
        rows: RangeInclusive<u64>,
        class: String,
        ticket: &Ticket,
    ) -> Result<Vec<u8>> {
        let (first, last) = rows.into_inner();
        self.once(ticket, &format!("{first} {last} {class}"), "label", |stream| {
            stream.check_class(&class)?;
            let (id, agreed) = stream.timed(|state| state.teach(first, last, &class))?;
            let reply = json!({ "id": id, "first": first, "last": last, "label": class, "agreed": agreed });
            stream.progress.labels += 1;
            Ok((Entry::Label { first, last, class }, reply))
        })
    }

    pub(crate) fn correct(&mut self, correction: Correction, ticket: &Ticket) -> Result<Vec<u8>> {
        let mut reply = match &correction {
            Correction::Retract { id } => json!({ "retracted": id }),
            Correction::Rename { class, name } => json!({ "renamed": class, "name": name }),
            Correction::Remove { class } => json!({ "removed": class }),
        };
        self.once(ticket, &reply.to_string(), "correction", |stream| {
            if let Correction::Rename { name, .. } = &correction {
                stream.check_class(name)?;
            }
            let before = stream.state.model().classes().to_vec();
            stream.timed(|state| state.correct(&correction))?;
            if let Correction::Rename { class, name } = &correction {
                stream.rename_in_history(&before, class, name);
            }
            reply["classes"] = stream.state.model().classes().into();
            Ok((Entry::Correction(correction), reply))
        })
    }

    pub(crate) fn labels(&self) -> Value {
        json!({ "labels": self.newest_labels(usize::MAX) })
    }

    /// Oldest first.
    pub(super) fn newest_labels(&self, count: usize) -> Vec<Value> {
        let describe = |label: Label| {
            let mut json =
                json!({ "id": label.id, "first": label.first, "last": label.last, "label": label.class });
            for (field, time) in [("first_time", label.first_time), ("last_time", label.last_time)] {
                time.inspect(|&time| json[field] = time.into());
            }
            if label.is_doubted {
                json["doubted"] = true.into();
            }
            json
        };
        let mut labels: Vec<_> = self.state.model().labels().rev().take(count).map(describe).collect();
        labels.reverse();
        labels
    }

    pub(crate) fn export_labels(&self, format: MarkFormat, by_time: bool) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        self.state.models.export_labels(format, by_time, &mut file).map_err(Refusal::internal)?;
        Ok(file)
    }

    /// The stream's own marks for "no class" reach its checkpoint only with its next rows.
    pub(super) fn check_class(&self, name: &str) -> Result {
        if self.state.input.unlabelled.iter().any(|mark| same_class(mark.trim(), name)) {
            return Err(starmesh_driver::Error::NotAClass(name.into()).into());
        }
        if self.state.model().config().unknown().is_some_and(|unknown| same_class(unknown, name)) {
            return Err(Refusal::invalid(format_args!(
                "{name:?} is the name for unknown rows; choose another"
            )));
        }
        Ok(self.state.models.check_class(name)?)
    }

    /// Makes a change and sends its reply to the feed as `event`, unless the `request` is a retry.
    pub(super) fn once(
        &mut self,
        ticket: &Ticket,
        request: &str,
        event: &str,
        change: impl FnOnce(&mut Self) -> Result<(Entry, Value)>,
    ) -> Result<Vec<u8>> {
        let digest = crc32fast::hash(request.as_bytes());
        if let Some(reply) = self.state.receipts.find(ticket, digest)? {
            return Ok(reply.into());
        }
        self.check_early()?;
        let (entry, reply) = change(self)?;
        let reply = reply.to_string().into_bytes();
        write_event(&mut self.progress.news, event, &reply);
        self.record(entry);
        self.give_receipt(ticket, digest, &reply);
        Ok(reply)
    }
}
