//! The routes, and what every reply has in common.

mod api;
mod attention;
mod connection;
mod guard;
mod labels;
mod media;
mod metrics;
mod new_states;
mod openapi;
mod page;
mod pictures;
mod recordings;
mod routing;
mod views;

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
pub(crate) use connection::Connections;
use serde_json::json;
use tokio::sync::Semaphore;

use self::routing::{delete, get, patch, post, put};
use crate::limits::{self, BODY_BYTES, UPLOAD_BYTES};
use crate::mqtt::Health;
use crate::recording::Library;
use crate::refusal::{Refusal, Result};
use crate::registry::Registry;

const JSON: &str = "application/json";
const CHUNK_BYTES: u64 = 256 << 10;

struct App {
    registry: Arc<Registry>,
    library: Arc<Library>,
    bridge: Option<Health>,
    token: Option<String>,
    /// Megabytes left for the bodies of requests.
    room: Semaphore,
    /// Places left for subscribers.
    subscribers: Arc<Semaphore>,
    /// Places left for recordings to arrive, and for work on them.
    uploads: Semaphore,
    jobs: Arc<Semaphore>,
    tickets: media::Tickets,
}

pub(crate) fn router(
    registry: Arc<Registry>,
    library: Arc<Library>,
    bridge: Option<Health>,
    token: Option<String>,
) -> Router {
    let (room, subscribers) =
        (Semaphore::new(limits::BUSY_MEGABYTES), Semaphore::new(limits::SUBSCRIBERS).into());
    let (uploads, jobs) = (Semaphore::new(limits::UPLOADS), Semaphore::new(limits::RECORDING_JOBS).into());
    let tickets = media::Tickets::default();
    let app = Arc::new(App { registry, library, bridge, token, room, subscribers, uploads, jobs, tickets });
    let small = Router::new()
        .route("/v1/streams", get(attention::list))
        .route("/v1/streams/{name}", get(api::inspect).merge(put(api::create)).merge(delete(api::delete)))
        .route("/v1/streams/{name}/rows", post(api::observe))
        .route("/v1/streams/{name}/predict", post(api::predict))
        .route("/v1/streams/{name}/labels", get(labels::list).merge(post(labels::teach)))
        .route("/v1/streams/{name}/labels/{id}", delete(labels::retract))
        .route("/v1/streams/{name}/classes/{class}", put(labels::rename).merge(delete(labels::remove)))
        .route("/v1/streams/{name}/classes", put(labels::rename).merge(delete(labels::remove)))
        .route("/v1/streams/{name}/asked", get(api::asked))
        .route("/v1/streams/{name}/asked/dismiss", post(attention::dismiss_questions))
        .route("/v1/streams/{name}/acknowledge", post(attention::acknowledge))
        .route("/v1/streams/{name}/new_states", get(new_states::list))
        .route(
            "/v1/streams/{name}/new_states/{id}",
            post(new_states::name).merge(delete(new_states::dismiss)),
        )
        .route("/v1/streams/{name}/feed", get(api::follow))
        .route(
            "/v1/recordings/{name}",
            get(recordings::inspect).merge(patch(recordings::change)).merge(delete(recordings::delete)),
        )
        .route("/v1/recordings/{name}/downloads/{kind}", get(recordings::download))
        .route("/page/streams", get(attention::head))
        .route("/page/streams/{name}/sketch", get(attention::sketch))
        .route("/page/streams/{name}/sketch/{id}", get(new_states::sketch))
        .route("/page/recordings/{name}/pictures/{row}", get(pictures::original))
        .merge(views::routes())
        .merge(media::routes())
        .route_layer(from_fn_with_state(app.clone(), guard::admit::<BODY_BYTES>));
    let large = Router::new()
        .route("/v1/streams/{name}/snapshot", get(api::download).merge(put(api::upload)))
        .route_layer(from_fn_with_state(app.clone(), guard::admit::<UPLOAD_BYTES>));
    small
        .merge(large)
        .route("/v1/recordings", get(recordings::list).merge(post(recordings::add)))
        .route("/page/recordings/{name}/video/upload", post(media::upload))
        .route("/metrics", get(metrics::scrape))
        .route_layer(from_fn_with_state(app.clone(), guard::token))
        .route("/page/recordings/{name}/video/file", get(media::video_file))
        .route("/healthz", get(health))
        .route("/openapi.json", get(async || openapi::document().map(|document| Json::of(&document))))
        .merge(page::files())
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), guard::same_site))
        .layer(from_fn_with_state(app.clone(), record))
        .with_state(app)
}

/// A reply that is JSON already.
struct Json(Vec<u8>);

impl Json {
    fn of(value: &serde_json::Value) -> Self {
        Self(value.to_string().into())
    }

    fn encode(value: &impl serde::Serialize) -> Result<Self> {
        serde_json::to_vec(value).map(Self).map_err(Refusal::internal)
    }
}

impl IntoResponse for Json {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, JSON)], self.0).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.to_json().into())).into_response();
        if self.is_passing() {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// The next `length` bytes of a file, which are read as they are sent.
fn file_body(file: File, length: u64) -> Body {
    let mut rest = file.take(length);
    let chunks = (0..length.div_ceil(CHUNK_BYTES)).map(move |_| {
        let mut chunk = Vec::new();
        tokio::task::block_in_place(|| (&mut rest).take(CHUNK_BYTES).read_to_end(&mut chunk)).map(|_| chunk)
    });
    Body::from_stream(futures_util::stream::iter(chunks))
}

/// Counts and logs each request.
async fn record(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (start, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let response = with_json_error(next.run(request).await).await;

    let (code, seconds, metrics) = (response.status(), start.elapsed().as_secs_f64(), &app.registry.metrics);
    metrics.requests.with_label_values(&[route, code.as_str()]).inc();
    metrics.request_seconds.with_label_values(&[route]).observe(seconds);
    let (method, path, status) = (method.as_str(), uri.path(), code.as_u16());
    match status {
        ..400 => tracing::debug!(method, path, status, seconds, "answered"),
        400..500 => tracing::info!(method, path, status, seconds, "refused"),
        _ => tracing::warn!(method, path, status, seconds, "failed"),
    }
    response
}

/// Gives the framework's own errors, such as that for a bad query string, the shape of ours.
async fn with_json_error(response: Response) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || guard::text(response.headers(), header::CONTENT_TYPE) == Some(JSON) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, BODY_BYTES).await.unwrap_or_default();
    let refusal = match String::from_utf8_lossy(&text) {
        text if text.is_empty() => {
            Refusal::new(status, format_args!("{status}; /openapi.json has the routes"))
        }
        text => Refusal::new(status, text),
    };
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
    Response::from_parts(head, refusal.to_json().into())
}

async fn health(State(app): State<Arc<App>>) -> Result<Json> {
    match app.bridge.as_ref().and_then(Health::fault) {
        Some(fault) => Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, fault)),
        None => Ok(Json::of(&json!({ "status": "ok" }))),
    }
}
