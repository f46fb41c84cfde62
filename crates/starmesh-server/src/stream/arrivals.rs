//! How long a stream usually goes without rows, by which it is judged silent.
//!
//! Most gaps between arrivals say nothing, since rows come in batches and bursts. So time is cut into periods,
//! and each keeps only its longest gap. The usual gap is the second longest of those, as one may be an outage.

use serde::{Deserialize, Serialize};

use crate::store::records::{Arrivals, Moment};

const PERIODS: usize = 32;
/// A period lasts this many seconds, or a share of the longest gap, which is thus remembered until it is due again.
const SHORTEST_PERIOD: f64 = 1.0;
const SHARE_OF_LONGEST: f64 = 0.25;

/// A gap is a pause if it has this many seconds, and these for each row. Otherwise a file may be loading.
const SHORTEST_PAUSE: f64 = 0.1;
const PAUSE_A_ROW: f64 = 0.001;
/// More rows are expected after this many pauses, or this many seconds of rows without any.
const LIVE_PAUSES: u32 = 4;
const LIVE_SECONDS: f64 = 60.0;

/// Silence starts after this many usual gaps, and at least these seconds.
const SILENT_GAPS: f64 = 3.0;
const SHORTEST_SILENCE: f64 = 5.0;

/// When a live stream last had rows, and how soon it should have more.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Expectation {
    pub last: Moment,
    pub usual_gap: f64,
    /// Whether someone knows that none have come since.
    pub is_acknowledged: bool,
}

impl Expectation {
    pub(crate) fn is_overdue(&self, now: Moment) -> bool {
        now.uptime - self.last.uptime > SHORTEST_SILENCE.max(SILENT_GAPS * self.usual_gap)
    }
}

impl Arrivals {
    pub(super) fn arrive(&mut self, now: Moment, rows: usize) {
        self.is_acknowledged = false;
        let Some(last) = self.last.replace(now) else { return };
        let gap = (now.uptime - last.uptime).max(0.0);
        match gap >= SHORTEST_PAUSE.max(PAUSE_A_ROW * rows as f64) {
            true => self.pauses = self.pauses.saturating_add(1),
            false => self.flowing += gap,
        }
        let longest = self.gaps.iter().copied().fold(0.0, f64::max);
        match self.gaps.last_mut() {
            Some(open) if self.period < SHORTEST_PERIOD.max(SHARE_OF_LONGEST * longest) => {
                (*open, self.period) = (open.max(gap), self.period + gap);
            }
            _ => {
                self.gaps.drain(..self.gaps.len().saturating_sub(PERIODS - 1));
                self.gaps.push(gap);
                self.period = gap;
            }
        }
    }

    /// There is none until the stream has shown itself to be live.
    pub(super) fn expectation(&self) -> Option<Expectation> {
        let last = self.last.filter(|_| self.pauses >= LIVE_PAUSES || self.flowing >= LIVE_SECONDS)?;
        let two_longest =
            |(first, second): (f64, f64), &gap: &f64| (first.max(gap), second.max(first.min(gap)));
        let (first, second) = self.gaps.iter().fold((0.0, 0.0), two_longest);
        let usual_gap = if self.gaps.len() > 1 { second } else { first };
        Some(Expectation { last, usual_gap, is_acknowledged: self.is_acknowledged })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::{once, repeat_n};

    use super::*;

    /// The whole seconds after which a stream with these gaps between its batches is silent, if ever.
    fn patience(gaps: impl Iterator<Item = f64>, rows: usize) -> Option<u32> {
        let (mut arrivals, mut uptime) = (Arrivals::default(), 0.0);
        for gap in once(0.0).chain(gaps) {
            uptime += gap;
            arrivals.arrive(Moment { uptime, unix: 0.0 }, rows);
        }
        let expectation = arrivals.expectation()?;
        (0..).find(|&wait| {
            expectation.is_overdue(Moment { uptime: uptime + f64::from(wait) + 0.5, unix: 0.0 })
        })
    }

    #[test]
    fn a_steady_stream_is_silent_after_three_gaps_or_five_seconds() {
        assert_eq!(patience(repeat_n(3600.0, 4), 1), Some(3 * 3600));
        assert_eq!(patience(repeat_n(0.2, 4), 1), Some(5));
        assert_eq!(patience(repeat_n(0.01, 7000), 1), Some(5));
        assert_eq!(patience(repeat_n(2.0, 40), 10_000), Some(6));
    }

    #[test]
    fn bursts_are_judged_by_the_time_between_them() {
        let burst = |messages, gap| repeat_n(gap, messages).chain(once(600.0)).cycle();
        assert_eq!(patience(burst(1000, 0.001).take(5500), 1), Some(1800));
        assert_eq!(patience(burst(100, 1.0).take(290), 1), Some(1800));
    }

    #[test]
    fn a_file_that_was_loaded_is_never_silent() {
        assert_eq!(patience(repeat_n(0.02, 2000), 1), None);
        assert_eq!(patience(repeat_n(0.5, 100), 10_000), None);
        assert_eq!(patience(repeat_n(0.5, 20).chain(once(86_400.0)).chain(repeat_n(0.5, 20)), 10_000), None);
    }

    #[test]
    fn one_outage_is_not_usual_and_a_new_pace_becomes_so() {
        assert_eq!(patience(repeat_n(10.0, 50).chain(once(86_400.0)).chain(repeat_n(10.0, 3)), 1), Some(30));
        assert_eq!(patience(repeat_n(600.0, 50).chain(repeat_n(10.0, 600)), 1), Some(30));
        assert_eq!(patience(repeat_n(10.0, 50).chain(repeat_n(600.0, 2)), 1), Some(1800));
    }
}
