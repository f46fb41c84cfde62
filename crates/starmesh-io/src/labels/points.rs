//! Marked instants, each of which goes to the nearest row.

use super::label::{Claim, Label};

/// A point between two rows that are more than this many usual steps apart lies in a gap, and has no row.
const GAP: f64 = 10.0;

#[derive(Debug)]
pub(super) struct Points {
    /// In order.
    pub labels: Vec<Label>,
    steps: Steps,
    /// Places that differ by no more than this are one.
    tolerance: f64,
}

/// What the rows so far show of how far apart they are.
#[derive(Debug, Default)]
struct Steps {
    last: Option<f64>,
    least: Option<f64>,
    sum: f64,
    count: f64,
}

impl Steps {
    /// The span whose points are nearer to a row at `place` than to any other, as far as can be known yet.
    fn around(&mut self, place: f64) -> (f64, f64) {
        let step = self.last.replace(place).map(|last| place - last).filter(|&step| step >= 0.0);
        let joined = step.filter(|&step| self.sum == 0.0 || step <= GAP * self.sum / self.count);
        if let Some(step) = step {
            self.least = Some(self.least.map_or(step, |least| least.min(step)));
            (self.sum, self.count) = (self.sum + step, self.count + f64::from(step > 0.0));
        }
        let half = self.least.unwrap_or(0.0) / 2.0;
        (place - joined.unwrap_or(0.0).max(half), place + half)
    }
}

impl Points {
    /// `least_step` is the shortest step between the first rows.
    pub(super) fn new(mut labels: Vec<Label>, least_step: Option<f64>, tolerance: f64) -> Self {
        labels.sort_by(|a, b| a.start.total_cmp(&b.start));
        Self { labels, steps: Steps { least: least_step, ..Steps::default() }, tolerance }
    }

    #[inline(never)]
    pub(super) fn at(&mut self, place: f64) -> Option<Claim<&Label>> {
        let (from, to) = self.steps.around(place);
        let near = self.labels.partition_point(|point| point.start < from - self.tolerance)
            ..self.labels.partition_point(|point| point.start <= to + self.tolerance);
        let distance = |point: &Label| (point.start - place).abs();
        let is_free = |point: &mut Label| {
            *point.used_at.get_or_insert(place) == place || distance(point) <= self.tolerance
        };
        let taken: Vec<_> = near.filter(|&index| is_free(&mut self.labels[index])).collect();
        let points = || taken.iter().map(|&index| &self.labels[index]);
        let nearest = points().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.start;
        let equals = taken.iter().copied().filter(|&index| self.labels[index].start == nearest);
        Claim::among(&self.labels, equals).map(|claim| claim.of(&self.labels))
    }
}
