//! Replies on their way to the broker, cut to a size that it takes.
//!
//! MQTT 3.1.1 does not tell a broker's packet limit, and a larger packet ends the connection. So a message that
//! is larger than any that this connection has carried goes alone, and is split once it has ended two.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::topics::Kind;

/// Messages that may await the broker's acknowledgement.
const WINDOW: usize = 100;
/// A broker that refuses a message this small has another reason than its size.
const LEAST_LIMIT: usize = 512;
/// How long a limit is believed, since a bad network can feign one.
const LIMIT_LASTS: Duration = Duration::from_secs(3600);

pub(super) struct Outgoing {
    pub kind: Kind,
    pub stream: String,
    pub json: Vec<u8>,
}

/// The reply to a message of rows.
#[derive(Serialize, Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    answers: Vec<&'a RawValue>,
    events: Vec<&'a RawValue>,
    notices: Vec<&'a RawValue>,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// The first `flying` have been sent on this connection.
    messages: VecDeque<Outgoing>,
    flying: usize,
    /// The largest size that this connection has carried.
    proven: usize,
    /// The connections that the first message has ended.
    strikes: u8,
    refused: Option<(usize, Instant)>,
}

impl Outbox {
    pub(super) fn push(&mut self, message: Outgoing) {
        self.messages.push_back(message);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        self.messages.len() < 2 * WINDOW
    }

    /// The next message to send, if one may go now.
    pub(super) fn dispatch(&mut self) -> Option<&Outgoing> {
        self.refused.take_if(|(_, when)| when.elapsed() > LIMIT_LASTS);
        let refused = self.refused.map_or(usize::MAX, |(size, _)| size);
        while self.messages.get(self.flying)?.size() > self.proven.max(refused / 2) {
            if !self.split(self.flying) {
                if self.messages[self.flying].size() < refused {
                    break;
                }
                self.give_up(self.flying);
            }
        }
        let is_proven = |at: usize| self.messages[at].size() <= self.proven;
        let may_go = self.flying == 0 || self.flying < WINDOW && is_proven(0) && is_proven(self.flying);
        may_go.then(|| {
            self.flying += 1;
            &self.messages[self.flying - 1]
        })
    }

    /// The broker has the oldest message in flight: it acknowledges them in order.
    pub(super) fn delivered(&mut self) {
        if self.flying > 0 {
            let size = self.messages.pop_front().map_or(0, |message| message.size());
            (self.flying, self.proven, self.strikes) = (self.flying - 1, self.proven.max(size), 0);
        }
    }

    /// The connection is gone, and the messages in flight will go again.
    pub(super) fn interrupted(&mut self) {
        let on_trial =
            self.messages.front().map(Outgoing::size).filter(|&size| self.flying > 0 && size > self.proven);
        (self.flying, self.proven) = (0, 0);
        self.strikes += u8::from(on_trial.is_some());
        if let (Some(size), 2) = (on_trial, self.strikes) {
            tracing::warn!(bytes = size, "the broker takes no message this large, so replies are split");
            (self.refused, self.strikes) = (Some((size.max(LEAST_LIMIT), Instant::now())), 0);
            if !self.split(0) {
                self.give_up(0);
            }
        }
    }

    /// Puts two replies, each with half the answers, in place of one. The notices go first.
    fn split(&mut self, at: usize) -> bool {
        let Outgoing { stream, json, .. } = &self.messages[at];
        let Ok(mut first) = serde_json::from_slice::<Reply>(json) else { return false };
        let count = first.answers.len() + first.events.len() + first.notices.len();
        if count < 2 {
            return false;
        }
        let mut kept = count / 2;
        let [notices, answers, events] =
            [&mut first.notices, &mut first.answers, &mut first.events].map(|list| {
                let rest = list.split_off(kept.min(list.len()));
                kept -= list.len();
                rest
            });
        let [first, second] = [first, Reply { answers, events, notices }].map(|reply| Outgoing {
            kind: Kind::Answers,
            stream: stream.clone(),
            json: serde_json::to_vec(&reply).unwrap_or_default(),
        });
        self.messages[at] = second;
        self.messages.insert(at, first);
        true
    }

    /// Puts a short error in place of a message, unless it is no longer than that.
    fn give_up(&mut self, at: usize) {
        const ERROR: &[u8] = br#"{"error":"the broker refused a reply, perhaps for its size"}"#;
        let message = &mut self.messages[at];
        tracing::error!(stream = message.stream, bytes = message.json.len(), "the broker refused a reply");
        if message.json.len() > ERROR.len() {
            (message.kind, message.json) = (Kind::Errors, ERROR.into());
        } else {
            self.messages.remove(at);
        }
    }
}

impl Outgoing {
    /// The packet's size, less what all have in common.
    fn size(&self) -> usize {
        self.stream.len() + self.json.len()
    }
}
