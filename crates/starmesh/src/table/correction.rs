//! Takes labels back and regroups classes, and then makes again all that was learned from labels.
//!
//! The graph and the metric owe nothing to labels, so they stay. The experts are tested afresh on each
//! label that came after the corrected one, since that had a part in what they said.

use super::harmonic::Harmonic;
use super::labels::Labels;
use super::stacker::Test;
use super::{Auto, Scratch};
use crate::learner::Points;
use crate::regrouping::Places;

/// The effort that solves the graph from nothing, and the steps that fit the stacker.
const SOLVE: f32 = 60.0;
const FIT: usize = 12;

impl Auto {
    pub(super) fn take_back(&mut self, points: Points<'_>, class: usize, scratch: &mut Scratch) {
        let mut uncorrected = self.clone();
        let (Self { knowledge, ensemble, .. }, query) = (&mut *self, &mut scratch.query);
        let mut earliest = u64::MAX;
        for point in points.each() {
            knowledge.metric.read(point, &mut query.reading);
            let taken = knowledge.labels.take_back(query.reading.site(), class, &mut query.to_labels);
            let Some(serial) = taken else { break };
            ensemble.stacker.tests.retain(|test| test.serial != serial);
            ensemble.experts.iter_mut().for_each(|expert| expert.unlabel(query.reading.point(), class));
            earliest = earliest.min(serial);
        }
        let originals = ensemble.stacker.tests.clone();
        self.replay(earliest, scratch);
        // The graph has moved on since the tests, so they change only by what the correction does to their replay.
        if originals.iter().any(|test| test.serial > earliest) {
            uncorrected.replay(earliest, scratch);
            let tests = &mut self.ensemble.stacker.tests;
            for original in &originals {
                let is_same = |test: &Test| test.serial == original.serial && test.serial != u64::MAX;
                let replayed = uncorrected.ensemble.stacker.tests.iter().find(|test| is_same(test));
                if let Some((test, replayed)) = tests.iter_mut().find(|test| is_same(test)).zip(replayed) {
                    shift(test, replayed, original);
                }
            }
        }
        self.ensemble.fit(&self.knowledge, FIT);
    }

    pub(super) fn renumber(&mut self, places: &Places, scratch: &mut Scratch) {
        let Self { knowledge, ensemble, .. } = self;
        let mut sharers = vec![0; places.len()];
        places.iter().flatten().for_each(|&place| sharers[place] += 1);
        let is_changed = |class: usize| places[class].is_none_or(|place| sharers[place] > 1);
        let changed = knowledge.labels.iter().filter(|label| is_changed(label.class()));
        let earliest = changed.map(|label| label.serial).min().unwrap_or(u64::MAX);
        knowledge.labels.regroup(places);
        ensemble.experts.iter_mut().for_each(|expert| expert.regroup(places, knowledge.labels.classes()));
        let renumber =
            |class: &mut u16| places[usize::from(*class)].map(|place| *class = place as u16).is_some();
        ensemble.stacker.tests.retain_mut(|Test { class, rivals, .. }| {
            let (old, is_kept) = (*class, renumber(class));
            rivals.retain_mut(|(rival, _)| {
                // A rival with the test's own class is one that has no name.
                let is_named = *rival != old;
                renumber(rival) && !(is_named && rival == class)
            });
            is_kept
        });
        self.replay(earliest, scratch);
        self.ensemble.fit(&self.knowledge, FIT);
    }

    /// Plays the labels again in order, and tests those from the serial `earliest` on afresh.
    fn replay(&mut self, earliest: u64, Scratch { query, forecasts, edges }: &mut Scratch) {
        let Self { knowledge, ensemble, .. } = self;
        let blank = Labels::new(knowledge.metric.width(), knowledge.labels.capacity);
        let all = std::mem::replace(&mut knowledge.labels, blank);
        knowledge.labels.given = all.given;
        knowledge.labels.counts.resize(all.classes(), 0.0);
        knowledge.harmonic = Harmonic::default();
        knowledge.harmonic.make_room(knowledge.graph.len(), all.classes());
        // Once classes have moved, the graph of today says little of what the experts knew then.
        let earliest = if ensemble.leader().is_some() { u64::MAX } else { earliest };
        let mut effort = SOLVE;
        for index in all.in_order() {
            let (mut label, point) = (all.list[index], all.points.point(index));
            let tested = ensemble.stacker.tests.iter().position(|test| test.serial == label.serial);
            if let Some(place) = tested.filter(|_| label.serial >= earliest) {
                knowledge.relax(std::mem::replace(&mut effort, 10.0), edges);
                ensemble.remake(knowledge);
                knowledge.metric.recall(all.points.padded(index), &mut query.reading);
                query.time = label.time;
                knowledge.locate(query);
                ensemble.consult(knowledge, query, true, forecasts);
                if knowledge.labels.can_foretell(&label) {
                    ensemble.stacker.tests[place].measure(&forecasts.evidence, all.classes());
                } else {
                    ensemble.stacker.tests.remove(place);
                }
                label.trust = ensemble.trust_in(knowledge, &label, query);
            }
            knowledge.labels.push(label, point);
        }
        // Twice, since the first judging starts from trust that the corrected label had a part in.
        (0..2).for_each(|_| ensemble.validate_labels(knowledge, edges));
        knowledge.relax(SOLVE, edges);
        ensemble.remake(knowledge);
    }
}

/// Moves a test's leads by the way from one version of it to another.
fn shift(test: &mut Test, from: &Test, to: &Test) {
    for ((_, leads), ((_, from), (_, to))) in test.rivals.iter_mut().zip(from.rivals.iter().zip(&to.rivals)) {
        leads.iter_mut().zip(from.iter().zip(to)).for_each(|(lead, (from, to))| *lead += to - from);
    }
}
