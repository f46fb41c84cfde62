//! JSON Lines: one object a row. The first objects name the columns.

mod keys;
mod objects;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use self::keys::Keys;
use self::objects::Objects;
pub(super) use self::objects::starts_array;
use crate::context::Context;
use crate::message::{Message, Position, listed, message, quoted};
use crate::names::Names;
use crate::records::{Declared, Header, Line, Lines, Reader, Record, Slot, Step};
use crate::values::number;
use crate::{Error, Result, limits};

/// How deep objects may lie inside a row.
const DEEPEST: usize = 8;

pub(crate) struct JsonLines {
    objects: Objects,
    /// The empty objects that came before the first key, and are yet to be given as rows.
    leading: VecDeque<Position>,
    columns: Columns,
    /// The columns that no row is expected to lack.
    usual: Vec<usize>,
    label: String,
    told: HashSet<String>,
    notices: Vec<Message>,
}

#[derive(Default)]
struct Columns {
    header: Header,
    /// `None` while the keys of an object are being listed.
    names: Option<Names>,
    seen: Vec<bool>,
    /// Whether a key that is no column is let through, and the first such in this row.
    is_open: bool,
    stray: Option<String>,
    /// The keys from the row down to the current value, joined by dots.
    path: String,
    /// Keys mostly come in the same order, so the next is tried first.
    next: usize,
}

impl JsonLines {
    /// `again` has the same lines, if they are a whole file, whose first rows then all name columns.
    pub(super) fn open(lines: Lines, again: Option<Lines>, context: &Context) -> Result<Self> {
        let (known, options) = (&context.known, &context.options);
        let (mut objects, is_whole) = (Objects::new(lines), again.is_some());
        let mut keys = Keys::default();
        let mut leading = VecDeque::new();
        while (known.is_empty() || options.open_keys) && objects.advance(true)? == Line::Ready {
            if known.is_empty() && objects.is_empty() && leading.len() < limits::HEADER_BYTES {
                leading.push_back(objects.position());
                continue;
            }
            keys.add(objects.text()?).map_err(|error| error.at(objects.position()))?;
            objects.put_back();
            break;
        }
        if let Some(again) = again.filter(|_| known.is_empty()) {
            keys.survey(Objects::new(again))?;
        }
        let mut header: Header = known.iter().map(|name| (name, Declared::Nothing)).collect();
        let index = Names::new(known);
        let mut new: Vec<_> = keys.names().filter(|name| index.find(name).is_none()).collect();
        let mut notices = Vec::new();
        if !known.is_empty() {
            new.truncate(limits::GAINED_KEYS.saturating_sub(known.len()));
            notices
                .extend((!new.is_empty()).then(|| {
                    message!("new keys are passed through, and not learned from: {}", listed(&new))
                }));
        }
        new.into_iter().for_each(|name| header.push(name, Declared::Nothing));
        for name in [context.label()].into_iter().chain(options.ignore.iter().map(String::as_str)) {
            if number::plain(name).is_none() && Names::new(&header.names).find(name).is_none() {
                header.push(name, Declared::Nothing);
            }
        }
        let mut columns = Columns { names: Some(Names::new(&header.names)), header, ..Columns::default() };
        columns.is_open = is_whole || options.open_keys;
        let usual = keys.usual().filter(|_| !options.open_keys);
        let usual = usual.filter_map(|name| columns.names.as_ref()?.find(name)).collect();
        Ok(Self {
            objects,
            leading,
            columns,
            usual,
            label: context.label().to_owned(),
            told: HashSet::new(),
            notices,
        })
    }

    /// A key that is no column is left out with a notice, unless it seems to be one that is misspelt.
    fn leave_out(&mut self, key: String) -> Result<()> {
        let letters = |name: &str| BTreeSet::from_iter(name.to_lowercase().chars());
        if letters(&key) == letters(&self.label) || self.usual.iter().any(|&index| !self.columns.seen[index])
        {
            return Err(self.columns.unknown(&key));
        } else if self.told.len() < limits::GAINED_KEYS && self.told.insert(key.clone()) {
            self.notices.push(
                message!("left out the key {}, which earlier rows lack", quoted(&key))
                    .at(self.objects.position()),
            );
        }
        Ok(())
    }
}

impl Reader for JsonLines {
    fn header(&self) -> &Header {
        &self.columns.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        if let Some(position) = self.leading.pop_front() {
            record.start(position);
            return Ok(Step::Row);
        }
        match self.objects.advance(wait)? {
            Line::Ready => record.start(self.objects.position()),
            Line::Pending => return Ok(Step::Pending),
            Line::End => return Ok(Step::End),
        }
        let outcome = self.objects.text().and_then(|object| self.columns.read(object, record));
        let stray = self.columns.stray.take();
        let outcome = outcome.and_then(|()| stray.map_or(Ok(()), |key| self.leave_out(key)));
        Ok(outcome.map_or_else(Step::Bad, |()| Step::Row))
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}

impl Columns {
    fn read(&mut self, line: &str, record: &mut Record) -> Result<()> {
        let width = self.header.names.len();
        record.slots.resize(width, Slot::EMPTY);
        self.seen.clear();
        self.seen.resize(width, false);
        self.path.clear();
        self.next = 0;
        self.read_object(&quote_non_finite(line), record, 0)
    }

    fn read_object(&mut self, json: &str, record: &mut Record, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            return Err(Error::data(format!("objects are nested deeper than the limit of {DEEPEST}")));
        }
        let mut fault = None;
        let mut parser = serde_json::Deserializer::from_str(json);
        let visitor = Members(|key: &str, value: &str| {
            fault = self.read_member(key, value, record, depth).err();
            fault.is_none()
        });
        let outcome = parser.deserialize_map(visitor).and_then(|()| parser.end());
        outcome.map_err(|error| fault.unwrap_or_else(|| malformed(json, &error)))
    }

    fn read_member(&mut self, key: &str, value: &str, record: &mut Record, depth: usize) -> Result<()> {
        let outer = self.path.len();
        // Most members are the next column of a flat row.
        let is_next =
            outer == 0 && self.seen.get(self.next) == Some(&false) && self.header.names[self.next] == key;
        if is_next && self.names.is_some() && key.len() <= limits::NAME_BYTES && !value.starts_with('{') {
            record.slots[self.next] = store(value, record)?;
            (self.seen[self.next], self.next) = (true, self.next + 1);
            return Ok(());
        }
        self.path.push_str(key);
        if self.path.len() > limits::NAME_BYTES {
            return Err(Error::data(format!(
                "a key is longer than the limit of {} bytes",
                limits::NAME_BYTES
            )));
        }
        if value.starts_with('{') {
            self.path.push('.');
            self.read_object(value, record, depth + 1)?;
        } else if let Some(index) = self.column(value == "null")? {
            let slot = store(value, record)?;
            if let Some(place) = record.slots.get_mut(index) {
                *place = slot;
            }
        }
        self.path.truncate(outer);
        Ok(())
    }

    fn unknown(&self, key: &str) -> Error {
        Error::data(message!(
            "the key {} is not among those of the first rows ({}); mend its spelling, or name it in --ignore",
            quoted(key),
            listed(&self.header.names)
        ))
    }

    /// The column of the current path. A null under an unknown key says nothing, and has none.
    fn column(&mut self, is_null: bool) -> Result<Option<usize>> {
        let Some(names) = &self.names else {
            if self.header.names.len() == limits::COLUMNS {
                return Err(Error::data(format!(
                    "the row has more than the limit of {} keys; from pandas, save with orient=\"records\"",
                    limits::COLUMNS
                )));
            }
            self.header.push(&self.path, Declared::Nothing);
            return Ok(None);
        };
        let in_order = self.header.names.get(self.next) == Some(&self.path);
        let Some(index) = in_order.then_some(self.next).or_else(|| names.find(&self.path)) else {
            if !is_null && !self.is_open {
                return Err(self.unknown(&self.path));
            } else if !is_null {
                self.stray.get_or_insert_with(|| self.path.clone());
            }
            return Ok(None);
        };
        if std::mem::replace(&mut self.seen[index], true) {
            return Err(repeated(&self.path));
        }
        self.next = index + 1;
        Ok(Some(index))
    }
}

/// Stores a value other than an object. Numbers stay as written, so that long ids keep their digits.
fn store(value: &str, record: &mut Record) -> Result<Slot> {
    let start = record.text.len();
    match value.as_bytes() {
        b"null" => {}
        [b'"', ..] => record.text.push_str(&serde_json::from_str::<Text>(value).map_err(Error::foreign)?.0),
        [b'[', ..] => return Ok(store_vector(value, record).unwrap_or_else(|| record.store_text(value))),
        _ => record.text.push_str(value),
    }
    Ok(Slot::Text(start, record.text.len()))
}

/// Stores an array if it holds only numbers and nulls, at any depth. It is known to be valid JSON.
fn store_vector(array: &str, record: &mut Record) -> Option<Slot> {
    let start = record.numbers.len();
    for item in array.split(',').take(limits::FEATURES + 1) {
        record.numbers.push(match item.trim_matches(['[', ']', ' ', '\t']) {
            "null" | "\"NaN\"" => f64::NAN,
            "\"Infinity\"" | "\"-Infinity\"" => f64::INFINITY,
            item => fast_float2::parse(item).ok()?,
        });
    }
    Some(Slot::Vector(start, record.numbers.len()))
}

/// Python writes `NaN` and `Infinity` bare, which is not JSON. In quotes they are.
fn quote_non_finite(line: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'N', b'I', line.as_bytes()).is_none()
        || !line.contains("NaN") && !line.contains("Infinity")
    {
        return line.into();
    }
    let (mut out, mut rest, mut in_string, mut escaped) = (String::new(), line, false, false);
    while let Some(letter) = rest.chars().next() {
        if !in_string
            && let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(|w| rest.starts_with(w))
        {
            out.extend(["\"", word, "\""]);
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        out.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    out.into()
}

fn repeated(key: &str) -> Error {
    Error::data(format!("the key {} is in the row twice", quoted(key)))
}

fn malformed(json: &str, error: &serde_json::Error) -> Error {
    if json.trim_start().starts_with('[') {
        return Error::data("this is a JSON array; a row must be an object, such as {\"x\": [1, 2]}");
    }
    let message = error.to_string();
    let cause = message.rsplit_once(" at line").map_or(message.as_str(), |(cause, _)| cause);
    Error::data(format!("not one whole JSON object: {cause} at character {}", error.column()))
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Hands each key and its unparsed value to a function, until that returns false.
struct Members<F>(F);

impl<'de, F: FnMut(&str, &str) -> bool> Visitor<'de> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<Text, &RawValue>()? {
            if !(self.0)(&key.0, value.get()) {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
