//! The page's files, and the two routes that exist only for it and may change with it.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::routing::get;
use serde::{Deserialize, Serialize};
use starmesh_io::{Checkpoint, Format};

use super::{App, Json};
use crate::limits::{TABLE_ROWS, TABLE_VALUES};
use crate::refusal::Result;
use crate::registry::blocking;
use crate::store::records::Rows;
use crate::stream::{Body, InputOptions};

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("../../page/style.css")),
    ("/page/icon.svg", "image/svg+xml", include_str!("../../page/icon.svg")),
    ("/page/api.js", SCRIPT, include_str!("../../page/api.js")),
    ("/page/app.js", SCRIPT, include_str!("../../page/app.js")),
    ("/page/chart.js", SCRIPT, include_str!("../../page/chart.js")),
    ("/page/dom.js", SCRIPT, include_str!("../../page/dom.js")),
    ("/page/open.js", SCRIPT, include_str!("../../page/open.js")),
    ("/page/panels.js", SCRIPT, include_str!("../../page/panels.js")),
    ("/page/sources.js", SCRIPT, include_str!("../../page/sources.js")),
];

pub(super) fn files() -> Router<Arc<App>> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, content)| {
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], content)))
    })
}

#[derive(Deserialize)]
pub(super) struct Since {
    from: u64,
}

/// The latest rows and their answers. The page asks as often as it can draw, however fast the stream is.
pub(super) async fn trace(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Query(Since { from }): Query<Since>,
) -> Result<Json> {
    app.registry.with(&name, move |stream| stream.picture(from)).await.map(Json)
}

#[derive(Serialize)]
struct ReadTable<'a> {
    width: usize,
    columns: &'a [String],
    values: Vec<f64>,
    labels: Vec<(usize, String)>,
    skipped: usize,
    label_column: Option<&'a str>,
    passed: &'a [String],
    cells: Vec<&'a str>,
    notices: &'a [String],
}

#[derive(Deserialize)]
pub(super) struct Reading {
    /// [`InputOptions`] as JSON.
    input: String,
    extension: String,
}

/// Reads a file as the command line would, so that the page needs no reader of its own.
pub(super) async fn table(Query(Reading { input, extension }): Query<Reading>, bytes: Bytes) -> Result<Json> {
    blocking(move || {
        let (input, most): (InputOptions, _) = (serde_json::from_str(&input)?, (TABLE_ROWS, TABLE_VALUES));
        // Only formats that are whole in themselves: a list of images would name files on this machine.
        let format = match extension.parse() {
            Ok(format @ (Format::JsonLines | Format::Arff)) => format,
            _ => Format::Csv,
        };
        let table = Body::file(bytes, format).read(&input, Checkpoint::default(), false, most)?;
        let Rows { values, labels, skipped, .. } = table.to_record();
        Ok(Json(serde_json::to_vec(&ReadTable {
            width: table.width,
            columns: &table.names,
            values,
            labels,
            skipped,
            label_column: table.checkpoint.label_column(),
            passed: &table.passed,
            cells: table.rows().flat_map(|row| row.passed()).collect(),
            notices: &table.notices,
        })?))
    })
    .await
}
