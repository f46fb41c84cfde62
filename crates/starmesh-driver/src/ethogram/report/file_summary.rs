//! What the report keeps of a file.

use std::ops::Range;

use super::super::{Bout, Ethogram, Unit};
use super::classes::Classes;
use super::{Likeness, picking};
use crate::html::COLUMNS;

/// The most samples in a lane's column.
pub(super) const DEPTH: usize = 6;
/// After this many samples without an event, even the briefest one is shown.
const LULL: usize = 12;
/// Steps of this size, taken round a circle, fall in time with no rhythm.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

#[derive(Debug)]
pub(super) struct FileSummary {
    pub(super) key: String,
    pub(super) unit: Unit,
    pub(super) length: f64,
    pub(super) likeness: Option<Likeness>,
    /// One for each class.
    pub(super) totals: Vec<Total>,
    /// The spans of bouts that hold a mark, joined where a lane could not show them apart.
    pub(super) marks: Vec<Range<f64>>,
    pub(super) suggestions: Vec<Bout>,
    samples: Vec<Option<u16>>,
}

/// A class's part of a file.
#[derive(Debug, Clone, Default)]
pub(super) struct Total {
    pub(super) time: f64,
    pub(super) bouts: u64,
    share: f64,
}

impl FileSummary {
    pub(super) fn new(ethogram: &Ethogram, likeness: Option<Likeness>, classes: &Classes) -> Self {
        let length =
            Some(ethogram.length).filter(|length| length.is_normal() && *length > 0.0).unwrap_or(0.0);
        let mut totals = vec![Total::default(); classes.len()];
        for budget in ethogram.whole_budgets(classes.len()) {
            if let Some(class) = classes.place(budget.class) {
                totals[class] =
                    Total { time: budget.time, bouts: budget.bouts, share: budget.share.unwrap_or(0.0) };
            }
        }
        let bouts = || ethogram.bouts_among(classes.len());
        let spans = bouts().filter_map(|bout| Some((classes.of(bout)?, bout.span.clone())));
        let samples = sample(spans, length, COLUMNS * DEPTH, classes.background);
        Self {
            key: ethogram.key.clone(),
            unit: ethogram.unit,
            length,
            likeness,
            totals,
            marks: marks(bouts(), length / COLUMNS as f64),
            suggestions: picking::of_file(ethogram, classes),
            samples: samples.into_iter().map(|class| class?.try_into().ok()).collect(),
        }
    }

    pub(super) fn is_unlike(&self) -> bool {
        self.likeness.as_ref().is_some_and(|likeness| likeness.is_unlike)
    }

    pub(super) fn has_classes(&self) -> bool {
        self.totals.iter().any(|total| total.share > 0.0)
    }

    pub(super) fn share(&self, class: usize) -> f64 {
        self.totals[class].share
    }

    /// The classes of `count` equal stretches.
    pub(super) fn samples(&self, count: usize, background: Option<usize>) -> Vec<Option<usize>> {
        let span =
            |(at, class): (usize, &Option<u16>)| Some((usize::from((*class)?), at as f64..(at + 1) as f64));
        sample(self.samples.iter().enumerate().filter_map(span), self.samples.len() as f64, count, background)
    }
}

fn marks<'a>(bouts: impl Iterator<Item = &'a Bout>, least_gap: f64) -> Vec<Range<f64>> {
    let mut marks = Vec::<Range<f64>>::new();
    for Bout { span, .. } in bouts.filter(|bout| bout.marked > 0) {
        match marks.last_mut() {
            Some(last) if span.start - last.end <= least_gap => last.end = span.end,
            _ => marks.push(span.clone()),
        }
    }
    marks
}

/// The class at one moment of each of `count` equal stretches, so that each class keeps about its share.
///
/// A lone call in an hour of silence would be missed that way, so an event after a lull always takes its stretch.
fn sample(
    spans: impl Iterator<Item = (usize, Range<f64>)>,
    length: f64,
    count: usize,
    background: Option<usize>,
) -> Vec<Option<usize>> {
    let moment = |at: usize| at as f64 + (0.5 + at as f64 * GOLDEN_RATIO).fract();
    let mut samples = vec![None; count];
    let mut onsets = Vec::new();
    for (class, span) in spans {
        let span = span.start / length * count as f64..span.end / length * count as f64;
        let reached = span.start as usize..count.min(span.end.ceil() as usize);
        if Some(class) != background && !reached.is_empty() {
            onsets.push((reached.start, class));
        }
        reached.filter(|&at| span.contains(&moment(at))).for_each(|at| samples[at] = Some(class));
    }
    for (at, class) in onsets {
        let around = &samples[at.saturating_sub(LULL)..count.min(at + 2)];
        if around.iter().all(|&other| other.is_none() || other == background) {
            samples[at] = Some(class);
        }
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::super::super::made_up::spelled;
    use super::*;

    /// With `a` for the event and `b` for the background.
    fn file_summary(rows: &str) -> FileSummary {
        FileSummary::new(&spelled("", rows, 1.0), None, &Classes::new(&["a".into(), "b".into()], Some(1)))
    }

    fn events(rows: &str, count: usize) -> Vec<usize> {
        let samples = file_summary(rows).samples(count, Some(1));
        (0..count).filter(|&at| samples[at] == Some(0)).collect()
    }

    #[test]
    fn samples_follow_the_bouts_and_leave_gaps_blank() {
        assert_eq!(
            file_summary("ab.a").samples(8, Some(1)),
            [Some(0), Some(1), None, Some(0)].map(|c| [c; 2]).concat()
        );
    }

    #[test]
    fn a_lone_event_shows_however_brief() {
        assert_eq!(events(&format!("{}a{}", "b".repeat(70_500), "b".repeat(29_499)), 100), [70]);
    }

    #[test]
    fn a_rhythm_in_time_with_the_samples_keeps_its_share() {
        let shown = events(&"abbb".repeat(COLUMNS * DEPTH), COLUMNS).len();
        assert!(shown.abs_diff(COLUMNS / 4) < COLUMNS / 25, "{shown}");
    }

    #[test]
    fn marks_too_close_to_tell_apart_are_joined() {
        let rows = format!("AbA{}A", "b".repeat(996));
        assert_eq!(file_summary(&rows).marks, [0.0..3.0, 999.0..1000.0]);
    }
}
