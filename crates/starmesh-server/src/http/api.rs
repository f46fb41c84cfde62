//! The handlers under `/v1/streams`.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use starmesh::{Model, Options};
use starmesh_driver::{Keys, Models, Settings};
use starmesh_io::Format;

use super::{App, Json, guard};
use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::stream::{Body, InputOptions, Ticket, without_bom};
use crate::threads::blocking;

pub(super) type Shared = State<Arc<App>>;
pub(super) type Name = Path<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NewStream {
    config: Map<String, Value>,
    input: InputOptions,
}

pub(super) async fn create(State(app): Shared, Path(name): Name, body: Bytes) -> Result<(StatusCode, Json)> {
    let NewStream { mut config, input } =
        if body.is_empty() { NewStream::default() } else { settings(&body)? };
    input.check()?;
    let ends_unknown = config.get("unknown").is_some_and(Value::is_null);
    config.retain(|name, _| name != "unknown" || !ends_unknown);
    let config = model_settings(config)?;
    let model = Models::of(&config, Keys::None)?.template().clone();
    let is_new = app.registry.create(&name, model, input.clone()).await?.is_none();
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    let description = app.registry.with(&name, move |stream| {
        stream.confirm(&input)?;
        stream.switch(&config)?;
        if ends_unknown {
            stream.stop_finding_unknown()?;
        }
        Ok(stream.describe())
    });
    Ok((status, named(&name, description.await?)))
}

pub(super) async fn inspect(State(app): Shared, Path(name): Name) -> Result<Json> {
    Ok(named(&name, app.registry.with(&name, |stream| Ok(stream.describe())).await?))
}

pub(super) async fn delete(State(app): Shared, Path(name): Name) -> Result<StatusCode> {
    app.registry.delete(&name).await.map(|()| StatusCode::NO_CONTENT)
}

pub(super) async fn observe(
    State(app): Shared,
    Path(name): Name,
    Query(ticket): Query<Ticket>,
    headers: HeaderMap,
    bytes: Bytes,
) -> Result<Json> {
    let reply = app.registry.with_rows(&name, bytes.len(), move |stream| match rows(&headers, bytes)? {
        (body, enclosed) if ticket == Ticket::default() => stream.observe(&body, &enclosed),
        (body, enclosed) if enclosed == Ticket::default() => stream.observe(&body, &ticket),
        _ => Err(Refusal::invalid("give sequence and client in the query or in the body, not in both")),
    });
    Ok(Json(reply.await?.json))
}

pub(super) async fn predict(
    State(app): Shared,
    Path(name): Name,
    headers: HeaderMap,
    bytes: Bytes,
) -> Result<Json> {
    app.registry
        .with_rows(&name, bytes.len(), move |stream| stream.predict(&rows(&headers, bytes)?.0))
        .await
        .map(Json)
}

pub(super) async fn asked(State(app): Shared, Path(name): Name) -> Result<Json> {
    app.registry.with(&name, |stream| Ok(Json::of(&json!({ "asked": stream.asked() })))).await
}

pub(super) async fn follow(State(app): Shared, Path(name): Name) -> Result<impl IntoResponse> {
    let slot = app.registry.find(&name)?;
    let seat = app.subscribers.clone().try_acquire_owned().map_err(|_| {
        let limit = limits::SUBSCRIBERS;
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, format_args!("the limit is {limit} subscribers"))
    })?;
    // The second header keeps nginx from holding events back.
    let headers = [("content-type", "text/event-stream"), ("x-accel-buffering", "no")];
    Ok((headers, axum::body::Body::from_stream(slot.feed.subscribe(seat))))
}

pub(super) async fn download(State(app): Shared, Path(name): Name) -> Result<impl IntoResponse> {
    let bytes = app.registry.with(&name, |stream| stream.check_settled().map(|()| stream.snapshot())).await?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], bytes))
}

pub(super) async fn upload(State(app): Shared, Path(name): Name, bytes: Bytes) -> Result<(StatusCode, Json)> {
    let model = blocking(move || Ok(Model::from_bytes_within(&bytes, limits::MODEL_BYTES)?)).await?;
    let replacement = app.registry.create(&name, model, InputOptions::default()).await?;
    let status = if replacement.is_some() { StatusCode::OK } else { StatusCode::CREATED };
    let description = app.registry.with(&name, move |stream| {
        replacement.map(|model| stream.replace(model)).transpose()?;
        Ok(stream.describe())
    });
    let description = description.await?;
    app.registry.find(&name)?.feed.end("replaced");
    Ok((status, named(&name, description)))
}

/// A stream's `config`, where a length may be a time.
pub(super) fn model_settings(mut config: Map<String, Value>) -> Result<Settings> {
    let mut take =
        |name| Some((name, config.get(name)?.as_str()?.to_owned())).inspect(|_| _ = config.remove(name));
    let texts: Vec<_> = Settings::LENGTHS.into_iter().filter_map(&mut take).collect();
    let mut settings = Settings::from(serde_json::from_value::<Options>(config.into())?);
    texts.iter().try_for_each(|(name, text)| settings.set(name, text))?;
    Ok(settings)
}

/// A small body of JSON.
pub(super) fn settings<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    if body.len() > limits::SETTINGS_BYTES {
        return Err(Refusal::too_large("bytes in the body", limits::SETTINGS_BYTES));
    }
    Ok(serde_json::from_slice(without_bom(body))?)
}

/// Anything not declared as CSV or JSON Lines is taken for JSON, since `curl -d` declares a form.
fn rows(headers: &HeaderMap, bytes: Bytes) -> Result<(Body, Ticket)> {
    let declared = guard::text(headers, header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let format = match declared.split(';').next().unwrap_or_default().trim() {
        "text/csv" | "text/tab-separated-values" => Format::Csv,
        "application/x-ndjson" | "application/jsonl" => Format::JsonLines,
        _ => return Body::json(&bytes),
    };
    Ok((Body::text(bytes, format), Ticket::default()))
}

fn named(name: &str, mut description: Value) -> Json {
    description["name"] = name.into();
    Json::of(&description)
}
