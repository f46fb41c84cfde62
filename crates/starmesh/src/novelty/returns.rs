//! How far from their marks the known states come back, as the unlabelled frames show.
//!
//! New states are among those frames too. So what counts is a low quantile of the stretches that are
//! not plainly strange, and a state that never was near a class moves no limit, however long it lasts.

use super::Training;
use super::levels::Levels;
use super::stretch::Stretch;
use super::textures::{Standing, Textures};
use crate::matrix::{Matrix, evenly, quantile};

/// The most frames that are followed: marked ones of all classes together, and unlabelled ones.
const MARKED: usize = 768;
const UNLABELLED: usize = 1536;
/// They are taken in pieces of so many running means.
const PIECE: f32 = 10.0;
/// What is expected of a return counts as so many running means.
const PRIOR: f32 = 2.0;
/// So few marked stretches say nothing of the ties, which are then taken to be at least this loose.
const FEW: usize = 16;
const FEW_TIES: f32 = 2.0;

/// How a measure of a known state's return is told from that measure in its marks.
struct Rule {
    /// How much more is expected, and how much more is plainly strange.
    expected: f32,
    strange: f32,
    quantile: f32,
}

const DISTANCE: Rule = Rule { expected: 1.0, strange: 2.5, quantile: 0.4 };
const SURGE: Rule = Rule { expected: 1.5, strange: 3.5, quantile: 0.5 };
const TIES: Rule = Rule { expected: 2.3, strange: 5.0, quantile: 0.6 };

/// What is usual in a return, as logarithms of squared distances.
#[derive(Debug)]
pub(super) struct Returns {
    /// For each class.
    pub(super) distances: Vec<Usual>,
    pub(super) surge: f32,
    pub(super) ties: f32,
    /// The deviation of the distance within the marks.
    pub(super) unrest: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Usual {
    pub(super) value: f32,
    /// The share of it that was expected, and not seen.
    pub(super) guessed: f32,
}

/// A stretch, as it was measured.
struct Seen {
    class: usize,
    distance: f32,
    surge: f32,
    ties: f32,
}

impl Returns {
    pub(super) fn new(
        training: Training<'_>,
        marks: &[Vec<&Matrix>],
        means: &Matrix,
        textures: &Textures,
        levels: Option<&Levels>,
    ) -> Self {
        let (span, mut standing) = (textures.span, Standing::default());
        let stride = (span / 3.0).ceil() as usize;
        // A marked piece starts from its class's mean, and another needs time to settle.
        let mut follow = |frames: &[f32], class: Option<usize>, seen: &mut Vec<Seen>| {
            let mut stretch =
                class.map_or_else(Stretch::default, |own| Stretch::at(textures, means.row(own)));
            for (at, frame) in frames.chunks_exact(means.width).enumerate() {
                stretch.push(textures, frame);
                if at % stride == 0 && (class.is_some() || at as f32 >= span) {
                    textures.measure(&stretch.mean, &stretch.white, &mut standing);
                    let class = class.unwrap_or(standing.nearest);
                    let ties = levels.map_or(0.0, |levels| ties(levels, &stretch.mean));
                    seen.push(Seen {
                        class,
                        distance: standing.distances[class],
                        surge: standing.surge,
                        ties,
                    });
                }
            }
        };
        let (mut marked, mut unlabelled, piece) = (Vec::new(), Vec::new(), (PIECE * span) as usize);
        for (class, own) in marks.iter().enumerate() {
            let pieces = pieces(own.iter().copied(), piece, MARKED / marks.len());
            pieces.into_iter().for_each(|frames| follow(frames, Some(class), &mut marked));
        }
        for frames in pieces(training.unlabelled.iter(), piece, UNLABELLED) {
            follow(frames, None, &mut unlabelled);
        }

        let prior = PRIOR * span / stride as f32;
        let mean = |values: Vec<f32>| Matrix::of(values, 1).mean()[0];
        let of_class = |seen: &[Seen], class: usize| {
            Vec::from_iter(seen.iter().filter(|own| own.class == class).map(|own| own.distance))
        };
        let in_marks = Vec::from_iter((0..marks.len()).map(|class| mean(of_class(&marked, class))));
        // A few marked frames lie near their own mean, so noise sets a floor.
        let noise = |class: usize| {
            let (overlap, frames) =
                (training.overlap as f32, marks[class].iter().map(|own| own.len()).sum::<usize>());
            let independent = (frames as f32 / (0.5 * overlap).max(1.0)).max(1.0);
            (overlap / (2.0 * span + overlap) + independent.recip()).ln()
        };
        let distance = |class: usize| {
            let usual =
                DISTANCE.usual(in_marks[class].max(noise(class)), of_class(&unlabelled, class), prior);
            Usual { value: usual.value.max(noise(class)), ..usual }
        };
        let pooled = |rule: &Rule, measure: fn(&Seen) -> f32, least: f32| {
            let in_marks = quantile(marked.iter().map(measure).collect(), 0.5).max(least);
            rule.usual(in_marks, unlabelled.iter().map(measure).collect(), prior).value
        };
        let least = mean((0..marks.len()).map(noise).collect());
        let unrest = mean(marked.iter().map(|own| (own.distance - in_marks[own.class]).powi(2)).collect());
        Self {
            distances: (0..marks.len()).map(distance).collect(),
            surge: pooled(&SURGE, |own| own.surge, least),
            ties: pooled(&TIES, |own| own.ties, if marked.len() < FEW { FEW_TIES } else { f32::MIN }),
            unrest: unrest.sqrt(),
        }
    }
}

impl Rule {
    fn usual(&self, in_marks: f32, mut seen: Vec<f32>, prior: f32) -> Usual {
        seen.retain(|&value| value < in_marks + self.strange);
        let (expected, guessed) = (in_marks + self.expected, prior / (prior + seen.len() as f32));
        Usual { value: guessed * expected + (1.0 - guessed) * quantile(seen, self.quantile), guessed }
    }
}

/// The log of the squared Mahalanobis distance from a frame's levels to the nearest class's.
pub(super) fn ties(levels: &Levels, frame: &[f32]) -> f32 {
    (levels.nearest(&levels.read(frame), &levels.centres).1 + 1e-3).ln() as f32
}

/// The values of pieces of up to `length` frames, spread evenly through some runs, with about `most` frames in all.
fn pieces<'a>(runs: impl Iterator<Item = &'a Matrix> + Clone, length: usize, most: usize) -> Vec<&'a [f32]> {
    let all = Vec::from_iter(runs.clone().flat_map(|run| run.values.chunks(length * run.width)));
    let frames = runs.map(Matrix::len).sum::<usize>().max(1);
    evenly(all.len(), (all.len() * most).div_ceil(frames).max(1)).map(|at| all[at]).collect()
}
