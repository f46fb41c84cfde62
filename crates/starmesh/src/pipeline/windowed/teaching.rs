//! How each kind of label reaches the learner, and from there the ledger.

use std::ops::RangeInclusive;

use super::range::{OpenRange, spread_through};
use super::{Call, Pipeline, Tag, Windowed};
use crate::labels::Example;
use crate::rows::Rows;

impl Windowed {
    /// Gives the learner a label that belongs to the present row.
    pub(super) fn label(&mut self, point: Rows<'_>, row: u64, tag: Tag, call: &mut Call<'_>) {
        let (learner, context) = self.learner(call);
        learner.label(point, tag.class, context);
        self.monitor.iter_mut().for_each(|own| own.label(point, tag.class, call.config));
        self.report(tag, Example::of_point(tag.class, row, point), call);
    }

    /// Gives the learner a range that ended at the row before the call's.
    pub(super) fn learn_range(&mut self, range: &OpenRange, call: &mut Call<'_>) {
        if range.has_points() {
            self.learn_own(range.tag, range.example(), call);
        } else if self.features.is_full() {
            let mut point = Vec::new();
            self.make_point(&mut point);
            self.label(Rows::whole(&point, point.len()), call.row.saturating_sub(1), range.tag, call);
        } else {
            self.schedule.wait(range.tag);
        }
    }

    /// Labels past rows by the windows inside them, and says whether there were any.
    pub(super) fn teach_inside(&mut self, rows: &RangeInclusive<u64>, tag: Tag, call: &mut Call<'_>) -> bool {
        let inside = self.recent.places_in(rows.start() + self.features.span() as u64 - 1..=*rows.end());
        if !inside.is_empty() {
            let points = spread_through(inside.len()).map(|index| self.recent.point(inside.start + index));
            self.learn_own(tag, Example::of_points(tag.class, points), call);
        }
        !inside.is_empty()
    }

    /// Labels a past row by the point that answered for it.
    pub(super) fn teach_row(&mut self, row: u64, tag: Tag, call: &mut Call<'_>) {
        if self.awaits_window(row) {
            return self.schedule.wait(tag);
        }
        let Some((made_at, point)) = self.recent.point_of(row) else { return };
        let point = Rows::whole(&point, point.len());
        // A row from before a break has no place in the present stretch of time.
        let ago =
            (row >= self.schedule.window_start).then(|| (call.row - 1 - made_at) / call.config.hop() as u64);
        let (learner, context) = self.learner(call);
        learner.late(point, tag.class, ago, context);
        self.monitor.iter_mut().for_each(|own| own.label(point, tag.class, call.config));
        self.report(tag, Example::of_point(tag.class, row, point), call);
    }

    pub(super) fn awaits_window(&self, row: u64) -> bool {
        !self.features.is_identity() && !self.features.is_full() && row >= self.schedule.window_start
    }

    fn learn_own(&mut self, tag: Tag, example: Example, call: &mut Call<'_>) {
        self.learn(&example, call);
        self.report(tag, example, call);
    }

    fn report(&self, tag: Tag, example: Example, call: &mut Call<'_>) {
        (call.learned)(tag.id, example, self.scale());
    }
}
