//! Telling a long table, which has a row for each series and time.

use std::collections::HashSet;

use super::wide::{Plan, Spread, Wide};
use crate::context::Context;
use crate::message::{message, quoted};
use crate::names::{self, Names};
use crate::records::{Reader, Record, Sampled};
use crate::reshape::Ahead;
use crate::values::{number, state};
use crate::{Error, Result};

const VALUE_NAMES: [&str; 6] = ["value", "val", "state", "reading", "measure", "values"];
const SERIES_WORDS: &str = "series entity variable metric field parameter param signal channel tag tagname topic item quantity measurement sensor name type";
/// Columns of numbers that say something of a value, and measure nothing themselves.
const COMPANIONS: [&str; 6] = ["table", "quality", "status", "flag", "flags", "ns"];
/// The times of a history of changes, in which an entity may have attributes beside its state.
const CHANGE_NAMES: [&str; 2] = ["last_changed", "last_updated"];

/// Which columns of a long table are which.
struct Long {
    series: usize,
    time: usize,
    value: usize,
    key: Option<usize>,
    label: Option<usize>,
    /// Further values, which only some series have.
    attributes: Vec<usize>,
    lists_changes: bool,
}

/// `table` itself, unless it is long.
pub(super) fn widen(table: Box<dyn Reader>, context: &Context, ahead: &mut Ahead) -> Result<Box<dyn Reader>> {
    let (header, options) = (table.header(), &context.options);
    let names = Names::new(&header.names);
    let bare = |index: &usize| header.names[*index].trim_matches(['_', ' ']).to_lowercase();
    let value = (0..header.names.len()).find(|index| VALUE_NAMES.contains(&bare(index).as_str()));
    let given = match options.series.as_deref() {
        Some("none") => return Ok(table),
        Some(_) if header.is_widened => return Ok(table),
        Some(name) => Some(names.require(name, "--series")?),
        None => None,
    };
    // A stream that learns from the column of values, or was told to, goes on doing so.
    let is_feature = |index: usize| context.is_feature(&header.names[index]);
    if given.is_none() && value.is_none_or(is_feature) {
        return Ok(table);
    }
    let mut sample = Sampled::new(table);
    sample.hold_first(ahead.exists());
    let Some(long) = Long::find(&sample, context, given, value) else {
        let fault = "--series needs a column of times, and one of values";
        return if given.is_some() { Err(Error::usage(fault)) } else { Ok(Box::new(sample)) };
    };
    let name = quoted(&sample.header().names[long.series]);
    if given.is_none() && !long.needs_widening(&sample.header().names, ahead)? {
        if !ahead.exists() {
            sample.tell(message!(
                "if {} names several series, they are pooled here; --series turns them into columns",
                name
            ));
        }
        return Ok(Box::new(sample));
    }
    let notice = |series| {
        message!(
            "the {} series in {} became columns, with a row for each time; --key keeps them apart instead, and --series none pools them",
            series,
            name
        )
    };
    let plan = long.plan(&sample.header().names);
    Ok(Box::new(Wide::new(sample, &plan, context, notice)?))
}

impl Long {
    fn find(
        sample: &Sampled,
        context: &Context,
        series: Option<usize>,
        value: Option<usize>,
    ) -> Option<Self> {
        let (header, options, first) = (sample.header(), &context.options, sample.rows().next()?);
        let names = Names::new(&header.names);
        let given = |name: &str| names.require(name, "").ok();
        let (key, label) = (options.key.as_deref().and_then(given), given(context.label()));
        let rest = || (0..header.names.len()).filter(|&index| ![key, label, series].contains(&Some(index)));
        let time =
            sample.time_column(&context.options, |index| ![key, label, series].contains(&Some(index)))?;
        let is_change =
            |index: usize| CHANGE_NAMES.iter().any(|name| names::same(name, &header.names[index]));
        let is_numeric = |index: usize| sample.rows().any(|row| row.cell(index).number().is_some());
        let varies = |index: usize| sample.rows().any(|row| row.cell(index) != first.cell(index));
        let is_named = |&index: &usize| {
            names::words(&header.names[index])
                .iter()
                .any(|word| SERIES_WORDS.split(' ').any(|other| other == word))
        };
        let is_id = |index: usize| header.names[index].to_lowercase().ends_with("id");
        let is_measured = |&index: &usize| {
            let name = &header.names[index];
            index != time
                && is_numeric(index)
                && !names::is_bookkeeping(name)
                && !is_id(index)
                && !COMPANIONS.contains(&&*name.to_lowercase())
        };
        let value = value.filter(|&value| Some(value) != label).or_else(|| rest().rfind(is_measured))?;
        let is_ignored = |index: usize| options.ignore.iter().any(|name| given(name) == Some(index));
        let others = || rest().filter(|&index| index != time && index != value && !is_ignored(index));
        let is_history =
            is_change(time) && others().any(|index| names::has_word(&header.names[index], "entity"));
        let has_readings = is_numeric(value) || sample.rows().any(|row| is_state(&row.cell(value).to_text()));
        if series.is_none() && !is_history && (!has_readings || others().filter(is_measured).any(varies)) {
            return None;
        }
        // Unless its name says so, a column names the series if it tells apart the rows that share a time.
        let distinct = |columns: &[Option<usize>]| {
            let cells = |row: &Record| {
                columns.iter().flatten().map(|&index| row.cell(index).to_text()).collect::<Vec<_>>()
            };
            sample.rows().map(cells).collect::<HashSet<_>>().len()
        };
        let rows = sample.rows().count();
        let tells_apart = |&index: &usize| {
            3 * distinct(&[Some(time), key]) <= 2 * rows
                && distinct(&[Some(time), key, Some(index)]) == rows
                && 2 * distinct(&[Some(index)]) <= rows
        };
        let texts = || others().filter(|&index| !is_numeric(index));
        let series = series
            .or_else(|| texts().find(is_named))
            .or_else(|| others().filter(|&index| !is_numeric(index) || is_id(index)).find(tells_apart))?;
        let is_attribute = |&index: &usize| index != series && !is_change(index) && !is_id(index);
        let attributes = others().filter(|_| is_history).filter(is_attribute).collect();
        Some(Self { series, time, value, key, label, attributes, lists_changes: is_change(time) })
    }

    /// Whether it has several series, or one with states in words. A file may list all of one before the next.
    fn needs_widening(&self, names: &[String], ahead: &mut Ahead) -> Result<bool> {
        let Some(series) = ahead.column(&names[self.series])? else { return Ok(false) };
        let (value, mut first) = (ahead.column(&names[self.value])?, None);
        let found = ahead.find(|row| {
            let series = row.cell(series).to_text();
            *first.get_or_insert_with(|| series.clone()) != series
                || value.is_some_and(|value| is_state(&row.cell(value).to_text()))
        })?;
        Ok(found.is_some())
    }

    fn plan(&self, names: &[String]) -> Plan {
        let attribute = |&column: &usize| Spread {
            is_optional: true,
            ..Spread::new(column, self.series, Some(&names[column]))
        };
        let attributes = self.attributes.iter().map(attribute);
        Plan {
            time: self.time,
            keys: self.key.into_iter().collect(),
            clocks: Vec::new(),
            label: self.label,
            values: [Spread::new(self.value, self.series, None)].into_iter().chain(attributes).collect(),
            lists_changes: self.lists_changes,
        }
    }
}

/// Whether a value is one that only the wide table makes sense of.
fn is_state(value: &str) -> bool {
    state::switch(value).is_some() && number::boolean(value).is_none()
        || state::is_lost(value) && !number::is_missing(value)
}
