//! Chances become bouts: filtered live, and smoothed in a finished recording.

mod blips;
mod bouts;
mod chain;
mod stays;

pub(crate) use bouts::Bout;
pub(crate) use chain::{Belief, Filter, Likelihoods};
use chain::{Chain, Expected, FREE, OFFSET, ONSET, Stay, order};

use crate::ablation::uses;
use crate::evidence::PHASES;
use crate::frames::TimeScales;
use crate::kernel::{exp, ln, vectorised};
use crate::labels::Census;
use crate::matrix::{Matrix, largest, quantile};

/// With more classes than this, no order is learned, which would cost their square, and one round will do.
const MOST_ORDERED: usize = 64;
/// Shared among the classes, so that no frame rules one out.
const FLOOR: f32 = 0.1;
/// A frame beside a whole bout, within a tenth of its length, is this much less likely to be of its class.
const BESIDE: f32 = 0.01;
/// The same among a class's stages.
const PHASE_FLOOR: f32 = 0.15;
/// The odds of an onset or an offset are its share of the class's chance, plus the first, over the second.
const EDGE_ODDS: [f32; 2] = [0.05, 0.15];
/// How many times one frame's evidence counts. A live answer cannot wait for it to pile up.
const GAIN: f32 = 1.3;
const HASTE: f32 = 1.9;
const MARKED_OTHERWISE: f32 = 1e-9;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    chain: Chain,
    census: Census,
    /// By the marks alone.
    stays: Vec<Stay>,
    /// A short mark of each class, in frames.
    shortest: Vec<f32>,
    /// How far the marks are whole bouts, and not parts of them, from 0 to 1.
    wholeness: f32,
    gain: f32,
}

impl Decoder {
    pub(crate) fn new(census: &Census, scales: TimeScales, wholeness: f32) -> Self {
        let stays: Vec<_> = census
            .lengths
            .iter()
            .map(|lengths| Stay::of_marks(lengths, scales, wholeness, census.touching()))
            .collect();
        let classes = census.classes();
        let weight = |from, to| {
            let to_background = if census.background == Some(to) { 3.0 } else { 0.0 };
            f32::from(census.knows(to)) / classes as f32 + census.successions(from, to) + to_background
        };
        let chain =
            Chain::new(&stays, (classes <= MOST_ORDERED && uses("order")).then(|| order(classes, weight)));
        let short = |lengths: &Vec<usize>| quantile(lengths.iter().map(|&rows| rows as f32).collect(), 0.2);
        let shortest = census.lengths.iter().map(|own| (short(own) / scales.hop as f32).max(1.0)).collect();
        Self { chain, census: census.clone(), stays, shortest, wholeness, gain: GAIN }
    }

    /// Readies it for [`filter`](Self::filter). Whole bouts have edges to show a change, and need less haste.
    pub(crate) fn for_filtering(self) -> Self {
        Self { gain: GAIN * (HASTE - 0.4 * self.wholeness), ..self }
    }

    pub(crate) fn classes(&self) -> usize {
        self.stays.len()
    }

    pub(crate) fn wholeness(&self) -> f32 {
        self.wholeness
    }

    /// Whether anything has taught this class.
    pub(crate) fn knows(&self, class: usize) -> bool {
        self.census.knows(class)
    }

    /// Appends what some frames' chances, of each phase of each class, say to the chain.
    pub(crate) fn hear(&self, chances: &[f32], out: &mut Vec<Likelihoods>) {
        let (floor, classes) = (FLOOR / self.classes() as f32, (0..self.classes()).cycle());
        let tempered = |odds: f32| 1.0 + self.wholeness * (odds - 1.0);
        out.extend(chances.as_chunks::<PHASES>().0.iter().zip(classes).map(
            |(&[onset, early, middle, late, offset], class)| {
                let chance = onset + early + middle + late + offset + floor;
                let (own, per_chance) =
                    (if self.census.knows(class) { exp(self.gain * ln(chance)) } else { 0.0 }, 1.0 / chance);
                let stage = |share: f32| {
                    own * tempered(((3.0 * share + floor) * per_chance + PHASE_FLOOR) / (1.0 + PHASE_FLOOR))
                };
                let edge = |share: f32| tempered((share * per_chance + EDGE_ODDS[0]) / EDGE_ODDS[1]);
                [stage(onset + early), stage(middle), stage(late + offset), own, edge(onset), edge(offset)]
            },
        ));
    }

    /// Holds a passage's frames to its marks.
    pub(crate) fn pin(&self, frames: &mut [Likelihoods], bouts: &[Bout]) {
        let classes = self.classes();
        for bout in bouts.iter().filter(|bout| self.census.background != Some(bout.class)) {
            let beside = BESIDE.powf(self.wholeness * (1.0 - bout.suspicion));
            for frame in bout.flanks((bout.len / 10).max(1)).into_iter().flatten() {
                frames[frame * classes + bout.class][..=FREE].iter_mut().for_each(|look| *look *= beside);
            }
        }
        for bout in bouts {
            for frame in
                frames[bout.inside().start * classes..bout.inside().end * classes].chunks_exact_mut(classes)
            {
                let factor = |class| if class == bout.class { 1.0 } else { MARKED_OTHERWISE };
                for (class, own) in frame.iter_mut().enumerate() {
                    own[..=FREE].fill(factor(class));
                    (own[ONSET], own[OFFSET]) = (1.0, 1.0);
                }
            }
        }
    }

    /// Each frame's beliefs, given all of its passage.
    pub(crate) fn smooth(&self, passages: &[Vec<Likelihoods>]) -> Vec<Belief> {
        self.expect(passages).0
    }

    /// The class of each of a passage's frames, by its beliefs.
    pub(crate) fn classes_of(&self, beliefs: &[Belief]) -> Vec<usize> {
        let chances = Matrix::of(chances(beliefs), self.classes());
        let mut classes: Vec<_> = chances.rows().map(largest).collect();
        if uses("blips") {
            blips::remove(&mut classes, &chances, &self.shortest);
        }
        classes
    }

    /// Baum and Welch's rounds, which learn the stays and the order. Gives the beliefs of the last.
    pub(crate) fn learn(&mut self, passages: &[Vec<Likelihoods>], rounds: usize) -> Vec<Belief> {
        let rounds = if self.classes() > MOST_ORDERED { 1 } else { rounds };
        (1..rounds).for_each(|_| self.revise(&self.expect(passages).1));
        let (beliefs, expected) = self.expect(passages);
        self.revise(&expected);
        beliefs
    }

    fn expect(&self, passages: &[Vec<Likelihoods>]) -> (Vec<Belief>, Expected) {
        let mut beliefs = Vec::with_capacity(passages.iter().map(Vec::len).sum());
        let mut expected = self.chain.expecting_nothing();
        passages.iter().for_each(|frames| self.chain.smooth(frames, &mut beliefs, &mut expected));
        (beliefs, expected)
    }

    fn revise(&mut self, Expected { changes, frames, bouts }: &Expected) {
        let (classes, census) = (self.classes(), &self.census);
        let stay = |class: usize| {
            self.stays[class].revised(census.lengths[class].len(), frames[class], bouts[class])
        };
        let follows = changes.as_ref().map(|changes| {
            let any = |from: usize| (1.0 + 0.02 * changes.row(from).iter().sum::<f32>()) / classes as f32;
            order(classes, |from, to| {
                f32::from(census.knows(to))
                    * (changes.row(from)[to] + any(from) + 2.0 * census.successions(from, to))
            })
        });
        self.chain = Chain::new(&Vec::from_iter((0..classes).map(stay)), follows);
    }

    pub(crate) fn start(&self) -> Filter {
        self.chain.start()
    }

    /// Moves a live run one frame on, and gives each class's chance.
    pub(crate) fn filter(&self, filter: &mut Filter, frame: &[Likelihoods], beliefs: &mut Vec<f32>) {
        vectorised(
            #[inline(always)]
            || self.chain.step(filter, frame),
        );
        beliefs.clear();
        beliefs.extend(self.chain.beliefs(filter));
    }

    /// Takes the class of a live run's last frame as known.
    pub(crate) fn pin_last(&self, filter: &mut Filter, class: usize) {
        self.chain.pin(filter, class);
    }
}

/// Each class's chance.
pub(crate) fn chances(beliefs: &[Belief]) -> Vec<f32> {
    beliefs.iter().map(|belief| belief.iter().sum()).collect()
}
