//! What a device prints and a terminal logs: `name:value` pairs, or values after the time at which they came.

use crate::message::{Message, counted, listed, message, quoted};
use crate::names::{self, Names};
use crate::records::{Declared, Header, Line, Lines, Reader, Record, Slot, Step};
use crate::values::{number, time, unit};
use crate::{Error, Result, limits};

/// Lines that are looked at to tell the format: a greeting, and two rows.
const FIRST_LINES: usize = 60;
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// One line, taken apart.
#[derive(Debug, Default)]
struct Print<'a> {
    stamp: Option<&'a str>,
    /// Empty if the values have none.
    names: Vec<&'a str>,
    values: Vec<&'a str>,
}

impl<'a> Print<'a> {
    fn of(line: &'a str) -> Self {
        let line = line.trim();
        let bracketed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let splits =
            bracketed.into_iter().chain(["->", " >", ": "].iter().filter_map(|mark| line.split_once(mark)));
        let stamped = splits
            .map(|(stamp, rest)| (stamp.trim(), rest))
            .find(|(stamp, _)| stamp.contains(':') && time::is_date(stamp));
        // A device's own count of milliseconds may come before the pairs.
        let counted = || {
            line.split_once([' ', ',', '\t']).filter(|(count, rest)| {
                number::is_number(count) && rest.split(SEPARATORS).all(|part| pairs(part).is_some())
            })
        };
        let stamped = stamped.or_else(|| counted().filter(|(_, rest)| rest.matches([':', '=']).count() > 1));
        let (stamp, rest) = stamped.map_or((None, line), |(stamp, rest)| (Some(stamp), rest.trim()));
        let rest = rest.trim_end_matches(SEPARATORS);
        let pairs = rest
            .split(SEPARATORS)
            .filter(|part| !part.trim().is_empty())
            .map(pairs)
            .collect::<Option<Vec<_>>>();
        let (names, values) = match pairs {
            Some(pairs) => pairs.into_iter().flatten().unzip(),
            None if rest.contains(SEPARATORS) => {
                (Vec::new(), rest.split(SEPARATORS).map(str::trim).collect())
            }
            None => (Vec::new(), rest.split_whitespace().collect()),
        };
        Self { stamp, names, values }
    }

    /// Whether it has readings, as a greeting such as `Found 2 sensors` has not.
    fn is_row(&self) -> bool {
        let numbers = self
            .values
            .iter()
            .filter(|value| number::is_number(value) || unit::split(value).is_some())
            .count();
        if self.names.is_empty() {
            self.stamp.is_some() && 2 * numbers >= self.values.len().max(1)
        } else {
            numbers > 0
        }
    }
}

/// `x:1`, or `x = 1 y = 2 m/s`.
fn pairs(part: &str) -> Option<Vec<(&str, &str)>> {
    let (mut name, mut rest) = part.trim().trim_start_matches('>').split_once([':', '='])?;
    let is_name = |name: &str| name.starts_with(char::is_alphabetic) && !name.contains('"');
    let mut pairs = Vec::new();
    while is_name(name) {
        // A colon with no word before it is part of a time.
        let next = rest.match_indices([':', '=']).find_map(|(at, _)| {
            let (value, name) = rest[..at].trim().rsplit_once(' ').filter(|(_, name)| is_name(name))?;
            Some((value, name, &rest[at + 1..]))
        });
        pairs.push((name.trim(), next.map_or(rest, |(value, ..)| value).trim()));
        let Some(next) = next else { return Some(pairs) };
        (_, name, rest) = next;
    }
    None
}

pub(super) struct Printed {
    lines: Lines,
    header: Header,
    names: Names,
    /// The stamp takes the first column.
    first_value: usize,
    /// The name that ends a row, where a row has several lines.
    last_name: Option<String>,
    is_within_row: bool,
    others: u64,
    notices: Vec<Message>,
}

impl Printed {
    /// Gives `lines` back as they were, unless they are of this format. `label` may be absent from the first row.
    pub(super) fn open(mut lines: Lines, label: &str) -> Result<Self, Box<Lines>> {
        let start = lines.bookmark();
        let found = Self::columns(&mut lines);
        lines.rewind(start);
        let Some((mut header, is_stamped, last_name)) = found else { return Err(Box::new(lines)) };
        lines.release();
        if is_stamped {
            header.names.insert(0, "time".to_owned());
            header.declared.insert(0, Declared::Aside);
        }
        if !header.numbered
            && !number::is_number(label)
            && !header.names.iter().any(|name| names::same(name, label))
        {
            header.push(label, Declared::Nothing);
        }
        header.numbered = false;
        // A value's own name wins over that of the stamp.
        let names = Names::new(&header.names[usize::from(is_stamped)..]);
        let first_value = usize::from(is_stamped);
        Ok(Self {
            lines,
            header,
            names,
            first_value,
            last_name,
            is_within_row: false,
            others: 0,
            notices: Vec::new(),
        })
    }

    /// The columns, whether lines are stamped, and the name that ends a row of several lines.
    fn columns(lines: &mut Lines) -> Option<(Header, bool, Option<String>)> {
        // The names in each of the latest lines of pairs, and the last line if it could be a header.
        let (mut seen, mut above) = (Vec::<Vec<String>>::new(), Vec::new());
        let named = |names: &[String]| names.iter().map(|name| (name, Declared::Nothing)).collect::<Header>();
        for _ in 0..FIRST_LINES {
            (lines.advance(true).ok()? == Line::Ready).then_some(())?;
            let line = lines
                .text()
                .ok()
                .filter(|line| line.len() < limits::COLUMNS && !line.starts_with(['#', '%']))?;
            let print = Print::of(line);
            let is_stamped = print.stamp.is_some();
            if print.names.is_empty() && print.is_row() {
                let is_named = above.len() == print.values.len();
                let header = if is_named {
                    named(&above)
                } else {
                    Header::numbered(print.values.len(), Declared::Nothing)
                };
                return Some((header, true, None));
            } else if print.is_row() {
                if let Some(first) = seen.iter().position(|names| names[0] == print.names[0]) {
                    let names = seen[first..].concat();
                    let last = names.last().filter(|_| seen.len() - first > 1).cloned();
                    let header = if last.is_none() && print.names.len() > names.len() {
                        print.names.iter().map(|&name| (name, Declared::Nothing)).collect()
                    } else {
                        named(&names)
                    };
                    return Some((header, is_stamped, last));
                }
                seen.push(print.names.iter().map(|&name| name.to_owned()).collect());
            } else if !is_stamped
                && print.names.is_empty()
                && (line.contains(SEPARATORS) || print.values.iter().any(|value| number::is_number(value)))
            {
                return None;
            } else if is_stamped {
                above = print
                    .values
                    .iter()
                    .filter(|_| line.contains(SEPARATORS))
                    .map(|&name| name.to_owned())
                    .collect();
            }
        }
        None
    }

    fn store(&self, print: &Print, record: &mut Record) -> Result<()> {
        record.slots.resize(self.header.names.len(), Slot::EMPTY);
        if let Some(stamp) = print.stamp.filter(|_| self.first_value == 1) {
            record.slots[0] = record.store_text(stamp);
        }
        let width = self.header.names.len() - self.first_value;
        if print.names.is_empty() {
            if print.values.len() > width {
                return Err(Error::data(format!(
                    "the line has {} values where the first has {width}",
                    print.values.len()
                )));
            }
            record.short = Some(self.first_value + print.values.len()).filter(|&cells| cells < record.len());
        }
        for (index, value) in print.values.iter().enumerate() {
            let column = print.names.get(index).map_or(Ok(index), |name| {
                self.names.find(name).ok_or_else(|| {
                    Error::data(format!(
                        "{} is not among the first row's names: {}",
                        quoted(name),
                        listed(&self.header.names)
                    ))
                })
            })?;
            record.slots[self.first_value + column] = record.store_text(value);
        }
        Ok(())
    }
}

impl Reader for Printed {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        loop {
            match self.lines.advance(wait)? {
                Line::Ready if self.is_within_row => {}
                Line::Ready => record.start(self.lines.position()),
                Line::Pending => return Ok(Step::Pending),
                Line::End => {
                    let others = std::mem::take(&mut self.others);
                    self.notices.extend((others > 0).then(|| {
                        message!("{} without readings did not count as data", counted(others, "line"))
                    }));
                    return Ok(Step::End);
                }
            }
            let print = match self.lines.text() {
                Ok(line) => Print::of(line),
                Err(fault) => return Ok(Step::Bad(fault)),
            };
            let is_known = |name: &&str| self.names.find(name).is_some();
            let is_numbers = !print.values.is_empty()
                && print.values.iter().all(|value| number::is_number(value) || number::is_missing(value));
            if !(print.names.iter().any(is_known) || print.names.is_empty() && (print.is_row() || is_numbers))
            {
                self.others += u64::from(!print.values.is_empty());
                continue;
            }
            let stored = self.store(&print, record);
            self.is_within_row =
                stored.is_ok() && self.last_name.as_deref().is_some_and(|last| !print.names.contains(&last));
            if !self.is_within_row {
                return Ok(stored.map_or_else(Step::Bad, |()| Step::Row));
            }
        }
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
