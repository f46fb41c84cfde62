//! Stands in for the classes that were first marked after a live engine was made.
//!
//! Making an engine anew for each of hundreds of classes would cost their cube. Until that is next done,
//! a frame is of a new class if it is nearer to that mark's mean than to the mean of any old class.

use super::study::Study;
use crate::frames::{Framer, Role};
use crate::matrix::{Matrix, add_scaled};
use crate::rows::Rows;

/// The share of the spread between classes that counts as noise, so that no constant feature has a veto.
const OF_SPREAD: f32 = 1e-3;

/// Mean frames, each with its class. Textures are left out: they have seen no new class.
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
    pub(super) fn new(framer: &Framer, study: &Study, classes: usize) -> Self {
        let parts = framer.parts.iter().filter(|part| part.role != Role::Texture);
        let features: Vec<_> = parts.flat_map(|part| part.span.clone()).collect();
        let mut marked = vec![Matrix::with_capacity(0, features.len()); classes];
        for (first, bout) in study.bouts() {
            for frame in bout.inside().map(|frame| study.frames.row(first + frame)) {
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

    /// Adds a mark of a new class. The first `lead` of its rows only lead up to it.
    pub(super) fn add(&mut self, framer: &Framer, rows: Rows<'_>, lead: usize, class: usize) {
        let mut frames = Matrix::with_capacity(0, framer.width());
        let start = lead.saturating_sub(framer.pace.margin() * framer.pace.hop);
        framer.describe(rows.slice(start..rows.len), &mut frames);
        let first = ((lead - start).div_ceil(framer.pace.hop) + 1).min(frames.len() - 1);
        let mean = Matrix::of_rows(frames.rows().skip(first), frames.width).mean();
        self.means.values.extend(self.features.iter().map(|&feature| mean[feature]));
        self.classes.push(class);
    }

    /// If the nearest class is a new one, the odds of each class against it.
    pub(super) fn newcomer(&self, frame: &[f32], classes: usize) -> Option<Vec<f64>> {
        if self.classes.len() == self.old {
            return None;
        }
        let distance = |mean: &[f32]| {
            let each = self.features.iter().zip(mean).zip(&self.precisions);
            each.map(|((&feature, mean), precision)| precision * (frame[feature] - mean).powi(2)).sum()
        };
        let distances: Vec<f32> = self.means.rows().map(distance).collect();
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
