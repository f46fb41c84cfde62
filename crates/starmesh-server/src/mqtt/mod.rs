//! Rows from an MQTT broker, one stream a topic, and answers back to it.
//!
//! A message is acknowledged only once it is on disk, in a session that the broker keeps.

mod health;
mod outbox;
mod session;
mod socket;
#[cfg_attr(not(feature = "tls"), path = "tls_absent.rs")]
mod tls;
mod topics;
mod wire;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use health::Condition;
pub(crate) use health::Health;
use outbox::Outgoing;
use rumqttc::Publish;
use session::{Delivery, Output, Session};
use starmesh::{Config, Model};
use starmesh_driver::{Keys, Models, Settings};
use tls::Tls;
use tokio::sync::{mpsc, watch};
use topics::Kind;

use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::registry::Registry;
use crate::stream::{Body, InputOptions, Reply, Stream, Ticket};
use crate::threads::{blocking, lock};

/// Messages that may share a sync of the disk.
const GROUP: usize = 256;

/// How to reach an MQTT broker, and what to take from it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Mqtt {
    /// The broker's host.
    pub host: String,
    /// The broker's port.
    pub port: u16,
    /// The pattern to subscribe to, such as `sensors/#`.
    pub topic: String,
    /// Replies go to topics under this one. It is also the client id, which names the broker's session.
    pub prefix: String,
    /// A user name and a password.
    pub credentials: Option<(String, String)>,
    /// The options of a stream that a new topic creates. `unknown` is also switched on for a topic's earlier stream.
    pub config: Config,
    /// In place of some of those, times by the option's name, such as `("hold", "30s")`.
    pub lengths: Vec<(String, String)>,
    /// Each topic's rows a second, for those times. Without it, a topic's first times show it.
    pub rate: Option<f64>,
    /// Whether to connect over TLS. This needs the cargo feature `tls`.
    pub tls: bool,
    /// A PEM file of the authorities to trust for TLS, in place of the system's.
    pub ca_file: Option<PathBuf>,
}

impl Mqtt {
    /// Replies under `starmesh/`, with no credentials, no TLS and default options.
    pub fn new(host: impl Into<String>, port: u16, topic: impl Into<String>) -> Self {
        let (host, topic, prefix) = (host.into(), topic.into(), "starmesh".into());
        Self {
            host,
            port,
            topic,
            prefix,
            credentials: None,
            config: Config::default(),
            lengths: Vec::new(),
            rate: None,
            tls: false,
            ca_file: None,
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !rumqttc::valid_filter(&self.topic) {
            return Err(format!("{:?} is not an MQTT topic pattern, such as sensors/#", self.topic));
        }
        if self.prefix.trim().is_empty() || !rumqttc::valid_topic(&self.prefix) {
            return Err(format!("{:?} is not an MQTT topic without wildcards", self.prefix));
        }
        if self.ca_file.is_some() && !self.tls {
            return Err("--mqtt-ca is for a broker whose address starts with mqtts://".into());
        }
        if self.rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
            return Err("--rate must be a number above 0".into());
        }
        Ok(())
    }

    /// The model that a new topic's stream starts with.
    fn start(&self) -> starmesh_driver::Result<Model> {
        let mut settings = Settings::from(self.config.options().clone());
        self.lengths.iter().try_for_each(|(name, text)| settings.set(name, text))?;
        let mut models = Models::of(&settings, Keys::None)?;
        if self.rate.is_some() {
            models.settle(self.rate)?;
        }
        Ok(models.template().clone())
    }
}

/// What each connection to the broker needs.
pub(crate) struct Link {
    settings: Mqtt,
    start: Model,
    tls: Option<Tls>,
    /// Patterns of earlier runs, which the broker's session may still hold.
    superseded: Vec<String>,
    condition: watch::Sender<Condition>,
}

impl Link {
    pub(crate) fn new(settings: Mqtt, store: &Path) -> io::Result<Self> {
        let tls = settings.tls.then(|| Tls::new(settings.ca_file.as_deref())).transpose();
        let tls = tls.map_err(|message| io::Error::new(io::ErrorKind::InvalidInput, message))?;
        let start = settings
            .start()
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error.worded(str::to_owned)))?;
        let superseded = topics::supersede(store, &settings.topic).map_err(|error| {
            io::Error::other(format!("cannot write to the store in {}: {error}", store.display()))
        })?;
        Ok(Self { settings, start, tls, superseded, condition: watch::Sender::default() })
    }

    pub(crate) fn health(&self) -> Health {
        Health(self.condition.subscribe())
    }

    /// Runs until `stop` changes, and then acknowledges and answers all that it has learned.
    pub(crate) async fn run(self, registry: Arc<Registry>, stop: watch::Receiver<()>) {
        let ((deliver, deliveries), (output, outputs)) = (mpsc::unbounded_channel(), mpsc::channel(GROUP));
        let bridge = Bridge {
            start: &self.start,
            prefix: &self.settings.prefix,
            condition: &self.condition,
            registry: &registry,
            heard: Mutex::default(),
            output,
        };
        tokio::join!(
            Session::new(&self, &registry.metrics, deliver, outputs).run(),
            bridge.work(deliveries, stop)
        );
    }
}

/// The streams' side of the session.
struct Bridge<'a> {
    start: &'a Model,
    prefix: &'a str,
    condition: &'a watch::Sender<Condition>,
    registry: &'a Arc<Registry>,
    /// The streams that have had a message in this run.
    heard: Mutex<HashSet<String>>,
    output: mpsc::Sender<Output>,
}

impl Bridge<'_> {
    async fn work(self, mut deliveries: mpsc::UnboundedReceiver<Delivery>, mut stop: watch::Receiver<()>) {
        let mut group = Vec::new();
        loop {
            tokio::select! {
                biased;
                _ = stop.changed() => return,
                _ = deliveries.recv_many(&mut group, GROUP) => {}
            }
            let mut by_topic = BTreeMap::<String, Vec<Publish>>::new();
            for message in group.iter_mut().filter_map(|delivery| delivery.message.take()) {
                by_topic.entry(message.topic.clone()).or_default().push(message);
            }
            let outcomes =
                join_all(by_topic.iter().map(|(topic, messages)| self.learn(topic, messages))).await;
            for ack in group.drain(..).filter_map(|delivery| delivery.ack) {
                _ = self.output.send(Output::Paid(ack)).await;
            }
            for (topic, outcomes) in by_topic.keys().zip(outcomes) {
                for outcome in outcomes {
                    self.answer(topic, outcome).await;
                }
            }
        }
    }

    /// Waits out a full disk or a busy stream.
    async fn learn(&self, topic: &str, messages: &[Publish]) -> Vec<Result<Reply>> {
        let mut outcome = self.try_to_learn(topic, messages).await;
        if outcome.as_ref().is_err_and(Refusal::is_passing) {
            self.condition.send_modify(|condition| condition.waiting += 1);
            while outcome.as_ref().is_err_and(Refusal::is_passing) {
                tokio::time::sleep(Duration::from_secs(1)).await;
                outcome = self.try_to_learn(topic, messages).await;
            }
            self.condition.send_modify(|condition| condition.waiting -= 1);
        }
        outcome.unwrap_or_else(|refusal| vec![Err(refusal); messages.len()])
    }

    async fn try_to_learn(&self, topic: &str, messages: &[Publish]) -> Result<Vec<Result<Reply>>> {
        let (mut outcomes, mut messages) = (Vec::new(), messages.to_vec());
        if self.registry.find(topic).is_err() {
            let (model, first) = (self.start.clone(), messages.clone());
            let check = move |message: &Publish| {
                body(message).and_then(|(body, _)| Stream::check_start(model.clone(), &body)).err()
            };
            outcomes = blocking(move || Ok(first.iter().map_while(check).map(Err).collect())).await?;
            messages.drain(..outcomes.len());
            if messages.is_empty() {
                return Ok(outcomes);
            }
            self.registry.create(topic, self.start.clone(), InputOptions::default()).await?;
        }
        self.switch_unknown_on(topic).await?;
        let bytes = messages.iter().map(|message| message.payload.len()).sum();
        let learn_all = move |stream: &mut Stream| {
            let learn = |message| body(message).and_then(|(body, ticket)| stream.observe(&body, &ticket));
            outcomes.extend(messages.iter().map(learn));
            Ok(outcomes)
        };
        self.registry.with_rows(topic, bytes, learn_all).await
    }

    /// Only with a stream's first message, so that someone can switch it off again.
    async fn switch_unknown_on(&self, topic: &str) -> Result {
        let config = self.start.config();
        if config.unknown().is_none() || lock(&self.heard).contains(topic) {
            return Ok(());
        }
        let settings =
            Settings::from(config.options().clone()).only(|name| ["unknown", "false_alarms"].contains(&name));
        let switch =
            move |stream: &mut Stream| Ok((!stream.finds_unknown()).then(|| stream.switch(&settings)));
        if let Some(Err(refusal)) = self.registry.with(topic, switch).await? {
            tracing::warn!(topic, error = refusal.message, "--unknown does not apply to this stream");
        }
        lock(&self.heard).insert(topic.into());
        Ok(())
    }

    async fn answer(&self, topic: &str, outcome: Result<Reply>) {
        let counter = if outcome.is_ok() { "answered" } else { "refused" };
        self.registry.metrics.mqtt_messages.with_label_values(&[counter]).inc();
        match outcome {
            Ok(Reply { json, events }) => {
                self.publish(Kind::Answers, topic, json).await;
                for event in events {
                    self.publish(Kind::Events, topic, event.into()).await;
                }
            }
            Err(refusal) => {
                tracing::warn!(topic, error = refusal.message, "refused a message");
                self.publish(Kind::Errors, topic, refusal.to_json().into()).await;
            }
        }
    }

    async fn publish(&self, kind: Kind, topic: &str, json: Vec<u8>) {
        if topics::can_be_answered(self.prefix, topic) {
            _ = self.output.send(Output::Outgoing(Outgoing { kind, stream: topic.into(), json })).await;
        }
    }
}

fn body(message: &Publish) -> Result<(Body, Ticket)> {
    if message.payload.len() > limits::BODY_BYTES {
        return Err(Refusal::too_large("bytes in a message", limits::BODY_BYTES));
    }
    Body::message(&message.payload)
}
