//! Server-sent events. Publishing never waits: a subscriber that falls too far behind is cut off.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use axum::body::Bytes;
use futures_util::Stream;
use tokio::sync::{Notify, OwnedSemaphorePermit};

use crate::limits;
use crate::threads::lock;

/// A comment is sent after this much silence, so that proxies keep the connection open.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// Each subscriber belongs to its connection, and goes with it.
#[derive(Default)]
pub(crate) struct Feed(Mutex<Vec<Weak<Subscriber>>>);

struct Subscriber {
    backlog: Mutex<Backlog>,
    news: Notify,
}

struct Backlog {
    events: VecDeque<Bytes>,
    bytes: usize,
    /// Given back as soon as the feed ends, whether or not the subscriber reads that far.
    seat: Option<OwnedSemaphorePermit>,
}

/// Appends one event. `json` must be a single line.
pub(crate) fn write_event(out: &mut Vec<u8>, kind: &str, json: &[u8]) {
    [b"event: ", kind.as_bytes(), b"\ndata: ", json, b"\n\n"].into_iter().for_each(|part| out.extend(part));
}

impl Feed {
    /// What is published from now on.
    pub(crate) fn subscribe(
        &self,
        seat: OwnedSemaphorePermit,
    ) -> impl Stream<Item = Result<Bytes, Infallible>> + use<> {
        let mut backlog = Backlog { events: VecDeque::new(), bytes: 0, seat: Some(seat) };
        backlog.push(Bytes::from_static(b": connected\n\n"));
        let subscriber = Arc::new(Subscriber { backlog: backlog.into(), news: Notify::new() });
        let mut subscribers = lock(&self.0);
        subscribers.retain(|other| other.strong_count() > 0);
        subscribers.push(Arc::downgrade(&subscriber));
        futures_util::stream::unfold(subscriber, |subscriber| async {
            let next = tokio::time::timeout(HEARTBEAT, subscriber.next()).await;
            Some((Ok(next.unwrap_or(Some(Bytes::from_static(b":\n\n")))?), subscriber))
        })
    }

    pub(crate) fn is_followed(&self) -> bool {
        lock(&self.0).iter().any(|subscriber| subscriber.strong_count() > 0)
    }

    pub(crate) fn publish(&self, events: Bytes) {
        self.tell_each(|backlog| {
            if backlog.bytes <= limits::BACKLOG_BYTES {
                return backlog.push(events.clone());
            }
            (backlog.events, backlog.bytes) = (VecDeque::new(), 0);
            backlog.end("lagged");
        });
    }

    /// Tells each subscriber why, and lets it go.
    pub(crate) fn end(&self, reason: &str) {
        self.tell_each(|backlog| backlog.end(reason));
    }

    fn tell_each(&self, tell: impl Fn(&mut Backlog)) {
        lock(&self.0).retain(|subscriber| {
            subscriber.upgrade().is_some_and(|subscriber| {
                let mut backlog = lock(&subscriber.backlog);
                tell(&mut backlog);
                subscriber.news.notify_one();
                backlog.seat.is_some()
            })
        });
    }
}

impl Subscriber {
    async fn next(&self) -> Option<Bytes> {
        loop {
            {
                let mut backlog = lock(&self.backlog);
                if let Some(events) = backlog.events.pop_front() {
                    backlog.bytes -= events.len();
                    return Some(events);
                }
                backlog.seat.as_ref()?;
            }
            self.news.notified().await;
        }
    }
}

impl Backlog {
    fn push(&mut self, events: Bytes) {
        self.bytes += events.len();
        self.events.push_back(events);
    }

    fn end(&mut self, reason: &str) {
        let mut event = Vec::new();
        write_event(&mut event, "end", serde_json::json!({ "reason": reason }).to_string().as_bytes());
        self.push(event.into());
        self.seat = None;
    }
}
