//! Events, placed by the input's own row numbers and times.

use std::io;
use std::ops::Range;

use starmesh::{Event, Model, Options, same_class};
use starmesh_io::{EventLine, EventLog, EventReason, RowLocation};

use crate::{Answered, Models};

/// The name under which a snapshot keeps the log.
const ATTACHMENT: &str = "events";

/// Which events are reported, and with what.
#[derive(Debug, Clone, Default)]
pub struct Reporting {
    /// Stretches of this class are left out.
    background: Option<String>,
    /// The columns' names, if there can be unknown rows, whose events give reasons.
    columns: Option<Vec<String>>,
}

impl Reporting {
    /// For rows with these `columns`, which may be nameless, that are answered under these `options`.
    pub fn new(options: &Options, columns: &[String], background: Option<&str>) -> Self {
        let has_unknown = options.entries().iter().any(|&(name, _)| name == "unknown");
        Self { background: background.map(str::to_owned), columns: has_unknown.then(|| columns.into()) }
    }

    /// For the events of a model. Its own background goes before the one that its reader was given.
    pub fn of(model: &Model, background: Option<&str>) -> Self {
        Self::new(model.config().options(), model.column_names(), model.background().or(background))
    }

    /// Whether the event is one to report.
    pub fn includes(&self, event: &Event) -> bool {
        !self.background.as_ref().is_some_and(|class| same_class(class, event.class))
    }

    pub(crate) fn background(&self) -> Option<&str> {
        self.background.as_deref()
    }

    /// Whether events have the field `reasons`.
    pub(crate) fn gives_reasons(&self) -> bool {
        self.columns.is_some()
    }

    /// That field.
    pub fn reasons(&self, event: &Event) -> Option<Vec<EventReason>> {
        Some(named_reasons(event.reasons(), self.columns.as_ref()?))
    }

    /// The line for an event that is reported. `place` makes it, but for the reasons.
    pub(crate) fn line<'a>(
        &self,
        event: &Event,
        place: impl FnOnce() -> EventLine<'a>,
    ) -> Option<EventLine<'a>> {
        let line = self.includes(event).then(place)?;
        Some(match self.reasons(event) {
            Some(reasons) => line.with_reasons(reasons),
            None => line,
        })
    }
}

/// Reasons with their columns' names. A value without a name goes by its place in the row.
pub fn named_reasons(
    reasons: impl Iterator<Item = starmesh::Reason>,
    columns: &[String],
) -> Vec<EventReason> {
    let name = |column: usize| columns.get(column).cloned().unwrap_or_else(|| format!("feature {column}"));
    reasons.map(|why| EventReason::new(name(why.column), why.shift.as_str(), why.deviations)).collect()
}

/// Where in a batch events may [turn](Events::turns).
#[derive(Debug)]
pub struct Turns {
    /// The places of those rows, in order.
    pub places: Vec<usize>,
    classless: Vec<Range<usize>>,
}

impl Turns {
    fn has_class(&self, place: usize) -> bool {
        let next = self.classless.get(self.classless.partition_point(|run| run.end <= place));
        next.is_none_or(|run| place < run.start)
    }
}

/// Follows each key's current event. A run that reports none does so too, if a later run may have to end one.
#[derive(Debug, Default)]
pub struct Events {
    log: EventLog,
    reporting: Reporting,
}

impl Events {
    /// Goes on from the events that `models` are in. Stretches of the `background` class are not reported.
    pub fn new(models: &Models, background: Option<&str>) -> Result<Self, starmesh_io::Error> {
        let saved = models.template().attachment(ATTACHMENT);
        let mut log = saved.map(EventLog::from_bytes).transpose()?.unwrap_or_default();
        for (key, model) in models.iter() {
            model.event().inspect(|event| log.adopt(key, event.start, event.end.unwrap_or(model.rows() - 1)));
        }
        Ok(Self { log, reporting: Reporting::of(models.template(), background) })
    }

    /// The only rows that [`follow`](Self::follow) needs: those on either side of an event's start or end,
    /// and the last before a dropout or another key. `keys` has one a row, or none.
    pub fn turns(keys: &[&str], answered: &Answered) -> Turns {
        let at_events = answered.events().flat_map(|(place, _)| [place.saturating_sub(1), place]);
        let at_keys = (1..keys.len().min(answered.len())).filter(|&next| keys[next] != keys[next - 1]);
        let last_rows = at_keys.chain([answered.len()]).filter_map(|next| next.checked_sub(1));
        let classless = answered.classless();
        let before_dropouts = classless.iter().filter_map(|run| run.start.checked_sub(1));
        let mut places = Vec::from_iter(at_events.chain(last_rows).chain(before_dropouts));
        places.sort_unstable();
        places.dedup();
        Turns { places, classless }
    }

    /// Reports the starts and ends that the answers made known. `rows` has the row at each of the `turns`.
    pub fn follow<'a>(
        &mut self,
        turns: &Turns,
        rows: impl Iterator<Item = RowLocation<'a>>,
        answered: &Answered,
        mut report: impl FnMut(EventLine) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut events = answered.events().peekable();
        for (&place, row) in turns.places.iter().zip(rows) {
            while let Some((_, event)) = events.next_if(|(at, _)| *at == place) {
                if event.end.is_none() {
                    self.log.start_at(row);
                }
                self.line(row.key, event, event.end.is_some()).map(&mut report).transpose()?;
            }
            // An event that outlasts a few dropouts may yet turn out to have ended before them.
            if turns.has_class(place) {
                self.log.pass_at(row);
            }
        }
        Ok(())
    }

    /// Reports the end of each event that is still going on, since no row will follow.
    pub fn close(&self, models: &Models, report: impl FnMut(EventLine) -> io::Result<()>) -> io::Result<()> {
        models.iter().filter_map(|(key, model)| self.line(key, model.event()?, true)).try_for_each(report)
    }

    /// Leaves the log with `models`, for the next run.
    pub fn attach_to(&self, models: &mut Models) {
        models.attach(ATTACHMENT, self.log.to_bytes());
    }

    /// Empties the log that `models` came with. One that is not kept up would misplace events in a later run.
    pub fn detach_from(models: &mut Models) {
        if models.template().attachment(ATTACHMENT).is_some() {
            Self::default().attach_to(models);
        }
    }

    fn line<'a>(&self, key: Option<&'a str>, event: Event<'a>, is_over: bool) -> Option<EventLine<'a>> {
        self.reporting.line(&event, || self.log.line(key, event.class, event.confidence, is_over))
    }
}
