//! Version 1 of the section, in which labels were marks on the nodes. Its layout never changes.

use serde::{Deserialize, Serialize};

use super::graph::{StoredGraph, StoredNode};
use super::{StoredAuto, StoredLabel, StoredMetric, StoredStacker, StoredTest};
use crate::frames::window::StoredSpread;
use crate::snapshot::{Sections, Stored};
use crate::table::experts::drift::{StoredDrift, StoredTracker};

/// The experts that its weights and tests are in the order of.
const EXPERTS: [&str; 7] = ["graph", "nearest", "recent", "latest", "linear", "rarity", "drift"];

#[derive(Serialize, Deserialize)]
pub(super) struct FirstAuto {
    spread: StoredSpread,
    factors: Vec<f64>,
    nodes: Vec<FirstNode>,
    latest_node: Option<usize>,
    labels: Vec<u64>,
    mean_potentials: Vec<f32>,
    contrast: f32,
    relaxed: u64,
    urgency: f32,
    timing: FirstTiming,
    linear: FirstLinear,
    learned: [f32; 7],
    tests: Vec<FirstTest>,
    tracker: Option<StoredTracker>,
    /// The questions saved up, and the latest points' utilities.
    asker: Option<(f64, Vec<f32>)>,
}

impl Stored for FirstAuto {
    const TAG: &'static str = "auto";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct FirstNode {
    centre: Vec<f32>,
    mass: f32,
    /// Its labels' class, count and latest time.
    mark: Option<(u16, f32, u64)>,
    potentials: Vec<f32>,
    neighbours: Vec<(usize, f32)>,
    cost: f32,
}

#[derive(Serialize, Deserialize)]
struct FirstTiming {
    now: u64,
    ranks: [f32; 6],
    order: f32,
    latest: Option<(u16, u64)>,
    gap: f32,
}

#[derive(Serialize, Deserialize)]
struct FirstLinear {
    /// Each class's count, mean, slope and offset.
    classes: Vec<(f32, Vec<f32>, Vec<f32>, f32)>,
    within: Vec<f32>,
    count: f32,
}

#[derive(Serialize, Deserialize)]
struct FirstTest {
    class: u16,
    weight: f32,
    rivals: Vec<[f32; 7]>,
}

impl From<FirstAuto> for StoredAuto {
    /// Each marked node gives a label at its centre. The discriminant is fitted again from those.
    fn from(first: FirstAuto) -> Self {
        let FirstTiming { now, ranks, order, latest, .. } = first.timing;
        let marked = first.nodes.iter().enumerate().filter_map(|(node, stored)| Some((node, stored.mark?)));
        let mut marked: Vec<_> = marked.collect();
        marked.sort_by_cached_key(|&(_, (.., time))| time);
        let given = marked.len() as u64;
        let label = |((node, (class, count, time)), serial): ((usize, (u16, f32, u64)), u64)| StoredLabel {
            point: first.nodes[node].centre.clone(),
            class,
            count,
            serial,
            arrived: time,
            time: Some(time),
            host: Some((node, 0.0)),
            trust: 1.0,
            cost: 0.0,
        };
        let labels = marked.into_iter().zip(0..).map(label).collect();
        let node = |FirstNode { centre, mass, potentials, neighbours, cost, .. }| {
            let potentials = potentials.into_iter().enumerate().collect();
            StoredNode {
                centre,
                sketch: Vec::new(),
                mass,
                time: now as f64 / 2.0,
                potentials,
                neighbours,
                cost,
            }
        };
        // They belong to no label, so none is played again. Their rivals have no names.
        let test = |FirstTest { class, weight, rivals }| StoredTest {
            serial: u64::MAX,
            class,
            weight,
            rivals: rivals.into_iter().map(|leads| (class, leads.into())).collect(),
        };
        let mut experts = Sections::default();
        experts.put(&StoredDrift::with(first.tracker));
        Self {
            metric: StoredMetric {
                spread: first.spread,
                factors: first.factors,
                whitening: Default::default(),
                steps: None,
            },
            graph: StoredGraph {
                nodes: first.nodes.into_iter().map(node).collect(),
                basis: Vec::new(),
                points: now,
                latest: first.latest_node,
                ranks,
                order,
                divisors: first.mean_potentials,
                contrast: first.contrast,
            },
            labels,
            counts: first.labels.into_iter().map(|count| count as f32).collect(),
            given,
            noise: (0.0, 0.0, 0),
            // Without a latest label, none of them may count as one.
            resumed: if latest.is_some() { 0 } else { now },
            relaxed: first.relaxed,
            news: first.urgency.min(1.0),
            stacker: StoredStacker {
                experts: EXPERTS.map(String::from).into(),
                learned: first.learned.into(),
                tests: first.tests.into_iter().map(test).collect(),
                unfitted: 0,
                is_settled: true,
            },
            experts,
            asker: first.asker,
        }
    }
}
