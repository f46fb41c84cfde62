//! The variables of a file, and the table that they make: its columns, their names, its times and its rate.

use std::collections::HashSet;

use super::{Array, Kind, Table, Variable, check_width};
use crate::context::Context;
use crate::formats::allowance::Allowance;
use crate::message::{counted, listed, message};
use crate::records::Declared;
use crate::values::unit;
use crate::{Error, Result, names};

pub(crate) struct Workspace<'a> {
    variables: Vec<Variable<'a>>,
    /// What users of the format write between the parts of a path.
    separator: &'static str,
    allowance: &'a Allowance,
}

impl<'a> Workspace<'a> {
    pub(in crate::formats) fn new(separator: &'static str, allowance: &'a Allowance) -> Self {
        Self { variables: Vec::new(), separator, allowance }
    }

    pub(crate) fn add(&mut self, variable: Variable<'a>) -> Result<()> {
        let path: usize = variable.path.iter().map(|name| size_of::<String>() + name.len()).sum();
        self.allowance.spend((2 * size_of::<Variable>() + path) as u64)?;
        self.variables.push(variable);
        Ok(())
    }

    pub(in crate::formats) fn table(&self, context: &Context) -> Result<Table> {
        let chosen = match &context.options.table {
            Some(list) => self.named(list, context.label())?,
            None => self.only_table(self.series(), context.label())?,
        };
        let (first, rows) = (chosen[0], self.rows(chosen[0], context.label()));
        let mut table = Table::default();
        let mut words = format!("read {} from {}", counted(rows as u64, "row"), self.describe(&chosen));
        let alike = || self.series().filter(|other| other.is_vector() && other.length() == rows);
        let times = alike().filter(|other| other.is_named_time() && first.path.starts_with(other.parent()));
        let time = times.rev().max_by_key(|time| (time.path.len(), names::is_time(time.name())));
        if context.options.rate.is_none()
            && let Some((variable, rate)) = self.rate(first, time.is_some())?
        {
            table.header.rate = Some(rate);
            words += &format!(", {rate} a second by {}", self.spelled(variable));
        }

        let mut used: HashSet<_> = chosen.iter().map(|variable| &variable.path).collect();
        if let Some(time) = time {
            let times = time.load()?;
            let name = self.time_unit(time).map(|unit| format!("time_{unit}"));
            table.push(
                name.unwrap_or_else(|| time_name(time, &times, table.header.rate)),
                Declared::Aside,
                times,
            )?;
            used.insert(&time.path);
        }
        let share_a_group = chosen.iter().all(|other| other.parent() == first.parent());
        for variable in chosen.iter().filter(|variable| time.is_none_or(|time| time.path != variable.path)) {
            let array = self.load_by_rows(variable, rows)?;
            let columns = array.columns()?;
            check_width(columns.len())?;
            let own = if share_a_group { variable.name().to_owned() } else { variable.path.join(".") };
            let names = if columns.len() == 1 {
                vec![own]
            } else if let Some(list) = self.column_names(variable, columns.len()) {
                used.insert(&list.path);
                list.load()?.texts().collect()
            } else {
                let stem = if chosen.len() == 1 { "column" } else { &own };
                (1..=columns.len()).map(|number| format!("{stem}_{number}")).collect()
            };
            for (name, column) in names.into_iter().zip(columns) {
                table.push(name, Declared::Nothing, column)?;
            }
        }
        // What lies beside the rows is as likely to be their classes or triggers as a further signal.
        for beside in alike().filter(|other| other.parent() == first.parent()) {
            if used.insert(&beside.path) {
                table.push(beside.name().to_owned(), Declared::Aside, beside.load()?)?;
            }
        }
        table.header.numbered = table.header.names.iter().all(|name| name.starts_with("column_"));

        let others = self.series().filter(|other| !used.contains(&other.path));
        table.notices.push(match &listed(others.map(|other| self.describe(&[other])))[..] {
            "" => message!("{}", words),
            others => message!("{}; left out {}, which --table can name", words, others),
        });
        Ok(table)
    }

    /// All but scalars, attributes and what is empty.
    pub(super) fn series(&self) -> impl DoubleEndedIterator<Item = &Variable<'a>> {
        let is_series = |variable: &&Variable| variable.length() > 1 || !variable.is_read();
        self.variables.iter().filter(|variable| !variable.is_attribute).filter(is_series)
    }

    /// Such as `signal (100x3)` or `x,y,z (100)`.
    pub(super) fn describe(&self, variables: &[&Variable]) -> String {
        let paths: Vec<_> = variables.iter().map(|variable| self.spelled(variable)).collect();
        let size = match &variables[0].kind {
            Kind::Unread(what) | Kind::UnreadTable(what) => what.clone(),
            _ => variables[0].shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x"),
        };
        format!("{} ({size})", listed(paths).replace(", ", ","))
    }

    fn spelled(&self, variable: &Variable) -> String {
        variable.path.join(self.separator)
    }

    /// The long axis, unless the times or labels beside it have the length of the short one.
    fn rows(&self, variable: &Variable, label: &str) -> usize {
        let beside = self.series().filter(|other| other.is_vector() && other.parent() == variable.parent());
        let told = beside
            .filter(|other| other.is_named_time() || other.kind == Kind::Numbers && other.name() == label);
        let told = told.map(Variable::length).filter(|length| variable.shape.contains(length));
        told.max().unwrap_or(variable.length())
    }

    fn load_by_rows(&self, variable: &Variable, rows: usize) -> Result<Array> {
        let fault = |words: &str| Error::data(format!("{} {words}", self.describe(&[variable])));
        match variable.shape[..] {
            _ if !variable.is_read() => {
                Err(fault("cannot be read; save its real numbers as a plain matrix, or its rows as CSV"))
            }
            [length] | [length, _] if length == rows => variable.load(),
            [_, length] if length == rows => Ok(variable.load()?.transposed()),
            [_] | [_, _] => Err(fault(&format!("does not have the {rows} rows of the first that is named"))),
            _ => Err(fault("has more than two axes; save it as a matrix, with a column for each channel")),
        }
    }

    /// The list of names that is nearest to a matrix.
    fn column_names(&self, matrix: &Variable, count: usize) -> Option<&Variable<'a>> {
        let lists = self.variables.iter().rev();
        let lists =
            lists.filter(|list| matrix.path.starts_with(list.parent()) && list.could_name_columns(count));
        lists.max_by_key(|list| list.path.len())
    }

    /// The unit that is attached to a vector of times, such as `ms` or `milliseconds since start`.
    fn time_unit(&self, time: &Variable) -> Option<String> {
        let is_unit =
            |own: &&Variable| own.parent() == time.path && names::has_word(own.name(), "unit units");
        let stated =
            self.variables.iter().filter(|own| own.kind == Kind::Texts).find(is_unit)?.load().ok()?;
        let seconds = unit::of_time(names::words(&stated.texts().next()?).first()?)?;
        ["ns", "us", "ms", "min", "h"]
            .into_iter()
            .find(|own| unit::of_time(own) == Some(seconds))
            .map(str::to_owned)
    }

    /// The rate that is nearest to `signal`: named after it, attached to it, beside it, above it, or unless it
    /// `has_times`, in a group of mere settings.
    fn rate(&self, signal: &Variable, has_times: bool) -> Result<Option<(&Variable<'a>, f64)>> {
        let width = signal.width().unwrap_or(1);
        let signals = self.series().filter(|other| other.kind == Kind::Numbers && other.length() > width);
        let taken: HashSet<_> =
            signals.flat_map(|other| (0..=other.path.len()).map(|depth| &other.path[..depth])).collect();
        let nearness = |rate: &Variable| match signal.path.starts_with(rate.parent()) {
            true if rate.is_rate_of(signal.name()) => Some(usize::MAX),
            true => Some(rate.path.len()),
            false => (!has_times && !taken.contains(rate.parent())).then_some(0),
        };
        let rates =
            || self.variables.iter().filter(|own| own.is_rate_of("") || own.is_rate_of(signal.name()));
        let Some(nearest) = rates().filter_map(nearness).max() else { return Ok(None) };
        let mut stated = Vec::new();
        for variable in rates().filter(|rate| nearness(rate) == Some(nearest)) {
            let rate = variable.load()?.number(&[]).filter(|&rate| rate.is_normal() && rate > 0.0);
            stated.extend(rate.map(|rate| (variable, rate)));
        }
        if stated.iter().any(|(_, rate)| *rate != stated[0].1) {
            let rates = stated.iter().map(|(variable, rate)| format!("{} = {rate}", self.spelled(variable)));
            return Err(Error::data(message!("the rate could be any of {}; give --rate", listed(rates))));
        }
        Ok(stated.first().copied())
    }
}

/// A name by which the column is known for the time, with the unit that a stated rate proves, as in EEGLAB's files.
fn time_name(time: &Variable, times: &Array, rate: Option<f64>) -> String {
    let per_second = || Some((times.number(&[1])? - times.number(&[0])?) * rate?);
    let is_in = |unit: f64| per_second().is_some_and(|count| (count / unit - 1.0).abs() < 0.2);
    match [("time_ms", 1e3), ("time_us", 1e6), ("time_ns", 1e9)].into_iter().find(|&(_, unit)| is_in(unit)) {
        Some((name, _)) => name,
        None if names::is_time(time.name()) => time.name(),
        None => "time",
    }
    .to_owned()
}
