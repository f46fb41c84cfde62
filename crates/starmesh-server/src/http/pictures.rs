//! A gallery's images at their full size, for the page.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;

use super::App;
use crate::refusal::Result;

pub(super) async fn original(
    State(app): State<Arc<App>>,
    Path((name, row)): Path<(String, u64)>,
) -> Result<impl IntoResponse> {
    let (kind, bytes) = app.with_recording(&name, move |recording| recording.original_picture(row)).await?;
    Ok(([(header::CONTENT_TYPE, kind)], bytes))
}
