//! Which stretches of frames fit no marked class, for the option `unknown`. See `docs/methods.md`.
//!
//! [`Norms`] say what the classes are like, and a [`Detector`] holds a run of frames to them.

mod detector;
pub(crate) mod discovery;
mod drift;
mod evidence;
mod levels;
pub(crate) mod likeness;
pub(crate) mod modes;
mod norms;
mod reference;
mod returns;
mod rows;
mod scatter;
mod shift;
pub(crate) mod states;
mod stretch;
mod tails;
mod textures;
mod view;

pub(crate) use detector::Detector;
pub(crate) use norms::{Detail, Norms};
pub(crate) use reference::Reference;

pub(crate) use crate::frames::window::Measure;
use crate::matrix::{Matrix, evenly};
use crate::verdicts::{Reasons, Verdicts};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Feature {
    /// The column that it describes, if it is only one.
    pub(crate) column: Option<usize>,
    pub(crate) measure: Measure,
}

/// The frames that norms are made from.
#[derive(Clone, Copy)]
pub(crate) struct Training<'a> {
    pub(crate) features: &'a [Feature],
    /// Each mark's class, or the [number of its mode](modes::number), and its frames in order.
    pub(crate) marked: &'a [(usize, Matrix)],
    /// Runs of consecutive frames, oldest first. New states may be among them.
    pub(crate) unlabelled: &'a [Matrix],
    /// Frames this far apart share no row.
    pub(crate) overlap: usize,
    /// The frames in a typical mark, where marks are ranges of known length.
    pub(crate) bout: Option<usize>,
}

/// How a frame stands to the classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub(crate) confidence: f64,
    /// The class against which the reasons are told.
    pub(crate) nearest: usize,
    /// It is unknown if there are any.
    pub(crate) reasons: Option<Reasons>,
}

impl Finding {
    /// Judges the last verdict.
    pub(crate) fn apply(&self, verdicts: &mut Verdicts) {
        verdicts.judge(self.confidence, self.reasons.map(|own| own.against(Some(self.nearest))));
    }
}

/// Some features of a frame, by their places.
fn pick<'a>(frame: &'a [f32], places: &'a [usize]) -> impl Iterator<Item = f32> + 'a {
    places.iter().map(|&place| frame[place])
}

/// Up to `most` frames, spread evenly through some runs.
fn sample<'a>(runs: &[&'a Matrix], most: usize) -> Vec<&'a [f32]> {
    let all = Vec::from_iter(runs.iter().flat_map(|run| run.rows()));
    evenly(all.len(), most).map(|at| all[at]).collect()
}
