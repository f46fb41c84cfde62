//! Who may ask, and how much.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use constant_time_eq::constant_time_eq;
use futures_util::StreamExt;

use super::App;
use crate::limits;
use crate::refusal::{Refusal, Result};

/// The page may load and call only this server, and no other site may frame it or embed its replies.
const PROTECTIONS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Keeps out other websites that the user's browser has open.
pub(super) async fn same_site(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    let forbid = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    // A site can point its own name at this machine. It cannot know the token, if there is one.
    if app.token.is_none() && !is_loopback(host) {
        return forbid("without a token, the server answers only to localhost; set one to use another name");
    }
    if request.headers().contains_key(header::ORIGIN) {
        let origin = text(request.headers(), header::ORIGIN).and_then(|origin| origin.split_once("://"));
        if !origin.is_some_and(|(_scheme, origin)| origin.eq_ignore_ascii_case(host)) {
            return forbid("the request comes from another website; a proxy must pass on the Host header");
        }
    }
    let mut response = next.run(request).await;
    for (name, value) in PROTECTIONS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

pub(super) async fn token(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    if let Some(token) = &app.token {
        let given = text(request.headers(), header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let is_right = |(scheme, given): (&str, &str)| {
            scheme.eq_ignore_ascii_case("bearer")
                && constant_time_eq(given.trim().as_bytes(), token.as_bytes())
        };
        if !given.is_some_and(is_right) {
            let message = "send the server's token in the header `Authorization: Bearer TOKEN`";
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, message));
        }
    }
    Ok(next.run(request).await)
}

/// Takes in a body of up to `MOST` bytes, if the requests under way leave room for it.
pub(super) async fn admit<const MOST: usize>(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let too_large = || Refusal::too_large("bytes in the body", MOST);
    let (head, body) = request.into_parts();
    let declared = axum::body::HttpBody::size_hint(&body).upper();
    let size = declared.map_or(MOST, |size| size.try_into().unwrap_or(usize::MAX));
    if size > MOST {
        return Err(too_large());
    }
    let _room = app.room.try_acquire_many(1 + (size >> 20) as u32).map_err(|_| {
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server has too many requests under way")
    })?;
    let receive = async {
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::with_capacity(size.min(1 << 20)));
        while let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.map_err(Refusal::invalid)?);
            if bytes.len() > MOST {
                return Err(too_large());
            }
        }
        Ok(bytes)
    };
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive");
    let bytes = tokio::time::timeout(limits::BODY_TIME, receive).await.map_err(too_slow)??;
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}

pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}
