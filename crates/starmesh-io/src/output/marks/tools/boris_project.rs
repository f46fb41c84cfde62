//! BORIS's project, in its format 7.0, with an observation for each recording and a subject for each key and track.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::MarkRecord;
use crate::output::marks::part::Part;
use crate::output::marks::tiers::{self, Interval};

const TICKS_A_SECOND: f64 = 1e3;
/// BORIS takes a time of more seconds than 32 bits hold for a fault.
const MOST_TICKS: i64 = i32::MAX as i64 * 1000;
const PLAYERS: usize = 8;
/// What BORIS calls the subject of events that have none.
const NO_SUBJECT: &str = "No focal subject";
/// A fixed one, so that the same marks give the same file.
const DATE: &str = "1970-01-01T00:00:00";

const OPENING: &str = r#"{
"project_format_version": "7.0",
"project_name": "",
"project_date": "",
"project_description": "",
"time_format": "hh:mm:ss",
"behavioral_categories": [],
"behavioral_categories_config": {},
"independent_variables": {},
"coding_map": {},
"behaviors_coding_map": [],
"converters": {},
"observations": {"#;

/// The ethogram and the subjects follow the observations, so only names are kept between recordings.
#[derive(Debug, Default)]
pub(crate) struct Project {
    observations: Names,
    codes: Names,
    subject_names: Names,
    /// The code of each class.
    ethogram: IndexMap<(String, Kind), String>,
    /// The name of each key.
    subjects: IndexMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    State,
    Point,
}

/// A start, a stop or a point: nothing says which. The fields are in the order that BORIS sorts by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    tick: i64,
    subject: String,
    code: String,
}

impl Project {
    pub(crate) fn write(&mut self, out: &mut dyn Write, part: &Part) -> io::Result<()> {
        let observation = observation(part, &self.events(part)?);
        let path = part.recording.path.map(|path| path.to_string_lossy());
        let id = self.observations.add(path.as_deref().unwrap_or(part.recording.key));
        writeln!(out, "{}", if part.is_first { OPENING } else { "," })?;
        write!(out, "{}: {}", ascii(&id.into()), ascii(&observation))
    }

    pub(crate) fn finish(&self, out: &mut dyn Write) -> io::Result<()> {
        let ethogram = self.ethogram.iter().map(|((_, kind), code)| {
            let kind = if *kind == Kind::State { "State event" } else { "Point event" };
            json!({
                "type": kind, "code": code, "key": "", "description": "", "color": "", "category": "",
                "modifiers": {}, "excluded": "", "coding map": "",
            })
        });
        let subjects = self.subjects.values().map(|name| json!({"name": name, "key": "", "description": ""}));
        let [ethogram, subjects] = [numbered(0, ethogram), numbered(0, subjects)].map(|list| ascii(&list));
        writeln!(out, "\n}},\n\"behaviors_conf\": {ethogram},\n\"subjects_conf\": {subjects}\n}}")
    }

    fn events(&mut self, part: &Part) -> io::Result<Vec<Event>> {
        let ranged: HashSet<_> =
            part.marks.iter().filter(|mark| mark.is_range).map(|mark| &*mark.class).collect();
        let mut by_key = BTreeMap::<_, Vec<MarkRecord>>::new();
        for mark in part.marks {
            let subject = Vec::from_iter(part.key_of(mark).into_iter().chain(part.track_of(mark)));
            by_key.entry(subject.join("/")).or_default().push(mark.clone());
        }
        let mut events = Vec::new();
        for (key, marks) in &by_key {
            let mut by_class = IndexMap::<_, Vec<_>>::new();
            for interval in tiers::intervals(&Part { marks, ..*part }, TICKS_A_SECOND)? {
                by_class.entry(interval.class).or_default().push(interval);
            }
            let subject = self.subject(key);
            for (class, intervals) in by_class {
                let (kind, code) = self.behavior(class, ranged.contains(class));
                let event = |tick| Event { tick, subject: subject.clone(), code: code.clone() };
                events.extend(ticks(kind, &intervals).into_iter().map(event));
            }
        }
        if events.iter().any(|event| event.tick.abs() > MOST_TICKS) {
            return Err(io::Error::other(
                "BORIS counts up to 68 years from a recording's start, and a mark lies outside them",
            ));
        }
        events.sort_unstable();
        Ok(events)
    }

    /// Points that are written cannot become states, so ranges that come after them get a code of their own.
    fn behavior(&mut self, class: &str, has_ranges: bool) -> (Kind, String) {
        let is_state = has_ranges || self.ethogram.contains_key(&(class.to_owned(), Kind::State));
        let kind = if is_state { Kind::State } else { Kind::Point };
        (kind, self.ethogram.entry((class.to_owned(), kind)).or_insert_with(|| self.codes.add(class)).clone())
    }

    fn subject(&mut self, key: &str) -> String {
        if key.is_empty() {
            return String::new();
        }
        self.subject_names.0.insert(NO_SUBJECT.into());
        self.subjects.entry(key.to_owned()).or_insert_with(|| self.subject_names.add(key)).clone()
    }
}

/// The times of one subject's events of one class. BORIS takes them as start and stop by turns, and allows
/// none twice, so states that touch or overlap are joined.
fn ticks(kind: Kind, intervals: &[Interval]) -> Vec<i64> {
    let mut ticks = Vec::new();
    for &Interval { start, end, .. } in intervals {
        let end = end.max(start + 1);
        match (kind, ticks.last_mut()) {
            (Kind::Point, Some(point)) if *point == start => {}
            (Kind::Point, _) => ticks.push(start),
            (Kind::State, Some(stop)) if *stop >= start => *stop = end.max(*stop),
            (Kind::State, _) => ticks.extend([start, end]),
        }
    }
    ticks
}

/// A live one, unless BORIS can play the recording.
fn observation(part: &Part, events: &[Event]) -> Value {
    // The modifiers and the comment are empty.
    let row = |event: &Event| json!([event.tick as f64 / TICKS_A_SECOND, event.subject, event.code, "", ""]);
    let mut observation = json!({
        "type": "LIVE", "file": {}, "date": DATE, "description": "", "time offset": 0,
        "observation time interval": [0, 0], "independent_variables": {}, "close_behaviors_between_videos": false,
    });
    observation["events"] = events.iter().map(row).collect();
    if let Some(path) = part.full_path().filter(|_| part.media_type().is_some()) {
        let path = path.to_string_lossy();
        let playlists = (1..=PLAYERS).map(|player| if player == 1 { json!([path]) } else { json!([]) });
        observation["type"] = "MEDIA".into();
        observation["file"] = numbered(1, playlists);
        observation["media_info"] = media_info(part, &path);
    }
    observation
}

/// BORIS measures a file whose length or frame rate is left out, when it first plays it.
fn media_info(part: &Part, path: &str) -> Value {
    let is_sound = part.recording.is_sound;
    let known = |number: Option<f64>| number.map_or(json!({}), |number| json!({path: number}));
    json!({
        "length": known(part.length()),
        "fps": known(if is_sound { Some(0.0) } else { part.rate() }),
        "hasVideo": {path: !is_sound},
        "hasAudio": {path: is_sound},
        "offset": {"1": 0},
        "display": {path: "Nothing"},
    })
}

/// Names that BORIS accepts, each given out once.
#[derive(Debug, Default)]
struct Names(HashSet<String>);

impl Names {
    /// BORIS forbids `|` and an empty name, and objects to spaces at the ends.
    fn add(&mut self, text: &str) -> String {
        let text = text.replace('|', "¦").replace(char::is_control, " ");
        let stem = Some(text.trim()).filter(|stem| !stem.is_empty()).unwrap_or("unnamed");
        let (mut name, mut number) = (stem.to_owned(), 1_usize);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem} ({number})");
        }
        name
    }
}

/// BORIS keeps a list as an object, under the numbers of its items.
fn numbered(first: usize, items: impl Iterator<Item = Value>) -> Value {
    (first..).map(|number| number.to_string()).zip(items).collect()
}

/// BORIS reads a project in the system's encoding, which need not be UTF-8.
fn ascii(value: &Value) -> String {
    let mut text = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => text += &format!("\\u{unit:04x}"),
        }
    }
    text
}
