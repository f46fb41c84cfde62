//! Which frames teach, and what: those in the marks, those beside them, and those that the chain is sure of.

use std::sync::Arc;

use super::flanks::{Background, Flank};
use super::framed::Framed;
use crate::ablation::uses;
use crate::decode::{Belief, chances};
use crate::evidence::{Phase, Sample, balance, thin};
use crate::frames::{Causality, TimeScales};
use crate::labels::Census;
use crate::matrix::{evenly, largest, normalise};

/// The most marked frames, and sure ones, of all classes together; and the least room for one class.
const MARKED: usize = 4000;
const SURE: usize = 2000;
const LEAST_ROOM: usize = 64;
/// So many frames at either end of a mark show an onset or an offset.
const EDGE: usize = 2;
/// Against a class's marks, the weight of their flanks and of its sure frames.
const OF_FLANKS: f32 = 0.5;
const OF_SURE: f32 = 0.45;
/// At first, so many unmarked frames stand for the background, with this weight against the flanks.
const UNMARKED: usize = 300;
const OF_UNMARKED: f32 = 0.4;
/// The weight of a background without marks, against a usual class.
const UNMARKED_TOTAL: f32 = 0.8;
/// A background is varied, so it takes so many marks of it to have the say that a class's marks have.
const LULLS: f32 = 8.0;
const SURE_ENOUGH: f32 = 0.9;

/// What the sources that are taught will read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Context,
    Texture,
}

pub(super) struct SelfTraining<'a> {
    census: &'a Census,
    is_marked: Arc<[bool]>,
    marked: Vec<Sample>,
    edges: Vec<Sample>,
    /// The marked frames whose textures reach past their marks.
    is_mixed: Vec<bool>,
    flanks: &'a [Flank],
    /// Each class's weight. One that is marked for longer is somewhat more common.
    totals: Vec<f32>,
}

impl<'a> SelfTraining<'a> {
    pub(super) fn new(framed: &Framed, census: &'a Census, flanks: &'a [Flank], scales: TimeScales) -> Self {
        let (is_marked, mut marked, mut edges) = (framed.is_marked.clone(), Vec::new(), Vec::new());
        let (mut is_mixed, pooled) = (vec![false; framed.len()], scales.pooled());
        let depths = if scales.causality == Causality::Live { [pooled, 0] } else { [pooled / 2; 2] };
        for (first, bout) in framed.bouts() {
            for (end, depth) in depths.into_iter().enumerate().filter(|_| bout.inside().len() > 3 * pooled) {
                is_mixed[first..][bout.edges(depth)[end].clone()].fill(true);
            }
            let sample =
                |frame, phase, weight| Sample { frame: first + frame, class: bout.class, phase, weight };
            // A long mark counts for more than a short one, but not in proportion.
            let weight = (bout.len as f32).sqrt().recip();
            marked.extend(
                bout.inside().map(|frame| sample(frame, Phase::of(bout.offset_of(frame), bout.len), weight)),
            );
            for (frames, phase) in
                bout.edges((bout.len / 2).clamp(1, EDGE)).into_iter().zip([Phase::Onset, Phase::Offset])
            {
                edges.extend(frames.map(|frame| sample(frame, phase, 1.0)));
            }
        }
        let room = (MARKED / census.classes()).max(LEAST_ROOM);
        let (mut marked, mut edges) = (thin(marked, room), thin(edges, room / 2));
        let lulls = framed.bouts().filter(|(_, bout)| census.background == Some(bout.class)).count() as f32;
        let say = |class| if census.background == Some(class) { (lulls / LULLS).min(1.0) } else { 1.0 };
        balance(&mut marked, |class| say(class) * (1.0 - Phase::EDGES));
        balance(&mut edges, |class| say(class) * Phase::EDGES);
        let mut totals: Vec<_> =
            census.lengths.iter().map(|own| (own.iter().sum::<usize>() as f32).powf(0.25)).collect();
        let usual = totals.iter().sum::<f32>() / totals.iter().filter(|&&total| total > 0.0).count() as f32;
        totals
            .iter_mut()
            .for_each(|total| *total = if *total > 0.0 { *total / usual } else { UNMARKED_TOTAL });
        Self { census, is_marked, marked, edges, is_mixed, flanks, totals }
    }

    /// The marked frames, by class, and a guess at the background's: what borders the marks, and a little of all else.
    pub(super) fn first_samples(&self, view: View, background: Option<Background>) -> Vec<Sample> {
        let mut samples = self.marked.clone();
        match view {
            View::Context => samples.extend(&self.edges),
            View::Texture => samples.retain(|sample| !self.is_mixed[sample.frame]),
        }
        // Where its own marks touch the others', it was reviewed, and there is nothing to guess.
        let is_reviewed =
            |class: usize| !self.census.lengths[class].is_empty() && self.census.touching() > 0.4;
        if let Some(Background { class, certainty }) = background.filter(|own| !is_reviewed(own.class)) {
            let flanks = self.flanks.iter().filter(|flank| flank.beside != class);
            let sample = |flank: &Flank| Sample {
                frame: flank.frame,
                class,
                phase: flank.phase,
                weight: 1.0 - 0.3 * flank.suspicion,
            };
            let mut guesses: Vec<_> = flanks.map(sample).collect();
            // A single event among the background's exemplars would hide all that are like it.
            if view == View::Context || guesses.is_empty() {
                guesses.extend(self.unmarked(class, OF_UNMARKED * guesses.len().max(1) as f32));
            }
            // Many marks of it leave less to guess.
            balance(&mut guesses, |_| certainty * (3.0 / self.census.lengths[class].len() as f32).min(1.0));
            samples.extend(guesses);
        }
        self.balanced(samples)
    }

    /// Unmarked frames from all over, as a class, with this weight together.
    fn unmarked(&self, class: usize, weight: f32) -> Vec<Sample> {
        let free: Vec<_> = (0..self.is_marked.len()).filter(|&frame| !self.is_marked[frame]).collect();
        let weight = weight / free.len().min(UNMARKED) as f32;
        evenly(free.len(), UNMARKED)
            .map(|at| Sample { frame: free[at], class, phase: Phase::Middle, weight })
            .collect()
    }

    /// With the `beliefs` of a first pass: the marks, and their flanks as the likeliest other class.
    pub(super) fn second_samples(
        &self,
        beliefs: &[Belief],
        wholeness: f32,
        background: Option<Background>,
    ) -> Vec<Sample> {
        let (classes, mut samples) = (self.census.classes(), [&self.marked[..], &self.edges].concat());
        let uses_flanks = uses("flanks");
        for &Flank { frame, beside, phase, weight, suspicion } in self.flanks.iter().filter(|_| uses_flanks) {
            let mut chances = chances(&beliefs[frame * classes..][..classes]);
            let weight = weight * (1.0 - suspicion * std::mem::take(&mut chances[beside]));
            normalise(&mut chances);
            background.iter().for_each(|background| chances[background.class] += 1.5 * background.certainty);
            (0..classes)
                .filter(|&class| class == beside || !self.census.knows(class))
                .for_each(|class| chances[class] = -1.0);
            let class = largest(&chances);
            let weight = weight * wholeness * OF_FLANKS / self.census.lengths[beside].len() as f32;
            samples.extend((chances[class] >= 0.0 && weight > 1e-6).then_some(Sample {
                frame,
                class,
                phase,
                weight,
            }));
        }
        samples
    }

    /// The unmarked frames that a first pass is sure of.
    pub(super) fn sure(&self, beliefs: &[Belief]) -> Vec<Sample> {
        let sure = |(frame, beliefs): (usize, &[Belief])| {
            let class = beliefs.iter().position(|belief| belief.iter().sum::<f32>() > SURE_ENOUGH)?;
            let [early, middle, late, free] = beliefs[class];
            let phase = [Phase::Early, Phase::Middle, Phase::Late][largest(&[early, middle + free, late])];
            (!self.is_marked[frame]).then_some(Sample { frame, class, phase, weight: 1.0 })
        };
        let sure = beliefs.chunks_exact(self.census.classes()).enumerate().filter_map(sure).collect();
        let mut sure = thin(sure, (SURE / self.census.classes()).max(LEAST_ROOM));
        balance(&mut sure, |_| OF_SURE);
        sure
    }

    /// By class, and with each class's weight.
    pub(super) fn balanced(&self, mut samples: Vec<Sample>) -> Vec<Sample> {
        samples.sort_by_cached_key(|sample| sample.class);
        balance(&mut samples, |class| self.totals[class]);
        samples
    }
}
