//! `--demo`: a made-up pump, played into a stream with its labels left out.

use std::iter::{once, repeat};
use std::sync::Arc;
use std::time::Duration;

use starmesh::synthetic::Sensor;
use starmesh::{Model, Options};
use starmesh_io::Format;
use tokio::time::MissedTickBehavior;

use crate::refusal::Result;
use crate::registry::Registry;
use crate::stream::{Body, InputOptions, Ticket};

const NAME: &str = "demo pump";
/// Enough for the first look at the page to show all three of the pump's states.
const HEAD_START: usize = 1500;
const TICK: Duration = Duration::from_millis(100);
const ROWS_A_TICK: usize = 8;

pub(crate) async fn run(registry: Arc<Registry>) {
    if let Err(refusal) = play(registry).await {
        tracing::warn!(reason = refusal.message, "the demo stopped");
    }
}

async fn play(registry: Arc<Registry>) -> Result {
    let config = Options::new().window(64).hop(4).hold(48).ask(0.01).build()?;
    registry.create(NAME, Model::new(config), InputOptions::default()).await?;
    let mut rows =
        Sensor::new(1).map(|sample| sample.values.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for count in once(HEAD_START).chain(repeat(ROWS_A_TICK)) {
        ticks.tick().await;
        let lines: Vec<_> = once(Sensor::COLUMNS.join(",")).chain(rows.by_ref().take(count)).collect();
        let body = Body::text(lines.join("\n").into(), Format::Csv);
        registry.with(NAME, move |stream| stream.observe(&body, &Ticket::default())).await?;
    }
    Ok(())
}
