//! What is remembered between the points of a windowed stream.

use serde::{Deserialize, Serialize};

use super::Tag;
use crate::regrouping::Places;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::{Reasons, StoredReason, UNKNOWN, Verdict, Verdicts};
use crate::{Basis, SnapshotError};

#[derive(Clone, Debug, Default)]
pub(super) struct Schedule {
    /// The label of the last row, if it had one.
    pub(super) last_class: Option<usize>,
    /// The first label of each class that came before the window was full, and the first row that it holds.
    pub(super) waiting: Vec<Tag>,
    pub(super) window_start: u64,
    /// The answer of the latest point; empty until there is one.
    latest: Verdicts,
}

#[derive(Serialize, Deserialize)]
struct StoredSchedule {
    last_class: Option<usize>,
    /// Each label's id and class.
    waiting: Vec<(u64, usize)>,
    window_start: u64,
    latest: Option<StoredAnswer>,
    /// Those of the latest answer, if it is unknown.
    reasons: Vec<StoredReason>,
}

#[derive(Serialize, Deserialize)]
struct StoredSchedule1 {
    last_class: Option<usize>,
    waiting: Vec<usize>,
    window_start: u64,
    latest: Option<StoredAnswer>,
}

#[derive(Serialize, Deserialize)]
struct StoredAnswer {
    class: Option<u16>,
    basis: String,
    confidence: f64,
    scores: Vec<f64>,
}

impl Stored for StoredSchedule {
    const TAG: &'static str = "schedule";
    const VERSION: u32 = 2;
}

impl Stored for StoredSchedule1 {
    const TAG: &'static str = "schedule";
    const VERSION: u32 = 1;
}

impl From<StoredSchedule1> for StoredSchedule {
    fn from(StoredSchedule1 { last_class, waiting, window_start, latest }: StoredSchedule1) -> Self {
        let waiting = waiting.into_iter().map(|class| (0, class)).collect();
        Self { last_class, waiting, window_start, latest, reasons: Vec::new() }
    }
}

impl Schedule {
    pub(super) fn starting_at(row: u64) -> Self {
        Self { window_start: row, ..Self::default() }
    }

    pub(super) fn wait(&mut self, tag: Tag) {
        if self.waiting.iter().all(|other| other.class != tag.class) {
            self.waiting.push(tag);
        }
    }

    pub(super) fn regroup(&mut self, places: &Places) {
        self.last_class = self.last_class.and_then(|class| *places.get(class)?);
        let waiting = std::mem::take(&mut self.waiting).into_iter();
        waiting.filter_map(|tag| tag.regrouped(places)).for_each(|tag| self.wait(tag));
    }

    /// Makes the last of `answers` the one to repeat.
    pub(super) fn hold_last(&mut self, answers: &Verdicts) {
        self.latest.clear();
        self.latest.push_from(answers, answers.len() - 1);
        self.latest.get_mut(0).0.ask = false;
    }

    /// Makes a label the answer to repeat: it is the harmonic solution at its own node.
    pub(super) fn hold_class(&mut self, class: usize, classes: usize) {
        self.latest.clear();
        self.latest.push(Basis::Graph, (0..classes).map(|other| f64::from(other == class)));
    }

    pub(super) fn forget_answer(&mut self) {
        self.latest.clear();
    }

    /// Answers for a row that makes no point.
    pub(super) fn repeat(&self, out: &mut Verdicts) {
        if self.latest.len() > 0 { out.push_from(&self.latest, 0) } else { out.push_none() }
    }

    fn latest(&self) -> Option<(Verdict, &[f64])> {
        (self.latest.len() > 0).then(|| self.latest.get(0))
    }

    pub(super) fn save(&self, sections: &mut Sections) {
        let latest = self.latest().map(|(Verdict { class, basis, confidence, .. }, scores)| StoredAnswer {
            class,
            basis: basis.to_string(),
            confidence,
            scores: scores.to_vec(),
        });
        let Self { last_class, window_start, .. } = *self;
        let waiting = self.waiting.iter().map(|tag| (tag.id, tag.class)).collect();
        let reasons = self.latest.reasons(0).map(Reasons::save).unwrap_or_default();
        sections.put(&StoredSchedule { last_class, waiting, window_start, latest, reasons });
    }

    pub(super) fn restore(
        sections: &mut Sections,
        classes: usize,
        columns: usize,
    ) -> Result<Self, SnapshotError> {
        let StoredSchedule { last_class, waiting, window_start, latest, reasons } =
            sections.take_converted::<StoredSchedule1, _>()?.ok_or_else(StoredSchedule::invalid)?;
        let waiting: Vec<_> = waiting.into_iter().map(|(id, class)| Tag { id, class }).collect();
        if waiting.len() > classes || waiting.iter().any(|tag| tag.class >= classes) {
            return Err(StoredSchedule::invalid());
        }
        let mut schedule = Self { last_class, waiting, window_start, latest: Verdicts::default() };
        if let Some(StoredAnswer { class, basis, confidence, scores }) = latest {
            let is_sound = scores.len() <= classes
                && class.is_none_or(|class| class == UNKNOWN || usize::from(class) < scores.len())
                && scores.iter().chain([&confidence]).all(|score| (0.0..=1.0).contains(score));
            let basis =
                [Basis::Graph, Basis::Nearest, Basis::None].into_iter().find(|known| known.as_str() == basis);
            let basis = basis.filter(|_| is_sound).ok_or_else(StoredSchedule::invalid)?;
            schedule.latest.push_copy(Verdict { class, basis, ask: false, confidence }, &scores);
            if class == Some(UNKNOWN) {
                let reasons = Reasons::restore(reasons, columns).ok_or_else(StoredSchedule::invalid)?;
                schedule.latest.flag_unknown(confidence, reasons);
            }
        }
        Ok(schedule)
    }
}
