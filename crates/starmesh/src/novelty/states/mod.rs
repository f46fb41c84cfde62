//! The new states of a live stream: its unknown stretches, grouped by likeness.
//!
//! A stretch is read a piece at a time. Once two pieces in a row agree, it joins the state that it is most like, or
//! founds one. It is cut where two in a row agree with each other, but not with what came before.

mod sampler;
mod state;
mod stored;

use std::ops::RangeInclusive;

use sampler::Comparison;
pub(crate) use sampler::Sampler;
pub use state::NewState;
use state::Standing;
pub(crate) use state::State;
pub(crate) use stored::Bounds;

use crate::labels::Example;
use crate::regrouping::Places;
use crate::rows::missing::BRIDGED;
use crate::verdicts::{Reasons, UNKNOWN, Verdicts};

/// Stretches are placed only after rows whose count is a multiple of this, so batches change nothing.
const REVIEW_ROWS: u64 = 16;
const MOST_STATES: usize = 16;
/// A stretch's sample grows over this many pieces. One in which no two pieces agree is placed after the second number.
const SAMPLED_PIECES: u64 = 8;
const RESTLESS_PIECES: u64 = 4;
/// A brief stretch founds a state only with this confidence, or stray false alarms would in time make one.
const PLAIN: f64 = 0.75;
/// Brief stretches are asked about once this many are alike.
const RETURNS: u64 = 5;
/// A state that creeps is followed, by steps of under this share of the limit.
const CREEP: f64 = 0.3;

#[derive(Clone, Debug, Default)]
pub(crate) struct States {
    /// Oldest first.
    all: Vec<State>,
    latest_id: u64,
    open: Option<Stretch>,
    /// Those that have ended since the last review, and are in no state.
    ended: Vec<Stretch>,
}

/// Consecutive unknown rows.
#[derive(Clone, Debug)]
struct Stretch {
    first: u64,
    last: u64,
    state: Option<u64>,
    /// The first row of its sample, and of its next piece.
    sampled_from: u64,
    unread_from: u64,
    /// Its latest piece that agreed, and a later one that did not, with that one's first row.
    settled: Option<Example>,
    stray: Option<(u64, Example)>,
    /// The confidence and the reasons of the surest unread row.
    surest: (f64, Reasons),
}

impl Stretch {
    fn starting(row: u64) -> Self {
        let (state, settled, stray, surest) = Default::default();
        Self { first: row, last: row, state, sampled_from: row, unread_from: row, settled, stray, surest }
    }
}

impl States {
    /// Its samples are shortened to so many bytes, unless each is already down to a few points.
    pub(crate) const MOST_BYTES: usize = (MOST_STATES + 4) * state::MOST_BYTES;
    pub(crate) const MOST_SAMPLES: usize = MOST_STATES * state::MOST_SAMPLES + 2;

    /// How many rows may pass, from this one on, before the next review.
    pub(crate) fn rows_due(row: u64) -> usize {
        (REVIEW_ROWS - row % REVIEW_ROWS) as usize
    }

    /// Those that await a name, oldest first.
    pub(crate) fn unnamed(&self) -> impl Iterator<Item = &State> {
        self.all.iter().filter(|state| state.standing == Standing::Lasting && !state.is_marked)
    }

    /// Moves past the answers of consecutive rows. If it `asks`, it flags one row of each state.
    pub(crate) fn pass(&mut self, first_row: u64, answers: &mut Verdicts, asks: bool) {
        for (row, index) in (first_row..).zip(0..answers.len()) {
            let (verdict, _) = answers.get(index);
            if verdict.class != Some(UNKNOWN) {
                if verdict.class.is_some() || self.open.as_ref().is_some_and(|own| row - own.last > BRIDGED) {
                    self.interrupt();
                }
                continue;
            }
            let stretch = self.open.get_or_insert_with(|| Stretch::starting(row));
            stretch.last = row;
            if let Some(reasons) = answers.reasons(index).filter(|_| verdict.confidence > stretch.surest.0) {
                stretch.surest = (verdict.confidence, *reasons);
            }
            // A state of single rows has no stretch that is placed while it lasts, so it is known by its reason.
            let is_own = |state: &&mut State| match stretch.state {
                Some(id) => state.id == id,
                None => asks && stretch.first == row && state.awaits_row_like(&stretch.surest.1),
            };
            let Some(state) = self.all.iter_mut().find(is_own) else { continue };
            stretch.state = Some(state.id);
            state.cover(stretch.first..=row);
            answers.get_mut(index).0.ask = asks && state.ask_about(row);
        }
    }

    /// Ends the open stretch.
    pub(crate) fn interrupt(&mut self) {
        self.ended.extend(self.open.take().filter(|stretch| stretch.state.is_none()));
    }

    /// Places what has come since the last review, if one is due after so many `rows`.
    pub(crate) fn review(&mut self, rows: u64, sampler: &dyn Sampler) {
        if !rows.is_multiple_of(REVIEW_ROWS) || self.open.is_none() && self.ended.is_empty() {
            return;
        }
        for stretch in std::mem::take(&mut self.ended) {
            self.place_brief(&stretch, sampler);
        }
        let piece = sampler.piece().max(REVIEW_ROWS);
        if let Some(mut stretch) = self.open.take_if(|own| own.last + 1 - own.unread_from >= piece) {
            self.read_piece(&mut stretch, piece, sampler);
            (stretch.unread_from, stretch.surest) = (stretch.last + 1, Default::default());
            self.open = Some(stretch);
        }
    }

    /// Places a stretch that ended before two of its pieces agreed.
    fn place_brief(&mut self, stretch: &Stretch, sampler: &dyn Sampler) {
        let (&Stretch { first, last, surest: (confidence, reasons), .. }, piece) = (stretch, sampler.piece());
        let parts = match last + 1 - first {
            rows if rows < piece => Vec::new(),
            rows if piece == 1 && rows < REVIEW_ROWS => (first..=last).map(|row| (row, row, row)).collect(),
            // An alarm outlasts its cause.
            rows => vec![(first, last, last - rows / 4)],
        };
        // Rows that are placed apart may differ, and only one of them gave the reasons.
        let reasons = if parts.len() == 1 { reasons } else { Reasons::default() };
        for (first, last, sampled_to) in parts {
            let Some(sample) = sampler.sample(first..=sampled_to) else { continue };
            let standing = (confidence >= PLAIN).then_some(Standing::Passing);
            let Some(state) = self.state_for(&sample, standing, sampler) else { continue };
            state.cover(first..=last);
            state.keep(first, sample, reasons);
            if state.standing == Standing::Passing && state.count >= RETURNS {
                state.standing = Standing::Lasting;
                let id = state.id;
                self.join_twin(id, sampler);
            }
        }
    }

    /// One brief stretch may miss its state by chance, and found a twin. Several together do not.
    fn join_twin(&mut self, id: u64, sampler: &dyn Sampler) {
        let Some(place) = self.all.iter().position(|state| state.id == id) else { return };
        let state = self.all.remove(place);
        match self.likest(&Comparison::of(state.exemplars(sampler), sampler), sampler) {
            Some(twin) => self.all[twin].absorb(state),
            None => self.all.insert(place, state),
        }
    }

    /// The place of the state that some samples are most like, if they are like any.
    fn likest(&self, samples: &Comparison<'_>, sampler: &dyn Sampler) -> Option<usize> {
        let unmarked = self.all.iter().enumerate().filter(|(_, state)| !state.is_marked);
        let alike =
            unmarked.filter_map(|(place, state)| Some((place, samples.if_alike(state.exemplars(sampler))?)));
        alike.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
    }

    fn read_piece(&mut self, stretch: &mut Stretch, rows: u64, sampler: &dyn Sampler) {
        // The option `hold` keeps an alarm on over rows that are not strange, and so have no reasons.
        let is_strange = stretch.surest.0 > 0.0;
        let Some(piece) = sampler.sample(stretch.unread_from..=stretch.last).filter(|_| is_strange) else {
            return;
        };
        let comparison = Comparison::of([&piece], sampler);
        let agrees = |other: &Example| comparison.if_alike([other]).is_some();
        let is_overdue = stretch.state.is_none() && stretch.last - stretch.first >= RESTLESS_PIECES * rows;
        let change = stretch.settled.as_ref().and_then(|settled| comparison.if_alike([settled]));
        if change.is_none() {
            let Some((from, _)) = stretch.stray.take().filter(|(_, stray)| is_overdue || agrees(stray))
            else {
                return stretch.stray = Some((stretch.unread_from, piece));
            };
            if let Some(left) = stretch.state.filter(|_| from > stretch.first).and_then(|id| self.get_mut(id))
            {
                left.end_before(from);
                (stretch.first, stretch.state) = (from, None);
            }
            stretch.sampled_from = from;
        }
        // A piece that straddles a change agrees with both sides, and must not lead from one to the other.
        if change.is_none_or(|share| share < CREEP) {
            stretch.settled = Some(piece);
        }
        stretch.stray = None;
        if stretch.state.is_some() && stretch.last - stretch.sampled_from > SAMPLED_PIECES * rows {
            return;
        }
        let Some(sample) = sampler.sample(stretch.sampled_from..=stretch.last) else { return };
        let state = match stretch.state {
            Some(id) => self.get_mut(id),
            None => self.state_for(&sample, Some(Standing::Lasting), sampler),
        };
        if let Some(state) = state {
            stretch.state = Some(state.id);
            state.cover(stretch.first..=stretch.last);
            state.keep(stretch.first, sample, stretch.surest.1);
        }
    }

    /// The state that a sample is most like. Failing that, a new one, if it has a `standing` and there is room.
    fn state_for(
        &mut self,
        sample: &Example,
        standing: Option<Standing>,
        sampler: &dyn Sampler,
    ) -> Option<&mut State> {
        let place =
            self.likest(&Comparison::of([sample], sampler), sampler).or_else(|| self.found(standing?))?;
        let state = &mut self.all[place];
        state.standing = state.standing.max(standing.unwrap_or(Standing::Passing));
        Some(state)
    }

    /// A passing stretch never takes the place of a question.
    fn found(&mut self, standing: Standing) -> Option<usize> {
        if self.all.len() == MOST_STATES {
            let in_use = self.open.as_ref().and_then(|stretch| stretch.state);
            let idle = self.all.iter().enumerate().filter(|(_, state)| Some(state.id) != in_use);
            let (place, least) = idle.min_by_key(|(_, state)| state.worth())?;
            (standing != Standing::Passing || least.is_marked || least.standing == standing).then_some(())?;
            self.all.remove(place);
        }
        self.latest_id += 1;
        self.all.push(State::new(self.latest_id));
        Some(self.all.len() - 1)
    }

    fn get_mut(&mut self, id: u64) -> Option<&mut State> {
        self.all.iter_mut().find(|state| state.id == id)
    }

    /// Stops asking about a state. Its returns still join it.
    pub(crate) fn dismiss(&mut self, id: u64) {
        self.get_mut(id).into_iter().for_each(|state| state.standing = Standing::Dismissed);
    }

    /// Takes note of a late label, which answers the question about any state that it marks.
    pub(crate) fn note_label(&mut self, rows: &RangeInclusive<u64>) {
        self.all.iter_mut().for_each(|state| state.is_marked |= state.is_marked_by(rows));
        let is_touched = |own: &Stretch| own.first <= *rows.end() && *rows.start() <= own.last;
        self.ended.retain(|stretch| !is_touched(stretch));
        self.open.take_if(|stretch| match stretch.state {
            Some(id) => self.all.iter().any(|state| state.id == id && state.is_marked),
            None => is_touched(stretch),
        });
    }

    /// Asks again about the states whose labels have all been taken back.
    pub(crate) fn reconsider<L: Iterator<Item = RangeInclusive<u64>>>(&mut self, labels: impl Fn() -> L) {
        for state in self.all.iter_mut().filter(|state| state.is_marked) {
            state.is_marked = labels().any(|rows| state.is_marked_by(&rows));
        }
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        let of_stretches = self.open.iter_mut().chain(&mut self.ended).map(|stretch| &mut stretch.surest.1);
        let of_states = self.all.iter_mut().map(|state| &mut state.reasons);
        of_stretches.chain(of_states).for_each(|reasons| reasons.regroup(places));
    }

    /// Drops every state. Their ids are not used again.
    pub(crate) fn clear(&mut self) {
        *self = Self { latest_id: self.latest_id, ..Self::default() };
    }

    /// Sets the flags that [`pass`](Self::pass) would, and changes nothing.
    pub(crate) fn preview(&self, first_row: u64, answers: &mut Verdicts) {
        if self.unnamed().any(|state| state.question.is_none()) {
            self.clone().pass(first_row, answers, true);
        }
    }
}
