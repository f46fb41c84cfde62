//! Accuracy, from random stretches whose true classes a user has given. They teach nothing, so they test every later model.

use serde_json::{Value, json};
use starmesh::query::{self, Accuracy, Tally};
use starmesh::same_class;

use super::answers::Track;
use super::cohort::{File, Marking};
use super::mark::unmarked;
use super::{Mark, Recording};
use crate::refusal::{Refusal, Result};

/// Steps of this share of a circle never bunch.
const GOLDEN: f64 = 0.618_033_988_749_895;

impl Recording {
    /// Over the checks of all its cohort.
    pub(crate) fn accuracy(&self, track: &str) -> Result<Value> {
        let (marking, mut tallies, mut met) = (self.marking(), Vec::new(), std::collections::BTreeSet::new());
        let mut free = None;
        for file in &marking.files {
            let checks = Vec::from_iter(file.checks_in(track));
            if checks.is_empty() {
                continue;
            }
            marking.check_current()?;
            let answers = file.recording.visit(Recording::answers)?;
            let Some(answered) = answers.track(track) else { continue };
            let (contents, marks) = (&answered.contents, file.document.marks_in(track));
            for truth in &checks {
                let Tally { right, rows } = tally(truth, answered, marks);
                // Files take turns whatever their lengths, so in a study a check counts for all the rows that it stands for.
                let span = truth[truth.len() - 1].last + 1 - truth[0].first;
                let weight = if marking.is_study() { contents.rows.div_ceil(span) as usize } else { 1 };
                tallies.push(Tally { right: right * weight, rows: rows * weight });
            }
            if !marking.is_study() {
                free = Some(unmarked(0..contents.rows, marks).map(|rows| contents.places(rows).len()).sum());
            }
            met.extend(checks.into_iter().flatten().map(|mark| &mark.label));
        }
        let made = tallies.len();
        tallies.retain(|tally| tally.rows > 0);
        let accuracy = free.map_or_else(|| Accuracy::of(&tallies), |free| Accuracy::among(&tallies, free));
        let figures = accuracy.map(|Accuracy { share, low, high, .. }| [share, low, high]);
        Ok(json!({ "made": made, "counted": tallies.len(), "figures": figures, "met": met }))
    }

    /// The next stretch to check, whose number is at least `from`. A study's files take turns.
    pub(crate) fn next_check(&self, track: &str, from: u32) -> Result<Value> {
        let marking = self.marking();
        let mark_rows = marking
            .mark_rows(track)
            .ok_or_else(|| Refusal::conflict("there is nothing to check until there is a mark"))?;
        let made =
            marking.files.iter().flat_map(|file| file.checks_in(track)).filter_map(|truth| truth[0].check);
        let (first, count) =
            (made.map(|number| number.saturating_add(1)).fold(from, u32::max), marking.files.len());
        let mut failure =
            Refusal::conflict("all that was drawn is marked already, which leaves nothing to check");
        for number in (first..=u32::MAX).take(count + 100) {
            let file = dealt(&marking, number as usize);
            let Ok(contents) =
                file.recording.visit(|_| file.contents()).inspect_err(|refusal| failure = refusal.clone())
            else {
                continue;
            };
            let (turn, seed) = (number as usize / count, file.document.files[0].crc32.into());
            let rows = contents.rows_at(query::check(turn, seed, contents.table.len(), mark_rows));
            if unmarked(rows.clone(), file.document.marks_in(track)).next().is_some() {
                let (recording, first, last) = (&file.document.name, rows.start, rows.end - 1);
                return Ok(json!({ "recording": recording, "number": number, "first": first, "last": last }));
            }
        }
        Err(failure)
    }

    /// The answers for some rows, as marks.
    pub(crate) fn answers_as_marks(&self, track: &str, rows: std::ops::Range<u64>) -> Result<Vec<Mark>> {
        let answers = self.answers()?;
        let Some(track) = answers.track(track).filter(|_| !rows.is_empty()) else { return Ok(Vec::new()) };
        let marks = track.segments_in(rows.clone()).map(|segment| {
            let own = segment.rows.start.max(rows.start)..segment.rows.end.min(rows.end);
            Mark::new(own, track.class(segment), (None, &track.name))
        });
        Ok(marks.take(crate::limits::MARKS).collect())
    }
}

impl File {
    /// The marks of each check.
    fn checks_in(&self, track: &str) -> impl Iterator<Item = &[Mark]> {
        self.document
            .checks
            .chunk_by(|a, b| a.layer() == b.layer())
            .filter(move |truth| truth[0].track == track)
    }
}

/// Each file has a check before any has a second, and the first few lie all over the study.
fn dealt(marking: &Marking, number: usize) -> &File {
    let place = |file: usize| (file as f64 * GOLDEN).fract();
    let mut order = Vec::from_iter(0..marking.files.len());
    order.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
    &marking.files[order[number % order.len()]]
}

/// Marked rows would only repeat their marks.
fn tally(truth: &[Mark], track: &Track, marks: &[Mark]) -> Tally {
    let (mut right, mut all) = (0, 0);
    for (rows, label) in
        truth.iter().flat_map(|own| unmarked(own.rows(), marks).map(move |rows| (rows, &own.label)))
    {
        let agreed =
            track.segments_in(rows.clone()).filter(|segment| same_class(track.class(segment), label));
        let shared = agreed.map(|segment| segment.rows.start.max(rows.start)..segment.rows.end.min(rows.end));
        right += shared.map(|rows| track.contents.places(rows).len()).sum::<usize>();
        all += track.contents.places(rows).len();
    }
    Tally { right, rows: all }
}
