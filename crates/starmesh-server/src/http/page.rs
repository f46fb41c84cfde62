//! The page's files, and two routes that an earlier page used and other programs may have come to use.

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

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("../../page/style.css")),
    ("/page/media.css", "text/css; charset=utf-8", include_str!("../../page/media.css")),
    ("/page/viewer.css", "text/css; charset=utf-8", include_str!("../../page/viewer.css")),
    ("/page/watching.css", "text/css; charset=utf-8", include_str!("../../page/watching.css")),
    ("/page/icon.svg", "image/svg+xml", include_str!("../../page/icon.svg")),
];

macro_rules! scripts {
    ($($name:ident)*) => {
        &[$((
            concat!("/page/", stringify!($name), ".js"),
            "text/javascript; charset=utf-8",
            include_str!(concat!("../../page/", stringify!($name), ".js")),
        )),*]
    };
}

const SCRIPTS: &[(&str, &str, &str)] = scripts! {
    accuracy api app axis bounds checking downloads slips typeahead naming review reviewed study times tracks changes channels chart classes clock dialogs dom editor files format gallery
    gestures keys labeller library marks names notices overview palette panels plot reading recording
    repeats session source stream strip subfolders summary thumbnails viewer viewport
};

const WATCHING_SCRIPTS: &[(&str, &str, &str)] = scripts! {
    attention board found reasons states
};

const MEDIA_SCRIPTS: &[(&str, &str, &str)] = scripts! {
    blocks media player points screen speaker spectrogram timebase transport video
};

pub(super) fn files() -> Router<Arc<App>> {
    [FILES, SCRIPTS, WATCHING_SCRIPTS, MEDIA_SCRIPTS].into_iter().flatten().fold(
        Router::new(),
        |router, &(path, kind, content)| {
            router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], content)))
        },
    )
}

#[derive(Deserialize)]
pub(super) struct Since {
    from: u64,
}

/// The latest rows and their answers.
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

/// Reads a file as the command line would.
pub(super) async fn table(Query(Reading { input, extension }): Query<Reading>, bytes: Bytes) -> Result<Json> {
    blocking(move || {
        let (input, most): (InputOptions, _) = (serde_json::from_str(&input)?, (TABLE_ROWS, TABLE_VALUES));
        // Only formats that are whole in themselves: a list of images would name files on this machine.
        let format = match extension.parse() {
            Ok(format @ (Format::JsonLines | Format::Arff)) => format,
            _ => Format::Csv,
        };
        let table = Body::file(bytes, format).read(
            &input,
            Checkpoint::default(),
            &starmesh::Config::default(),
            most,
        )?;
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
