//! Raises and lowers the alarm, tick by tick.

use super::points::confidence_at;
use super::{Gauge, Norms};
use crate::learner::{Reasons, Stretches, Verdicts};
use crate::rows::Rows;

/// The steps outward, beyond the limit, that raise the alarm, and the share of the limit under which it is lowered.
const PATIENCE: usize = 2;
const RELEASE: f32 = 0.8;
/// After a change to a known state the means lie far from it, but close in. While a distance that is not
/// yet negligible falls to this share of itself each tick, no alarm is raised, and after some ticks it is lowered.
const CLOSING_IN: f32 = 0.85;
const NEGLIGIBLE: f32 = 0.03;
const CLOSING_TICKS: usize = 6;
/// In hindsight, so many ticks of an alarm share their reasons.
const REASONED_TICKS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    gauge: Gauge,
    /// The rows of the unfinished tick.
    pending: Vec<f64>,
    due: usize,
    /// For each class, the excess of the bands and of the levels, and for how many ticks each has closed in.
    standings: Vec<[(f32, usize); 2]>,
    beyond: usize,
    is_raised: bool,
}

impl Watch {
    /// How many more rows end the tick. A run's first row is a tick by itself.
    pub(crate) fn rows_due(&self) -> usize {
        self.due.max(1)
    }

    /// Takes at most [`rows_due`](Self::rows_due) rows.
    pub(crate) fn push(&mut self, norms: &Norms, rows: Rows<'_>) {
        self.take(norms, rows, rows.len == self.rows_due());
    }

    fn take(&mut self, norms: &Norms, rows: Rows<'_>, ends_tick: bool) {
        rows.append_to(&mut self.pending);
        self.due = if ends_tick { norms.ticks.hop } else { self.due.saturating_sub(rows.len) };
        if ends_tick {
            self.gauge.tick(&norms.spectrum, norms.ticks, &self.pending, rows.width);
            self.pending.clear();
            if self.gauge.is_settled() {
                self.step(norms);
            }
        }
    }

    fn step(&mut self, norms: &Norms) {
        let before = self.least_excess();
        self.standings.resize(norms.bands.classes(), Default::default());
        for (standing, now) in self.standings.iter_mut().zip(norms.measure(&self.gauge)) {
            for ((excess, closing), now) in standing.iter_mut().zip(now) {
                *closing = if (NEGLIGIBLE..CLOSING_IN * *excess).contains(&now) { *closing + 1 } else { 0 };
                *excess = now;
            }
        }
        let least = self.least_excess();
        let is_closing_in = self.standings.iter().flatten().any(|&(_, closing)| closing > 0);
        self.beyond =
            if least > 1.0 && !is_closing_in { self.beyond + usize::from(least >= before) } else { 0 };
        let is_returning = |standing: &[(f32, usize); 2]| {
            standing.iter().all(|&(excess, closing)| excess <= RELEASE || closing >= CLOSING_TICKS)
        };
        self.is_raised =
            if self.is_raised { !self.standings.iter().any(is_returning) } else { self.beyond >= PATIENCE };
    }

    fn least_excess(&self) -> f32 {
        self.standings.iter().map(|[bands, levels]| bands.0.max(levels.0)).reduce(f32::min).unwrap_or(0.0)
    }

    /// The class from which the present state is most simply told: one that passes a test is preferred.
    fn likest(&self) -> usize {
        let failures = |class: usize| {
            let [(bands, _), (levels, _)] = self.standings[class];
            (bands.min(levels) > 1.0, bands.max(levels))
        };
        let order = |(a, x): (bool, f32), (b, y): (bool, f32)| a.cmp(&b).then(x.total_cmp(&y));
        (0..self.standings.len()).min_by(|&a, &b| order(failures(a), failures(b))).unwrap_or(0)
    }

    /// A label says that the present state is known.
    pub(crate) fn lower(&mut self) {
        (self.is_raised, self.beyond) = (false, 0);
    }

    /// Applies its judgement to the last verdict.
    pub(crate) fn judge(&self, norms: &Norms, out: &mut Verdicts) {
        let (confidence, reasons) = self.finding(norms, self.is_raised);
        out.judge(confidence, reasons);
    }

    fn finding(&self, norms: &Norms, is_unknown: bool) -> (f64, Option<Reasons>) {
        let excess = self.least_excess();
        let excess = if is_unknown { excess.max(1.0) } else { excess.min(1.0) };
        (
            confidence_at(excess.into()),
            is_unknown.then(|| norms.reasons(&self.gauge, self.likest()).against(Some(self.likest()))),
        )
    }

    /// Judges the answers for a finished run. The means lag behind a change, so the run is watched from
    /// both ends, and a tick is unknown only if it is so from both.
    pub(crate) fn in_hindsight(norms: &Norms, run: Rows<'_>, answers: &Stretches) -> Stretches {
        let hop = norms.ticks.hop;
        let tick = |start: usize| run.slice(start..run.len.min(start + hop));
        let (mut backward, mut from_after) = (Self::default(), Vec::new());
        for rows in (0..run.len).step_by(hop).rev().map(tick) {
            (0..rows.len).rev().for_each(|row| backward.take(norms, rows.row(row), row == 0));
            from_after.push(backward.opinion());
        }
        let (mut forward, mut judged, mut stretch) = (Self::default(), Stretches::default(), 0);
        let mut latest = None;
        for (index, start) in (0..run.len).step_by(hop).enumerate() {
            forward.take(norms, tick(start), true);
            let opinions = [forward.opinion(), from_after.pop().flatten()];
            let is_unknown = opinions.contains(&Some(true)) && !opinions.contains(&Some(false));
            let end = start + tick(start).len;
            stretch += answers.ends[stretch..].partition_point(|&end| end <= start);
            let period = (stretch, is_unknown, if is_unknown { index / REASONED_TICKS } else { 0 });
            if let (true, Some(last)) = (latest.replace(period) == Some(period), judged.ends.last_mut()) {
                *last = end;
            } else {
                judged.push_from(&answers.verdicts, stretch, end);
                let (confidence, reasons) = forward.finding(norms, is_unknown);
                judged.verdicts.judge(confidence, reasons);
            }
        }
        judged
    }

    /// Whether the rows are strange, once it has seen enough to say. It need not wait to be sure, since
    /// the two directions are misled on opposite sides of a change.
    fn opinion(&self) -> Option<bool> {
        self.gauge.is_settled().then(|| self.is_raised || self.least_excess() > 1.0)
    }
}
