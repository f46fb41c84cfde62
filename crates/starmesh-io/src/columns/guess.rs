//! Guessing the roles of columns from their names and their first rows.

use super::counters::{self, Counter};
use super::first_rows::FirstRows;
use super::layout::{Column, Layout, Role};
use super::reading::Reading;
use super::{answers, clock, given};
use crate::message::{Message, listed, message};
use crate::names::{self, Names};
use crate::records::{Cell, Declared, Header};
use crate::values::time;
use crate::{Error, Result, limits};

impl Layout {
    /// The roles, and what the user should know of those that were guessed.
    pub(crate) fn settle(first_rows: &FirstRows) -> Result<(Self, Vec<Message>)> {
        let names = Names::new(&first_rows.header.names);
        let choice = Choice::of(first_rows, &names)?;
        let time = choice.time(&names)?.map(|index| first_rows.header.names[index].clone());
        let mut layout = Self { time, columns: choice.columns };
        if let Some(earlier) = first_rows.earlier {
            layout.continue_from(earlier, &names)?;
        }
        if layout.width() > limits::FEATURES {
            return Err(Error::data(format!(
                "a row has more than the limit of {} features",
                limits::FEATURES
            )));
        }
        Ok((layout, choice.notices))
    }
}

impl FirstRows<'_> {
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
}

/// The columns in the file's order, as they are being decided.
struct Choice<'a> {
    first_rows: &'a FirstRows<'a>,
    columns: Vec<Column>,
    /// Which roles nobody gave.
    is_guessed: Vec<bool>,
    /// A column that gives the rows their time, if one plainly does.
    clock: Option<usize>,
    key: Option<usize>,
    notices: Vec<Message>,
}

impl<'a> Choice<'a> {
    fn of(first_rows: &'a FirstRows, names: &Names) -> Result<Self> {
        let given = given::roles(first_rows, names)?;
        let mut saved = vec![None; given.len()];
        for column in first_rows.earlier.iter().flat_map(|earlier| &earlier.columns) {
            names.find(&column.name).inspect(|&index| saved[index] = Some(column));
        }
        let mut columns = Vec::new();
        for (index, name) in first_rows.header.names.iter().enumerate() {
            let late: Vec<_> = first_rows.late_rows.get(&index).into_iter().flatten().collect();
            let first_rows =
                if late.is_empty() { *first_rows } else { FirstRows { rows: &late, ..*first_rows } };
            let (role, reading) = match given[index] {
                Some(role @ Role::Feature(_)) => (role, first_rows.reading(index, saved[index])?),
                Some(Role::PresumedText) if first_rows.options.open_keys => (Role::Passed, Reading::Plain),
                Some(role) => (role, Reading::Plain),
                None => first_rows.guess(index),
            };
            let role = match (role, first_rows.rows[0].cell(index), reading.width()) {
                (Role::Feature(_), _, Some(width)) => Role::Feature(width),
                (Role::Feature(_), Cell::Vector(vector), _) => Role::Feature(vector.len()),
                (Role::Feature(1), Cell::Text(""), _) => {
                    Role::Feature(first_rows.tally(index, 1).vector.unwrap_or(1))
                }
                (Role::Passed | Role::PresumedText, Cell::Vector(_), _) => Role::Dropped,
                _ => role,
            };
            columns.push(Column { name: name.clone(), role, reading });
        }
        let is_guessed = given.iter().map(Option::is_none).collect();
        let key = columns.iter().position(|column| column.role == Role::Key);
        let mut choice = Self { first_rows, columns, is_guessed, clock: None, key, notices: Vec::new() };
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
        let (has_clock, rate) = (self.clock.is_some_and(|clock| clock != index), self.first_rows.header.rate);
        counters::judge(&self.columns[index].name, self.first_rows.rows, index, self.key, has_clock, rate)
    }

    fn plain_clock(&self) -> Option<usize> {
        let name = |index: usize| &self.columns[index].name;
        let is_time = |&index: &usize| {
            names::is_time(name(index))
                || self.first_rows.texts(index).next().is_some_and(time::is_date)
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
        let answers = answers::among(&self.first_rows.header.names).flat_map(|answers| answers.columns);
        let answers: Vec<_> = answers.filter(|&index| self.is_guessed[index]).collect();
        if answers.iter().any(|&index| matches!(self.columns[index].role, Role::Feature(_))) {
            let names = self.listed(&answers);
            self.notices.push(message!(
                "not learned from, since they are earlier answers: {}; --features can name them",
                names
            ));
        }
        for index in answers {
            let is_vector = matches!(self.first_rows.rows[0].cell(index), Cell::Vector(_));
            let role = if is_vector { Role::Dropped } else { Role::Passed };
            self.columns[index] = Column::new(&self.columns[index].name, role);
            self.is_guessed[index] = false;
        }
    }

    fn set_counters_aside(&mut self) {
        let header = self.first_rows.header;
        let calendar = clock::calendar_columns(&header.names, self.first_rows.rows[0]).unwrap_or_default();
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
        let FirstRows { header, rows, .. } = *self.first_rows;
        let is_category = |&index: &usize| {
            (header.allowed.contains_key(&index) || header.declared[index] == Declared::Nothing)
                && !names::is_bookkeeping(&header.names[index])
                && self.first_rows.has_few_values(index)
        };
        let mut texts: Vec<_> = self
            .guessed(|role| matches!(role, Role::Passed | Role::PresumedText))
            .filter(is_category)
            .collect();
        // One cell of text alone is more likely a line that was not split.
        if self.features() == 0
            && !self.first_rows.options.open_keys
            && (rows.len() > 1 || texts.len() > 1 || !header.allowed.is_empty())
        {
            for index in texts {
                let reading = self.first_rows.category(index);
                let column = &mut self.columns[index];
                (column.role, column.reading) = (Role::Feature(reading.width().unwrap_or(1)), reading);
            }
            return;
        }
        texts.retain(|&index| {
            rows.len() >= 20
                && self.first_rows.tally(index, 0).words > rows.len() / 2
                && self.first_rows.values(index).len() > 1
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
    fn time(&self, names: &Names) -> Result<Option<usize>> {
        let FirstRows { rows, options, earlier, .. } = *self.first_rows;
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
