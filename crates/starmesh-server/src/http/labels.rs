//! The handlers of a stream's `/labels` and `/classes`.

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;
use starmesh_io::{MarkFormat, visible_class};

use super::Json;
use super::api::{Name, Shared, settings};
use crate::refusal::{Refusal, Result};
use crate::store::records::Correction;
use crate::stream::Ticket;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewLabel {
    label: Value,
    row: Option<u64>,
    first: Option<u64>,
    last: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewName {
    name: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Export {
    format: Option<String>,
    #[serde(default)]
    by_time: bool,
}

/// A class is named in the path, or else in the query, since clients rewrite `.` and `..` in a path.
#[derive(Deserialize)]
pub(super) struct ClassPath {
    name: String,
    class: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClassQuery {
    class: Option<String>,
    sequence: Option<u64>,
    #[serde(default)]
    client: String,
}

impl ClassPath {
    /// The stream, the class and the request's ticket.
    fn with(self, ClassQuery { class, sequence, client }: ClassQuery) -> Result<(String, String, Ticket)> {
        let class = self.class.xor(class).ok_or_else(|| {
            Refusal::invalid("name the class once: as /classes/CLASS, or as /classes?class=CLASS")
        })?;
        Ok((self.name, class, Ticket { sequence, client }))
    }
}

pub(super) async fn list(
    State(app): Shared,
    Path(name): Name,
    Query(export): Query<Export>,
) -> Result<Response> {
    let Some(format) = export.format else {
        return app.registry.with(&name, |stream| Ok(Json::of(&stream.labels()).into_response())).await;
    };
    let format: MarkFormat =
        format.parse().map_err(|error| Refusal::invalid(format_args!("format: {error}")))?;
    let file = app.registry.with(&name, move |stream| stream.export_labels(format, export.by_time)).await?;
    let kind =
        if format == MarkFormat::Csv { "text/csv; charset=utf-8" } else { "text/plain; charset=utf-8" };
    Ok(([(header::CONTENT_TYPE, kind)], file).into_response())
}

pub(super) async fn teach(
    State(app): Shared,
    Path(name): Name,
    Query(ticket): Query<Ticket>,
    body: Bytes,
) -> Result<Json> {
    let NewLabel { label, row, first, last } = settings(&body)?;
    let rows = match (row, first, last) {
        (Some(row), None, None) => row..=row,
        (None, Some(first), Some(last)) if first <= last => first..=last,
        _ => return Err(Refusal::invalid("give either row, or first and last with first <= last")),
    };
    let class = class_in("label", label)?;
    app.registry.with(&name, move |stream| stream.teach(rows, class, &ticket)).await.map(Json)
}

pub(super) async fn retract(
    app: Shared,
    Path((name, id)): Path<(String, u64)>,
    Query(ticket): Query<Ticket>,
) -> Result<Json> {
    correct(app, &name, Correction::Retract { id }, ticket).await
}

pub(super) async fn rename(
    app: Shared,
    Path(path): Path<ClassPath>,
    Query(query): Query<ClassQuery>,
    body: Bytes,
) -> Result<Json> {
    let (stream, class, ticket) = path.with(query)?;
    let name = class_in("name", settings::<NewName>(&body)?.name)?;
    correct(app, &stream, Correction::Rename { class, name }, ticket).await
}

pub(super) async fn remove(
    app: Shared,
    Path(path): Path<ClassPath>,
    Query(query): Query<ClassQuery>,
) -> Result<Json> {
    let (name, class, ticket) = path.with(query)?;
    correct(app, &name, Correction::Remove { class }, ticket).await
}

async fn correct(State(app): Shared, name: &str, correction: Correction, ticket: Ticket) -> Result<Json> {
    app.registry.with(name, move |stream| stream.correct(correction, &ticket)).await.map(Json)
}

pub(super) fn class_in(field: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(visible_class(&text).unwrap_or(text).trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(Refusal::invalid(format_args!("{field} must be the name of a class"))),
    }
}
