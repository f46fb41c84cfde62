//! The page's routes for sound and video.

mod ranges;
mod tickets;

use std::fs::File;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::MethodRouter;
use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
pub(super) use tickets::Tickets;

use super::api::{Name, Shared};
use super::recordings::receive_file;
use super::routing::{delete, get, patch};
use super::{App, Json};
use crate::limits;
use crate::recording::Recording;
use crate::recording::media::{Video, frames_of};
use crate::refusal::{Refusal, Result};
use crate::threads::{blocking, in_place};

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/page/recordings/{name}/spectrogram", bytes(Recording::spectrogram))
        .route("/page/recordings/{name}/sound", bytes(Recording::sound))
        .route("/page/recordings/{name}/values", bytes(Recording::values))
        .route(
            "/page/recordings/{name}/video",
            get(video).merge(patch(set_offset)).merge(delete(remove_video)),
        )
}

/// A route whose reply is an array of numbers, as the page holds it.
fn bytes<Q: DeserializeOwned + Send + 'static>(
    make: fn(&Recording, &Q) -> Result<Vec<u8>>,
) -> MethodRouter<Arc<App>> {
    get(async move |State(app): Shared, Path(name): Name, Query(query): Query<Q>| {
        app.with_recording(&name, move |recording| make(recording, &query)).await
    })
}

/// This never waits for the recording's work, so the page has it before it lays out the chart.
async fn video(State(app): Shared, Path(name): Name) -> Result<Json> {
    let recording = app.library.find(&name)?;
    blocking(move || describe(&app, &recording)).await
}

fn describe(app: &App, recording: &Arc<Recording>) -> Result<Json> {
    let Some(video) = recording.video() else { return Ok(Json::of(&json!(null))) };
    let file = File::open(recording.video_file(&video)).ok();
    let details = file.as_ref().and_then(|file| file.metadata().ok());
    Ok(Json::of(&json!({
        "name": video.name,
        "offset": video.offset,
        "is_uploaded": video.path.is_none(),
        "ticket": details.map(|details| app.tickets.issue(recording, &details)).transpose()?,
        "frames": file.and_then(frames_of),
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Alignment {
    offset: f64,
}

async fn set_offset(State(app): Shared, Path(name): Name, body: Bytes) -> Result<StatusCode> {
    let (recording, Alignment { offset }) = (app.library.find(&name)?, serde_json::from_slice(&body)?);
    blocking(move || recording.set_video_offset(offset)).await.map(|()| StatusCode::NO_CONTENT)
}

async fn remove_video(State(app): Shared, Path(name): Name) -> Result<StatusCode> {
    let recording = app.library.find(&name)?;
    blocking(move || recording.remove_video()).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Upload {
    /// The name of the file in the body. It is only ever shown.
    file: String,
}

/// The body goes straight to the disk.
pub(super) async fn upload(
    State(app): Shared,
    Path(name): Name,
    Query(Upload { file }): Query<Upload>,
    body: Body,
) -> Result<StatusCode> {
    let recording = app.library.find(&name)?;
    Video::check_name(&file)?;
    if body.size_hint().lower() > limits::RECORDING_BYTES as u64 {
        return Err(Refusal::too_large("bytes in an uploaded video", limits::RECORDING_BYTES));
    }
    let _upload = app.admit_upload()?;
    let mut draft = in_place(|| Ok(app.library.draft()?))?;
    receive_file(&mut draft, &file, body.into_data_stream().map(|chunk| chunk.map_err(Refusal::invalid)))
        .await?;
    in_place(|| recording.store_video(draft)).map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Pass {
    #[serde(default)]
    ticket: String,
}

/// A `<video>` sends no token, so it shows a ticket. Without one, it is not told whether the recording exists.
pub(super) async fn video_file(
    State(app): Shared,
    Path(name): Name,
    Query(Pass { ticket }): Query<Pass>,
    headers: HeaderMap,
) -> Result<Response> {
    blocking(move || {
        let admitted = || {
            let recording = app.library.find(&name).ok()?;
            let file = File::open(recording.video_file(&recording.video()?)).ok()?;
            app.tickets.admits(&ticket, &recording, &file.metadata().ok()?).then_some(file)
        };
        let refusal = || Refusal::new(StatusCode::FORBIDDEN, "this ticket is for no video; reload the page");
        ranges::reply(admitted().ok_or_else(refusal)?, &headers)
    })
    .await
}
