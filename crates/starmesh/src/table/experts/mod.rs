//! The sources of evidence about a point's class, one module each, behind one trait.
//!
//! To add one, implement [`Expert`] and list it in [`all`]. Saved states need no new format: an expert
//! that is not in one is made from its labels, and starts with its prior weight.

pub(super) mod drift;
mod graph;
mod latest;
mod linear;
mod nearest;
mod rarity;
mod state;

use std::fmt::Debug;

use super::knowledge::Knowledge;
use super::labels::Label;
use super::logs::{greatest, map};
use super::query::Query;
use super::tuning::tuning;
use crate::kernel::{exp, ln};
use crate::regrouping::Places;
use crate::snapshot::Sections;
use crate::{Config, Warning};

pub(super) trait Expert: dyn_clone::DynClone + Debug + Send + Sync {
    /// What its weight and its tests are stored under.
    fn name(&self) -> &'static str;

    /// Its weight before any test.
    fn prior(&self, _knowledge: &Knowledge) -> f32 {
        0.0
    }

    /// Writes its evidence for each class, on the scale of a log likelihood. There is at least one label.
    fn weigh(&self, knowledge: &Knowledge, query: &Query, notes: &mut Notes, evidence: &mut [f32]);

    /// Whether it can judge a label of any age by the others, from a query that has only been [measured](Query::measure).
    fn can_validate(&self) -> bool {
        false
    }

    /// Learns from an unlabelled point that the ensemble gave these scores. It may not have weighed it.
    fn observe(&mut self, _knowledge: &Knowledge, _query: &Query, _scores: &[f32], _notes: &mut Notes) {}

    /// Learns from the label that was just added to `knowledge`.
    fn learn(&mut self, _knowledge: &Knowledge, _label: &Label, _query: &Query, _notes: &mut Notes) {}

    /// Does any work that [`learn`](Self::learn) put off.
    fn catch_up(&mut self, _knowledge: &Knowledge) {}

    /// Makes afresh whatever follows from `knowledge` alone.
    fn remake(&mut self, _knowledge: &Knowledge) {}

    // These three are for what does not follow from it, and come before `remake`.
    fn unlabel(&mut self, _point: &[f32], _class: usize) {}
    fn regroup(&mut self, _places: &Places, _classes: usize) {}
    fn rescale(&mut self, _ratios: &[f64]) {}

    /// Whether it alone should have a prior weight.
    fn has_taken_over(&self) -> bool {
        false
    }

    fn warning(&self) -> Option<Warning> {
        None
    }

    fn save(&self, _sections: &mut Sections) {}

    /// Takes back what `save` wrote, if it is there, trusting none of it. [`remake`](Self::remake) has run.
    fn restore(&mut self, _sections: &mut Sections, _knowledge: &Knowledge) -> Option<()> {
        Some(())
    }
}

/// Scratch in which experts keep their work on one point.
#[derive(Default)]
pub(super) struct Notes {
    point: Vec<f32>,
    vote: drift::Vote,
}

impl Notes {
    /// Makes ready for another point.
    pub(super) fn clear(&mut self) {
        self.vote.is_cast = false;
    }
}

pub(super) fn all(config: &Config) -> Vec<Box<dyn Expert>> {
    let mut experts: Vec<Box<dyn Expert>> = vec![
        Box::new(graph::Graph),
        Box::new(nearest::Nearest),
        Box::new(nearest::Recent),
        Box::new(latest::Latest::default()),
        Box::new(linear::Linear::default()),
        Box::new(rarity::Rarity),
        Box::new(drift::Drift::new(config)),
        Box::new(state::State::default()),
    ];
    experts.retain(|expert| !tuning().without.contains(&expert.name()));
    experts
}

/// The most bytes that they hold.
pub(super) fn memory_bound(config: &Config, width: usize, classes: usize) -> usize {
    linear::memory_bound(width, classes) + drift::memory_bound(config, width, classes)
}

/// Turns likelihoods into evidence: each is taken against the best, to a power, and has a floor.
fn temper(likelihoods: &mut [f32], power: f32, floor: f32) {
    let top = ln(greatest(likelihoods));
    map(
        likelihoods,
        #[inline(always)]
        |likelihood| floored(ln(likelihood) - top, power, floor),
    );
}

#[inline(always)]
fn floored(log_ratio: f32, power: f32, floor: f32) -> f32 {
    // A tie stays a tie, whichever way the sweeps rounded it.
    ln(exp(if log_ratio < -1e-5 { power * log_ratio } else { 0.0 }) + floor)
}

dyn_clone::clone_trait_object!(Expert);
