//! Accuracy, from random stretches whose true classes a user has given. They teach nothing, so they test every later model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};
use starmesh::review::{self, Accuracy, Tally};
use starmesh::same_class;
use starmesh_io::SortFew;

use super::answers::Track;
use super::group::{File, GroupState};
use super::mark::unmarked;
use super::{Recording, StoredMark};
use crate::limits;
use crate::refusal::{Refusal, Result};

/// Past one for each file, so many stretches are drawn in search of one that is not wholly marked.
const MOST_DRAWS: usize = 1000;

/// How a file's answers fare in its checks.
#[derive(Default)]
pub(super) struct Scores {
    /// Each one's number and tally, and how many stretches of its length the file has.
    checks: Vec<(u32, Tally, usize)>,
    unmarked: usize,
}

impl Recording {
    /// Over the checks of all its group.
    pub(crate) fn accuracy(&self, track: &str) -> Result<Value> {
        let (marking, mut tallies, mut unmarked) = (self.marking(), Vec::new(), 0);
        let (mut met, mut rows) = (BTreeSet::new(), [0, 0]);
        for (file, numbers) in marking.sample(track).into_values() {
            marking.check_current()?;
            let scores = file.scores(marking.generation(), track)?;
            for &(_, Tally { right, rows }, stretches) in
                scores.checks.iter().filter(|(number, ..)| numbers.contains(number))
            {
                // Files take turns whatever their lengths, so in a study a check counts for all the rows that it stands for.
                let weight = if marking.is_study() { stretches.div_ceil(numbers.len()) } else { 1 };
                tallies.push(Tally { right: right * weight, rows: rows * weight });
            }
            unmarked += scores.unmarked;
            for truth in file.checks_in(track).flatten() {
                met.insert(&truth.label);
                rows[usize::from(file.document.background.as_ref() == Some(&truth.label))] +=
                    truth.last + 1 - truth.first;
            }
        }
        tallies.retain(|tally| tally.rows > 0);
        let accuracy =
            if marking.is_study() { Accuracy::of(&tallies) } else { Accuracy::among(&tallies, unmarked) };
        Ok(json!({
            "counted": tallies.len(),
            "figures": accuracy.map(|Accuracy { share, low, high, .. }| [share, low, high]),
            "met": met,
            "background": rows[1] as f64 / (rows[0] + rows[1]).max(1) as f64,
        }))
    }

    /// The next stretch to check, after so many have been `passed` over.
    pub(crate) fn next_check(&self, track: &str, passed: usize) -> Result<Value> {
        let marking = self.marking();
        let no_marks = || Refusal::conflict("there is nothing to check until there is a mark");
        let mark_rows = marking.mark_rows(track).ok_or_else(no_marks)?;
        let mut failure = Refusal::conflict("all that is left to check is marked already");
        let open = marking.turns().filter(|&(_, file, number)| !file.has_check(track, number));
        let mut drawn = open.take(marking.files.len() + MOST_DRAWS).filter_map(|(_, file, number)| {
            let contents = file
                .recording
                .visit(|_| file.contents())
                .inspect_err(|cause| failure = cause.clone())
                .ok()?;
            let rows = contents.rows_at(review::check(
                number as usize,
                file.seed(),
                contents.table.len(),
                mark_rows,
            ));
            let (recording, first, last) = (&file.document.name, rows.start, rows.end - 1);
            unmarked(rows, file.document.marks_in(track)).next()?;
            Some(json!({ "recording": recording, "number": number, "first": first, "last": last }))
        });
        drawn.nth(passed).ok_or(failure)
    }

    /// The answers for some rows, as marks.
    pub(crate) fn answers_as_marks(
        &self,
        track: &str,
        rows: std::ops::Range<u64>,
    ) -> Result<Vec<StoredMark>> {
        let answers = self.answers()?;
        let Some(track) = answers.track(track).filter(|_| !rows.is_empty()) else { return Ok(Vec::new()) };
        let marks = track.segments_in(rows.clone()).map(|segment| {
            let own = segment.rows.start.max(rows.start)..segment.rows.end.min(rows.end);
            StoredMark::new(own, track.class(segment), (None, &track.name))
        });
        Ok(marks.take(limits::MARKS).collect())
    }
}

impl GroupState {
    /// Each check in the order in which they are dealt: its file with that one's place, and its number there. Every file has a
    /// check before any has a second. Their order is random, and no other file changes it.
    fn turns(&self) -> impl Iterator<Item = (usize, &File, u32)> {
        let mut files = Vec::from_iter(self.files.iter().enumerate());
        files.sort_few_by_key(|(_, file)| file.seed());
        (0..limits::MARKS as u32)
            .flat_map(move |number| files.clone().into_iter().map(move |(place, file)| (place, file, number)))
    }

    /// The numbers of the checks that count, by file. Once files are added, the old checks are no longer a fair sample. So
    /// they count only as far down the order as they outnumber those that unmarked files are still owed.
    fn sample(&self, track: &str) -> BTreeMap<usize, (&File, Vec<u32>)> {
        let last =
            self.files.iter().flat_map(|file| file.checks_in(track)).filter_map(|truth| truth[0].check).max();
        let (mut made, mut owed, mut fair) = (Vec::new(), 0, 0);
        for turn @ (_, file, number) in self.turns().take_while(|&(.., number)| Some(number) <= last) {
            if file.has_check(track, number) {
                made.push(turn);
                fair = if made.len() > owed { made.len() } else { fair };
            } else {
                owed += usize::from(file.document.marks_in(track).is_empty());
            }
        }
        let mut sample = BTreeMap::new();
        for &(place, file, number) in &made[..fair] {
            sample.entry(place).or_insert((file, Vec::new())).1.push(number);
        }
        sample
    }
}

impl File {
    fn seed(&self) -> u64 {
        self.document.files[0].crc32.into()
    }

    /// The marks of each check.
    fn checks_in(&self, track: &str) -> impl Iterator<Item = &[StoredMark]> {
        self.document
            .checks
            .chunk_by(|a, b| a.layer() == b.layer())
            .filter(move |truth| truth[0].track == track)
    }

    fn has_check(&self, track: &str, number: u32) -> bool {
        self.document.checks.binary_search_by_key(&(Some(number), track), StoredMark::layer).is_ok()
    }

    /// They stay at hand when the rows leave memory. A file that cannot be read has none.
    fn scores(&self, generation: u64, track: &str) -> Result<Arc<Scores>> {
        let score = |answered: &Track| {
            let (contents, marks) = (&answered.contents, self.document.marks_in(track));
            let check = |truth: &[StoredMark]| {
                let stretches = contents.rows.div_ceil(truth[truth.len() - 1].last + 1 - truth[0].first);
                (truth[0].check.unwrap_or_default(), tally(truth, answered, marks), stretches as usize)
            };
            let unmarked = unmarked(0..contents.rows, marks).map(|rows| contents.places(rows).len()).sum();
            Scores { checks: self.checks_in(track).map(check).collect(), unmarked }
        };
        self.recording.scores.get((generation, self.document.revision, track.into()), || {
            self.recording.visit(|recording| {
                let answers = self.contents().is_ok().then(|| recording.answers()).transpose()?;
                Ok(answers.and_then(|answers| answers.track(track).map(score)).unwrap_or_default().into())
            })
        })
    }
}

/// Marked rows would only repeat their marks.
fn tally(truth: &[StoredMark], track: &Track, marks: &[StoredMark]) -> Tally {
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
