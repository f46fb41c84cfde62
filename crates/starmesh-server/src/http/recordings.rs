//! The handlers under `/v1/recordings`.

use std::io::{BufWriter, Seek};

use axum::body::Bytes;
use axum::extract::multipart::MultipartError;
use axum::extract::{Multipart, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use serde_json::json;
use tokio::sync::SemaphorePermit;

use super::api::{Name, Shared};
use super::{App, Json, file_body, guard};
use crate::limits;
use crate::recording::{Download, Draft, Recording};
use crate::refusal::{Refusal, Result};
use crate::stream::without_bom;
use crate::threads::{self, Erased, blocking, erase, in_place, restore};

impl App {
    /// Runs `work` on a recording. Only a few such calls run at once, so that streams never wait for a thread.
    pub(super) async fn with_recording<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Recording) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        restore(self.with_erased(name, Box::new(|recording| erase(work(recording)))).await)
    }

    async fn with_erased(&self, name: &str, work: Box<dyn FnOnce(&Recording) -> Erased + Send>) -> Erased {
        let recording = self.library.find(name)?;
        let job = self.jobs.clone().acquire_owned().await.map_err(Refusal::internal)?;
        threads::spawn(Box::new(move || {
            let _job = job;
            recording.upgraded();
            work(&recording)
        }))
        .await
    }

    pub(super) fn admit_upload(&self) -> Result<SemaphorePermit<'_>> {
        self.uploads.try_acquire().map_err(|_| {
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server is taking in too many files at once")
        })
    }
}

/// Waits for the `next` part of an upload, unless that has stalled.
async fn in_time<T>(next: impl Future<Output = T>) -> Result<T> {
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the file stopped arriving");
    tokio::time::timeout(limits::BODY_TIME, next).await.map_err(too_slow)
}

/// Adds a file to `draft` as its `chunks` arrive.
pub(super) async fn receive_file(
    draft: &mut Draft,
    name: &str,
    mut chunks: impl Stream<Item = Result<Bytes>> + Unpin,
) -> Result {
    in_place(|| draft.begin(name))?;
    while let Some(chunk) = in_time(chunks.next()).await? {
        in_place(|| draft.append(&chunk?))?;
    }
    Ok(())
}

pub(super) async fn list(State(app): Shared) -> Json {
    Json::of(&json!({ "recordings": app.library.list() }))
}

/// The files go straight to the disk, so they may be far larger than other bodies.
pub(super) async fn add(
    State(app): Shared,
    headers: HeaderMap,
    mut form: Multipart,
) -> Result<(StatusCode, Json)> {
    let declared = guard::text(&headers, header::CONTENT_LENGTH).and_then(|size| size.parse::<u64>().ok());
    if declared.is_some_and(|size| size > limits::RECORDING_BYTES as u64) {
        return Err(too_large());
    }
    let _upload = app.admit_upload()?;
    let added = receive(&app, &mut form).await;
    if added.as_ref().is_err_and(Refusal::is_passing) {
        // A client that is still sending would see only a broken connection.
        _ = discard(&mut form).await;
    }
    added
}

async fn receive(app: &App, form: &mut Multipart) -> Result<(StatusCode, Json)> {
    let mut draft = in_place(|| Ok(app.library.draft()?))?;
    while let Some(part) = arrived(form.next_field()).await? {
        let name = part
            .file_name()
            .ok_or_else(|| Refusal::invalid("each part of the form must be a file"))?
            .to_owned();
        receive_file(&mut draft, &name, part.map(|chunk| chunk.map_err(malformed))).await?;
    }
    let (recording, is_new) = in_place(|| app.library.add(draft))?;
    let document = in_place(|| Ok(recording.upgraded()))?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json::encode(&document.describe())?))
}

/// Reads the rest of a form, as far as a recording may go.
async fn discard(form: &mut Multipart) -> Result {
    let mut left = limits::RECORDING_BYTES;
    for _ in 0..limits::RECORDING_FILES {
        let Some(mut part) = arrived(form.next_field()).await? else { break };
        while let Some(chunk) = arrived(part.chunk()).await? {
            left = left.checked_sub(chunk.len()).ok_or_else(too_large)?;
        }
    }
    Ok(())
}

fn too_large() -> Refusal {
    Refusal::too_large("bytes in a recording", limits::RECORDING_BYTES)
}

async fn arrived<T>(next: impl Future<Output = Result<T, MultipartError>>) -> Result<T> {
    in_time(next).await?.map_err(malformed)
}

fn malformed(error: MultipartError) -> Refusal {
    Refusal::invalid(error.body_text())
}

pub(super) async fn inspect(State(app): Shared, Path(name): Name) -> Result<Json> {
    let mut document = app.library.find(&name)?.document();
    if document.awaits_upgrade() {
        document = app.with_recording(&name, |recording| Ok(recording.document())).await?;
    }
    Json::encode(&document.describe())
}

pub(super) async fn change(State(app): Shared, Path(name): Name, body: Bytes) -> Result<Json> {
    let change = serde_json::from_slice(without_bom(&body))?;
    app.with_recording(&name, move |recording| Json::encode(&recording.change(change)?.describe())).await
}

pub(super) async fn delete(State(app): Shared, Path(name): Name) -> Result<StatusCode> {
    blocking(move || app.library.delete(&name)).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(serde::Deserialize)]
pub(super) struct OfTrack {
    track: Option<String>,
}

/// It is written whole before any of it is sent, so that a failure is never taken for a short file.
pub(super) async fn download(
    State(app): Shared,
    Path((name, download)): Path<(String, Download)>,
    Query(OfTrack { track }): Query<OfTrack>,
) -> Result<Response> {
    let kind = download.content_type();
    if download == Download::Marks {
        // They are few, and can be rescued from a full disk.
        let mut marks = Vec::new();
        let marks = app.with_recording(&name, move |recording| {
            recording.write(download, None, &mut marks).map(|()| marks)
        });
        return Ok(([(header::CONTENT_TYPE, kind)], marks.await?).into_response());
    }
    let library = app.library.clone();
    let written = app.with_recording(&name, move |recording| {
        let mut out = BufWriter::new(library.scratch_file()?);
        recording.write(download, track.as_deref(), &mut out)?;
        let mut file = out.into_inner().map_err(|error| error.into_error())?;
        let length = file.stream_position()?;
        Ok(file.rewind().map(|()| (file, length))?)
    });
    let (file, length) = written.await?;
    let headers = [(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_LENGTH, length.to_string())];
    Ok((headers, file_body(file, length)).into_response())
}
