//! What a study keeps of its marked recordings: every mark, and the rows that an engine would study.

use std::sync::Arc;

use super::{Kind, resample};
use crate::engine::excerpts;
use crate::frames::{Causality, TimeScales, median};
use crate::labels::{Census, Classes, Mark, Passage};
use crate::propagate::series::Series;
use crate::rows::OwnedRows;

/// So many recordings may each fill the room of a long one. More than that share it.
const WHOLE: usize = 2;
/// Of more recordings than this, every second one goes, unless it has a class that fewer than the second number have.
const MOST_RECORDINGS: usize = 64;
const RARE: usize = 4;
/// Rows are near a mark within so many median marks, which count as the second number of rows at least.
const MARGIN: usize = 2;
const SHORT: usize = 16;

/// One unbroken part of a recording.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    /// In order.
    pub(super) marks: Vec<Mark>,
    /// Each with the number of its first row.
    pub(super) excerpts: Vec<(usize, Arc<OwnedRows>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Marked {
    pub(super) rate: Option<f64>,
    pub(super) strips: Vec<Strip>,
}

impl Strip {
    /// Its excerpts, as parts of the series with this number.
    fn passages(&self, series: usize) -> impl Iterator<Item = Passage<'_>> {
        self.excerpts.iter().map(move |(first, own)| Passage::among(&self.marks, series, *first, own.rows()))
    }
}

impl Marked {
    /// There is none if no reading is marked.
    pub(super) fn new(
        group: &[Series<'_>],
        rate: Option<f64>,
        kind: Kind,
        classes: &Classes,
    ) -> Option<Self> {
        let marked = Self::bare(group, rate);
        let all: Vec<_> = group.iter().enumerate().map(|(strip, series)| series.whole(strip)).collect();
        group.iter().any(|series| !series.marks.is_empty()).then(|| marked.holding(&all, kind, classes, 1))
    }

    /// Only the rows near the marks, for one of so many `recordings`. Each series has a mark, and becomes a strip.
    pub(super) fn near_marks(
        group: &[Series<'_>],
        rate: Option<f64>,
        kind: Kind,
        classes: &Classes,
        recordings: usize,
    ) -> Self {
        let lengths = group.iter().flat_map(|series| &series.marks).map(|mark| mark.rows.len());
        let (margin, mut near) = (MARGIN * median(lengths.collect()).unwrap_or(0).max(SHORT), Vec::new());
        for (strip, series) in group.iter().enumerate() {
            let whole = series.whole(strip);
            let runs = series.marks.chunk_by(|a, b| b.rows.start - a.rows.end <= 2 * margin);
            near.extend(runs.map(|run| {
                whole.part(run[0].rows.start.saturating_sub(margin)..run[run.len() - 1].rows.end + margin)
            }));
        }
        Self::bare(group, rate).holding(&near, kind, classes, recordings.div_ceil(WHOLE))
    }

    /// Without rows.
    fn bare(group: &[Series<'_>], rate: Option<f64>) -> Self {
        let strips = group.iter().map(|series| Strip { marks: series.marks.clone(), excerpts: Vec::new() });
        Self { rate, strips: strips.collect() }
    }

    /// The same marks, with one of so many `shares` of the room for these passages. Their series are its strips.
    fn holding(&self, passages: &[Passage<'_>], kind: Kind, classes: &Classes, shares: usize) -> Self {
        let census = census(std::slice::from_ref(self), classes);
        let scales =
            TimeScales::of(passages, &census, self.rate.filter(|_| kind == Kind::Sound), Causality::Finished);
        let mut strips: Vec<_> = self
            .strips
            .iter()
            .map(|strip| Strip { marks: strip.marks.clone(), excerpts: Vec::new() })
            .collect();
        for Passage { series, first, rows, .. } in excerpts(passages, scales, classes.len(), shares) {
            strips[series].excerpts.push((first, Arc::new(rows.into())));
        }
        strips.retain(|strip| !strip.marks.is_empty() || !strip.excerpts.is_empty());
        Self { rate: self.rate, strips }
    }

    fn shortened(&self, kind: Kind, classes: &Classes, shares: usize) -> Self {
        let passages: Vec<_> =
            self.strips.iter().enumerate().flat_map(|(at, strip)| strip.passages(at)).collect();
        self.holding(&passages, kind, classes, shares)
    }

    /// Its excerpts, as one series with this number.
    pub(super) fn passages(&self, series: usize) -> impl Iterator<Item = Passage<'_>> {
        self.strips.iter().flat_map(move |strip| strip.passages(series))
    }

    pub(super) fn at_rate(&self, rate: Option<f64>, kind: Kind) -> Self {
        let Some(ratio) = resample::ratio(self.rate, rate) else { return self.clone() };
        let excerpt = |(first, own): &(usize, Arc<OwnedRows>)| {
            (resample::row(*first, ratio), Arc::new(resample::rows(own.rows(), ratio, kind)))
        };
        let strip = |Strip { marks, excerpts }: &Strip| Strip {
            marks: resample::marks(marks, ratio),
            excerpts: excerpts.iter().map(excerpt).collect(),
        };
        Self { rate, strips: self.strips.iter().map(strip).collect() }
    }

    fn classes(&self) -> Vec<usize> {
        let mut classes: Vec<_> =
            self.strips.iter().flat_map(|strip| &strip.marks).map(|mark| mark.class).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }
}

pub(super) fn census(recordings: &[Marked], classes: &Classes) -> Census {
    let mut census = Census::new(classes.len(), classes.background());
    recordings.iter().flat_map(|marked| &marked.strips).for_each(|strip| census.add(&strip.marks));
    census
}

/// The marked recordings, in bounded memory.
#[derive(Clone, Debug, Default)]
pub(super) struct MarkedRecordings {
    pub(super) recordings: Vec<Marked>,
    /// Each one's place among all that were added.
    places: Vec<usize>,
    added: usize,
}

impl MarkedRecordings {
    pub(super) fn of(recordings: Vec<Marked>) -> Self {
        Self { places: (0..recordings.len()).collect(), added: recordings.len(), recordings }
    }

    pub(super) fn rates(&self) -> impl Iterator<Item = f64> {
        self.recordings.iter().filter_map(|marked| marked.rate)
    }

    pub(super) fn add(&mut self, marked: Marked, kind: Kind, classes: &Classes) {
        let shares_of = |added: usize| (added.min(MOST_RECORDINGS).next_power_of_two() / WHOLE).max(1);
        let shares = shares_of(self.added + 1);
        let unshortened = if shares > shares_of(self.added) { 0 } else { self.recordings.len() };
        self.recordings.push(marked);
        self.places.push(self.added);
        self.added += 1;
        for marked in self.recordings[unshortened..].iter_mut().filter(|_| shares > 1) {
            *marked = marked.shortened(kind, classes, shares);
        }
        let (stride, mut counts) =
            (self.added.div_ceil(MOST_RECORDINGS).next_power_of_two(), vec![0; classes.len()]);
        let is_kept = |(place, marked): &(usize, Marked)| {
            let own = marked.classes();
            let is_kept = place % stride == 0 || own.iter().any(|&class| counts[class] < RARE);
            own.iter().for_each(|&class| counts[class] += usize::from(is_kept));
            is_kept
        };
        (self.places, self.recordings) =
            self.places.drain(..).zip(self.recordings.drain(..)).filter(is_kept).unzip();
    }
}
