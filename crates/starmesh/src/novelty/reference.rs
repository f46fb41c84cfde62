//! Points as the frames that novelty reads: centred in double precision, and in units of their spread.

use std::collections::BTreeSet;

use crate::Config;
use crate::frames::window::Features;
use crate::labels::Example;
use crate::matrix::{Matrix, quantile};
use crate::novelty::likeness::Summary;
use crate::novelty::{Feature, Measure, Norms, Training, modes};
use crate::rows::Rows;

/// A far value stays far, but its square stays finite.
const FARTHEST: f64 = 1e9;
/// Windows that overlap more than this say little that is new, so the points between are passed over.
const FRAMES_A_WINDOW: usize = 8;
/// A range is labelled by so many points.
const POINTS_A_MARK: usize = 16;
/// A slow signal's rows are alike, so a window is not taken to be more than this many times as steady.
const STEADIEST: f32 = 3.0;
/// Points that vary this many times as much as the others of their class are on their way from another.
const SWEEP: f32 = 6.0;

/// What the labelled points are like, and how any point is measured against them.
#[derive(Debug)]
pub(crate) struct Reference {
    origin: Vec<f64>,
    per_unit: Vec<f64>,
    pub(crate) norms: Norms,
    /// Of the labelled frames of each class, or each of its modes.
    pub(crate) summaries: Vec<Summary>,
}

impl Reference {
    /// One point in so many is a frame.
    pub(crate) fn stride(config: &Config) -> usize {
        (config.window().unwrap_or(1) / FRAMES_A_WINDOW / config.hop()).max(1)
    }

    /// `labelled` has an example for each class, and `unlabelled` has runs of frames.
    pub(crate) fn new(
        config: &Config,
        features: &Features,
        labelled: &[Example],
        unlabelled: &[Rows<'_>],
    ) -> Option<Self> {
        let origin = labelled.first()?.points().row(0).to_vec();
        let (mut squares, mut count) = (vec![0.0; origin.len()], 0.0);
        for values in labelled.iter().map(Example::points).chain(unlabelled.iter().copied()).map(Rows::to_vec)
        {
            for point in values.chunks_exact(origin.len()) {
                squares.iter_mut().zip(point).zip(&origin).for_each(|((sum, a), b)| *sum += (a - b).powi(2));
                count += 1.0;
            }
        }
        // A logarithm has no unit.
        let has_unit = |value| features.meaning(value).1 != Measure::Power;
        let per_unit = |(value, sum): (usize, f64)| {
            if sum > 1e-200 && has_unit(value) { (count / sum).sqrt() } else { 1.0 }
        };
        let per_unit = Vec::from_iter(squares.into_iter().enumerate().map(per_unit));
        let frames = |points: Rows<'_>| measure(points, &origin, &per_unit);
        let is_level = |value: &usize| features.meaning(*value).1 == Measure::Level;
        let places = Vec::from_iter((0..origin.len()).filter(is_level));
        let levels = |mark: &Matrix| {
            let values = mark.rows().flat_map(|frame| places.iter().map(|&place| frame[place]));
            Matrix::of(values.collect(), places.len().max(1))
        };
        // A window's mean is steadier than its rows.
        let apart = modes::APART * (features.span() as f32).sqrt().min(STEADIEST);
        let marks = |own: &Example| {
            let all = frames(own.points());
            let marks = all.values.chunks(POINTS_A_MARK * all.width);
            let mut marks = Vec::from_iter(marks.map(|values| Matrix::of(values.into(), all.width)));
            if features.span() > 1 {
                let mut is_steady = are_steady(marks.iter().map(levels)).into_iter();
                marks.retain(|_| is_steady.next() == Some(true));
            }
            modes::number(own.class, marks.iter().map(levels), apart).into_iter().zip(marks)
        };
        let feature = |value| {
            let (column, measure) = features.meaning(value);
            Feature { column: Some(column), measure }
        };
        let marked = Vec::from_iter(labelled.iter().flat_map(marks));
        let overlap = features.span().div_ceil(Self::stride(config) * config.hop());
        let training = Training {
            features: &Vec::from_iter((0..origin.len()).map(feature)),
            marked: &marked,
            unlabelled: &Vec::from_iter(unlabelled.iter().copied().map(frames)),
            overlap,
            bout: None,
        };
        let summary =
            |mode: usize| Summary::of(marked.iter().filter(|own| own.0 == mode).flat_map(|own| own.1.rows()));
        let summaries =
            BTreeSet::from_iter(marked.iter().map(|own| own.0)).into_iter().map(summary).collect();
        Some(Self { norms: Norms::new(config, training)?, origin, per_unit, summaries })
    }

    /// Sums up a sample of frames, each of `span` rows.
    pub(crate) fn summary(&self, sample: &Example, span: usize) -> Summary {
        let windows = sample.extent() / span + usize::from(span > 1);
        Summary::of(self.frames(sample.points()).rows()).overlapping(sample.rows.len().div_ceil(windows))
    }

    pub(crate) fn frames(&self, points: Rows<'_>) -> Matrix {
        measure(points, &self.origin, &self.per_unit)
    }
}

/// Where every row has a label, the first windows of a class still hold the class before it, and their levels sweep.
fn are_steady(marks: impl Iterator<Item = Matrix>) -> Vec<bool> {
    let deviations = Vec::from_iter(marks.map(|levels| levels.moments().1));
    let usual = |level: usize| quantile(deviations.iter().map(|own| own[level]).collect(), 0.5);
    let limits = Vec::from_iter((0..deviations[0].len()).map(|level| SWEEP * usual(level)));
    let is_steady =
        |own: &Vec<f32>| own.iter().zip(&limits).all(|(own, &limit)| *own <= limit || limit < 1e-6);
    let steady = Vec::from_iter(deviations.iter().map(is_steady));
    if 2 * steady.iter().filter(|&&own| own).count() > steady.len() {
        steady
    } else {
        vec![true; steady.len()]
    }
}

fn measure(points: Rows<'_>, origin: &[f64], per_unit: &[f64]) -> Matrix {
    let measured = points.to_vec().into_iter().zip(origin.iter().zip(per_unit).cycle());
    let value = |(value, (origin, per_unit)): (f64, (&f64, &f64))| {
        ((value - origin) * per_unit).clamp(-FARTHEST, FARTHEST)
    };
    Matrix::of(measured.map(|own| value(own) as f32).collect(), origin.len())
}
