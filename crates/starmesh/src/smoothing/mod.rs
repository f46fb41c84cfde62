//! The last stage: abstention, a held class, and events.

mod events;
mod hold;
mod offline;

pub use events::Event;
pub(crate) use events::{Events, Segment};
use hold::Hold;
pub(crate) use offline::{events_of, settle};

use crate::regrouping::Places;
use crate::snapshot::Sections;
use crate::verdicts::{UNKNOWN, Verdicts};
use crate::{Config, SnapshotError};

#[derive(Clone, Debug, Default)]
pub(crate) struct Smoothing {
    hold: Hold,
    pub(crate) events: Events,
}

impl Smoothing {
    /// Settles the answers of consecutive rows, and moves past them.
    pub(crate) fn pass(&mut self, config: &Config, first_row: u64, answers: &mut Verdicts) {
        self.steady(config, answers);
        self.events.pass(first_row, answers);
    }

    /// Settles answers as [`pass`](Self::pass) would, and changes nothing.
    pub(crate) fn preview(&self, config: &Config, answers: &mut Verdicts) {
        Self { hold: self.hold.clone(), ..Self::default() }.steady(config, answers);
    }

    fn steady(&mut self, config: &Config, answers: &mut Verdicts) {
        if let Some(least) = config.min_confidence() {
            answers.abstain(least);
        }
        if let Some(rows) = config.hold() {
            self.hold.steady(rows, answers);
        }
    }

    pub(crate) fn interrupt(&mut self) {
        self.hold = Hold::default();
        self.events.interrupt();
    }

    /// Unknown rows, which had this `name`, are no longer told apart.
    pub(crate) fn forget_unknown(&mut self, name: &str) {
        self.hold = Hold::default();
        self.events.forget_unknown(name);
    }

    /// `classes` has the names from before the change.
    pub(crate) fn regroup(&mut self, places: &Places, classes: &[String]) {
        self.hold.regroup(places);
        self.events.regroup(places, classes);
    }

    pub(crate) fn save(&self, config: &Config, sections: &mut Sections) {
        if config.hold().is_some() {
            self.hold.save(sections);
        }
        self.events.save(sections);
    }

    pub(crate) fn restore(
        config: &Config,
        sections: &mut Sections,
        classes: usize,
        columns: usize,
        next_row: u64,
    ) -> Result<Self, SnapshotError> {
        let is_class = |class| usize::from(class) < classes || class == UNKNOWN && config.unknown().is_some();
        let hold = config.hold().map(|rows| Hold::restore(sections, rows, is_class)).transpose()?;
        let events = Events::restore(sections, is_class, columns, next_row)?;
        Ok(Self { hold: hold.unwrap_or_default(), events })
    }
}
