//! Frames and marks become a chance for each class. One module for each source of evidence.

mod cloud;
mod discriminant;
mod exemplars;
mod graph;
mod metric;
mod samples;
mod survey;
mod trees;

use std::fmt::Debug;

pub(crate) use discriminant::Discriminant;
pub(crate) use exemplars::Exemplars;
pub(crate) use graph::Harmonic;
pub(crate) use metric::Metric;
pub(crate) use samples::{PHASES, Phase, Sample, balance, thin};
pub(crate) use trees::{Forest, Forests};

use crate::kernel::{ln, vectorised};
use crate::matrix::{add_scaled, normalise};

/// A frame, as the sources see it.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    /// Its number within its series.
    pub(crate) number: usize,
    /// Its standardised context, unless no source reads that.
    pub(crate) context: &'a [f32],
    /// Its textures, as a [`Metric`] places them, if it has any.
    pub(crate) place: &'a [f32],
}

pub(crate) trait Source: Debug + Send + Sync {
    /// Whether it tells the [`PHASES`] of a class apart.
    fn has_phases(&self) -> bool {
        false
    }

    /// The least chance that it can give with any right, shared among the classes.
    fn floor(&self) -> f32;

    /// Adds the chance of each class, or of each phase of each, to zeros.
    fn chances(&self, point: Point<'_>, chances: &mut [f32]);
}

/// Sources, each with its say.
#[derive(Clone, Debug)]
pub(crate) struct Blend {
    classes: usize,
    sources: Vec<(f32, std::sync::Arc<dyn Source>)>,
}

impl Blend {
    pub(crate) fn new(classes: usize, mut sources: Vec<(f32, std::sync::Arc<dyn Source>)>) -> Self {
        let total: f32 = sources.iter().map(|(say, _)| say).sum();
        sources.retain(|(say, _)| *say > 0.0);
        sources.iter_mut().for_each(|(say, _)| *say /= total);
        Self { classes, sources }
    }

    pub(crate) fn width(&self) -> usize {
        self.classes * PHASES
    }

    /// Gives the chance of each phase of each class. That of a class is the sources' geometric mean.
    pub(crate) fn weigh(&self, point: Point<'_>, scratch: &mut Vec<f32>, chances: &mut [f32]) {
        scratch.clear();
        scratch.resize(self.classes + self.width(), 0.0);
        let (logs, own) = scratch.split_at_mut(self.classes);
        chances.as_chunks_mut().0.fill(samples::USUAL_SHARES.map(|share| 1e-5 * share));
        for (say, source) in &self.sources {
            own.fill(0.0);
            source.chances(point, own);
            if source.has_phases() {
                add_scaled(chances, *say, own);
                (0..self.classes).for_each(|class| own[class] = own[class * PHASES..][..PHASES].iter().sum());
            }
            let floor = source.floor() / self.classes as f32;
            vectorised(
                #[inline(always)]
                || logs.iter_mut().zip(&*own).for_each(|(log, chance)| *log += say * ln(chance + floor)),
            );
        }
        soften(logs);
        for (phases, chance) in chances.as_chunks_mut::<PHASES>().0.iter_mut().zip(logs) {
            let factor = *chance / phases.iter().sum::<f32>();
            phases.iter_mut().for_each(|phase| *phase *= factor);
        }
    }
}

/// Turns logarithms into chances.
#[inline(always)]
fn soften(logs: &mut [f32]) {
    let best = logs.iter().copied().fold(f32::MIN, f32::max);
    logs.iter_mut().for_each(|log| *log = crate::kernel::exp(*log - best));
    normalise(logs);
}
