//! Judges the frames of a table or of a given window, one at a time.

mod fit;
mod tails;

pub(crate) use tails::{confidence_at, normal_quantile};

use crate::Config;
use crate::learner::{Reason, Reasons, Shift};
use crate::matrix::Matrix;
use fit::Fit;

type Example = (usize, Vec<f64>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Level,
    Power,
    Pattern,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    pub(crate) column: Option<usize>,
    pub(crate) measure: Measure,
}

pub(crate) struct Examples<'a> {
    pub(crate) features: &'a [Feature],
    pub(crate) marked: &'a [(usize, Matrix)],
    pub(crate) unlabelled: &'a [Matrix],
    pub(crate) overlap: usize,
    pub(crate) bout: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub(crate) confidence: f64,
    pub(crate) nearest: usize,
    pub(crate) reasons: Option<Reasons>,
}

#[derive(Debug)]
pub(crate) struct Norms(Fit, Vec<Feature>, usize);

fn widen(frame: &[f32]) -> Vec<f64> {
    frame.iter().map(|&value| value.into()).collect()
}

impl Norms {
    pub(crate) fn new(config: &Config, examples: Examples<'_>) -> Option<Self> {
        let Examples { features, marked, unlabelled, overlap, bout } = examples;
        let marked = marked.iter().flat_map(|(class, own)| own.rows().map(|frame| (*class, widen(frame))));
        let step =
            |(a, b): (&[f32], &[f32])| Vec::from_iter(a.iter().zip(b).map(|(a, b)| f64::from(a - b) * 0.707));
        let steps =
            unlabelled.iter().flat_map(|run| run.rows().zip(run.rows().skip(overlap)).step_by(overlap));
        let steps = Vec::from_iter(steps.map(step).take(24));
        let fit = Fit::new(&Vec::from_iter(marked), &steps, features.len(), config.false_alarms());
        Some(Self(fit, features.into(), bout.unwrap_or(1)))
    }

    pub(crate) fn memory(&self) -> usize {
        self.2
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Watch(Vec<f64>);

impl Watch {
    pub(crate) fn push(&mut self, _: &Norms, frame: &[f32]) {
        self.0 = widen(frame);
    }

    pub(crate) fn finding(&self, Norms(fit, features, _): &Norms) -> Finding {
        let Some(found) = fit.assess(&self.0).filter(|_| !self.0.is_empty()) else {
            return Finding { confidence: 0.0, nearest: 0, reasons: None };
        };
        let reason = |(signed, feature): (f64, &Feature)| {
            let shifts = match feature.measure {
                Measure::Level => [Shift::Higher, Shift::Lower],
                Measure::Power => [Shift::VariesMore, Shift::VariesLess],
                Measure::Pattern => [Shift::OtherPattern; 2],
            };
            Some(Reason {
                column: feature.column?,
                shift: shifts[usize::from(signed < 0.0)],
                deviations: signed.abs(),
            })
        };
        let reasons =
            || Reasons::strongest(fit.deviations(&self.0, found.class).zip(features).filter_map(reason));
        Finding {
            confidence: found.confidence(),
            nearest: found.class,
            reasons: found.is_unknown().then(reasons),
        }
    }

    pub(crate) fn in_hindsight(norms: &Norms, frames: &Matrix) -> Vec<Finding> {
        frames.rows().map(|frame| Self(widen(frame)).finding(norms)).collect()
    }
}
