//! Describes whole marks, so that they can be compared with each other.

use std::collections::BTreeMap;

use super::TrainingSet;
use super::framed::Framed;
use super::scaling::Scalings;
use crate::frames::{Causality, Context, Framer};
use crate::labels::Passage;
use crate::matrix::{Matrix, add_scaled};

/// A mark is described in so many parts, which show its course.
const PARTS: usize = 3;

/// The mean contexts of each mark's parts, end to end. The training set is studied whole. `numbered` has its passages
/// again, with a number for each mark in place of its class, and those are the keys.
pub(crate) fn embeddings(training: TrainingSet<'_>, numbered: &[Passage<'_>]) -> BTreeMap<usize, Vec<f32>> {
    let scales = training.scales(Causality::Finished);
    let mut framer = Framer::new(scales, training.medium, training.passages);
    let mut framed = Framed::new(&framer, numbered, 1);
    framer.settle(&framed.frames);
    let context = Context::new(&framer, &framed.frames);
    let contexts = framed.contexts_by(&context);
    let relevance: Vec<_> = context.widths.iter().map(|&frames| scales.relevance(frames)).collect();
    let scalings = Scalings::new(&contexts, &framed.runs, &relevance, scales);
    framed.add_contexts(contexts, &scalings);

    // Gaps and excerpts may leave a mark in pieces.
    let mut marks = BTreeMap::<usize, Vec<usize>>::new();
    for (first, bout) in framed.bouts().filter(|(_, bout)| !bout.inside().is_empty()) {
        marks.entry(bout.class).or_default().extend(bout.inside().map(|frame| first + frame));
    }
    let embed = |frames: &[usize]| {
        let mut parts = Matrix::zeros(PARTS, context.width());
        for (part, mean) in parts.rows_mut().enumerate() {
            let own = &frames[frames.len() * part / PARTS..(frames.len() * (part + 1)).div_ceil(PARTS)];
            own.iter()
                .for_each(|&frame| add_scaled(mean, 1.0 / own.len() as f32, framed.point(frame, 0).context));
        }
        parts.values
    };
    marks.into_iter().map(|(mark, frames)| (mark, embed(&frames))).collect()
}
