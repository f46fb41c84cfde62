//! `--demo`: two made-up pumps. One has no labels. The other knows two of its three states, and finds the third.

use std::iter::{once, repeat};
use std::sync::Arc;
use std::time::Duration;

use starmesh::synthetic::{Sample, Sensor};
use starmesh::{Model, Options};
use starmesh_io::Format;
use tokio::time::MissedTickBehavior;

use crate::refusal::Result;
use crate::registry::Registry;
use crate::stream::{Body, Ticket};

const TICK: Duration = Duration::from_millis(100);
const ROWS_A_TICK: usize = 8;
/// What the watched pump's pressure gains in its third state, so that the reason is plain to see.
const BLOCKAGE: f64 = 3.0;

struct Pump {
    name: &'static str,
    seed: u64,
    /// The rows that the first look at the page finds.
    head_start: usize,
    /// So many of the first have labels, and what is unlike them is unknown.
    labelled: usize,
}

/// Its head start shows all three states.
const BLANK: Pump = Pump { name: "demo pump", seed: 1, head_start: 1500, labelled: 0 };
/// The first two states last for at least 400 rows each.
const WATCHED: Pump = Pump { name: "demo pump, watched", seed: 2, head_start: 6000, labelled: 800 };

pub(crate) async fn run(registry: Arc<Registry>) {
    let play = async |pump: Pump| {
        if let Err(refusal) = pump.play(&registry).await {
            tracing::warn!(stream = pump.name, reason = refusal.message, "the demo stopped");
        }
    };
    tokio::join!(play(BLANK), play(WATCHED));
}

impl Pump {
    async fn play(&self, registry: &Arc<Registry>) -> Result {
        let (options, is_watched) = (Options::new(), self.labelled > 0);
        let config = if is_watched {
            options.hold(8).unknown("unknown")
        } else {
            options.window(64).hop(4).hold(48).ask(0.01)
        }
        .build()?;
        let input = serde_json::from_value(serde_json::json!({ "ranges": is_watched }))?;
        registry.create(self.name, Model::new(config), input).await?;
        let line = |(row, Sample { mut values, class, .. })| {
            if is_watched && class == "cavitating" {
                values[1] += BLOCKAGE;
            }
            let label = if row < self.labelled { class } else { String::new() };
            values.iter().map(f64::to_string).chain([label]).collect::<Vec<_>>().join(",")
        };
        let mut lines = Sensor::new(self.seed).enumerate().map(line);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        for count in once(self.head_start).chain(repeat(ROWS_A_TICK)) {
            ticks.tick().await;
            let table: Vec<_> =
                once(Sensor::COLUMNS.join(",") + ",label").chain(lines.by_ref().take(count)).collect();
            let body = Body::text(table.join("\n").into(), Format::Csv);
            registry.with(self.name, move |stream| stream.observe(&body, &Ticket::default())).await?;
            if is_watched && count == self.head_start {
                // Nobody could have seen those alarms.
                registry.with(self.name, |stream| stream.acknowledge(None, &Ticket::default())).await?;
            }
        }
        Ok(())
    }
}
