//! The handlers under `/v1/recordings`.

use std::io::{BufWriter, Read, Seek};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::multipart::MultipartError;
use axum::extract::{Multipart, Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::api::{Name, Shared};
use super::{App, Json, guard};
use crate::limits;
use crate::recording::{Download, Recording};
use crate::refusal::{Refusal, Result};
use crate::registry::blocking;
use crate::stream::without_mark;

const CHUNK_BYTES: u64 = 1 << 20;

impl App {
    /// Runs `work` on a recording. Only a few such calls run at once, so that streams never wait for a thread.
    pub(super) async fn with_recording<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Recording) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let recording = self.shelf.find(name)?;
        let desk = self.desks.clone().acquire_owned().await.map_err(Refusal::internal)?;
        blocking(move || {
            let _desk = desk;
            work(&recording)
        })
        .await
    }
}

pub(super) async fn list(State(app): Shared) -> Json {
    let describe = |recording: &Arc<Recording>| {
        let document = recording.document();
        json!({ "name": document.name, "revision": document.revision, "marks": document.marks.len() })
    };
    Json::of(&json!({ "recordings": Value::from_iter(app.shelf.all().iter().map(describe)) }))
}

/// The files go straight to the disk, so they may be far larger than other bodies.
pub(super) async fn add(
    State(app): Shared,
    headers: HeaderMap,
    mut form: Multipart,
) -> Result<(StatusCode, Json)> {
    let declared = guard::text(&headers, header::CONTENT_LENGTH).and_then(|size| size.parse::<u64>().ok());
    if declared.is_some_and(|size| size > limits::RECORDING_BYTES as u64) {
        return Err(Refusal::too_large("bytes in a recording", limits::RECORDING_BYTES));
    }
    let _upload = app.uploads.try_acquire().map_err(|_| {
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server is taking in too many files at once")
    })?;
    let mut draft = block_in_place(|| app.shelf.draft())?;
    while let Some(mut part) = arrived(form.next_field()).await? {
        let name =
            part.file_name().ok_or_else(|| Refusal::invalid("each part of the form must be a file"))?;
        block_in_place(|| draft.begin(name))?;
        while let Some(chunk) = arrived(part.chunk()).await? {
            block_in_place(|| draft.append(&chunk))?;
        }
    }
    let (recording, is_new) = block_in_place(|| app.shelf.add(draft))?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json::encode(&*recording.document())?))
}

async fn arrived<T>(next: impl Future<Output = Result<T, MultipartError>>) -> Result<T> {
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the file stopped arriving");
    let next = tokio::time::timeout(limits::BODY_TIME, next).await.map_err(too_slow)?;
    next.map_err(|error| Refusal::invalid(error.body_text()))
}

pub(super) async fn inspect(State(app): Shared, Path(name): Name) -> Result<Json> {
    Json::encode(&*app.shelf.find(&name)?.document())
}

pub(super) async fn change(State(app): Shared, Path(name): Name, body: Bytes) -> Result<Json> {
    let change = serde_json::from_slice(without_mark(&body))?;
    app.with_recording(&name, move |recording| Json::encode(&*recording.change(change)?)).await
}

pub(super) async fn delete(State(app): Shared, Path(name): Name) -> Result<StatusCode> {
    blocking(move || app.shelf.delete(&name)).await.map(|()| StatusCode::NO_CONTENT)
}

/// It is written whole before any of it is sent, so that a failure is never taken for a short file.
pub(super) async fn download(
    State(app): Shared,
    Path((name, download)): Path<(String, Download)>,
) -> Result<impl IntoResponse> {
    let shelf = app.shelf.clone();
    let written = app.with_recording(&name, move |recording| {
        let mut out = BufWriter::new(shelf.scratch_file()?);
        recording.write(download, &mut out)?;
        let mut file = out.into_inner().map_err(|error| error.into_error())?;
        let length = file.stream_position()?;
        Ok(file.rewind().map(|()| (file, length))?)
    });
    let (mut file, length) = written.await?;
    let chunks = (0..length.div_ceil(CHUNK_BYTES)).map(move |_| {
        let mut chunk = Vec::new();
        block_in_place(|| (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk)).map(|_| chunk)
    });
    let kind =
        if download == Download::State { "application/octet-stream" } else { "text/csv; charset=utf-8" };
    let headers = [(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_LENGTH, length.to_string())];
    Ok((headers, Body::from_stream(futures_util::stream::iter(chunks))))
}
