//! The section of a snapshot that holds the new states. Only a model that has had an unknown row has it.

use serde::{Deserialize, Serialize};

use super::state::{MOST_SAMPLES, MOST_STRETCHES, Standing, State};
use super::{MOST_STATES, REVIEW_ROWS, States, Stretch};
use crate::SnapshotError;
use crate::labels::Example;
use crate::limits::is_count;
use crate::snapshot::{Sections, Stored};
use crate::verdicts::{Reasons, StoredReason};

/// The rows' numbers, and their values.
type StoredSample = (Vec<u64>, Vec<f64>);

const STANDINGS: [Standing; 3] = [Standing::Passing, Standing::Lasting, Standing::Dismissed];

#[derive(Serialize, Deserialize)]
struct StoredState {
    id: u64,
    stretches: Vec<(u64, u64)>,
    count: u64,
    rows: u64,
    samples: Vec<(u64, StoredSample)>,
    reasons: Vec<StoredReason>,
    standing: usize,
    is_marked: bool,
    question: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredStretch {
    /// The first row, that of the sample, that of the next piece, and the last row.
    rows: [u64; 4],
    state: Option<u64>,
    settled: Option<StoredSample>,
    stray: Option<(u64, StoredSample)>,
    surest: (f64, Vec<StoredReason>),
}

#[derive(Serialize, Deserialize)]
struct StoredStates {
    all: Vec<StoredState>,
    latest_id: u64,
    open: Option<StoredStretch>,
    ended: Vec<StoredStretch>,
}

impl Stored for StoredStates {
    const TAG: &'static str = "new states";
    const VERSION: u32 = 1;
}

/// What the rest of a snapshot allows.
pub(crate) struct Bounds<'a> {
    pub(crate) columns: usize,
    pub(crate) next_row: u64,
    pub(crate) is_sample: &'a dyn Fn(&Example) -> bool,
}

impl States {
    pub(crate) fn save(&self, sections: &mut Sections) {
        let sample = |example: &Example| (example.rows.to_vec(), example.values.to_vec());
        let state = |state: &State| StoredState {
            id: state.id,
            stretches: state.stretches.iter().cloned().map(|rows| rows.into_inner()).collect(),
            count: state.count,
            rows: state.rows,
            samples: state.samples.iter().map(|(row, own)| (*row, sample(own))).collect(),
            reasons: state.reasons.save(),
            standing: state.standing as usize,
            is_marked: state.is_marked,
            question: state.question,
        };
        let stretch = |stretch: &Stretch| StoredStretch {
            rows: [stretch.first, stretch.sampled_from, stretch.unread_from, stretch.last],
            state: stretch.state,
            settled: stretch.settled.as_ref().map(sample),
            stray: stretch.stray.as_ref().map(|(row, own)| (*row, sample(own))),
            surest: (stretch.surest.0, stretch.surest.1.save()),
        };
        if self.latest_id > 0 || self.open.is_some() || !self.ended.is_empty() {
            sections.put(&StoredStates {
                all: self.all.iter().map(state).collect(),
                latest_id: self.latest_id,
                open: self.open.as_ref().map(stretch),
                ended: self.ended.iter().map(stretch).collect(),
            });
        }
    }

    pub(crate) fn restore(sections: &mut Sections, bounds: &Bounds<'_>) -> Result<Self, SnapshotError> {
        let Some(stored) = sections.take_optional()? else { return Ok(Self::default()) };
        bounds.states(stored).ok_or_else(StoredStates::invalid)
    }
}

impl Bounds<'_> {
    fn states(&self, StoredStates { all, latest_id, open, ended }: StoredStates) -> Option<States> {
        let states = States {
            all: all.into_iter().map(|own| self.state(own)).collect::<Option<_>>()?,
            latest_id,
            open: open.map_or(Some(None), |own| self.stretch(own).map(Some))?,
            ended: ended.into_iter().map(|own| self.stretch(own)).collect::<Option<_>>()?,
        };
        let States { all, open, ended, .. } = &states;
        // Only the open stretch's own state may reach into it, and only by its last stretch.
        let precedes = |state: &State, stretch: &Stretch| {
            let own = usize::from(stretch.state == Some(state.id));
            let mut latest = state.stretches.iter().rev();
            latest.clone().take(own).all(|rows| rows.contains(&stretch.first))
                && latest.nth(own).is_none_or(|rows| *rows.end() < stretch.first)
        };
        let is_sound = all.len() <= MOST_STATES
            && ended.len() as u64 <= REVIEW_ROWS
            && is_count(latest_id)
            && all.iter().map(|state| state.id).chain([latest_id + 1]).is_sorted_by(|a, b| a < b)
            && ended.iter().chain(open).is_sorted_by(|a, b| a.last < b.first)
            && open.iter().all(|stretch| all.iter().all(|state| precedes(state, stretch)));
        is_sound.then_some(states)
    }

    fn state(&self, stored: StoredState) -> Option<State> {
        let StoredState { id, stretches, count, rows, samples, reasons, standing, is_marked, question } =
            stored;
        let is_sound = (1..=MOST_STRETCHES).contains(&stretches.len())
            && stretches.iter().all(|&(first, last)| first <= last && last < self.next_row)
            && stretches.is_sorted_by(|a, b| a.1 < b.0)
            && (stretches.len() as u64..=self.next_row).contains(&count)
            && (stretches.iter().map(|(first, last)| last + 1 - first).sum()..=self.next_row).contains(&rows)
            && samples.len() <= MOST_SAMPLES
            && question.is_none_or(|row| row < self.next_row);
        is_sound.then_some(State {
            id,
            stretches: stretches.into_iter().map(|(first, last)| first..=last).collect(),
            count,
            rows,
            samples: samples
                .into_iter()
                .map(|(row, own)| Some((row, self.sample(own)?)))
                .collect::<Option<_>>()?,
            reasons: Reasons::restore(reasons, self.columns)?,
            standing: *STANDINGS.get(standing)?,
            is_marked,
            question,
        })
    }

    fn stretch(
        &self,
        StoredStretch { rows, state, settled, stray, surest }: StoredStretch,
    ) -> Option<Stretch> {
        let [first, sampled_from, unread_from, last] = rows;
        let is_sound = last < self.next_row
            && [first, sampled_from, last].is_sorted()
            && (first..=last + 1).contains(&unread_from)
            && stray.as_ref().is_none_or(|(row, _)| (first..=last).contains(row));
        is_sound.then_some(Stretch {
            first,
            last,
            state,
            sampled_from,
            unread_from,
            settled: settled.map_or(Some(None), |own| self.sample(own).map(Some))?,
            stray: stray.map_or(Some(None), |(row, own)| Some(Some((row, self.sample(own)?))))?,
            surest: (surest.0, Reasons::restore(surest.1, self.columns)?),
        })
    }

    fn sample(&self, (rows, values): StoredSample) -> Option<Example> {
        Some(Example { class: 0, rows: rows.into(), values: values.into() }).filter(self.is_sample)
    }
}
