//! The new states of a saved state, as a table or as JSON.

use serde_json::{Value, json};
use starmesh::NewState;
use starmesh_driver::{Keys, Models, named_reasons};
use starmesh_io::EventReason;

fn all(models: &Models) -> impl Iterator<Item = (Option<&str>, NewState<'_>, Vec<EventReason>)> {
    let states = models.iter().flat_map(|(key, model)| model.new_states().map(move |state| (key, state)));
    states.map(|(key, state)| (key, state, named_reasons(state.reasons(), models.template().column_names())))
}

pub(super) fn table(models: &Models) -> Vec<Vec<String>> {
    let header = ["key", "id", "stretches", "rows", "latest", "nearest", "reasons"].map(String::from);
    let lines = all(models).map(|(key, state, reasons)| {
        [
            key.unwrap_or_default().into(),
            state.id.to_string(),
            state.count.to_string(),
            state.rows.to_string(),
            state.stretches.last().map(|rows| format!("{}-{}", rows.start(), rows.end())).unwrap_or_default(),
            state.nearest.unwrap_or_default().into(),
            Vec::from_iter(reasons.iter().map(ToString::to_string)).join("; "),
        ]
    });
    let first = usize::from(models.keys() == Keys::None);
    [header].into_iter().chain(lines).map(|cells| cells[first..].to_vec()).collect()
}

pub(super) fn to_json(models: &Models) -> Value {
    let states = all(models).map(|(key, state, reasons)| {
        let stretches = state.stretches.iter().map(|rows| json!({"first": rows.start(), "last": rows.end()}));
        json!({
            "key": key, "id": state.id, "count": state.count, "rows": state.rows, "nearest": state.nearest,
            "reasons": reasons, "stretches": Value::from_iter(stretches),
        })
    });
    json!({"states": Value::from_iter(states)})
}
