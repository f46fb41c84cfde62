//! The frames of some passages, with their marks.

use std::sync::Arc;

use super::run::Run;
use super::scaling::Scalings;
use crate::decode::{Bout, Decoder, Likelihoods};
use crate::evidence::{Blend, Metric, Point};
use crate::frames::{Context, Framer};
use crate::kernel::spread;
use crate::labels::Passage;
use crate::matrix::Matrix;

#[derive(Debug)]
pub(super) struct Framed {
    pub(super) runs: Vec<Run>,
    pub(super) frames: Matrix,
    pub(super) is_marked: Arc<[bool]>,
    /// What the sources read, once it has been added.
    pub(super) contexts: Option<Matrix>,
    pub(super) places: Option<Matrix>,
}

impl Framed {
    /// Each passage must have a row.
    pub(super) fn new(framer: &Framer, passages: &[Passage<'_>], threads: usize) -> Self {
        let (hop, mut runs) = (framer.scales.hop, Vec::new());
        let room =
            |passage: &Passage<'_>| Matrix::with_capacity(passage.rows.len.div_ceil(hop), framer.width());
        let mut parts: Vec<_> = passages.iter().map(room).collect();
        spread(threads, passages.iter().zip(&mut parts), |(passage, own)| framer.describe(passage.rows, own));
        let mut frames = Matrix::with_capacity(parts.iter().map(Matrix::len).sum(), framer.width());
        for (passage, own) in passages.iter().zip(parts) {
            let (start, bouts) = (frames.len(), Bout::all(passage, framer.scales));
            frames.values.extend(own.values);
            runs.push(Run {
                series: passage.series,
                first: passage.first / hop,
                frames: start..frames.len(),
                bouts,
            });
        }
        let mut is_marked = vec![false; frames.len()];
        for Run { frames, bouts, .. } in &runs {
            bouts.iter().for_each(|bout| is_marked[frames.start..][bout.inside()].fill(true));
        }
        Self { runs, frames, is_marked: is_marked.into(), contexts: None, places: None }
    }

    pub(super) fn len(&self) -> usize {
        self.frames.len()
    }

    /// Each bout, with the place of its run's first frame.
    pub(super) fn bouts(&self) -> impl Iterator<Item = (usize, &Bout)> {
        self.runs.iter().flat_map(|run| run.bouts.iter().map(|bout| (run.frames.start, bout)))
    }

    /// Whether each frame is blind: see [`Framer::is_blind`].
    pub(super) fn blindness(&self) -> Vec<bool> {
        self.frames.rows().map(Framer::is_blind).collect()
    }

    /// Whether a fifth of some class's marked frames are blind.
    pub(super) fn has_blind_class(&self, classes: usize) -> bool {
        let mut leads = vec![0; classes];
        for (first, bout) in self.bouts() {
            let frames = bout.inside().map(|frame| self.frames.row(first + frame));
            leads[bout.class] +=
                frames.map(|frame| if Framer::is_blind(frame) { 4 } else { -1 }).sum::<i64>();
        }
        leads.iter().any(|&lead| lead > 0)
    }

    /// A frame's number within its series.
    pub(super) fn number_of(&self, frame: usize) -> usize {
        let run = &self.runs[self.runs.partition_point(|run| run.frames.end <= frame)];
        run.first + frame - run.frames.start
    }

    pub(super) fn add_places(&mut self, metric: &Metric) -> &mut Matrix {
        let mut places = Matrix::with_capacity(self.len(), metric.width());
        self.frames.rows().for_each(|frame| metric.append_place(frame, &mut places.values));
        self.places.insert(places)
    }

    /// The frames' contexts, unscaled.
    pub(super) fn contexts_by(&self, context: &Context) -> Matrix {
        let mut contexts = Matrix::with_capacity(self.len(), context.width());
        for run in &self.runs {
            context.describe(run.frames.clone().map(|frame| self.frames.row(frame)), &mut contexts);
        }
        contexts
    }

    pub(super) fn add_contexts(&mut self, mut contexts: Matrix, scalings: &Scalings) {
        for Run { series, frames, .. } in &self.runs {
            scalings.apply(
                *series,
                &mut contexts.values[frames.start * contexts.width..frames.end * contexts.width],
            );
        }
        self.contexts = Some(contexts);
    }

    pub(super) fn point(&self, frame: usize, number: usize) -> Point<'_> {
        let [context, place] =
            [&self.contexts, &self.places].map(|all| all.as_ref().map_or(&[][..], |all| all.row(frame)));
        Point { number, context, place }
    }

    /// Each frame's chance of each phase of each class.
    pub(super) fn weigh(&self, blend: &Blend) -> Matrix {
        let (mut chances, scratch) = (Matrix::zeros(self.len(), blend.width()), &mut Vec::new());
        for run in &self.runs {
            for (number, frame) in (run.first..).zip(run.frames.clone()) {
                blend.weigh(self.point(frame, number), scratch, chances.row_mut(frame));
            }
        }
        chances
    }

    /// What those chances and the marks say to a chain, a run at a time.
    pub(super) fn hear(&self, decoder: &Decoder, chances: &Matrix) -> Vec<Vec<Likelihoods>> {
        let hear = |Run { frames, bouts, .. }: &Run| {
            let mut heard = Vec::with_capacity(frames.len() * decoder.classes());
            decoder
                .hear(&chances.values[frames.start * chances.width..frames.end * chances.width], &mut heard);
            decoder.pin(&mut heard, bouts);
            heard
        };
        self.runs.iter().map(hear).collect()
    }
}
