//! Stands in for the classes that were first marked after a live engine was made.
//!
//! Making an engine anew for each of hundreds of classes would cost their cube. Until that is next done,
//! a frame is of a new class if it is nearer to that mark's mean than to the mean of any other class.

use std::ops::Range;

use super::framed::Framed;
use crate::frames::{Framer, Role};
use crate::matrix::{Matrix, add_scaled};
use crate::rows::Rows;

/// The share of the spread between classes that counts as noise, so that no constant feature has a veto.
const OF_SPREAD: f32 = 1e-3;
/// The most that one feature adds to a squared distance.
const FAR: f32 = 64.0;
/// A new class is plainly apart if its frames are so many times farther from every other mean than from their own.
const APART: f32 = 2.0;

/// Mean levels, each with its class. Other features ring on long after a change of state.
#[derive(Clone, Debug)]
pub(super) struct Centroids {
    features: Vec<usize>,
    /// For each of those, one over its variance within a class.
    precisions: Vec<f32>,
    classes: Vec<usize>,
    means: Matrix,
    /// How many of them the engine knows.
    old: usize,
}

impl Centroids {
    pub(super) fn new(framer: &Framer, framed: &Framed, classes: usize) -> Self {
        let parts = framer.parts.iter().filter(|part| part.role == Role::Level);
        let features: Vec<_> = parts.flat_map(|part| part.span.clone()).collect();
        let mut marked = vec![Matrix::with_capacity(0, features.len()); classes];
        for (first, bout) in framed.bouts() {
            for frame in settled(bout.inside()).map(|frame| framed.frames.row(first + frame)) {
                marked[bout.class].values.extend(features.iter().map(|&feature| frame[feature]));
            }
        }
        let classes: Vec<_> = (0..classes).filter(|&class| marked[class].len() > 0).collect();
        let (mut means, mut noise) = (Matrix::with_capacity(0, features.len()), vec![1e-6; features.len()]);
        for (mean, deviations) in classes.iter().map(|&class| marked[class].clone().moments()) {
            means.values.extend(mean);
            add_scaled(&mut noise, 1.0 / classes.len() as f32, &squared(deviations));
        }
        add_scaled(&mut noise, OF_SPREAD, &squared(means.clone().moments().1));
        let precisions = noise.into_iter().map(f32::recip).collect();
        Self { features, precisions, old: classes.len(), classes, means }
    }

    /// Adds a mark of a new class, and says whether it is plainly apart. The first `lead` of its rows only lead up to it.
    pub(super) fn add(&mut self, framer: &Framer, rows: Rows<'_>, lead: usize, class: usize) -> bool {
        let (mut frames, hop) = (Matrix::with_capacity(0, framer.width()), framer.scales.hop);
        let start = lead.saturating_sub(framer.scales.margin() * hop);
        framer.describe(rows.slice(start..rows.len), &mut frames);
        let own = settled((lead - start).div_ceil(hop).min(frames.len() - 1)..frames.len());
        let own = Matrix::of_rows(own.map(|frame| frames.row(frame)), frames.width);
        let mean = own.mean();
        self.means.values.extend(self.features.iter().map(|&feature| mean[feature]));
        self.classes.push(class);
        let is_apart = |frame: &&[f32]| {
            let distances = self.distances(frame);
            let mut others = self.classes.iter().zip(&distances).filter(|(other, _)| **other != class);
            others.all(|(_, distance)| *distance > APART * distances[distances.len() - 1])
        };
        own.len() > 2 && 2 * own.rows().filter(is_apart).count() > own.len()
    }

    fn distances(&self, frame: &[f32]) -> Vec<f32> {
        let distance = |mean: &[f32]| {
            let each = self.features.iter().zip(mean).zip(&self.precisions);
            each.map(|((&feature, mean), precision)| (precision * (frame[feature] - mean).powi(2)).min(FAR))
                .sum()
        };
        self.means.rows().map(distance).collect()
    }

    /// If the nearest class is a new one, the odds of each class against it.
    pub(super) fn newcomer(&self, frame: &[f32], classes: usize) -> Option<Vec<f64>> {
        if self.classes.len() == self.old {
            return None;
        }
        let distances = self.distances(frame);
        let (nearest, least) = distances.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
        (nearest >= self.old).then(|| {
            let mut odds = vec![0.0; classes];
            for (&class, distance) in self.classes.iter().zip(&distances) {
                odds[class] = f64::from((least + 1.0) / (distance + 1.0)).powi(4).max(odds[class]);
            }
            odds
        })
    }
}

fn squared(deviations: Vec<f32>) -> Vec<f32> {
    deviations.into_iter().map(|deviation| deviation * deviation).collect()
}

/// The first third of a bout still shows what came before it.
fn settled(frames: Range<usize>) -> Range<usize> {
    frames.start + frames.len() / 3..frames.end
}
