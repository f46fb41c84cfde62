//! Points as the frames that novelty reads: centred in double precision, and in units of their spread.

use super::Features;
use crate::Config;
use crate::ledger::Lesson;
use crate::matrix::Matrix;
use crate::novelty::likeness::Summary;
use crate::novelty::{Examples, Feature, Measure, Norms, modes};
use crate::rows::Rows;

/// A far value stays far, but its square stays finite.
const FARTHEST: f64 = 1e9;
/// Windows that overlap more than this say little that is new, so the points between are passed over.
const FRAMES_A_WINDOW: usize = 8;
/// A range is labelled by so many points.
const POINTS_A_MARK: usize = 16;
/// A slow signal's rows are alike, so a window is not taken to be more than this many times as steady.
const STEADIEST: f32 = 3.0;

/// What the labelled points are like, and how any point is measured against them.
#[derive(Debug)]
pub(crate) struct Standard {
    origin: Vec<f64>,
    per_unit: Vec<f64>,
    pub(crate) norms: Norms,
    /// Of the labelled frames.
    pub(crate) usual: Summary,
}

impl Standard {
    /// One point in so many is a frame.
    pub(crate) fn stride(config: &Config) -> usize {
        (config.window().unwrap_or(1) / FRAMES_A_WINDOW / config.hop()).max(1)
    }

    /// `labelled` has a lesson for each class, and `unlabelled` has runs of frames.
    pub(crate) fn new(
        config: &Config,
        features: &Features,
        labelled: &[Lesson],
        unlabelled: &[Rows<'_>],
    ) -> Option<Self> {
        let origin = labelled.first()?.points().row(0).to_vec();
        let (mut squares, mut count) = (vec![0.0; origin.len()], 0.0);
        for values in labelled.iter().map(Lesson::points).chain(unlabelled.iter().copied()).map(Rows::to_vec)
        {
            for point in values.chunks_exact(origin.len()) {
                squares.iter_mut().zip(point).zip(&origin).for_each(|((sum, a), b)| *sum += (a - b).powi(2));
                count += 1.0;
            }
        }
        // A logarithm has no unit.
        let has_unit = |value| features.feature.meaning(value).1 != Measure::Power;
        let per_unit = |(value, sum): (usize, f64)| {
            if sum > 1e-200 && has_unit(value) { (count / sum).sqrt() } else { 1.0 }
        };
        let per_unit = Vec::from_iter(squares.into_iter().enumerate().map(per_unit));
        let frames = |points: Rows<'_>| measure(points, &origin, &per_unit);
        let is_level = |value: &usize| features.feature.meaning(*value).1 == Measure::Level;
        let places = Vec::from_iter((0..origin.len()).filter(is_level));
        let levels = |mark: &Matrix| {
            let values = mark.rows().flat_map(|frame| places.iter().map(|&place| frame[place]));
            Matrix::of(values.collect(), places.len().max(1))
        };
        // A window's mean is steadier than its rows.
        let apart = modes::APART * (features.span() as f32).sqrt().min(STEADIEST);
        let marks = |own: &Lesson| {
            let all = frames(own.points());
            let marks = all.values.chunks(POINTS_A_MARK * all.width);
            let marks = Vec::from_iter(marks.map(|values| Matrix::of(values.into(), all.width)));
            modes::number(own.class, marks.iter().map(levels), apart).into_iter().zip(marks)
        };
        let feature = |value| {
            let (column, measure) = features.feature.meaning(value);
            Feature { column: Some(column), measure }
        };
        let marked = Vec::from_iter(labelled.iter().flat_map(marks));
        let overlap = features.span().div_ceil(Self::stride(config) * config.hop());
        let examples = Examples {
            features: &Vec::from_iter((0..origin.len()).map(feature)),
            marked: &marked,
            unlabelled: &Vec::from_iter(unlabelled.iter().copied().map(frames)),
            overlap,
            bout: None,
        };
        let usual = Summary::of(marked.iter().flat_map(|(_, frames)| frames.rows()));
        Some(Self { norms: Norms::new(config, examples)?, origin, per_unit, usual })
    }

    /// Sums up a sample of frames, each of `span` rows.
    pub(crate) fn summary(&self, sample: &Lesson, span: usize) -> Summary {
        let windows = sample.extent() / span + usize::from(span > 1);
        Summary::of(self.frames(sample.points()).rows()).overlapping(sample.rows.len().div_ceil(windows))
    }

    pub(crate) fn frames(&self, points: Rows<'_>) -> Matrix {
        measure(points, &self.origin, &self.per_unit)
    }
}

fn measure(points: Rows<'_>, origin: &[f64], per_unit: &[f64]) -> Matrix {
    let measured = points.to_vec().into_iter().zip(origin.iter().zip(per_unit).cycle());
    let value = |(value, (origin, per_unit)): (f64, (&f64, &f64))| {
        ((value - origin) * per_unit).clamp(-FARTHEST, FARTHEST)
    };
    Matrix::of(measured.map(|own| value(own) as f32).collect(), origin.len())
}
