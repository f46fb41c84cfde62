//! Guessing the roles of columns from their names and their first rows.

use std::collections::BTreeSet;

use super::counters::{self, Counter};
use super::layout::{Column, Layout, Role};
use super::names::{self, Names};
use super::reading::Reading;
use super::{answers, clock, given};
use crate::message::{Message, listed, message};
use crate::records::{Cell, Declared, Header, LateRows, Record};
use crate::values::{number, time, unit};
use crate::{Error, Options, Result, limits};

/// Everything that roles are settled from.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub header: &'a Header,
    /// The first rows, of which there is at least one. A pipe is asked for no more.
    pub rows: &'a [&'a Record],
    /// No row comes after them.
    pub is_complete: bool,
    /// For the columns that have no value in them, the first rows that have, if the file could be asked.
    pub late_rows: &'a LateRows,
    /// Rows may come that could not be asked: from a pipe, another file or a later run.
    pub is_open: bool,
    pub options: &'a Options,
    /// The layout of the run that this one continues.
    pub earlier: Option<&'a Layout>,
    /// Columns that a labels file refers to.
    pub referred: &'a [String],
    /// The label column that the options name is in a labels file.
    pub is_label_elsewhere: bool,
}

/// What some rows hold in one column.
#[derive(Debug, Default)]
struct Tally {
    numbers: usize,
    words: usize,
    vector: Option<usize>,
}

impl Evidence<'_> {
    fn is_missing(&self, text: &str) -> bool {
        number::is_missing(text) || self.options.missing_values.iter().any(|code| code == text)
    }

    pub(crate) fn has_value(&self, row: &Record, index: usize) -> bool {
        match row.cell(index) {
            Cell::Text(text) => !self.is_missing(text.trim()),
            Cell::Number(number) => !number.is_nan(),
            Cell::Vector(_) => true,
        }
    }

    /// The columns that could be features, and of which the first rows show nothing.
    pub(crate) fn undecided(&self) -> Result<Vec<usize>> {
        let Header { names, declared, .. } = self.header;
        let given = given::roles(self, &Names::new(names))?;
        let could_be_feature = |&index: &usize| match given[index] {
            None => !names::is_bookkeeping(&names[index]) && declared[index] == Declared::Nothing,
            Some(role) => matches!(role, Role::Feature(_)) && self.earlier.is_none(),
        };
        let is_empty = |&index: &usize| !self.rows.iter().any(|row| self.has_value(row, index));
        Ok((0..names.len()).filter(could_be_feature).filter(is_empty).collect())
    }

    /// The cells of text that are not missing.
    fn texts(&self, index: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().filter_map(move |row| match row.cell(index) {
            Cell::Text(text) if !self.is_missing(text.trim()) => Some(text.trim()),
            _ => None,
        })
    }

    fn tally(&self, index: usize, skipped: usize) -> Tally {
        let mut tally = Tally::default();
        for row in &self.rows[skipped..] {
            match row.cell(index) {
                Cell::Text(text) if self.is_missing(text.trim()) => {}
                Cell::Text(text) if !is_numeric(text.trim()) => tally.words += 1,
                Cell::Vector(vector) => tally.vector = tally.vector.or(Some(vector.len())),
                _ => tally.numbers += 1,
            }
        }
        tally
    }

    fn guess(&self, index: usize) -> (Role, Reading) {
        let plain = |role| (role, Reading::Plain);
        let text = match (self.header.declared[index], self.rows[0].cell(index)) {
            _ if names::is_bookkeeping(&self.header.names[index]) => return plain(Role::Passed),
            (Declared::Aside, _) => return plain(Role::Passed),
            (Declared::Numeric, _) | (_, Cell::Number(_) | Cell::Vector(_)) => {
                return plain(Role::Feature(1));
            }
            (_, Cell::Text(text)) => text.trim(),
        };
        if let Some(unit) = self.unit(index) {
            return (Role::Feature(1), unit);
        } else if self.rows.len() >= 20
            && self.is_complete
            && number::is_number(text)
            && self.texts(index).nth(1).is_none()
            && !self.is_missing(text)
        {
            // Loggers put their serial number in the first row alone.
            return plain(Role::Passed);
        } else if number::is_meant_as_number(text) || number::boolean(text).is_some() {
            return plain(Role::Feature(1));
        }
        let later = self.tally(index, 1);
        let may_get_numbers = text.is_empty() && self.is_open && !names::is_remark(&self.header.names[index]);
        plain(match (later.numbers, later.words) {
            _ if later.vector.is_some() => Role::Feature(1),
            (0, 0) if may_get_numbers => return (Role::Feature(1), Reading::Late),
            (0, 0) if !text.is_empty() && self.is_missing(text) => Role::Feature(1),
            (numbers, words) if numbers > words => Role::Feature(1),
            (0, _) if !self.options.open_keys => Role::PresumedText,
            _ => Role::Passed,
        })
    }

    /// The unit of a column whose cells have one. An unknown word needs several numbers before it to count.
    fn unit(&self, index: usize) -> Option<Reading> {
        let texts = self.texts(index).filter(|&text| text != "0");
        let (digits, first) = texts.clone().take(3).find_map(unit::split)?;
        let split = || texts.clone().filter_map(unit::split);
        let is_spaced = texts.clone().take(3).any(|text| text.contains(char::is_whitespace));
        // `12A` and `3rd` are names, where `12.5A` and `12%` are readings.
        let is_reading =
            is_spaced || digits.contains(['.', ',']) || first.chars().count() > 1 || first == "%";
        let is_unit = unit::is_known(first) && is_reading
            || (is_spaced || unit::is_known(first))
                && split()
                    .filter(|(_, other)| *other == first)
                    .map(|pair| pair.0)
                    .collect::<BTreeSet<_>>()
                    .len()
                    >= 8;
        (is_unit && 2 * split().count() > texts.clone().count()).then(|| Reading::Unit(first.to_owned()))
    }

    /// The values that a column of text has, or is declared to have.
    fn values(&self, index: usize) -> Vec<String> {
        let values: BTreeSet<_> = match self.header.allowed.get(&index) {
            Some(allowed) => allowed.iter().map(|value| value.trim()).collect(),
            None => self.texts(index).collect(),
        };
        values.into_iter().map(str::to_owned).collect()
    }

    fn category(&self, index: usize) -> Reading {
        let is_open = !self.is_complete && !self.header.allowed.contains_key(&index);
        Reading::Category { values: self.values(index), is_open }
    }

    /// Whether a column of text has a few values that recur, as far as can be seen.
    fn has_few_values(&self, index: usize) -> bool {
        let (values, cells) = (self.values(index).len(), self.texts(index).count());
        let recur = 2 * values <= cells || self.rows.len() == 1 && !self.is_complete;
        self.header.allowed.contains_key(&index) && values > 0
            || (1..=limits::CATEGORIES).contains(&values)
                && recur
                && !self.texts(index).take(1).any(time::is_date)
    }

    /// How to read a column that the options or an earlier run make a feature.
    fn reading(&self, index: usize, saved: Option<&Column>) -> Result<Reading> {
        if let Some(saved) = saved.filter(|saved| matches!(saved.role, Role::Feature(_))) {
            return Ok(saved.reading.clone());
        } else if let Some(unit) = self.unit(index) {
            return Ok(unit);
        }
        let Tally { numbers, words, .. } = self.tally(index, 0);
        let is_dressed =
            || self.texts(index).take(1).any(|text| number::is_meant_as_number(text) || time::is_date(text));
        if words <= numbers || self.header.declared[index] == Declared::Numeric || is_dressed() {
            return Ok(Reading::Plain);
        } else if self.values(index).len() > limits::CATEGORIES && !self.header.allowed.contains_key(&index) {
            let fault = message!(
                "text can be a feature with up to {} values, and this has more; leave it out of --features",
                limits::CATEGORIES
            );
            return Err(Error::data(fault).in_column(&self.header.names[index]));
        }
        Ok(self.category(index))
    }
}

fn is_numeric(text: &str) -> bool {
    number::is_number(text) || number::either(text).or(number::boolean(text)).is_some()
}

/// The columns in the file's order, as they are being decided.
pub(super) struct Choice<'a> {
    evidence: &'a Evidence<'a>,
    pub columns: Vec<Column>,
    /// Which roles nobody gave.
    is_guessed: Vec<bool>,
    /// A column that gives the rows their time, if one plainly does.
    clock: Option<usize>,
    pub notices: Vec<Message>,
}

impl<'a> Choice<'a> {
    pub(super) fn of(evidence: &'a Evidence, names: &Names) -> Result<Self> {
        let given = given::roles(evidence, names)?;
        let mut saved = vec![None; given.len()];
        for column in evidence.earlier.iter().flat_map(|earlier| &earlier.columns) {
            names.find(&column.name).inspect(|&index| saved[index] = Some(column));
        }
        let mut columns = Vec::new();
        for (index, name) in evidence.header.names.iter().enumerate() {
            let late: Vec<_> = evidence.late_rows.get(&index).into_iter().flatten().collect();
            let evidence = if late.is_empty() { *evidence } else { Evidence { rows: &late, ..*evidence } };
            let (role, reading) = match given[index] {
                Some(role @ Role::Feature(_)) => (role, evidence.reading(index, saved[index])?),
                Some(Role::PresumedText) if evidence.options.open_keys => (Role::Passed, Reading::Plain),
                Some(role) => (role, Reading::Plain),
                None => evidence.guess(index),
            };
            let role = match (role, evidence.rows[0].cell(index), reading.width()) {
                (Role::Feature(_), _, Some(width)) => Role::Feature(width),
                (Role::Feature(_), Cell::Vector(vector), _) => Role::Feature(vector.len()),
                (Role::Feature(1), Cell::Text(""), _) => {
                    Role::Feature(evidence.tally(index, 1).vector.unwrap_or(1))
                }
                (Role::Passed | Role::PresumedText, Cell::Vector(_), _) => Role::Dropped,
                _ => role,
            };
            columns.push(Column { name: name.clone(), role, reading });
        }
        let is_guessed = given.iter().map(Option::is_none).collect();
        let mut choice = Self { evidence, columns, is_guessed, clock: None, notices: Vec::new() };
        choice.clock = choice.plain_clock();
        choice.set_answers_aside();
        choice.set_counters_aside();
        choice.consider_text();
        Ok(choice)
    }

    fn guessed(&self, has_role: fn(Role) -> bool) -> impl Iterator<Item = usize> {
        (0..self.columns.len())
            .filter(move |&index| self.is_guessed[index] && has_role(self.columns[index].role))
    }

    fn features(&self) -> usize {
        self.columns
            .iter()
            .filter(|column| matches!(column.role, Role::Feature(_)) && !column.is_passed())
            .count()
    }

    fn counter(&self, index: usize) -> Option<Counter> {
        let key = self.columns.iter().position(|column| column.role == Role::Key);
        let (has_clock, rate) = (self.clock.is_some_and(|clock| clock != index), self.evidence.header.rate);
        counters::judge(&self.columns[index].name, self.evidence.rows, index, key, has_clock, rate)
    }

    fn plain_clock(&self) -> Option<usize> {
        let name = |index: usize| &self.columns[index].name;
        let is_time = |&index: &usize| {
            names::is_time(name(index))
                || self.evidence.texts(index).next().is_some_and(time::is_date)
                || (index == 0 || counters::is_named_clock(name(index)))
                    && self.counter(index) == Some(Counter::Time)
        };
        (0..self.columns.len()).find(is_time)
    }

    fn listed(&self, indices: &[usize]) -> String {
        listed(indices.iter().map(|&index| &self.columns[index].name))
    }

    /// Answers that were learned from would only repeat themselves.
    fn set_answers_aside(&mut self) {
        let answers = answers::among(&self.evidence.header.names).flat_map(|answers| answers.columns);
        let answers: Vec<_> = answers.filter(|&index| self.is_guessed[index]).collect();
        if answers.iter().any(|&index| matches!(self.columns[index].role, Role::Feature(_))) {
            let names = self.listed(&answers);
            self.notices.push(message!(
                "not learned from, since they are earlier answers: {}; --features can name them",
                names
            ));
        }
        for index in answers {
            let is_vector = matches!(self.evidence.rows[0].cell(index), Cell::Vector(_));
            let role = if is_vector { Role::Dropped } else { Role::Passed };
            self.columns[index] = Column::new(&self.columns[index].name, role);
            self.is_guessed[index] = false;
        }
    }

    fn set_counters_aside(&mut self) {
        let header = self.evidence.header;
        let calendar = clock::calendar_columns(&header.names, self.evidence.rows[0]).unwrap_or_default();
        let counts = |&index: &usize| {
            header.declared[index] == Declared::Nothing
                && (calendar.contains(&index) || self.counter(index).is_some())
        };
        let counters: Vec<_> = self.guessed(|role| role == Role::Feature(1)).filter(counts).collect();
        if !counters.is_empty() && counters.len() < self.features() {
            counters.iter().for_each(|&index| self.columns[index].role = Role::Passed);
            let names = self.listed(&counters);
            self.notices.push(message!(
                "not learned from, since they only count rows or time: {}; --features can name them",
                names
            ));
        }
    }

    /// Text is often the answer itself, so it is learned from only where there is nothing else.
    fn consider_text(&mut self) {
        let Evidence { header, rows, .. } = *self.evidence;
        let is_category = |&index: &usize| {
            (header.allowed.contains_key(&index) || header.declared[index] == Declared::Nothing)
                && !names::is_bookkeeping(&header.names[index])
                && self.evidence.has_few_values(index)
        };
        let mut texts: Vec<_> = self
            .guessed(|role| matches!(role, Role::Passed | Role::PresumedText))
            .filter(is_category)
            .collect();
        // One cell of text alone is more likely a line that was not split.
        if self.features() == 0
            && !self.evidence.options.open_keys
            && (rows.len() > 1 || texts.len() > 1 || !header.allowed.is_empty())
        {
            for index in texts {
                let reading = self.evidence.category(index);
                let column = &mut self.columns[index];
                (column.role, column.reading) = (Role::Feature(reading.width().unwrap_or(1)), reading);
            }
            return;
        }
        texts.retain(|&index| {
            rows.len() >= 20
                && self.evidence.tally(index, 0).words > rows.len() / 2
                && self.evidence.values(index).len() > 1
        });
        if !texts.is_empty() {
            let names = self.listed(&texts);
            self.notices.push(message!(
                "text with few values is learned from only if --features names it: {}",
                names
            ));
        }
    }

    /// The column that is the stream's clock.
    pub(super) fn time(&self, names: &Names) -> Result<Option<usize>> {
        let Evidence { rows, options, earlier, .. } = *self.evidence;
        if let Some(name) = &options.time_column {
            return names.require(name, "--time-column").map(Some);
        }
        let is_passed = |&index: &usize| self.columns[index].is_passed();
        let passed = || (0..self.columns.len()).filter(is_passed);
        let first = |index: usize| rows[0].cell(index).to_text();
        let named = || passed().filter(|&index| names::is_time(&self.columns[index].name));
        // A run that goes on has no other clock than it had.
        let is_new = |&index: &usize| {
            earlier
                .is_none_or(|earlier| earlier.columns.iter().all(|old| old.name != self.columns[index].name))
        };
        let is_clock = |&index: &usize| {
            !names::is_bookkeeping(&self.columns[index].name) && self.counter(index) == Some(Counter::Time)
        };
        if let Some(saved) = earlier.and_then(|earlier| names.find(earlier.time.as_ref()?)).filter(is_passed)
        {
            return Ok(Some(saved));
        }
        let time = named().next().or_else(|| passed().find(|&index| time::is_date(&first(index))));
        // Beside a column of times of day, one of dates is too coarse to show a gap.
        let finer = time
            .filter(|&index| time::is_bare_date(&first(index)))
            .and_then(|_| named().chain(passed()).find(|&index| time::is_time_of_day(&first(index))));
        Ok(finer.or(time).or_else(|| passed().filter(is_new).find(is_clock)))
    }
}
