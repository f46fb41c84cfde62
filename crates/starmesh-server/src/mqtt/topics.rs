//! Which topics are subscribed to, and which messages on them are rows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use rumqttc::Publish;
use serde::de::IgnoredAny;
use starmesh_driver::StateFile;

use crate::limits;
use crate::store::set_aside;

/// In the store's folder: every pattern that a broker's session may still hold, as a JSON list.
const PATTERNS: &str = "mqtt-topics.json";
/// The levels of a pattern that [`wider`] varies. Each doubles their number.
const VARIED_LEVELS: usize = 5;

/// mosquitto hangs up on a topic that has more slashes.
const SLASHES: usize = 200;

/// What a server publishes, each under a level of its own.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Answers,
    Events,
    Errors,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Answers, Self::Events, Self::Errors];

    pub(super) fn topic(self, prefix: &str, stream: &str) -> String {
        let level = match self {
            Self::Answers => "answers",
            Self::Events => "events",
            Self::Errors => "errors",
        };
        format!("{prefix}/{level}/{stream}")
    }

    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Answers => &["answers", "events", "notices"],
            Self::Events => &["class", "confidence", "start_row", "end_row"],
            Self::Errors => &["error"],
        }
    }

    /// Whether any server, under any prefix, published this as a message of this kind.
    fn includes(self, message: &Publish) -> bool {
        let is_ours = |found: BTreeMap<String, IgnoredAny>| {
            // A device's own report may well have an `error` among its readings.
            let may_have_more = !matches!(self, Self::Errors) || found.len() == 1;
            may_have_more && self.fields().iter().all(|&field| found.contains_key(field))
        };
        message.topic.contains(&self.topic("", ""))
            && serde_json::from_slice(&message.payload).is_ok_and(is_ours)
    }
}

/// Whether a broker that carried the topic `stream` will also carry the replies to it, which have a longer one.
pub(super) fn can_be_answered(prefix: &str, stream: &str) -> bool {
    stream.len() <= limits::NAME_BYTES && Kind::Answers.topic(prefix, stream).matches('/').count() <= SLASHES
}

/// Whether a message is meant as rows for a server with this `pattern` and `prefix`.
pub(super) fn has_rows(message: &Publish, pattern: &str, prefix: &str) -> bool {
    // The session may hold messages for an earlier pattern. Patterns such as `$share/` mean what the broker says.
    let is_wanted = pattern.starts_with('$') || matches(pattern, &message.topic);
    let is_reply = |kind: Kind| message.topic.starts_with(&kind.topic(prefix, "")) || kind.includes(message);
    // A retained message comes again with each subscription, and an empty one only clears it.
    is_wanted && !message.retain && !message.payload.is_empty() && !Kind::ALL.into_iter().any(is_reply)
}

/// By section 4.7 of MQTT 3.1.1. rumqttc's own test panics on a topic whose first letter is not ASCII.
fn matches(pattern: &str, topic: &str) -> bool {
    if topic.starts_with('$') && pattern.starts_with(['+', '#']) {
        return false;
    }
    let (mut wanted, mut levels) = (pattern.split('/'), topic.split('/'));
    loop {
        match (wanted.next(), levels.next()) {
            (Some("#"), _) | (None, None) => return true,
            (Some(wanted), Some(level)) if wanted == "+" || wanted == level => {}
            _ => return false,
        }
    }
}

/// Records `pattern` in the store, and returns the others that the session may hold. A broker does not list them.
pub(super) fn supersede(store: &Path, pattern: &str) -> io::Result<Vec<String>> {
    let path = store.join(PATTERNS);
    let recorded = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
    if recorded.is_none() && path.exists() {
        set_aside(&path)?;
    }
    // Without a record, the likeliest are those that would deliver this pattern's messages a second time.
    let mut patterns: BTreeSet<String> = recorded.clone().unwrap_or_else(|| wider(pattern));
    patterns.insert(pattern.into());
    if recorded.as_ref() != Some(&patterns) {
        StateFile::replace(&path, &serde_json::to_vec(&patterns)?)?;
    }
    Ok(patterns.into_iter().filter(|other| other != pattern).collect())
}

/// The patterns that match all that this one does.
fn wider(pattern: &str) -> BTreeSet<String> {
    let (mut found, mut starts) = (BTreeSet::new(), vec![String::new()]);
    for (depth, level) in pattern.split('/').enumerate().filter(|_| !pattern.starts_with('$')) {
        found.extend(starts.iter().map(|start| format!("{start}#")));
        if level == "#" {
            return found;
        }
        let choices = if depth < VARIED_LEVELS { &[level, "+"][..] } else { &[level] };
        starts = starts
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| format!("{start}{choice}/")))
            .collect();
    }
    for start in starts.iter().filter(|start| !start.is_empty()) {
        found.extend([format!("{start}#"), start[..start.len() - 1].to_owned()]);
    }
    found.remove("");
    found
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_as_in_the_standards_examples_and_in_any_script() {
        let cases: [(&str, &[&str], &[&str]); 10] = [
            (
                "sport/tennis/player1/#",
                &["sport/tennis/player1", "sport/tennis/player1/score/wimbledon"],
                &[],
            ),
            ("sport/#", &["sport", "sport/"], &["sports", "Sport"]),
            ("sport/tennis/+", &["sport/tennis/player1"], &["sport/tennis/player1/ranking"]),
            ("sport/+", &["sport/"], &["sport"]),
            ("+/+", &["/finance"], &[]),
            ("+", &["é", "温"], &["/finance"]),
            ("#", &["🌡/a", "/", "a/$b"], &["$SYS/a"]),
            ("+/monitor/Clients", &[], &["$SYS/monitor/Clients"]),
            ("$SYS/monitor/+", &["$SYS/monitor/Clients"], &[]),
            ("+/temp", &["étage/temp", "hall/temp"], &["étage/témp"]),
        ];
        for (pattern, matched, others) in cases {
            matched.iter().for_each(|topic| assert!(matches(pattern, topic), "{pattern} {topic}"));
            others.iter().for_each(|topic| assert!(!matches(pattern, topic), "{pattern} {topic}"));
        }
    }
}
