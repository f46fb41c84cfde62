//! A stream's latest unknown events. Each but the briefest is an alarm, and is kept past its end until someone has seen it.

use std::ops::RangeInclusive;

use starmesh::{Event, Model, Reason};
use starmesh_driver::named_reasons;
use starmesh_io::EventReason;

use crate::store::records::{Alarm, Alarms, Difference, StoredReason};

const KEPT: usize = 64;
/// Single rows are called unknown at the rate of `false_alarms`, but seldom so many in a row.
const FEWEST_ROWS: u64 = 3;

impl Alarms {
    /// Takes in the `events` that `model` has just reported, at the time `now`, and the one that it is in.
    /// `arrival` gives the time of an event's first row.
    pub(super) fn follow<'a>(
        &mut self,
        model: &'a Model,
        events: impl Iterator<Item = Event<'a>>,
        now: Option<f64>,
        arrival: impl Fn(u64) -> Option<f64>,
    ) {
        let is_unknown = |event: &Event| model.config().unknown() == Some(event.class);
        let ended = events.filter(|event| event.end.is_some());
        ended
            .chain(model.event())
            .filter(is_unknown)
            .for_each(|event| self.note(model, &event, arrival(event.start), now));
        if model.event().filter(is_unknown).is_none() {
            self.0.iter_mut().for_each(|alarm| alarm.end(now));
        }
    }

    fn note(&mut self, model: &Model, event: &Event, since: Option<f64>, now: Option<f64>) {
        let last = event.end.unwrap_or(model.rows().saturating_sub(1));
        // Even one odd row is in every window that covers it, so an event far shorter than that is noise.
        let fewest = (model.config().window().unwrap_or(0) as u64 / 2).max(FEWEST_ROWS);
        let mut stretch = Difference::new(model, event.start..=last, event.nearest, event.reasons());
        let mut since = since;
        // A fault that turns into another without a pause is a new alarm, which no acknowledgement has covered.
        for state in model.new_states() {
            let turns = state.stretches.iter().rev().map(|rows| *rows.start());
            if let Some(first) =
                turns.take_while(|&first| first > stretch.first).find(|first| first + fewest <= last)
            {
                (stretch, since) =
                    (Difference::new(model, first..=last, state.nearest, state.reasons()), now);
            }
        }
        match self.0.last_mut() {
            Some(alarm) if alarm.stretch.first == stretch.first => alarm.stretch = stretch,
            Some(alarm) if alarm.is_active && (stretch.first..=last).contains(&alarm.stretch.first) => {
                alarm.stretch.last = last
            }
            earlier => {
                if let Some(earlier) = earlier.filter(|alarm| alarm.is_active) {
                    earlier.stretch.last = earlier.stretch.last.min(stretch.first.saturating_sub(1));
                    earlier.end(now);
                }
                if stretch.rows() < fewest {
                    return;
                }
                self.make_room();
                self.0.push(Alarm { stretch, since, until: None, is_active: true, is_acknowledged: false });
            }
        }
        self.0.last_mut().filter(|_| event.end.is_some()).into_iter().for_each(|alarm| alarm.end(now));
    }

    /// The oldest that was seen goes first, and otherwise the shortest.
    fn make_room(&mut self) {
        if self.0.len() >= KEPT {
            let shortest = || (0..self.0.len()).min_by_key(|&place| self.0[place].stretch.rows());
            let place = self.0.iter().position(|alarm| alarm.is_acknowledged).or_else(shortest);
            self.0.remove(place.unwrap_or(0));
        }
    }

    /// Acknowledges those that have any of these rows.
    pub(super) fn acknowledge(&mut self, rows: &RangeInclusive<u64>) {
        for Alarm { stretch, is_acknowledged, .. } in &mut self.0 {
            *is_acknowledged |= stretch.first <= *rows.end() && *rows.start() <= stretch.last;
        }
    }

    pub(super) fn unacknowledged(&self) -> impl Iterator<Item = &Alarm> {
        self.0.iter().filter(|alarm| !alarm.is_acknowledged)
    }

    pub(super) fn active(&self) -> Option<&Alarm> {
        self.0.last().filter(|alarm| alarm.is_active)
    }
}

impl Alarm {
    fn end(&mut self, now: Option<f64>) {
        if std::mem::take(&mut self.is_active) {
            self.until = now;
        }
    }
}

impl Difference {
    pub(super) fn new(
        model: &Model,
        rows: RangeInclusive<u64>,
        nearest: Option<&str>,
        reasons: impl Iterator<Item = Reason>,
    ) -> Self {
        let reasons = Vec::from_iter(reasons);
        let named = named_reasons(reasons.iter().copied(), model.column_names());
        let why = |(reason, EventReason { column, shift, deviations, .. }): (&Reason, _)| StoredReason {
            place: reason.column,
            column,
            shift: shift.into(),
            deviations,
        };
        let (first, last) = rows.into_inner();
        Self {
            first,
            last,
            nearest: nearest.map(Into::into),
            reasons: reasons.iter().zip(named).map(why).collect(),
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.last.saturating_sub(self.first).saturating_add(1)
    }
}
