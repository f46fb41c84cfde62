//! The handler of `/metrics`.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use prometheus::{IntGaugeVec, Opts, Registry};

use super::api::Shared;
use crate::attention::Listing;
use crate::limits;
use crate::metrics::register;
use crate::refusal::{Refusal, Result};
use crate::threads::blocking;

/// A gauge that every stream has: its name, its help, and how it is read.
type Gauge = (&'static str, &'static str, fn(&Listing) -> usize);

const GAUGES: [Gauge; 7] = [
    ("alarm", "1 while the stream's rows fit no class.", |own| own.summary.active_alarm().is_some().into()),
    ("alarm_acknowledged", "1 while that alarm is acknowledged.", |own| {
        own.summary.active_alarm().is_some_and(|alarm| alarm.is_acknowledged).into()
    }),
    ("unacknowledged_alarms", "Alarms that nobody has seen, ended or not.", |own| own.summary.unacknowledged),
    ("silent", "1 while the stream's rows are overdue.", |own| own.summary.silence(own.now).is_some().into()),
    ("silence_acknowledged", "1 while that silence is acknowledged.", |own| {
        own.summary.silence(own.now).is_some_and(|silence| silence.is_acknowledged).into()
    }),
    ("questions", "New states and rows that await a name.", |own| own.summary.questions()),
    ("damaged", "1 if the stream's journal could not be read.", |own| own.damage.is_some().into()),
];

pub(super) async fn scrape(State(app): Shared) -> Result<impl IntoResponse> {
    let text = blocking(move || {
        let (metrics, now) = (&app.registry.metrics, app.registry.uptime.now());
        let streams: Vec<_> = app.registry.slots().into_iter().map(|slot| Listing::of(slot, now)).collect();
        metrics.subscribers.set((limits::SUBSCRIBERS - app.subscribers.available_permits()) as i64);
        metrics.streams.set(streams.len() as i64);
        metrics.loaded.set(streams.iter().filter(|own| own.slot.is_loaded()).count() as i64);
        of_streams(&streams).and_then(|more| metrics.render(&more)).map_err(Refusal::internal)
    });
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text.await?))
}

/// These are made afresh for each scrape, so no series outlives its stream or its state.
fn of_streams(streams: &[Listing]) -> prometheus::Result<Registry> {
    let registry = Registry::new_custom(Some("starmesh_stream".into()), None)?;
    let gauges = |name: &str, help: &str, labels: &[&str]| {
        register(&registry, IntGaugeVec::new(Opts::new(name, help), labels))
    };
    for (name, help, read) in GAUGES {
        let gauges = gauges(name, help, &["stream"])?;
        streams.iter().for_each(|own| gauges.with_label_values(&[&own.slot.name]).set(read(own) as i64));
    }
    let states = gauges("state", "1 for the class that the stream is in.", &["stream", "state"])?;
    for Listing { slot, summary, .. } in streams {
        summary.state.iter().for_each(|state| states.with_label_values(&[&slot.name, state]).set(1));
    }
    Ok(registry)
}
