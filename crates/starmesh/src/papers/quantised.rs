//! Label propagation on a quantised graph (Valko, Kveton, Huang and Ting 2010).
//!
//! Online k-centres (Charikar et al. 1997) keeps `tau` centres, each counting the points that it stands for.

use serde::{Deserialize, Serialize};

use super::parts::clique::{Clique, StoredClique};
use super::parts::landmarks::Arrival;
use crate::learner::{Labelled, Learner, Points};
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::Verdicts;
use crate::{Config, SnapshotError, Warning};

/// The least that the radius grows by. In many dimensions all distances are alike, and doubling it
/// would leave one centre.
const GROWTH: f64 = 1.05;

#[derive(Clone, Debug)]
pub(crate) struct Quantised {
    clique: Clique,
    tau: usize,
    counts: Vec<f64>,
    /// A point within this squared distance of a centre is counted there.
    squared_radius: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredQuantised {
    clique: StoredClique,
    counts: Vec<f64>,
    squared_radius: f64,
}

impl Stored for StoredQuantised {
    const TAG: &'static str = "quantised";
    const VERSION: u32 = 1;
}

impl Quantised {
    pub(crate) fn new(config: &Config, width: usize) -> Self {
        Self {
            clique: Clique::new(config, width),
            tau: config.tau(),
            counts: Vec::new(),
            squared_radius: 0.0,
        }
    }

    /// The point is answered as a node of its own, and only then quantised.
    fn answer(&self, arrival: &mut Arrival, out: &mut Verdicts) {
        let conductances = self.clique.solve(arrival, |centre| self.counts[centre]);
        self.clique.landmarks.answer(arrival, &conductances, out);
    }

    fn quantise(&mut self, point: Points<'_>, arrival: &Arrival) {
        match self.covering_centre(0..self.counts.len(), &arrival.to_nodes) {
            Some(centre) => self.counts[centre] += 1.0,
            None => {
                self.clique.push(point, arrival);
                self.counts.push(1.0);
            }
        }
        if self.counts.len() > self.tau {
            self.repartition();
        }
    }

    fn covering_centre(&self, centres: impl Iterator<Item = usize>, distances: &[f64]) -> Option<usize> {
        centres
            .min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
            .filter(|&centre| distances[centre] <= self.squared_radius)
    }

    /// Widens the radius enough to lose a centre, and keeps the oldest centres that are that far apart.
    fn repartition(&mut self) {
        let landmarks = &self.clique.landmarks;
        let distances: Vec<_> = (0..landmarks.len()).map(|centre| landmarks.distances_of(centre).1).collect();
        let pairs = distances.iter().enumerate().flat_map(|(centre, row)| &row[..centre]);
        self.squared_radius =
            pairs.copied().fold(f64::INFINITY, f64::min).max(GROWTH * GROWTH * self.squared_radius);

        let mut kept = Vec::new();
        for (centre, distances) in distances.iter().enumerate() {
            match self.covering_centre(kept.iter().copied(), distances) {
                Some(other) => self.counts[other] += self.counts[centre],
                None => kept.push(centre),
            }
        }
        self.counts = kept.iter().map(|&centre| self.counts[centre]).collect();
        self.clique
            .landmarks
            .recombine(kept.len(), kept.iter().enumerate().map(|(new, &old)| (new, old, 1.0)));
        self.clique.reweigh();
    }

    fn take_back(&mut self, stored: StoredQuantised, classes: usize) -> Option<()> {
        self.clique.restore(stored.clique, classes, self.tau)?;
        (self.counts, self.squared_radius) = (stored.counts, stored.squared_radius);
        let is_sound = self.counts.len() == self.clique.landmarks.len()
            && self.counts.iter().all(|count| (1.0..1e19).contains(count))
            && self.squared_radius >= 0.0;
        is_sound.then_some(())
    }
}

impl Learner for Quantised {
    fn observe(&mut self, points: Points<'_>, out: &mut Verdicts, _: usize) {
        for point in points.each() {
            let mut arrival = self.clique.landmarks.measure(point);
            self.clique.accept(&arrival);
            self.answer(&mut arrival, out);
            self.clique.landmarks.accept(&arrival);
            self.quantise(point, &arrival);
        }
    }

    fn label(&mut self, point: Points<'_>, class: usize, threads: usize) {
        self.clique.label(point, class, threads);
    }

    fn unlabel(&mut self, points: Points<'_>, class: usize) {
        self.clique.unlabel(points, class);
    }

    fn labelled(&self) -> Labelled<'_> {
        self.clique.landmarks.labels.list()
    }

    fn regroup(&mut self, places: &Places) {
        self.clique.regroup(places);
    }

    fn predict(&self, point: Points<'_>, out: &mut Verdicts, threads: usize) {
        let mut arrival = self.clique.landmarks.measure(point);
        if self.clique.is_stale(&arrival) {
            return self.clone().observe(point, out, threads);
        }
        self.answer(&mut arrival, out);
    }

    fn rescale(&mut self, factors: &[f64]) {
        self.clique.rescale(factors);
        // The radius was in the old units. It grows back at the next repartition.
        self.squared_radius = 0.0;
    }

    fn forget_recent(&mut self) {}

    fn warnings(&self) -> Vec<Warning> {
        self.clique.landmarks.bandwidth.warning().into_iter().collect()
    }

    fn save(&self, sections: &mut Sections) {
        sections.put(&StoredQuantised {
            clique: self.clique.save(),
            counts: self.counts.clone(),
            squared_radius: self.squared_radius,
        });
    }

    fn restore(&mut self, sections: &mut Sections, classes: usize) -> Result<(), SnapshotError> {
        self.take_back(sections.take()?, classes).ok_or_else(StoredQuantised::invalid)
    }
}
