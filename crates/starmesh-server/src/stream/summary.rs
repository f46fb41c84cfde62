//! How a stream stands: all that the list and the metrics say of it, which is known without loading it.
//!
//! It is derived from the journal, and copied to a file beside it. That file is not synced. It has the length
//! of the journal that it was made from and a checksum, by which a stale or torn one is told, and made again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::arrivals::Expectation;
use super::{Stream, Ticket};
use crate::refusal::{Refusal, Result};
use crate::store::records::{Alarm, Difference, Entry, Moment, Response};

/// A change to the layout needs only another of these.
const MAGIC: [u8; 9] = *b"standing1";
/// Naming a new state makes at most this many labels, so the one for the last row is among them.
const NEWEST_LABELS: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub rows: u64,
    pub width: usize,
    /// The class of the last row, and when that began.
    pub state: Option<String>,
    pub since: Option<f64>,
    /// The one that is going on, or else the longest that nobody has seen.
    pub alarm: Option<Alarm>,
    pub unacknowledged: usize,
    pub expectation: Option<Expectation>,
    /// The open questions: rows, and new states.
    pub asked: usize,
    pub new_states: usize,
    /// A stretch of the newest of those.
    pub new_state: Option<Difference>,
}

impl Summary {
    /// That of the stream with this `journal`, if it is up to date.
    pub(crate) fn read(journal: &Path) -> Option<Self> {
        let bytes = fs::read(path(journal)).ok()?;
        let (sum, body) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
        let ((length, summary), rest) = postcard::take_from_bytes::<(u64, Self)>(body).ok()?;
        let is_sound = crc32fast::hash(&body[..body.len() - rest.len()]) == u32::from_le_bytes(*sum);
        (is_sound && length == journal.metadata().ok()?.len()).then_some(summary)
    }

    /// It writes over the last, since truncating or renaming would make some file systems wait for the disk.
    pub(crate) fn write(&self, journal: &Path, length: u64) {
        let Ok(body) = postcard::to_extend(&(length, self), Vec::new()) else { return };
        let bytes = [&MAGIC[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat();
        let file = File::options().write(true).create(true).truncate(false).open(path(journal));
        _ = file.and_then(|mut file| file.write_all(&bytes));
    }

    pub(super) fn remove(journal: &Path) {
        _ = fs::remove_file(path(journal));
    }

    pub(crate) fn active_alarm(&self) -> Option<&Alarm> {
        self.alarm.as_ref().filter(|alarm| alarm.is_active)
    }

    pub(crate) fn silence(&self, now: Moment) -> Option<Expectation> {
        self.expectation.filter(|expectation| expectation.is_overdue(now))
    }

    pub(crate) fn questions(&self) -> usize {
        self.asked + self.new_states
    }

    /// The unknown stretch that a person should see first.
    pub(crate) fn difference(&self) -> Option<&Difference> {
        self.alarm.as_ref().map(|alarm| &alarm.stretch).or(self.new_state.as_ref())
    }
}

fn path(journal: &Path) -> PathBuf {
    journal.with_extension("standing")
}

impl Stream {
    pub(crate) fn summary(&self) -> Summary {
        let (model, monitoring) = (self.state.model(), &self.state.monitoring);
        // An alarm is over once its last row has a label, though the model says so only with its next answers.
        let named = monitoring.alarms.active().and_then(|alarm| {
            let mut newest = model.labels().rev().take(NEWEST_LABELS);
            newest.find(|label| label.last == alarm.stretch.last).map(|label| label.class)
        });
        let answer = model.event().map(|event| monitoring.former.shown(event.class));
        let longest = monitoring.alarms.unacknowledged().max_by_key(|alarm| alarm.stretch.rows());
        Summary {
            rows: model.rows(),
            width: model.width().unwrap_or(0),
            state: named.or(answer).filter(|class| !class.is_empty()).map(Into::into),
            since: monitoring.event_since.filter(|_| answer.is_some()),
            alarm: monitoring.alarms.active().filter(|_| named.is_none()).or(longest).cloned(),
            unacknowledged: monitoring.alarms.unacknowledged().count(),
            expectation: monitoring.arrivals.expectation(),
            asked: self.questions().len(),
            new_states: model.new_states().count(),
            new_state: self.differences().last().map(|(_, difference)| difference),
        }
    }

    /// Acknowledges the alarms that began in the first `rows` rows, and the silence if no more have come.
    pub(crate) fn acknowledge(&mut self, rows: Option<u64>, ticket: &Ticket) -> Result<Vec<u8>> {
        self.once(ticket, &format!("acknowledge {rows:?}"), "acknowledgement", |stream| {
            let (rows, before) = (stream.rows_seen(rows)?, stream.summary());
            let silence = before.silence(stream.now).is_some() && rows == before.rows;
            let response = Response::Acknowledge { rows, silence };
            stream.state.respond(&response);
            let alarms = before.unacknowledged - stream.state.monitoring.alarms.unacknowledged().count();
            Ok((Entry::Response(response), serde_json::json!({ "alarms": alarms, "silence": silence })))
        })
    }

    /// How many rows a person had seen, who may not have said.
    pub(super) fn rows_seen(&self, rows: Option<u64>) -> Result<u64> {
        let all = self.state.model().rows();
        match rows.unwrap_or(all) {
            rows if rows <= all => Ok(rows),
            rows => {
                Err(Refusal::conflict(format_args!("the stream has {all} rows, not {rows}; list it again")))
            }
        }
    }
}
