//! The class that the latest labels say the stream is in, for as long as they are fresh.
//!
//! The labels are read as a hidden Markov chain: the class lasts for a while, and some labels are slips.
//! How long, by which clock, and how many, is fitted to them. So where labels have been right a new one
//! counts at once, and where they have not, a lone dissenter in a quiet stretch waits for a second.

use serde::{Deserialize, Serialize};

use super::{Expert, Knowledge, Label, Notes, Query, ln, tuning};
use crate::snapshot::{Sections, Stored, require};
use crate::table::clock::NOTED;

const SLIP_RATES: [f32; 4] = [0.004, 0.03, 0.1, 0.2];
/// How often the class may be drawn afresh, in the usual time between two labels.
const CHANGES: [f64; 8] = [0.02, 0.05, 0.12, 0.3, 0.7, 1.6, 4.0, 12.0];
/// The classes that a belief singles out.
const FAVOURED: usize = 3;
/// The chain is fitted at each label up to this many, and then once in this many.
const PATIENCE: u64 = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    chain: Chain,
    /// The time of the latest label, and the belief just after it.
    last: Option<(u64, Belief)>,
    /// The usual number of points from one label to the next.
    gap: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Chain {
    /// Whether time is told by the [clock](crate::table::clock), or by counting points.
    is_clocked: bool,
    /// How often the class is drawn afresh in a unit of that time.
    changes: f64,
    slip_rate: f32,
}

/// Some classes, and how much likelier each is than the rest, which are alike. The likeliest is first.
#[derive(Clone, Copy, Debug, Default)]
struct Belief([(usize, f32); FAVOURED]);

#[derive(Serialize, Deserialize)]
struct StoredState {
    is_clocked: bool,
    changes: f64,
    slip_rate: f32,
    last: Option<(u64, [(usize, f32); FAVOURED])>,
    gap: f32,
}

impl Stored for StoredState {
    const TAG: &'static str = "state";
    const VERSION: u32 = 1;
}

impl Belief {
    /// After a time in which the class had this chance of lasting.
    fn aged(self, lasting: f32) -> Self {
        Self(self.0.map(|(class, lead)| (class, lead * lasting)))
    }

    /// The chance of a class that is not favoured.
    fn rest(self, classes: usize) -> f32 {
        (1.0 - self.0.iter().map(|(_, lead)| lead).sum::<f32>()).max(0.0) / classes as f32
    }

    /// Follows a label by Bayes' rule, and gives the chance that it had.
    fn update(&mut self, class: usize, classes: usize, slip_rate: f32) -> f32 {
        let (right, slip) = (1.0 - slip_rate, slip_rate / (classes - 1).max(1) as f32);
        let place = self.0.iter().position(|&(own, _)| own == class);
        let (rest, lead) = (self.rest(classes), place.map_or(0.0, |place| self.0[place].1));
        let chance = (rest + lead) * (right - slip) + slip;
        *self = self.aged(slip / chance);
        self.0[place.unwrap_or(FAVOURED - 1)] = (class, ((rest + lead) * right - rest * slip) / chance);
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        chance
    }
}

/// The time between two points, by the clock or in points. None can span a break.
fn between(knowledge: &Knowledge, is_clocked: bool, a: u64, b: u64) -> Option<f64> {
    let Knowledge { clock, resumed, .. } = knowledge;
    let time = if is_clocked { (clock.at(a) - clock.at(b)).abs() } else { a.abs_diff(b) as f64 };
    ((a < *resumed) == (b < *resumed)).then_some(time)
}

impl Chain {
    fn lasting(self, time: Option<f64>) -> f32 {
        time.map_or(0.0, |time| (-(self.changes * time).min(30.0) as f32).exp())
    }

    /// The likeliest for these times and classes, with the belief that it ends in.
    fn fit(knowledge: &Knowledge, labels: &[(u64, usize)]) -> (Self, Belief) {
        let mut best = (f32::MIN, Self::default(), Belief::default());
        for is_clocked in [false, true] {
            let gaps = labels.windows(2).map(|pair| between(knowledge, is_clocked, pair[0].0, pair[1].0));
            let gaps: Vec<_> = [None].into_iter().chain(gaps).collect();
            let usual = (gaps.iter().flatten().sum::<f64>() / gaps.len() as f64).max(1e-3);
            for changes in CHANGES {
                let chain = Self { is_clocked, changes: changes / usual, slip_rate: 0.0 };
                let lastings: Vec<f32> = gaps.iter().map(|&gap| chain.lasting(gap)).collect();
                for slip_rate in SLIP_RATES {
                    let (mut belief, mut fit) = (Belief::default(), -tuning().slip_prior * slip_rate);
                    for (&(_, class), &lasting) in labels.iter().zip(&lastings) {
                        belief = belief.aged(lasting);
                        fit += ln(belief.update(class, knowledge.labels.classes(), slip_rate));
                    }
                    if fit > best.0 {
                        best = (fit, Self { slip_rate, ..chain }, belief);
                    }
                }
            }
        }
        (best.1, best.2)
    }
}

impl State {
    fn belief_at(&self, knowledge: &Knowledge, now: u64) -> Belief {
        self.last.map_or(Belief::default(), |(time, belief)| {
            belief.aged(self.chain.lasting(between(knowledge, self.chain.is_clocked, time, now)))
        })
    }
}

impl Expert for State {
    fn name(&self) -> &'static str {
        StoredState::TAG
    }

    fn weigh(&self, knowledge: &Knowledge, query: &Query, _notes: &mut Notes, evidence: &mut [f32]) {
        evidence.fill(0.0);
        let Some(((time, _), now)) = self.last.zip(query.time) else { return };
        let staleness = now.abs_diff(time) as f32 / self.gap.max(1.0) / tuning().state_gaps;
        if staleness < 5.0 {
            let belief = self.belief_at(knowledge, now);
            let rest = belief.rest(evidence.len()) + tuning().state_floor;
            let freshness = tuning().state_scale * (-staleness * staleness).exp();
            belief
                .0
                .into_iter()
                .for_each(|(class, lead)| evidence[class] += freshness * (lead / rest).ln_1p());
        }
    }

    fn learn(&mut self, knowledge: &Knowledge, label: &Label, _query: &Query, _notes: &mut Notes) {
        let Some(time) = label.time.filter(|&time| self.last.is_none_or(|(last, _)| last <= time)) else {
            return;
        };
        if self.last.is_none() || label.serial < PATIENCE || label.serial.is_multiple_of(PATIENCE) {
            return self.remake(knowledge);
        }
        let mut belief = self.belief_at(knowledge, time);
        belief.update(label.class(), knowledge.labels.classes(), self.chain.slip_rate);
        self.last = Some((time, belief));
    }

    fn remake(&mut self, knowledge: &Knowledge) {
        let timed = knowledge.labels.iter().filter_map(|label| Some((label.time?, label.class())));
        let mut labels: Vec<_> = timed.collect();
        labels.sort_unstable();
        let labels = &labels[labels.len().saturating_sub(NOTED)..];
        *self = Self::default();
        if let Some(&(time, _)) = labels.last() {
            let (chain, belief) = Chain::fit(knowledge, labels);
            let gaps = (labels.len() - 1).min(tuning().gap_memory as usize);
            let gap = (time - labels[labels.len() - 1 - gaps].0) as f32 / gaps.max(1) as f32;
            *self = Self { chain, last: Some((time, belief)), gap };
        }
    }

    fn save(&self, sections: &mut Sections) {
        let Self { chain: Chain { is_clocked, changes, slip_rate }, last, gap } = *self;
        let last = last.map(|(time, belief)| (time, belief.0));
        sections.put(&StoredState { is_clocked, changes, slip_rate, last, gap });
    }

    fn restore(&mut self, sections: &mut Sections, knowledge: &Knowledge) -> Option<()> {
        let Some(StoredState { is_clocked, changes, slip_rate, last, gap }) =
            sections.take_optional().ok()?
        else {
            return Some(());
        };
        let is_sound = |&(class, lead): &_| class < knowledge.labels.classes() && (0.0..1.01).contains(&lead);
        require(
            last.is_none_or(|(_, favoured)| {
                favoured.iter().all(is_sound) && (1e-3..0.5).contains(&slip_rate)
            }),
        )?;
        require((0.0..1e6).contains(&changes))?;
        let last = last.map(|(time, favoured)| (time, Belief(favoured)));
        *self = Self { chain: Chain { is_clocked, changes, slip_rate }, last, gap };
        Some(())
    }
}
