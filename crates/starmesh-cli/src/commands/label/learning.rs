//! All that a batch changes, apart from what is written.

use std::cell::LazyCell;
use std::io;

use starmesh_driver::{Answered, Events, Models, Rows};
use starmesh_io::{Batch, Checkpoint, Row};

use crate::advice;
use crate::events::Report;
use crate::failure::Result;

pub(super) struct Learning {
    pub models: Models,
    pub events: Option<Events>,
    /// Its name, if it is one of several.
    track: Option<String>,
}

impl Learning {
    pub(super) fn new(models: Models, checkpoint: &Checkpoint, with_events: bool) -> Result<Self> {
        let events = with_events.then(|| Events::new(&models, checkpoint.background())).transpose()?;
        Ok(Self { models, events, track: None })
    }

    /// One like it for each of the `tracks`, or without any, itself. It must not have had a row.
    pub(super) fn for_tracks(self, tracks: &[String], checkpoint: &Checkpoint) -> Result<Vec<Self>> {
        let like = |track: &String| {
            let own = Self::new(self.models.clone(), checkpoint, self.events.is_some())?;
            Ok(Self { track: Some(track.clone()), ..own })
        };
        if tracks.is_empty() { Ok(vec![self]) } else { tracks.iter().map(like).collect() }
    }

    /// What goes before a warning about one of its keys.
    pub(super) fn whose(&self, key: Option<&str>) -> String {
        advice::whose(self.track.as_deref(), key)
    }

    /// The answers up to the first row that the models refuse, and that refusal.
    pub(super) fn learn(
        &mut self,
        batch: &Batch,
        labels_are_ranges: bool,
    ) -> (Answered, starmesh::Result<()>) {
        let rows = Rows::of_batch(batch, labels_are_ranges);
        let (answered, outcome) = self.models.observe_until_refused(&rows);
        if batch.has_times() {
            let usable = LazyCell::new(|| batch.usable_rows().collect::<Vec<_>>());
            self.models.stamp_observed(&rows, 0, &answered, |place| usable[place].time().map(Into::into));
        }
        (answered, outcome)
    }

    pub(super) fn follow_events(
        &mut self,
        batch: &Batch,
        answered: &Answered,
        report: Report,
    ) -> io::Result<()> {
        let Some(events) = &mut self.events else { return Ok(()) };
        let keys = Vec::from_iter(batch.usable_rows().map_while(Row::key));
        let turns = Events::turns(&keys, answered);
        let mut places = turns.places.iter().peekable();
        let rows = batch.usable_rows().enumerate().filter(|(place, _)| places.next_if_eq(&place).is_some());
        events.follow(&turns, rows.map(|(_, row)| row.into()), answered, |line| {
            report(line.in_track(self.track.as_deref()))
        })
    }

    /// Ends the events that are under way.
    pub(super) fn close_events(&self, report: Report) -> io::Result<()> {
        let Some(events) = &self.events else { return Ok(()) };
        events.close(&self.models, |line| report(line.in_track(self.track.as_deref())))
    }

    pub(super) fn ready_to_save(&mut self, checkpoint: &Checkpoint) -> &Models {
        self.events.iter().for_each(|events| events.attach_to(&mut self.models));
        self.models.set_checkpoint(checkpoint.to_bytes());
        &self.models
    }
}
