//! Takes labels back and regroups classes, and then makes again all that was learned from labels.
//!
//! The graph and the metric owe nothing to labels, so they stay. The experts are tested afresh on each
//! label that came after the corrected one, since that had a part in what they said.

use super::harmonic::Harmonic;
use super::labels::Labels;
use super::{Auto, Scratch};
use crate::learner::Points;
use crate::regrouping::Places;

/// The effort that solves the graph from nothing, and the steps that fit the stacker.
const SOLVE: f32 = 40.0;
const FIT: usize = 12;

impl Auto {
    pub(super) fn take_back(&mut self, points: Points<'_>, class: usize, scratch: &mut Scratch) {
        let (Self { knowledge, panel, .. }, query) = (&mut *self, &mut scratch.query);
        let mut earliest = u64::MAX;
        for point in points.each() {
            knowledge.metric.read(point, &mut query.reading);
            let taken = knowledge.labels.take_back(query.reading.padded(), class, &mut query.to_labels);
            let Some(serial) = taken else { break };
            panel.stacker.tests.retain(|test| test.serial != serial);
            panel.experts.iter_mut().for_each(|expert| expert.unlabel(query.reading.point(), class));
            earliest = earliest.min(serial);
        }
        self.remake(earliest, scratch);
    }

    pub(super) fn renumber(&mut self, places: &Places, scratch: &mut Scratch) {
        let Self { knowledge, panel, .. } = self;
        let mut sharers = vec![0; places.len()];
        places.iter().flatten().for_each(|&place| sharers[place] += 1);
        let is_changed = |class: usize| places[class].is_none_or(|place| sharers[place] > 1);
        let changed = knowledge.labels.iter().filter(|label| is_changed(label.class()));
        let earliest = changed.map(|label| label.serial).min().unwrap_or(u64::MAX);
        knowledge.labels.regroup(places);
        panel.experts.iter_mut().for_each(|expert| expert.regroup(places, knowledge.labels.classes()));
        panel.stacker.tests.retain_mut(|test| {
            let class = usize::from(test.class);
            places[class].inspect(|&place| test.class = place as u16).is_some()
        });
        self.remake(earliest, scratch);
    }

    /// Plays the labels again in order, with new tests for those from the serial `earliest` on.
    fn remake(&mut self, earliest: u64, Scratch { query, opinions, edges }: &mut Scratch) {
        let Self { knowledge, panel, .. } = self;
        let blank = Labels::new(knowledge.metric.width(), knowledge.labels.capacity);
        let all = std::mem::replace(&mut knowledge.labels, blank);
        knowledge.labels.given = all.given;
        knowledge.labels.counts.resize(all.classes(), 0.0);
        knowledge.harmonic = Harmonic::default();
        knowledge.harmonic.make_room(knowledge.graph.len(), all.classes());
        // Once classes have moved, the graph of today says little of what the experts knew then.
        let earliest = if panel.leader().is_some() { u64::MAX } else { earliest };
        let mut effort = SOLVE;
        for index in all.in_order() {
            let (label, point) = (all.list[index], all.points.point(index));
            let tested = panel.stacker.tests.iter().position(|test| test.serial == label.serial);
            if let Some(place) = tested.filter(|_| label.serial >= earliest) {
                panel.stacker.tests.remove(place);
                knowledge.relax(std::mem::replace(&mut effort, 4.0), edges);
                panel.remake(knowledge);
                query.reading.set(point);
                query.time = label.time;
                query.locate(knowledge);
                panel.consult(knowledge, query, true, opinions);
                panel.test(&knowledge.labels, &label, opinions);
                panel.stacker.tests.make_contiguous().sort_by_key(|test| test.serial);
            }
            knowledge.labels.push(label, point);
        }
        knowledge.relax(SOLVE, edges);
        panel.remake(knowledge);
        panel.fit(knowledge, FIT);
    }
}
