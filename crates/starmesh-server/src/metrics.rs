//! The counters and gauges that the server keeps as it runs.

use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, Result,
    TextEncoder,
};

pub(crate) struct Metrics {
    registry: Registry,
    pub requests: IntCounterVec,
    pub request_seconds: HistogramVec,
    pub rows: IntCounterVec,
    pub labels: IntCounterVec,
    pub streams: IntGauge,
    pub loaded: IntGauge,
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

    /// The text of these metrics, and of some `more`.
    pub(crate) fn render(&self, more: &Registry) -> Result<String> {
        TextEncoder::new().encode_to_string(&[self.registry.gather(), more.gather()].concat())
    }
}

pub(crate) fn register<C: Collector + Clone + 'static>(
    registry: &Registry,
    collector: Result<C>,
) -> Result<C> {
    let collector = collector?;
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
