//! The handlers of a stream's `/new_states`.

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Json;
use super::api::{Name, Shared, settings};
use super::labels::class_in;
use crate::refusal::Result;
use crate::stream::Ticket;
use crate::threads::blocking;

type Id = Path<(String, u64)>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Naming {
    label: Value,
}

pub(super) async fn list(State(app): Shared, Path(name): Name) -> Result<Json> {
    app.registry.with(&name, |stream| Ok(Json::of(&json!({ "new_states": stream.new_states() })))).await
}

pub(super) async fn name(
    State(app): Shared,
    Path((name, id)): Id,
    Query(ticket): Query<Ticket>,
    body: Bytes,
) -> Result<Json> {
    let class = class_in("label", settings::<Naming>(&body)?.label)?;
    app.registry.with(&name, move |stream| stream.name_state(id, class, &ticket)).await.map(Json)
}

pub(super) async fn dismiss(
    State(app): Shared,
    Path((name, id)): Id,
    Query(ticket): Query<Ticket>,
) -> Result<Json> {
    app.registry.with(&name, move |stream| stream.dismiss_state(id, &ticket)).await.map(Json)
}

pub(super) async fn sketch(State(app): Shared, Path((name, id)): Id) -> Result<Json> {
    let found = app.registry.with(&name, move |stream| {
        let found = stream.differences().find(|&(own, _)| own == id);
        Ok(found.map(|(_, difference)| (stream.sketcher(), difference)))
    });
    let found = found.await?;
    blocking(move || Json::encode(&found.map(|(pen, difference)| pen.draw(&difference)).unwrap_or_default()))
        .await
}
