//! Standardises and weighs the contexts, and moves those of another subject halfway to the marked one's.

use std::collections::BTreeMap;

use super::run::Run;
use crate::ablation::uses;
use crate::frames::{Causality, Context, TimeScales};
use crate::kernel::vectorised;
use crate::labels::Census;
use crate::matrix::{Matrix, evenly, quantile};

/// The most frames behind a series' moments.
const SAMPLES: usize = 1024;
const LEAST_DEVIATION: f32 = 0.01;
/// In deviations.
const FARTHEST: f32 = 6.0;
/// A series is moved only if it and the marked one are both so many typical bouts long, and vary about as
/// much. One that holds a single state varies less, and moving it would hide which state that is.
const FEWEST_BOUTS: f32 = 20.0;
const ALIKE: f32 = 1.6;
/// How much a shift of one deviation between the marked frames and the rest counts against a feature.
const OF_SHIFT: f32 = 4.0;

/// Each feature's mean and deviation.
#[derive(Clone, Debug)]
pub(super) struct Moments(Vec<f32>, Vec<f32>);

#[derive(Clone, Debug)]
struct Scaling {
    centres: Vec<f32>,
    factors: Vec<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Scalings {
    reference: Moments,
    common: Scaling,
    of_series: BTreeMap<usize, Scaling>,
    /// The root of each feature's relevance.
    weights: Vec<f32>,
}

impl Scalings {
    pub(super) fn new(contexts: &Matrix, runs: &[Run], relevance: &[f32], scales: TimeScales) -> Self {
        let series: Vec<_> = runs.chunk_by(|a, b| a.series == b.series).collect();
        let moments = |runs: &[Run]| Moments::of(contexts, runs.iter().flat_map(|run| run.frames.clone()));
        let is_long = |runs: &[Run]| {
            runs.iter().map(|run| run.frames.len() as f32).sum::<f32>() > FEWEST_BOUTS * scales.bout()
        };
        let marks = |runs: &[Run]| runs.iter().map(|run| run.bouts.len()).sum::<usize>();
        let marked = series
            .iter()
            .copied()
            .max_by_key(|runs| marks(runs))
            .filter(|runs| is_long(runs) && uses("subjects"));
        let (reference, mut of_series) = (moments(marked.unwrap_or(runs)), BTreeMap::new());
        for runs in series
            .iter()
            .filter(|runs| is_long(runs) && marked.is_some_and(|marked| marked[0].series != runs[0].series))
        {
            let own = moments(runs);
            let ratio =
                quantile(own.1.iter().zip(&reference.1).map(|(own, other)| own / other).collect(), 0.5);
            if (1.0 / ALIKE..ALIKE).contains(&ratio) {
                of_series.insert(runs[0].series, Scaling::between(&reference, &own, 0.5));
            }
        }
        let weights = relevance.iter().map(|relevance| relevance.sqrt()).collect();
        Self { common: Scaling::between(&reference, &reference, 0.5), reference, of_series, weights }
    }

    /// For another recording with these moments, which is moved by this share of the way to the marked one.
    pub(super) fn moving(&self, own: &Moments, way: f32) -> Self {
        let common = Scaling::between(&self.reference, own, way);
        Self { common, of_series: BTreeMap::new(), ..self.clone() }
    }

    /// Scales some contexts of a series.
    pub(super) fn apply(&self, series: usize, contexts: &mut [f32]) {
        let Scaling { centres, factors } = self.of_series.get(&series).unwrap_or(&self.common);
        vectorised(
            #[inline(always)]
            || {
                for context in contexts.chunks_exact_mut(centres.len()) {
                    for (((value, centre), factor), weight) in
                        context.iter_mut().zip(centres).zip(factors).zip(&self.weights)
                    {
                        *value = ((*value - centre) * factor).clamp(-FARTHEST, FARTHEST) * weight;
                    }
                }
            },
        );
    }
}

impl Moments {
    pub(super) fn of(contexts: &Matrix, frames: impl Iterator<Item = usize>) -> Self {
        let frames: Vec<_> = frames.collect();
        let sample = evenly(frames.len(), SAMPLES).map(|at| contexts.row(frames[at]));
        let (means, deviations) = Matrix::of_rows(sample, contexts.width).moments();
        Self(means, deviations.into_iter().map(|deviation| deviation + LEAST_DEVIATION).collect())
    }
}

/// How far each feature of the contexts is to be trusted, from 0 to 1.
///
/// Marks that touch are a fair sample of their part of the recording. So a feature that is spread differently
/// in the rest has drifted, or belongs to the subject.
pub(super) fn relevance(
    context: &Context,
    contexts: &Matrix,
    is_marked: &[bool],
    census: &Census,
    scales: TimeScales,
) -> Vec<f32> {
    let mut relevance: Vec<_> = context.widths.iter().map(|&frames| scales.relevance(frames)).collect();
    if scales.causality == Causality::Live || !is_marked.contains(&false) || !uses("subjects") {
        return relevance;
    }
    let [marked, rest] = [true, false].map(|wanted| {
        Moments::of(contexts, (0..is_marked.len()).filter(|&frame| is_marked[frame] == wanted))
    });
    let distrust = OF_SHIFT * census.touching().powi(2);
    for (feature, relevance) in relevance.iter_mut().enumerate() {
        let (shift, [a, b]) = (marked.0[feature] - rest.0[feature], [marked.1[feature], rest.1[feature]]);
        *relevance /= 1.0 + distrust * (shift.powi(2) + (a - b).powi(2)) / (a * b);
    }
    let high = quantile(relevance.clone(), 0.9);
    relevance.into_iter().map(|own| (own / high).min(1.0)).collect()
}

impl Scaling {
    /// By moments that lie this share of the way from `a` to `b`.
    fn between(a: &Moments, b: &Moments, way: f32) -> Self {
        Self {
            centres: a.0.iter().zip(&b.0).map(|(a, b)| (1.0 - way) * a + way * b).collect(),
            factors: a.1.iter().zip(&b.1).map(|(a, b)| 1.0 / (a.powf(1.0 - way) * b.powf(way))).collect(),
        }
    }
}
