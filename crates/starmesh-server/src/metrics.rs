//! What `/metrics` reports.

use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, Result,
    TextEncoder,
};

use crate::attention::Listing;

/// A gauge that every stream has: its name, its help, and how it is read.
type Gauge = (&'static str, &'static str, fn(&Listing) -> usize);

const STANDINGS: [Gauge; 7] = [
    ("alarm", "1 while the stream's rows fit no class.", |own| own.standing.active_alarm().is_some().into()),
    ("alarm_acknowledged", "1 while that alarm is acknowledged.", |own| {
        own.standing.active_alarm().is_some_and(|alarm| alarm.is_acknowledged).into()
    }),
    ("unacknowledged_alarms", "Alarms that nobody has seen, ended or not.", |own| {
        own.standing.unacknowledged
    }),
    ("silent", "1 while the stream's rows are overdue.", |own| {
        own.standing.silence(own.now).is_some().into()
    }),
    ("silence_acknowledged", "1 while that silence is acknowledged.", |own| {
        own.standing.silence(own.now).is_some_and(|silence| silence.is_acknowledged).into()
    }),
    ("questions", "New states and rows that await a name.", |own| own.standing.questions()),
    ("damaged", "1 if the stream's journal could not be read.", |own| own.damage.is_some().into()),
];

pub(crate) struct Metrics {
    registry: Registry,
    pub requests: IntCounterVec,
    pub request_seconds: HistogramVec,
    pub rows: IntCounterVec,
    pub labels: IntCounterVec,
    streams: IntGauge,
    loaded: IntGauge,
    pub subscribers: IntGauge,
    pub store_errors: IntCounter,
    cut_bytes: IntGaugeVec,
    pub mqtt_connected: IntGauge,
    pub mqtt_messages: IntCounterVec,
}

impl Metrics {
    pub(crate) fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("starmesh".into()), None)?;
        let counters = |name: &str, help: &str, labels: &[&str]| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let gauge = |name: &str, help: &str| register(&registry, IntGauge::new(name, help));
        let seconds = HistogramOpts::new("http_request_duration_seconds", "Time to answer a request.")
            .buckets(prometheus::exponential_buckets(0.00025, 4.0, 9)?);
        let store_errors =
            IntCounter::new("store_errors_total", "Reads and writes of the store that failed.");
        let cut_bytes =
            Opts::new("journal_cut_bytes", "Unreadable bytes that were cut off a journal and kept.");
        Ok(Self {
            requests: counters("http_requests_total", "Requests answered.", &["route", "status"])?,
            request_seconds: register(&registry, HistogramVec::new(seconds, &["route"]))?,
            rows: counters("rows_total", "Rows learned since the server started.", &["stream"])?,
            labels: counters("labels_total", "Labels learned since the server started.", &["stream"])?,
            streams: gauge("streams", "Streams in the store.")?,
            loaded: gauge("streams_loaded", "Streams in memory.")?,
            subscribers: gauge("subscribers", "Open feeds of server-sent events.")?,
            store_errors: register(&registry, store_errors)?,
            cut_bytes: register(&registry, IntGaugeVec::new(cut_bytes, &["stream"]))?,
            mqtt_connected: gauge("mqtt_connected", "1 while subscribed at the MQTT broker.")?,
            mqtt_messages: counters("mqtt_messages_total", "MQTT messages received.", &["outcome"])?,
            registry,
        })
    }

    pub(crate) fn forget(&self, stream: &str) {
        _ = self.rows.remove_label_values(&[stream]);
        _ = self.labels.remove_label_values(&[stream]);
        self.note_cut_bytes(stream, 0);
    }

    /// Only the streams that have some are listed.
    pub(crate) fn note_cut_bytes(&self, stream: &str, bytes: u64) {
        match bytes {
            0 => _ = self.cut_bytes.remove_label_values(&[stream]),
            _ => self.cut_bytes.with_label_values(&[stream]).set(bytes as i64),
        }
    }

    pub(crate) fn render(&self, streams: &[Listing]) -> Result<String> {
        self.streams.set(streams.len() as i64);
        self.loaded.set(streams.iter().filter(|own| own.slot.is_loaded()).count() as i64);
        TextEncoder::new().encode_to_string(&[self.registry.gather(), standings(streams)?.gather()].concat())
    }
}

/// These are made afresh for each scrape, so no series outlives its stream or its state.
fn standings(streams: &[Listing]) -> Result<Registry> {
    let registry = Registry::new_custom(Some("starmesh_stream".into()), None)?;
    let gauges = |name: &str, help: &str, labels: &[&str]| {
        register(&registry, IntGaugeVec::new(Opts::new(name, help), labels))
    };
    for (name, help, read) in STANDINGS {
        let gauges = gauges(name, help, &["stream"])?;
        streams.iter().for_each(|own| gauges.with_label_values(&[&own.slot.name]).set(read(own) as i64));
    }
    let states = gauges("state", "1 for the class that the stream is in.", &["stream", "state"])?;
    for Listing { slot, standing, .. } in streams {
        standing.state.iter().for_each(|state| states.with_label_values(&[&slot.name, state]).set(1));
    }
    Ok(registry)
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, collector: Result<C>) -> Result<C> {
    let collector = collector?;
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
