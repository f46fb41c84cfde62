//! The attention list: which streams need a person, the most urgent first.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use starmesh_io::SortFew;

use crate::registry::Slot;
use crate::store::records::{Alarm, Difference, Moment, StoredReason};
use crate::stream::Summary;

/// In order of urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Need {
    Alarm,
    Silent,
    Damaged,
    /// An alarm is over, and nobody has seen it.
    Ended,
    /// An alarm or a silence goes on, and somebody knows.
    Acknowledged,
    Questions,
}

/// A stream at one moment.
pub(crate) struct Listing {
    pub slot: Arc<Slot>,
    pub summary: Arc<Summary>,
    pub damage: Option<String>,
    pub need: Option<Need>,
    pub now: Moment,
}

/// Streams that need nobody stay in the order given.
pub(crate) fn list(slots: Vec<Arc<Slot>>, now: Moment) -> Vec<Listing> {
    let mut list: Vec<_> = slots.into_iter().map(|slot| Listing::of(slot, now)).collect();
    list.sort_few_by_key(|own| {
        (own.need.is_none(), own.need, std::cmp::Reverse(own.onset().map(f64::to_bits)))
    });
    list
}

impl Listing {
    pub(crate) fn of(slot: Arc<Slot>, now: Moment) -> Self {
        let (summary, damage) = (slot.summary(), slot.damage());
        let is_alarm_seen = summary.active_alarm().map(|alarm| alarm.is_acknowledged);
        let is_silence_seen = summary.silence(now).map(|silence| silence.is_acknowledged);
        let need = match (is_alarm_seen, is_silence_seen) {
            _ if damage.is_some() => Some(Need::Damaged),
            (Some(false), _) => Some(Need::Alarm),
            (_, Some(false)) => Some(Need::Silent),
            _ if summary.unacknowledged > 0 => Some(Need::Ended),
            (Some(true), _) | (_, Some(true)) => Some(Need::Acknowledged),
            (None, None) => (summary.questions() > 0).then_some(Need::Questions),
        };
        Self { slot, summary, damage, need, now }
    }

    /// When its need arose, where that is known. The newest comes first.
    fn onset(&self) -> Option<f64> {
        match self.need? {
            Need::Alarm | Need::Ended => self.summary.alarm.as_ref()?.since,
            Need::Silent => Some(self.summary.expectation?.last.unix),
            _ => None,
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        let Summary { rows, state, since, alarm, unacknowledged, asked, new_states, .. } = &*self.summary;
        let silence = self.summary.silence(self.now).map(|silence| {
            let usual_gap = (silence.usual_gap * 1e3).round() / 1e3;
            json!({ "since": silence.last.unix, "usual_gap": usual_gap, "acknowledged": silence.is_acknowledged })
        });
        json!({
            "name": self.slot.name,
            "activity": self.slot.is_loaded().then(|| json!({ "rows": rows, "prediction": state })),
            "attention": self.need,
            "rows": rows,
            "state": state,
            "since": since,
            "alarm": alarm.as_ref().map(Alarm::to_json),
            "unacknowledged_alarms": unacknowledged,
            "silence": silence,
            "questions": { "asked": asked, "new_states": new_states },
            "damage": self.damage,
        })
    }
}

impl Alarm {
    pub(crate) fn to_json(&self) -> Value {
        let Difference { first, last, nearest, reasons } = &self.stretch;
        json!({
            "active": self.is_active,
            "acknowledged": self.is_acknowledged,
            "first": first,
            "last": last,
            "since": self.since,
            "until": self.until,
            "nearest": nearest,
            "reasons": reasons.iter().map(StoredReason::to_json).collect::<Value>(),
        })
    }
}

impl StoredReason {
    pub(crate) fn to_json(&self) -> Value {
        json!({ "column": self.column, "shift": self.shift, "deviations": self.deviations })
    }
}
