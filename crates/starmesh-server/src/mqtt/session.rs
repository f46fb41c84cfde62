//! The session that the broker keeps, across connections. It never waits for the streams.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use rumqttc::{Packet, PubAck, Publish, QoS, Subscribe, SubscribeReasonCode, Unsubscribe};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::health::Subscription;
use super::outbox::{Outbox, Outgoing};
use super::wire::{KEEP_ALIVE, Wire};
use super::{Link, topics};
use crate::metrics::Metrics;

/// Bytes of QoS 0 messages that may wait. The broker itself holds back those of QoS 1.
const BACKLOG_BYTES: usize = 64 << 20;
/// The ids of the two packets that subscribe. Replies take the others.
const SUBSCRIBING: [u16; 2] = [1, 2];
/// Patterns in one packet, which must fit the broker's limit.
const PATTERNS_A_PACKET: usize = 4;
/// Keep-alive intervals without a packet, after which the connection is taken for dead.
const SILENT_INTERVALS: u8 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// A message on its way to a stream.
pub(super) struct Delivery {
    /// None if there is nothing to learn, and only an acknowledgement is owed in its turn.
    pub message: Option<Publish>,
    pub ack: Option<PendingAck>,
    _room: Option<OwnedSemaphorePermit>,
}

/// An acknowledgement that is owed. It means nothing on a later connection.
#[derive(Clone, Copy)]
pub(super) struct PendingAck {
    id: u16,
    connection: u64,
}

/// What the streams have for the broker.
pub(super) enum Output {
    Paid(PendingAck),
    Outgoing(Outgoing),
}

pub(super) struct Session<'a> {
    link: &'a Link,
    metrics: &'a Metrics,
    deliveries: mpsc::UnboundedSender<Delivery>,
    outputs: mpsc::Receiver<Output>,
    outbox: Outbox,
    backlog: Arc<Semaphore>,
    connection: u64,
    /// The checksum of each message that the broker may send again, by its id.
    unsettled: HashMap<u16, u32>,
    /// Acknowledgements that were sent, and marks for the packets sent between them whose answers will prove that.
    unconfirmed: VecDeque<Option<u16>>,
    pause: Duration,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        link: &'a Link,
        metrics: &'a Metrics,
        deliveries: mpsc::UnboundedSender<Delivery>,
        outputs: mpsc::Receiver<Output>,
    ) -> Self {
        Self {
            link,
            metrics,
            deliveries,
            outputs,
            outbox: Outbox::default(),
            backlog: Semaphore::new(BACKLOG_BYTES).into(),
            connection: 0,
            unsettled: HashMap::new(),
            unconfirmed: VecDeque::new(),
            pause: FIRST_PAUSE,
        }
    }

    /// Runs until the streams have no more to say, and the broker has it all or is away.
    pub(super) async fn run(mut self) {
        while let Err(error) = self.connected().await {
            self.connection += 1;
            self.unconfirmed.clear();
            self.outbox.interrupted();
            self.report(Subscription::Unconnected);
            tracing::warn!(error = error.to_string(), "no connection to the broker; trying again");
            let again = Instant::now() + self.pause;
            while Instant::now() < again {
                if self.outputs.is_closed() {
                    return;
                }
                tokio::time::sleep(FIRST_PAUSE).await;
            }
            self.pause = LONGEST_PAUSE.min(2 * self.pause);
        }
    }

    async fn connected(&mut self) -> io::Result<()> {
        let Link { settings, tls, superseded, .. } = self.link;
        let (mut wire, is_resumed) = Wire::connect(settings, tls.as_ref()).await?;
        if !is_resumed {
            self.unsettled.clear();
        }
        // These leave together, so that hardly a message can fall between them.
        for topics in superseded.chunks(PATTERNS_A_PACKET).filter(|_| is_resumed) {
            wire.send(&Packet::Unsubscribe(Unsubscribe { pkid: SUBSCRIBING[0], topics: topics.into() }))?;
        }
        let subscribe =
            Subscribe { pkid: SUBSCRIBING[1], ..Subscribe::new(&settings.topic, QoS::AtLeastOnce) };
        wire.send(&Packet::Subscribe(subscribe))?;

        let mut ids = (SUBSCRIBING[1] + 1..=u16::MAX).cycle();
        let mut ticks = interval_at(Instant::now() + KEEP_ALIVE, KEEP_ALIVE);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut silent, mut is_subscribed, mut is_ending) = (0, false, false);
        while !(is_ending && self.outbox.is_empty() && self.unconfirmed.is_empty()) {
            while is_subscribed && let Some(message) = self.outbox.dispatch() {
                let topic = message.kind.topic(&settings.prefix, &message.stream);
                let publish = Publish::new(topic, QoS::AtLeastOnce, message.json.clone());
                wire.send(&Packet::Publish(Publish { pkid: ids.next().unwrap_or(u16::MAX), ..publish }))?;
                self.unconfirmed.push_back(None);
            }
            tokio::select! {
                biased;
                output = self.outputs.recv(), if !is_ending && self.outbox.has_room() => match output {
                    Some(Output::Outgoing(message)) => self.outbox.push(message),
                    Some(Output::Paid(ack)) => self.acknowledge(&mut wire, ack)?,
                    None => is_ending = self.ping(&mut wire).map(|()| true)?,
                },
                _ = ticks.tick() => {
                    silent += 1;
                    if silent > SILENT_INTERVALS {
                        return Err(io::ErrorKind::TimedOut.into());
                    }
                    self.ping(&mut wire)?;
                }
                packet = wire.next() => {
                    let packet = packet?;
                    (silent, is_subscribed) = (0, is_subscribed || matches!(packet, Packet::SubAck(_)));
                    self.hear(packet);
                }
            }
        }
        Ok(())
    }

    fn hear(&mut self, packet: Packet) {
        let topic = &self.link.settings.topic;
        match packet {
            Packet::SubAck(ack) if ack.return_codes.contains(&SubscribeReasonCode::Failure) => {
                tracing::error!(topic, "the broker refused the subscription");
                self.report(Subscription::Refused);
            }
            Packet::SubAck(_) => {
                self.report(Subscription::Granted);
                tracing::info!(topic, "subscribed");
                self.pause = FIRST_PAUSE;
            }
            Packet::Publish(message) => self.deliver(message),
            Packet::PubAck(_) => {
                self.outbox.delivered();
                self.confirm();
            }
            Packet::PingResp => self.confirm(),
            _ => {}
        }
    }

    fn report(&self, subscription: Subscription) {
        self.metrics.mqtt_connected.set(matches!(subscription, Subscription::Granted).into());
        self.link.condition.send_modify(|condition| condition.subscription = subscription);
    }

    fn deliver(&mut self, message: Publish) {
        let size = size_of::<Delivery>() + message.topic.len() + message.payload.len();
        let room = self.backlog.clone().try_acquire_many_owned(size as u32).ok();
        let ack = (message.qos != QoS::AtMostOnce)
            .then_some(PendingAck { id: message.pkid, connection: self.connection });
        if room.is_none() && ack.is_none() {
            return self.metrics.mqtt_messages.with_label_values(&["dropped"]).inc();
        }
        let mut sum = crc32fast::Hasher::new();
        [message.topic.as_bytes(), &message.payload].into_iter().for_each(|part| sum.update(part));
        let sum = sum.finalize();
        let earlier = ack.and_then(|ack| self.unsettled.insert(ack.id, sum));
        if earlier.is_some() {
            // Confirming the acknowledgement of the id's last use must not settle this one.
            self.unconfirmed.retain(|&id| id != Some(message.pkid));
        }
        let is_repeat = message.dup && earlier == Some(sum);
        let settings = &self.link.settings;
        let is_wanted = !is_repeat && topics::has_rows(&message, &settings.topic, &settings.prefix);
        _ = self.deliveries.send(Delivery { message: is_wanted.then_some(message), ack, _room: room });
    }

    fn acknowledge(&mut self, wire: &mut Wire, PendingAck { id, connection }: PendingAck) -> io::Result<()> {
        if connection != self.connection {
            return Ok(());
        }
        self.unconfirmed.push_back(Some(id));
        wire.send(&Packet::PubAck(PubAck::new(id)))
    }

    fn ping(&mut self, wire: &mut Wire) -> io::Result<()> {
        self.unconfirmed.push_back(None);
        wire.send(&Packet::PingReq)
    }

    /// The broker has answered a packet, so it has read the acknowledgements before that.
    fn confirm(&mut self) {
        while let Some(Some(id)) = self.unconfirmed.pop_front() {
            self.unsettled.remove(&id);
        }
    }
}
