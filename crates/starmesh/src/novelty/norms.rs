//! What the marked classes are like, and where their limits lie.

use super::drift::Drift;
use super::levels::{Centre, Levels};
use super::returns::Returns;
use super::rows::{self, LEAST_FREEDOM};
use super::scatter::Scatter;
use super::tails::normal_quantile;
use super::textures::Textures;
use super::{Measure, Training, sample};
use crate::Config;
use crate::matrix::Matrix;

/// The most features that are whitened together.
const WIDEST_VIEW: usize = 192;
/// A running mean spans this share of a bout, but no fewer frames than the first and no more than the second.
const OF_BOUT: f32 = 0.2;
const SPANS: [f32; 2] = [2.0, 6.0];
/// Where bouts are of unknown length, it spans so many windows, and at least the second number of frames.
const OF_WINDOW: [f32; 2] = [1.5, 3.0];
/// The deviations that a normal variable passes at the default rate of false alarms, at which the limits were set.
const USUAL_MARGIN: f64 = 2.326;

/// What the maker of a recording's frames knows beyond them.
pub(crate) struct Detail<'a> {
    /// The features that are alike in kind, by their places, and each kind's say.
    pub(crate) views: &'a [(Vec<usize>, f32)],
    /// Each mark's class, and the levels of its single rows, whose deviations a frame's mean would hide.
    /// Those are the first features of a frame.
    pub(crate) rows: &'a [(usize, Matrix)],
}

/// What is judged, beside the lasting shift of one level.
#[derive(Debug)]
pub(super) enum Judged {
    /// Frames without powers stand alone. The squared distance of their levels has this limit.
    Frames {
        limit: f64,
    },
    Stretches {
        textures: Textures,
        returns: Returns,
    },
}

#[derive(Debug)]
pub(crate) struct Norms {
    /// The classes that have marks, or their modes. All else counts among these.
    pub(super) classes: Vec<usize>,
    /// Stretches have none with `drift`, which says that the levels move.
    pub(super) levels: Option<Levels>,
    pub(super) judged: Judged,
    /// With `drift`, where the classes of single frames had got to.
    pub(super) moved: Option<Vec<Centre>>,
    /// The frames whose levels a change of state may lie in.
    pub(super) mixed: usize,
    /// Whether the frames come from filters, which ring after a step in level.
    pub(super) rings: bool,
    /// How many deviations further out than by default the option `false_alarms` puts the limits.
    pub(super) caution: f32,
}

impl Norms {
    /// `None` unless the options ask for it, and while too little is known.
    pub(crate) fn new(config: &Config, training: Training<'_>) -> Option<Self> {
        let views =
            [Measure::Power, Measure::Pattern].map(|measure| (places(training, |own| own == measure), 1.0));
        Self::with_detail(config, training, Detail { views: &views, rows: &[] })
    }

    pub(crate) fn with_detail(config: &Config, training: Training<'_>, detail: Detail<'_>) -> Option<Self> {
        config.unknown()?;
        let mut classes =
            Vec::from_iter(training.marked.iter().filter(|own| own.1.len() > 0).map(|own| own.0));
        classes.sort_unstable();
        classes.dedup();
        let (marks, unlabelled) = (by_class(training.marked, &classes), Vec::from_iter(training.unlabelled));
        let freedom = marks.iter().flatten().map(|own| own.len()).sum::<usize>() - classes.len();
        let steps =
            unlabelled.iter().map(|run| run.len().saturating_sub(2 * training.overlap - 1)).sum::<usize>();
        if classes.is_empty() || freedom + steps / training.overlap < LEAST_FREEDOM {
            return None;
        }

        let has_textures = !places(training, |own| own == Measure::Power).is_empty();
        let places = places(training, |own| own == Measure::Level || !has_textures);
        let has_levels = !(places.is_empty() || has_textures && config.drift());
        let rows = by_class(detail.rows, &classes);
        let scatter = has_levels.then(|| match rows.iter().any(Vec::is_empty) {
            true => Scatter::new(&places, &marks, &unlabelled, training.overlap),
            false => Scatter::new(&places, &rows, &[], 1),
        });
        let mixed = if detail.rows.is_empty() { training.overlap } else { 1 };
        let levels = scatter.as_ref().map(|scatter| {
            let wandering = scatter.wandering(&places, &unlabelled, training.overlap, mixed);
            Levels::new(places, training.features, scatter, &wandering, has_textures)
        });
        let judged = match has_textures {
            true => Judged::stretches(training, &marks, detail.views, levels.as_ref()),
            false => Judged::Frames { limit: rows::limit(scatter.as_ref()?, config.false_alarms()) },
        };
        let moved =
            levels.as_ref().filter(|_| config.drift()).map(|levels| Drift::through(levels, &unlabelled));
        let caution = (normal_quantile(config.false_alarms()) - USUAL_MARGIN) as f32;
        Some(Self { classes, levels, judged, moved, mixed, rings: !detail.rows.is_empty(), caution })
    }

    /// The frames that a running mean spans.
    pub(super) fn span(&self) -> usize {
        match &self.judged {
            Judged::Stretches { textures, .. } => textures.span as usize,
            Judged::Frames { .. } => 1,
        }
    }

    /// After so many frames, a detector has all but forgotten where it began.
    pub(crate) fn memory(&self) -> usize {
        if self.moved.is_some() { Drift::MEMORY } else { 12 * self.span().max(3) }
    }
}

impl Judged {
    fn stretches(
        training: Training<'_>,
        marks: &[Vec<&Matrix>],
        views: &[(Vec<usize>, f32)],
        levels: Option<&Levels>,
    ) -> Self {
        let span = match training.bout {
            Some(bout) => (OF_BOUT * bout as f32).clamp(SPANS[0], SPANS[1]),
            None => (OF_WINDOW[0] * training.overlap as f32).max(OF_WINDOW[1]),
        };
        let (width, mut narrow) = (training.features.len(), Vec::new());
        for (places, say) in views.iter().filter(|(places, _)| !places.is_empty()) {
            let parts = places.len().div_ceil(WIDEST_VIEW);
            narrow.extend(
                places.chunks(places.len().div_ceil(parts)).map(|own| (own.to_vec(), say / parts as f32)),
            );
        }
        let means = marks.iter().flat_map(|own| Matrix::of_rows(sample(own, 1024).into_iter(), width).mean());
        let means = Matrix::of(means.collect(), width);
        let textures = Textures::new(training, marks, &means, &narrow, span);
        Self::Stretches { returns: Returns::new(training, marks, &means, &textures, levels), textures }
    }
}

fn places(training: Training<'_>, is_wanted: impl Fn(Measure) -> bool) -> Vec<usize> {
    (0..training.features.len()).filter(|&place| is_wanted(training.features[place].measure)).collect()
}

/// The marks of each of some classes, which are sorted.
fn by_class<'a>(marked: &'a [(usize, Matrix)], classes: &[usize]) -> Vec<Vec<&'a Matrix>> {
    let mut marks = vec![Vec::new(); classes.len()];
    for (class, frames) in marked.iter().filter(|(_, frames)| frames.len() > 0) {
        classes.binary_search(class).into_iter().for_each(|place| marks[place].push(frames));
    }
    marks
}
