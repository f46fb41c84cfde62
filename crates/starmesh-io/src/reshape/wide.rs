//! The rows of a long table, gathered into a row for each time.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use crate::context::Context;
use crate::message::{Message, Position, counted, message, quoted};
use crate::records::{Declared, Header, Reader, Record, Sampled, Slot, Step};
use crate::values::time::{self, Time};
use crate::values::{class, number, state};
use crate::{BadRows, Error, Result, limits};

/// A longer text is no state, and is not repeated in the rows that follow.
const STATE_BYTES: usize = 255;
/// No switch has so many states.
const FIRST_STATES: usize = 64;

/// Which columns of a long table are which. Any others are dropped.
pub(super) struct Plan {
    pub time: usize,
    /// Rows that differ in these stay apart.
    pub keys: Vec<usize>,
    /// Further columns that say when a row is.
    pub clocks: Vec<usize>,
    pub label: Option<usize>,
    pub values: Vec<Spread>,
    /// A series is listed only when it changes. That is always taken to hold for a series of states.
    pub lists_changes: bool,
}

/// A column of values, which becomes a column for each series.
pub(super) struct Spread {
    pub column: usize,
    /// The new column is named by the cells of these, and then by the suffix.
    pub by: Vec<usize>,
    pub suffix: Option<String>,
    /// Only a series that has such a value gets a column.
    pub is_optional: bool,
}

impl Spread {
    pub(super) fn new(column: usize, by: usize, suffix: Option<&str>) -> Self {
        Self { column, by: vec![by], suffix: suffix.map(str::to_owned), is_optional: false }
    }

    fn name(&self, record: &Record) -> String {
        let parts = self.by.iter().map(|&column| visible(record, column)).chain(self.suffix.clone());
        parts.collect::<Vec<_>>().join(".")
    }
}

fn visible(record: &Record, column: usize) -> String {
    let text = record.cell(column).to_text();
    class::visible(&text).unwrap_or(text)
}

/// A slip in one row's series would split that series in two.
fn lookalikes(series: &[String]) -> Option<Message> {
    let mut outlines = HashMap::new();
    series.iter().find_map(|name| {
        let other = outlines.insert(class::outline(name), name)?;
        Some(message!(
            "{} and {} are two series, but differ only in how they are typed",
            quoted(other),
            quoted(name)
        ))
    })
}

/// One row of the long table.
struct Entry {
    seconds: f64,
    key: Box<str>,
    /// Each with its column in the wide table. A reading that is lost is empty.
    cells: Box<[(usize, Box<str>)]>,
    position: Position,
}

/// What a column of the wide table is, by all that it holds.
#[derive(Clone, PartialEq, Eq)]
enum Kind {
    /// The time or a key, which rows may spell in several ways.
    Place,
    Label,
    Numbers,
    /// Its first few, which are enough to tell a switch.
    States(Vec<Box<str>>),
    Switch,
}

impl Kind {
    fn see(&mut self, value: &str) {
        let Self::States(states) = self else { return };
        if value.starts_with(|letter: char| !letter.is_alphabetic()) {
            *self = Self::Numbers;
        } else if !value.is_empty()
            && states.len() < FIRST_STATES
            && !states.iter().any(|state| **state == *value)
        {
            states.push(value.into());
        }
    }

    fn settled(self) -> Self {
        if matches!(&self, Self::States(states) if state::are_of_switch(states)) {
            Self::Switch
        } else {
            self
        }
    }
}

pub(super) struct Wide {
    header: Header,
    kinds: Vec<Kind>,
    /// By time and key.
    entries: std::iter::Peekable<std::vec::IntoIter<Entry>>,
    lists_changes: bool,
    /// For each key, the values that hold until their series is listed again.
    held: HashMap<Box<str>, BTreeMap<usize, Box<str>>>,
    notices: Vec<Message>,
}

impl Wide {
    /// `notice` words what was done, from the number of new columns.
    pub(super) fn new(
        mut table: Sampled,
        plan: &Plan,
        context: &Context,
        notice: impl FnOnce(usize) -> Message,
    ) -> Result<Self> {
        let (own, options) = (table.header().clone(), &context.options);
        let order = options
            .date_order
            .or_else(|| time::only_order(table.rows().map(|row| row.cell(plan.time).to_text())));
        let places = [&[plan.time], &plan.keys[..], &plan.clocks].concat();
        let mut header: Header =
            places.iter().chain(&plan.label).map(|&column| (&own.names[column], Declared::Aside)).collect();
        (header.separator, header.is_widened) = (own.separator, true);
        let mut kinds = vec![Kind::Place; places.len()];
        kinds.extend(plan.label.map(|_| Kind::Label));
        let (mut entries, mut series, mut record, mut bytes, mut bad) =
            (Vec::new(), HashMap::new(), Record::default(), 0, 0);
        loop {
            let time = match table.read(&mut record, true)? {
                Step::Row if record.is_blank() => continue,
                Step::Row => Time::parse(&record.cell(plan.time).to_text(), order),
                Step::Bad(fault) => Err(fault),
                Step::End | Step::Pending => break,
            };
            let seconds = match time {
                Ok(time) => time.value,
                Err(fault) if options.bad_rows == BadRows::Stop || fault.is_lasting() => {
                    return Err(fault.at(record.position));
                }
                Err(_) => {
                    bad += 1;
                    continue;
                }
            };
            let text = |&column: &usize| visible(&record, column).into_boxed_str();
            let label = plan.label.iter().map(text).filter(|label| !number::is_unlabelled(label));
            let mut cells: Vec<_> = places.iter().map(text).chain(label).enumerate().collect();
            for spread in &plan.values {
                let value = Some(text(&spread.column)).filter(|value| !state::is_lost(value));
                if value.is_none() && spread.is_optional {
                    continue;
                }
                let column = *series.entry(spread.name(&record)).or_insert_with_key(|name| {
                    header.push(name, Declared::Nothing);
                    kinds.push(Kind::States(Vec::new()));
                    kinds.len() - 1
                });
                let value = value.unwrap_or_default();
                kinds[column].see(&value);
                cells.push((column, value));
            }
            let key: Box<str> = plan.keys.iter().map(text).collect::<Vec<_>>().join("\0").into();
            bytes += size_of::<Entry>() + key.len() + size_of_val(&*cells);
            bytes += cells.iter().map(|(_, text)| text.len() + 16).sum::<usize>();
            if bytes > limits::HELD_BYTES || series.len() > limits::SERIES {
                return Err(Error::data(message!(
                    "a long table is turned wide up to {} MiB and {} series; --series none reads it as it is",
                    limits::HELD_BYTES >> 20,
                    limits::SERIES
                )));
            }
            entries.push(Entry { seconds, key, cells: cells.into(), position: record.position });
        }
        entries.sort_by(|a, b| a.seconds.total_cmp(&b.seconds).then_with(|| a.key.cmp(&b.key)));
        let kinds: Vec<_> = kinds.into_iter().map(Kind::settled).collect();
        let mut notices = table.take_notices();
        notices.push(notice(series.len()));
        notices.extend(lookalikes(&header.names[kinds.len() - series.len()..]));
        notices.extend((bad > 0).then(|| message!("{} skipped", counted(bad, "bad row"))));
        let (entries, lists_changes) = (entries.into_iter().peekable(), plan.lists_changes);
        Ok(Self { header, kinds, entries, lists_changes, held: HashMap::new(), notices })
    }

    fn store(&self, column: usize, text: &str, record: &mut Record) {
        record.slots[column] = match self.kinds[column] {
            Kind::Switch if !text.is_empty() => Slot::Number(state::switch(text).unwrap_or(1.0)),
            _ => record.store_text(text),
        };
    }

    fn holds(&self, column: usize, text: &str) -> bool {
        match self.kinds[column] {
            Kind::Place | Kind::Label => false,
            Kind::Numbers if !self.lists_changes => false,
            _ => text.len() <= STATE_BYTES,
        }
    }
}

impl Reader for Wide {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some(first) = self.entries.peek() else { return Ok(Step::End) };
        let (seconds, key, mut step) = (first.seconds, first.key.clone(), Step::Row);
        record.start(first.position);
        record.slots.resize(self.header.names.len(), Slot::EMPTY);
        let mut row = BTreeMap::<usize, Box<str>>::new();
        while let Some(entry) = self.entries.next_if(|next| next.seconds == seconds && next.key == key) {
            for (column, text) in entry.cells {
                let cell = row.entry(column).or_default();
                if text.is_empty() {
                    continue;
                } else if self.kinds[column] != Kind::Place && !cell.is_empty() && !cell.nfc().eq(text.nfc())
                {
                    let fault = message!(
                        "it is both {} and {} at one time; give --key if the rows are of several sources, or --series none",
                        quoted(cell),
                        quoted(&text)
                    );
                    let fault = Error::data(fault).in_column(&self.header.names[column]);
                    step = Step::Bad(fault.at(entry.position));
                }
                *cell = text;
            }
        }
        let mut values = self.held.remove(&key).unwrap_or_default();
        values.append(&mut row);
        values.iter().for_each(|(&column, text)| self.store(column, text, record));
        values.retain(|&column, text| self.holds(column, text));
        self.held.extend((!values.is_empty()).then_some((key, values)));
        Ok(step)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
