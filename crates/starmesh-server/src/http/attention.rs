//! The handlers of the attention list, and of what a person says to it.

use std::collections::BTreeMap;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Json;
use super::api::{Name, Shared, settings};
use crate::attention::{self, Listing};
use crate::refusal::Result;
use crate::stream::{Stream, Ticket};
use crate::threads::blocking;

/// The streams that the page is given.
const SHOWN: usize = 200;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Seen {
    rows: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    /// Part of a name, in any case.
    filter: String,
    /// The stream that is open, which is given whatever its place.
    open: Option<String>,
}

pub(super) async fn list(State(app): Shared) -> Result<Json> {
    blocking(move || {
        let list = attention::list(app.registry.slots(), app.registry.uptime.now());
        Ok(Json::of(&json!({ "streams": list.iter().map(Listing::to_json).collect::<Value>() })))
    })
    .await
}

/// The head of the list, and how many there are with each need.
pub(super) async fn head(State(app): Shared, Query(Wanted { filter, open }): Query<Wanted>) -> Result<Json> {
    blocking(move || {
        let list = attention::list(app.registry.slots(), app.registry.uptime.now());
        let (filter, mut needs) = (filter.to_lowercase(), BTreeMap::<_, usize>::new());
        list.iter().filter_map(|own| own.need).for_each(|need| *needs.entry(need).or_default() += 1);
        let matching = list.iter().filter(|own| own.slot.name.to_lowercase().contains(&filter));
        Ok(Json::of(&json!({
            "total": list.len(),
            "needs": needs,
            "matching": matching.clone().count(),
            "streams": matching.take(SHOWN).map(Listing::to_json).collect::<Value>(),
            "open": list.iter().find(|own| Some(&own.slot.name) == open.as_ref()).map(Listing::to_json),
        })))
    })
    .await
}

/// The reason for a stream's place in the list.
pub(super) async fn sketch(State(app): Shared, Path(name): Name) -> Result<Json> {
    let slot = app.registry.find(&name)?;
    blocking(move || {
        let summary = slot.summary();
        let drawing = slot.sketcher(&summary).zip(summary.difference()).map(|(pen, own)| pen.draw(own));
        Json::encode(&drawing.unwrap_or_default())
    })
    .await
}

pub(super) async fn acknowledge(app: Shared, name: Name, ticket: Query<Ticket>, body: Bytes) -> Result<Json> {
    up_to_seen(Stream::acknowledge, app, name, ticket, body).await
}

pub(super) async fn dismiss_questions(
    app: Shared,
    name: Name,
    ticket: Query<Ticket>,
    body: Bytes,
) -> Result<Json> {
    up_to_seen(Stream::dismiss_questions, app, name, ticket, body).await
}

/// Has a stream `act` on the rows that the body says were seen, or on all.
async fn up_to_seen(
    act: fn(&mut Stream, Option<u64>, &Ticket) -> Result<Vec<u8>>,
    State(app): Shared,
    Path(name): Name,
    Query(ticket): Query<Ticket>,
    body: Bytes,
) -> Result<Json> {
    let Seen { rows } = if body.is_empty() { Seen::default() } else { settings(&body)? };
    app.registry.with(&name, move |stream| act(stream, rows, &ticket)).await.map(Json)
}
