//! The learner as a snapshot holds it. Experts, their weights and their tests are stored by name.
//!
//! Reading checks every length and index, and every number that steers control flow.

mod graph;
mod released;

use graph::StoredGraph;
use released::FirstAuto;
use serde::{Deserialize, Serialize};

use super::Auto;
use super::ask::COMPARED;
use super::clock::Clock;
use super::ensemble::Ensemble;
use super::knowledge::Knowledge;
use super::labels::Label;
use super::metric::{Metric, Steps};
use super::noise::NoiseModel;
use super::stacker::{RIVALS, Stacker, TESTS, Test, Weights};
use crate::frames::window::StoredSpread;
use crate::kernel::PointSet;
use crate::limits::{are_coordinates, is_count};
use crate::snapshot::{Sections, Stored, refill, require};
use crate::{SnapshotError, query};

#[derive(Serialize, Deserialize)]
struct StoredAuto {
    metric: StoredMetric,
    graph: StoredGraph,
    labels: Vec<StoredLabel>,
    /// How many labels each class has, and how many were ever given.
    counts: Vec<f32>,
    given: u64,
    /// The sharpness and slip rate that were found, and how many labels had been given then.
    noise: (f32, f32, u64),
    resumed: u64,
    relaxed: u64,
    news: f32,
    stacker: StoredStacker,
    /// A section for the clock, and for each expert that has a state of its own.
    experts: Sections,
    /// The questions saved up, and the latest points' utilities.
    asker: Option<(f64, Vec<f32>)>,
}

impl Stored for StoredAuto {
    const TAG: &'static str = "auto";
    const VERSION: u32 = 2;
}

#[derive(Serialize, Deserialize)]
struct StoredMetric {
    spread: StoredSpread,
    factors: Vec<f64>,
    /// Its matrix and the inverse, or nothing.
    whitening: [Vec<f32>; 2],
    /// Their scatter and count, and the point that the next is measured from.
    steps: Option<(Vec<f32>, f32, Vec<f32>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredLabel {
    point: Vec<f32>,
    class: u16,
    count: f32,
    serial: u64,
    arrived: u64,
    time: Option<u64>,
    host: Option<(usize, f32)>,
    trust: f32,
    cost: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredStacker {
    /// The experts that `learned` and each rival have a number for.
    experts: Vec<String>,
    learned: Vec<f32>,
    tests: Vec<StoredTest>,
    unfitted: u64,
    is_settled: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredTest {
    serial: u64,
    class: u16,
    weight: f32,
    rivals: Vec<(u16, Vec<f32>)>,
}

fn are_sizes<'a>(values: impl IntoIterator<Item = &'a f32>) -> bool {
    values.into_iter().all(|value| (0.0..=f32::MAX).contains(value))
}

pub(super) fn save(Auto { knowledge, ensemble, asker }: &Auto, sections: &mut Sections) {
    let Knowledge { metric, graph, clock, labels, harmonic, noise, resumed, relaxed, news } = knowledge;
    let label = |(index, label): (usize, &Label)| {
        let Label { class, count, serial, arrived, time, host, trust, cost } = *label;
        let point = labels.points.point(index).to_vec();
        StoredLabel { point, class, count, serial, arrived, time, host, trust, cost }
    };
    let mut experts = Sections::default();
    clock.save(&mut experts);
    ensemble.experts.iter().for_each(|expert| expert.save(&mut experts));
    sections.put(&StoredAuto {
        metric: StoredMetric::of(metric),
        graph: StoredGraph::of(graph, harmonic),
        labels: labels.iter().enumerate().map(label).collect(),
        counts: labels.counts.clone(),
        given: labels.given,
        noise: (noise.sharpness, noise.slip_rate, noise.validated),
        resumed: *resumed,
        relaxed: *relaxed,
        news: *news,
        stacker: StoredStacker::of(ensemble),
        experts,
        asker: asker.as_ref().map(|asker| (asker.budget.saved(), asker.utilities.iter().copied().collect())),
    });
    metric.knees.save(sections);
}

/// Fills a learner that has seen nothing. The model knows `classes`.
pub(super) fn restore(auto: &mut Auto, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
    auto.knowledge.metric.knees.restore(sections)?;
    let stored = sections.take_converted::<FirstAuto, StoredAuto>()?;
    stored.and_then(|stored| stored.fill(auto, classes)).ok_or_else(StoredAuto::invalid)
}

impl StoredAuto {
    fn fill(mut self, Auto { knowledge, ensemble, asker }: &mut Auto, known: usize) -> Option<()> {
        let Knowledge { metric, graph, labels, harmonic, .. } = knowledge;
        let classes = self.counts.len();
        require(classes <= known && are_sizes(&self.counts) && is_count(self.given))?;
        self.metric.fill(metric)?;
        self.graph.fill(graph, harmonic, classes)?;
        require(self.labels.len() <= graph.len().max(labels.capacity) + classes + 1)?;
        for StoredLabel { point, class, count, serial, arrived, time, host, trust, cost } in self.labels {
            require(point.len() == metric.width() && are_coordinates(&point))?;
            require(self.counts.get(usize::from(class)).is_some_and(|&count| count > 0.0))?;
            require((1e-6..1e18).contains(&count) && (0.0..=1.0).contains(&trust) && cost >= 0.0)?;
            require(serial < self.given && arrived.max(time.unwrap_or(0)) <= graph.points)?;
            require(host.is_none_or(|(node, distance)| node < graph.len() && distance >= 0.0))?;
            labels.push(Label { class, count, serial, arrived, time, host, trust, cost }, &point);
        }
        knowledge.clock = Clock::restore(&mut self.experts, graph.points, metric.width())?;
        (labels.counts, labels.given) = (self.counts, self.given);
        let (sharpness, slip_rate, validated) = self.noise;
        require(
            (0.0..100.0).contains(&sharpness) && (0.0..1.0).contains(&slip_rate) && validated <= self.given,
        )?;
        knowledge.noise = NoiseModel { sharpness, slip_rate, validated };
        require(self.resumed.max(self.relaxed) <= graph.points && (0.0..=1.0).contains(&self.news))?;
        (knowledge.resumed, knowledge.relaxed, knowledge.news) = (self.resumed, self.relaxed, self.news);

        // What is left of `experts` belongs to ones that this release has no more.
        ensemble.remake(knowledge);
        ensemble.experts.iter_mut().try_for_each(|expert| expert.restore(&mut self.experts, knowledge))?;
        self.stacker.fill(ensemble, classes)?;

        require(self.asker.is_some() == asker.is_some())?;
        if let Some(((saved, utilities), asker)) = self.asker.zip(asker.as_mut()) {
            require(utilities.len() <= COMPARED)?;
            (asker.budget, asker.utilities) = (query::Budget::restored(saved)?, utilities.into());
        }
        Some(())
    }
}

impl StoredMetric {
    fn of(metric: &Metric) -> Self {
        let steps =
            metric.steps.clone().map(|Steps { scatter, count, from, .. }| (scatter.values, count, from));
        let whitening =
            [&metric.whitening.forward, &metric.whitening.inverse].map(|rows| rows.save(0..rows.len()));
        Self { spread: metric.spread.save(), factors: metric.factors.clone(), whitening, steps }
    }

    fn fill(self, metric: &mut Metric) -> Option<()> {
        require(self.factors.iter().all(|&factor| factor > 0.0 && factor <= 1.0))?;
        metric.spread.restore(self.spread)?;
        refill(&mut metric.factors, &self.factors)?;
        if self.whitening.iter().any(|values| !values.is_empty()) {
            let width = metric.width();
            for (rows, values) in [&mut metric.whitening.forward, &mut metric.whitening.inverse]
                .into_iter()
                .zip(&self.whitening)
            {
                *rows = PointSet::new(width);
                rows.restore(values, width)?;
            }
        }
        if let Some(((scatter, count, from), steps)) = self.steps.zip(metric.steps.as_mut()) {
            require(are_sizes([&count]) && scatter.iter().all(|value| value.is_finite()))?;
            require(are_coordinates(&from) && [0, self.factors.len()].contains(&from.len()))?;
            refill(&mut steps.scatter.values, &scatter)?;
            (steps.count, steps.from) = (count, from);
        }
        Some(())
    }
}

impl StoredStacker {
    fn of(Ensemble { experts, stacker }: &Ensemble) -> Self {
        let each = |weights: &Weights| weights[..experts.len()].to_vec();
        let test = |&Test { serial, class, weight, ref rivals }| StoredTest {
            serial,
            class,
            weight,
            rivals: rivals.iter().map(|(rival, leads)| (*rival, each(leads))).collect(),
        };
        Self {
            experts: experts.iter().map(|expert| expert.name().into()).collect(),
            learned: each(&stacker.learned),
            tests: stacker.tests.iter().map(test).collect(),
            unfitted: stacker.unfitted,
            is_settled: stacker.is_settled,
        }
    }

    fn fill(self, ensemble: &mut Ensemble, classes: usize) -> Option<()> {
        let by_name = |values: &Vec<f32>| {
            let mut weights = Weights::default();
            for (name, &value) in self.experts.iter().zip(values) {
                require(value.abs() < 1e6)?;
                if let Some(place) = ensemble.experts.iter().position(|expert| expert.name() == name) {
                    weights[place] = value;
                }
            }
            Some(weights)
        };
        let test = |&StoredTest { serial, class, weight, ref rivals }| {
            require(usize::from(class) < classes && rivals.len() <= RIVALS && (0.0..=1.0).contains(&weight))?;
            let rival = |(rival, leads): &(u16, _)| {
                Some((*rival, by_name(leads)?)).filter(|_| usize::from(*rival) < classes)
            };
            Some(Test { serial, class, weight, rivals: rivals.iter().map(rival).collect::<Option<_>>()? })
        };
        require(self.tests.len() <= TESTS && is_count(self.unfitted))?;
        let (learned, tests) = (by_name(&self.learned)?, self.tests.iter().map(test).collect::<Option<_>>()?);
        ensemble.stacker = Stacker { learned, tests, unfitted: self.unfitted, is_settled: self.is_settled };
        Some(())
    }
}
