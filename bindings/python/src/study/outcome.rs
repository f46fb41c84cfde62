//! A study's results, as the lines of tables. Their fields are in the order of the Python half's columns.

use pyo3::prelude::*;
use starmesh_driver::{
    Agreement, Budget, Digest, Fold, FoundEvent, Labellers, LeftOut, Result, Results, Track,
};
use starmesh_io::StudyFile;

/// Track, start, end, class, confidence, first row, last row and reasons.
type EventLine = (Option<String>, String, String, String, f64, u64, u64, Option<String>);
/// Track, the bin's start, class, time, share, bouts, mean bout and latency.
type BudgetLine = (Option<String>, Option<f64>, String, f64, Option<f64>, u64, Option<f64>, Option<f64>);
/// Key, class, the F1 of rows and of bouts, onset error, true bouts, found bouts, and the share of the file marked.
pub(super) type Score = (String, String, f64, f64, Option<f64>, u64, u64, usize, usize, f64);

/// What became of one file.
#[derive(Default, IntoPyObject)]
pub(super) struct Outcome {
    marked: bool,
    distance: Option<f64>,
    is_unlike: bool,
    reason: Option<String>,
    pub(super) error: Option<String>,
    pub(super) notices: Vec<String>,
    events: Vec<EventLine>,
    summary: Vec<BudgetLine>,
}

impl Outcome {
    pub(super) fn new(file: &StudyFile, labellers: &Labellers) -> Self {
        // A model may have been learned from a namesake in another study.
        let marked = file.may_be_marked() && labellers.has_learned_from(file.key());
        Self { marked, ..Self::default() }
    }

    pub(super) fn add(&mut self, digest: Digest, results: &Results, track: &Track) -> Result {
        let line = |Budget { class, bin_start, time, share, bouts, mean_bout, latency }| {
            (
                track.name.clone(),
                bin_start,
                name(&track.classes, class),
                time,
                share,
                bouts,
                mean_bout,
                latency,
            )
        };
        for ethogram in &digest.ethograms {
            self.summary.extend(results.budgets(ethogram, track, digest.origin.rate)?.into_iter().map(line));
        }
        self.events.extend(digest.events.into_iter().map(|event| event_line(track, event)));
        self.events.sort_by_key(|line| line.5);
        if let Some(likeness) = digest.likeness.filter(|own| Some(own.distance) > self.distance) {
            (self.distance, self.is_unlike, self.reason) =
                (Some(likeness.distance), likeness.is_unlike, likeness.reason);
        }
        Ok(())
    }
}

fn event_line(
    track: &Track,
    FoundEvent { class, confidence, rows, mut times, reasons, .. }: FoundEvent,
) -> EventLine {
    let [start, end] = [0, 1].map(|end| times[end].take().unwrap_or_else(|| rows[end].to_string()));
    let reasons = reasons.map(|all| Vec::from_iter(all.iter().map(ToString::to_string)).join("; "));
    (track.name.clone(), start, end, class, confidence, rows[0], rows[1], reasons)
}

pub(super) fn scores(LeftOut { classes, folds, .. }: &LeftOut) -> Vec<Score> {
    let score = |fold: &Fold, own: &Agreement| {
        let &Agreement {
            rows_f1, bouts_f1, onset_error, true_rows, found_rows, true_bouts, found_bouts, ..
        } = own;
        let (key, class) = (fold.key.clone(), name(classes, own.class));
        (
            key,
            class,
            rows_f1,
            bouts_f1,
            onset_error,
            true_rows,
            found_rows,
            true_bouts,
            found_bouts,
            fold.marked,
        )
    };
    folds.iter().flat_map(|fold| fold.agreements.iter().map(move |own| score(fold, own))).collect()
}

fn name(classes: &[String], class: usize) -> String {
    classes.get(class).cloned().unwrap_or_default()
}
