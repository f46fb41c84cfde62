//! A finished table on its way to a propagator, or through models.

use std::ops::Range;

use starmesh::study::Recording;
use starmesh::{Propagator, Stretch};

use super::{Table, Values};
use crate::error::placed;
use crate::finished::SeriesIds;
use crate::rows::within;
use crate::{Answered, Events, Keys, Models, Origin, Rows};

/// How many rows a replay holds at once.
const REPLAYED_ROWS: usize = 1 << 14;

/// The labels of a [`Table`].
#[derive(Debug, Clone, Default)]
pub struct Marks<'a> {
    /// The places of each run of rows that has a class. They are in order, and do not overlap.
    pub runs: Vec<(Range<usize>, &'a str)>,
    /// Whether each is a marked range, and not so many single labels.
    pub are_ranges: bool,
}

impl<'a> Marks<'a> {
    pub(super) fn at(&self, place: usize) -> Option<&'a str> {
        let (places, class) = self.runs.get(self.runs.partition_point(|(places, _)| places.end <= place))?;
        places.contains(&place).then_some(class)
    }
}

impl Table {
    /// The labels that its rows came with.
    pub fn marks(&self, are_ranges: bool) -> Marks<'_> {
        Marks { runs: self.tracks[self.track].of_rows.runs(self.len()).collect(), are_ranges }
    }

    /// [`propagate`](crate::propagate) for its rows.
    pub fn propagate(&self, propagator: Propagator, marks: &Marks, keys: Keys) -> starmesh::Result<Answered> {
        let runs = marks.runs.iter().cloned().chain(self.keys.runs(self.len()));
        let mut cuts = Vec::from_iter(runs.flat_map(|(places, _)| [places.start, places.end]));
        cuts.extend(self.breaks.iter().chain(&[0, self.len()]));
        cuts.sort_unstable();
        cuts.dedup();
        let mut ids = SeriesIds::new(keys);
        let stretch = |(&start, &end): (&usize, &usize)| {
            let (key, follows_break) = (self.keys.at(start), self.breaks.binary_search(&start).is_ok());
            let place = ids.of(start, key.unwrap_or_default(), follows_break);
            Stretch { rows: end - start, label: marks.at(start), place }
        };
        let stretches = Vec::from_iter(cuts.iter().zip(&cuts[1..]).map(stretch));
        let (propagator, width) = (propagator.ranges(marks.are_ranges), self.width.max(1));
        let done = match &self.values {
            Values::Single(values) => propagator.propagate_stretches(values, width, &stretches),
            Values::Double(values) => propagator.propagate_stretches(values, width, &stretches),
        };
        Ok(done?.into())
    }

    /// Its rows, as a recording of a study.
    pub fn recording<'a>(&'a self, marks: &Marks<'a>, origin: &Origin) -> starmesh::Result<Recording<'a>> {
        let recording = match &self.values {
            Values::Single(values) => Recording::new(values, self.width.max(1)),
            Values::Double(values) => Recording::new(values, self.width.max(1)),
        }?;
        let recording = self.breaks.iter().copied().fold(recording, Recording::gap_before);
        let recording = marks.runs.iter().fold(recording, |all, (rows, class)| all.mark(rows.clone(), class));
        Ok(match (origin.sound_rate, origin.rate) {
            (Some(rate), _) => recording.sound_rate(rate),
            (None, Some(rate)) => recording.rate(rate),
            (None, None) => recording,
        })
    }

    /// Streams its rows through new `models`, and leaves them ready for the rows that follow.
    pub fn replay(&self, marks: &Marks, models: &mut Models) -> starmesh::Result<()> {
        let mut events = Events::default();
        for start in (0..self.len().max(1)).step_by(REPLAYED_ROWS) {
            let span = start..self.len().min(start + REPLAYED_ROWS);
            let values = (span.start * self.width..span.end * self.width).map(|at| self.values.get(at));
            let (values, mut answered) = (Vec::from_iter(values), Answered::default());
            let rows = self.rows(span, &values, marks);
            models
                .observe(&rows, 0..rows.len(), &mut answered)
                .map_err(|error| placed(error, |row| start + row))?;
            models.stamp_observed(&rows, 0, &answered, |place| self.time_at(start + place).map(Into::into));
            let turns = Events::turns(&rows.keys, &answered);
            let times = Vec::from_iter(turns.places.iter().map(|place| self.time_at(start + place)));
            let at_turns = turns.places.iter().zip(&times);
            let at_turns = at_turns.map(|(place, time)| self.whereabouts(start + place, time.as_deref()));
            _ = events.follow(&turns, at_turns, &answered, |_| Ok(()));
        }
        events.attach_to(models);
        Ok(())
    }

    /// The rows at the places `span`, which have these `values`, as the models take them.
    fn rows<'a>(&'a self, span: Range<usize>, values: &'a [f64], marks: &Marks<'a>) -> Rows<'a> {
        let shifted = |places, span: Range<usize>| {
            Vec::from_iter(within(places, &span).iter().map(|place| place - span.start))
        };
        // Rows that were skipped at the very end come before no other.
        let with_end = span.start..span.end + usize::from(span.end == self.len());
        Rows {
            labels: span.clone().map(|place| marks.at(place)).collect(),
            labels_are_ranges: marks.are_ranges,
            keys: span.clone().filter_map(|place| self.keys.at(place)).collect(),
            breaks: shifted(&self.breaks, span),
            skips: shifted(&self.skips, with_end),
            ..Rows::new(values, self.width.max(1))
        }
    }
}
