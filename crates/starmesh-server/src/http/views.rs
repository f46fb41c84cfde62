//! What the page asks for as it draws. Like all under `/page`, these routes may change with it.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::routing::{MethodRouter, get, post};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Name, Shared, settings};
use super::{App, Json};
use crate::recording::Recording;
use crate::refusal::{Refusal, Result};
use crate::registry::blocking;
use crate::stream::InputOptions;
use crate::view::Scope;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/page/recordings/{name}/status", get(recording_status))
        .route("/page/recordings/{name}/outline", derived(Recording::outline))
        .route("/page/recordings/{name}/summary", derived(Recording::summary))
        .route("/page/recordings/{name}/looks", derived(Recording::looks))
        .route("/page/recordings/{name}/estimate", derived(Recording::estimate))
        .route("/page/recordings/{name}/thumbnails", get(thumbnails))
        .route("/page/recordings/{name}/view", get(recording_view))
        .route("/page/recordings/{name}/labels", post(read_marks))
        .route("/page/recordings/{name}/stream", post(start_stream))
        .route("/page/streams/{name}/status", get(stream_status))
        .route("/page/streams/{name}/review", get(stream_review))
        .route("/page/streams/{name}/view", get(stream_view))
}

fn derived(make: fn(&Recording) -> Result<Value>) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, Path(name): Name| {
        app.with_recording(&name, make).await.map(|value| Json::of(&value))
    })
}

/// This never waits for the recording's work.
async fn recording_status(State(app): Shared, Path(name): Name) -> Result<Json> {
    let recording = app.shelf.find(&name)?;
    let document = recording.document();
    Ok(Json::of(&json!({
        "revision": document.revision,
        "files": document.files,
        "rows_read": recording.rows_read(),
        "is_damaged": recording.damage().is_some(),
    })))
}

async fn recording_view(State(app): Shared, Path(name): Name, Query(scope): Query<Scope>) -> Result<Json> {
    app.with_recording(&name, move |recording| Json::encode(&recording.view(&scope)?)).await
}

#[derive(Deserialize)]
struct Wanted {
    /// Numbers, with commas between.
    rows: String,
}

async fn thumbnails(State(app): Shared, Path(name): Name, Query(wanted): Query<Wanted>) -> Result<Json> {
    let rows = wanted.rows.split(',').map(str::parse).collect::<Result<Vec<u64>, _>>();
    let rows = rows.map_err(|_| Refusal::invalid("rows: expected numbers, with commas between"))?;
    app.with_recording(&name, move |recording| recording.thumbnails(&rows))
        .await
        .map(|value| Json::of(&value))
}

#[derive(Deserialize)]
struct Labels {
    /// The name of the file in the body. Without one, the recording's own labels are read.
    file: Option<String>,
}

async fn read_marks(
    State(app): Shared,
    Path(name): Name,
    Query(labels): Query<Labels>,
    body: Bytes,
) -> Result<Json> {
    let read = move |recording: &Recording| {
        recording.read_marks(labels.file.as_deref().map(|file| (file, &*body)), None)
    };
    Json::encode(&app.with_recording(&name, read).await?)
}

#[derive(Deserialize)]
struct NewStream {
    name: String,
}

async fn start_stream(State(app): Shared, Path(recording): Name, body: Bytes) -> Result<Json> {
    let NewStream { name } = settings(&body)?;
    let model = app.with_recording(&recording, Recording::model_for_stream).await?;
    match app.registry.create(&name, model, InputOptions::default()).await? {
        Some(_) => Err(Refusal::conflict(format_args!("there is a stream named {name:?} already"))),
        None => Ok(Json::of(&json!({ "name": name }))),
    }
}

async fn stream_status(State(app): Shared, Path(name): Name) -> Result<Json> {
    app.registry.with(&name, |stream| Ok(Json::of(&stream.status()))).await
}

async fn stream_review(State(app): Shared, Path(name): Name) -> Result<Json> {
    let watch = app.registry.with(&name, |stream| Ok(stream.watch())).await?;
    blocking(move || Ok(Json::of(&watch.review()?))).await
}

async fn stream_view(State(app): Shared, Path(name): Name, Query(scope): Query<Scope>) -> Result<Json> {
    let watch = app.registry.with(&name, |stream| Ok(stream.watch())).await?;
    blocking(move || Json::encode(&watch.view(&scope)?)).await
}
