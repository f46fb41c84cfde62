//! What the page asks for as it draws. Like all under `/page`, these routes may change with it.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::routing::MethodRouter;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::{Name, Shared, settings};
use super::routing::{delete, get, post};
use super::{App, Json};
use crate::recording::Recording;
use crate::refusal::{Refusal, Result};
use crate::stream::InputOptions;
use crate::threads::blocking;
use crate::view::Scope;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/page/recordings/{name}/status", get(recording_status))
        .route("/page/recordings/{name}/outline", derived(|own, _| own.outline()))
        .route("/page/recordings/{name}/preview", derived(|own, ask| own.preview(ask.first..ask.end)))
        .route("/page/recordings/{name}/summary", derived(|own, _| own.summary()))
        .route("/page/recordings/{name}/glance", derived(|own, _| own.glance()))
        .route("/page/recordings/{name}/looks", derived(|own, ask| own.proposals(&ask.track)))
        .route("/page/recordings/{name}/unknown", derived(|own, ask| own.unknown_stretches(&ask.track)))
        .route("/page/recordings/{name}/states", derived(|own, ask| own.states(&ask.track)))
        .route("/page/recordings/{name}/bouts", derived(|own, ask| own.bouts(&ask.track, &ask.class)))
        .route("/page/recordings/{name}/slips", derived(|own, ask| own.slips(&ask.track)))
        .route("/page/recordings/{name}/accuracy", derived(|own, ask| own.accuracy(&ask.track)))
        .route("/page/recordings/{name}/check", derived(|own, ask| own.next_check(&ask.track, ask.passed)))
        .route(
            "/page/recordings/{name}/runs",
            derived(|own, ask| own.answers_as_marks(&ask.track, ask.first..ask.end)),
        )
        .route("/page/recordings/{name}/thumbnails", get(thumbnails))
        .route("/page/recordings/{name}/view", get(recording_view))
        .route("/page/recordings/{name}/labels", post(read_marks))
        .route("/page/recordings/{name}/stream", post(start_stream))
        .route("/page/studies/{name}", get(study).merge(delete(delete_study)))
        .route("/page/streams/{name}/status", get(stream_status))
        .route("/page/streams/{name}/review", get(stream_review))
        .route("/page/streams/{name}/timeline", get(stream_timeline))
        .route("/page/streams/{name}/view", get(stream_view))
}

/// All that a question about a recording may name.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    track: String,
    class: String,
    /// Some rows.
    first: u64,
    end: u64,
    /// How many checks the user could not make.
    passed: usize,
}

fn derived<T: Serialize + 'static>(make: fn(&Recording, Question) -> Result<T>) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, Path(name): Name, Query(question): Query<Question>| {
        app.with_recording(&name, move |recording| Json::encode(&make(recording, question)?)).await
    })
}

async fn study(State(app): Shared, Path(name): Name) -> Result<Json> {
    Ok(Json::of(&app.library.describe_study(&name)?))
}

async fn delete_study(State(app): Shared, Path(name): Name) -> Result<Json> {
    blocking(move || Json::encode(&app.library.delete_study(&name)?)).await
}

/// This never waits for the recording's work.
async fn recording_status(State(app): Shared, Path(name): Name) -> Result<Json> {
    let recording = app.library.find(&name)?;
    let document = recording.document();
    Ok(Json::of(&json!({
        "revision": document.revision,
        "files": document.files,
        "rows_read": recording.rows_read(),
        "is_damaged": recording.damage().is_some(),
        "study": recording.study(),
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
    track: Option<String>,
}

async fn start_stream(State(app): Shared, Path(recording): Name, body: Bytes) -> Result<Json> {
    let NewStream { name, track } = settings(&body)?;
    let model = app.with_recording(&recording, move |own| own.model_for_stream(track.as_deref())).await?;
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

async fn stream_timeline(State(app): Shared, Path(name): Name, Query(ask): Query<Question>) -> Result<Json> {
    let watch = app.registry.with(&name, |stream| Ok(stream.watch())).await?;
    blocking(move || Ok(Json::of(&watch.timeline(ask.first)?))).await
}

async fn stream_view(State(app): Shared, Path(name): Name, Query(scope): Query<Scope>) -> Result<Json> {
    let watch = app.registry.with(&name, |stream| Ok(stream.watch())).await?;
    blocking(move || Json::encode(&watch.view(&scope)?)).await
}
