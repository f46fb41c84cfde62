//! A stream's new states: finding them or not, listing them, and naming or dismissing one.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};
use starmesh::{Model, NewState};
use starmesh_driver::{Models, Settings};

use super::{Stream, Ticket};
use crate::refusal::{Refusal, Result, field};
use crate::store::records::{Difference, Entry, StoredReason};

/// A stretch with this many rows shows a state as well as a longer one.
const AMPLE: u64 = 256;

impl Stream {
    /// Refuses settings other than the stream's own, but for those that can be switched.
    pub(crate) fn switch(&mut self, settings: &Settings) -> Result {
        let rate = self.state.input.rate;
        let refuse = |error: starmesh_driver::Error| format!("the stream exists: {}", error.worded(field));
        self.reconfigure(|models| models.resume(settings, rate).map_err(refuse).map_err(Refusal::conflict))
    }

    pub(crate) fn finds_unknown(&self) -> bool {
        self.state.model().config().unknown().is_some()
    }

    pub(crate) fn stop_finding_unknown(&mut self) -> Result {
        self.reconfigure(|models| Ok(models.set_unknown(None)?))
    }

    fn reconfigure(&mut self, change: impl FnOnce(&mut Models) -> Result) -> Result {
        let (config, before) = (self.state.model().config().clone(), self.state.predictions());
        change(&mut self.state.models)?;
        if *self.state.model().config() != config {
            let (after, heir) = (self.state.predictions(), self.state.models.template().config().unknown());
            self.state.monitoring.former.follow(&before, &after, heir);
            self.state.follow_model(Some(self.now.unix));
            self.is_replaced = true;
        }
        Ok(())
    }

    /// Oldest first.
    pub(crate) fn new_states(&self) -> Value {
        let (model, kept, mut seconds) = (self.state.model(), self.kept(), HashMap::new());
        let ends =
            model.new_states().flat_map(|state| state.stretches).flat_map(|own| [*own.start(), *own.end()]);
        let rows = ends.filter(|row| kept.contains(row)).map(|row| row..row + 1);
        _ = self.history.read_all(model.width().unwrap_or(0), rows, |row, record| {
            seconds.insert(row, record.seconds());
        });
        let stretch = |rows: &RangeInclusive<u64>| {
            let (first, last) = (rows.start(), rows.end());
            json!({ "first": first, "last": last, "since": seconds.get(first), "until": seconds.get(last) })
        };
        let describe = |state: NewState| {
            json!({
                "id": state.id,
                "count": state.count,
                "rows": state.rows,
                "nearest": state.nearest,
                "reasons": difference(model, &state).reasons.iter().map(StoredReason::to_json).collect::<Value>(),
                "stretches": state.stretches.iter().map(stretch).collect::<Value>(),
            })
        };
        model.new_states().map(describe).collect()
    }

    /// Each new state's id, and the stretch that shows it best.
    pub(crate) fn differences(&self) -> impl Iterator<Item = (u64, Difference)> {
        let model = self.state.model();
        model.new_states().map(|state| (state.id, difference(model, &state)))
    }

    /// The new state that has this row, and so is the question about it.
    pub(super) fn new_state_at(&self, row: u64) -> Option<u64> {
        let has_row = |NewState { stretches, .. }: &NewState| {
            stretches
                .get(stretches.partition_point(|own| *own.end() < row))
                .is_some_and(|own| own.contains(&row))
        };
        self.state.model().new_states().find(has_row).map(|state| state.id)
    }

    pub(crate) fn name_state(&mut self, id: u64, class: String, ticket: &Ticket) -> Result<Vec<u8>> {
        self.once(ticket, &format!("name {id} {class}"), "naming", |stream| {
            stream.check_class(&class)?;
            let count = stream.timed(|state| state.name_state(id, &class))?;
            stream.progress.labels += count as u64;
            let reply = json!({ "new_state": id, "labels": stream.newest_labels(count) });
            Ok((Entry::NameState { id, class }, reply))
        })
    }

    pub(crate) fn dismiss_state(&mut self, id: u64, ticket: &Ticket) -> Result<Vec<u8>> {
        self.once(ticket, &format!("dismiss {id}"), "dismissal", |stream| {
            stream.state.dismiss_state(id)?;
            Ok((Entry::DismissState { id }, json!({ "new_state": id })))
        })
    }
}

/// Its latest ample stretch, or else its longest.
fn difference(model: &Model, state: &NewState) -> Difference {
    let best = state.stretches.iter().max_by_key(|own| (own.end() - own.start()).min(AMPLE));
    Difference::new(model, best.cloned().unwrap_or(0..=0), state.nearest, state.reasons())
}
