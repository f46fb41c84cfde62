//! One class for each epoch, as in a hypnogram. Its numbers are neither rows nor seconds.

use crate::labels::table::Ends;
use crate::labels::{Data, LabelTable};
use crate::message::{counted, message, quoted};
use crate::values::{number, time};
use crate::{Error, Result, names};

/// The seconds of an epoch in people's sleep, and then in animals' and in actigraphy.
const USUAL: [f64; 9] = [30.0, 20.0, 10.0, 4.0, 5.0, 60.0, 15.0, 2.0, 1.0];
const STAGE_NAMES: &str = "stage stages hypno hypnogram sleep";
const STAGES: &str = "wake n1 n2 n3 rem nrem sws";

/// How much data there is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Length {
    pub rows: u64,
    pub seconds: f64,
}

/// Turns a table of epochs into ranges. Only if it could be one is the data's length asked for.
pub(crate) fn spread(
    table: &mut LabelTable,
    data: &Data,
    measure: impl FnOnce() -> Option<Length>,
) -> Result<()> {
    let is_named =
        |name: &str| names::has_word(name, "epoch") && !names::has_word(name, "time length duration");
    let column =
        table.selectors().find(|&(_, name)| is_named(name) && data.layout.passed_index(name).is_none());
    let (column, given) = (column.map(|(column, _)| column), data.options.epoch);
    let is_series = matches!(&table.names[..], [index, _] if index.is_empty());
    let is_of_sleep = || {
        table.names.get(table.class).is_some_and(|name| names::has_word(name, STAGE_NAMES))
            || table.column(table.class).take(1000).any(|class| names::has_word(class, STAGES))
    };
    if table.ends.is_some() || column.is_none() && !is_series && !table.is_list() {
        let refusal = "--epoch is for marks that list a class for each epoch, or have a column `epoch`";
        return if given.is_some() { Err(Error::usage(refusal)) } else { Ok(()) };
    }
    // Somebody's labels for some rows are a series too.
    let is_sure = column.is_some() || given.is_some();
    if !is_sure && (!data.timing.has_times || is_series && !is_of_sleep()) {
        return Ok(());
    }
    let numbers = match column.or(is_series.then_some(0)) {
        Some(column) => numbers(table, column, is_sure),
        None => Ok(Vec::from_iter((0..table.rows.len()).map(|row| row as f64))),
    };
    let Some(numbers) = numbers.map(Some).or_else(|error| if is_sure { Err(error) } else { Ok(None) })?
    else {
        return Ok(());
    };
    let count = numbers.iter().fold(0.0, |count: f64, number| count.max(number + 1.0));
    let seconds = match given {
        Some(seconds) => seconds,
        None => {
            let length = measure();
            if !is_sure && length.is_none_or(|length| length.rows as f64 == count) {
                return Ok(());
            }
            let usual = if is_sure || is_of_sleep() { &USUAL[..] } else { &USUAL[..1] };
            let Some(seconds) = length.and_then(|length| spanning(usual, count, length)) else {
                return if table.is_list() { Ok(()) } else { Err(unknown_length(count, is_sure)) };
            };
            let epochs = counted(count as u64, "epoch");
            let words = message!(
                "its {} span the data, so each lasts {} s; --epoch can say otherwise",
                epochs,
                seconds
            );
            table.notices.push(words);
            seconds
        }
    };
    let timing = data.timing;
    let zero =
        timing.first.filter(|_| timing.counts_from_start()).map_or(0.0, |first| first.seconds(timing.unit));
    let start = table.width();
    for ((_, cells), number) in table.rows.iter_mut().zip(numbers) {
        cells.extend([number, number + 1.0].map(|number| time::rounded(zero + number * seconds).to_string()));
    }
    table.names.resize(start, String::new());
    table.names.extend(["start_s".into(), String::new()]);
    column.inspect(|&column| table.names[column].clear());
    table.is_class_named = true;
    table.ends = Some(Ends { excludes_end: true, ..Ends::paired(table, start, start + 1) });
    Ok(())
}

/// Each row's epoch, from 0. Unless they are surely epochs, none may be left out.
fn numbers(table: &LabelTable, column: usize, may_skip: bool) -> Result<Vec<f64>> {
    let number = |(position, cells): &(_, Vec<String>)| {
        let number = number::plain(&cells[column]).filter(|number| number.fract() == 0.0 && *number >= 0.0);
        number.ok_or_else(|| {
            Error::data(format!("{} is no epoch's number", quoted(&cells[column]))).at(*position)
        })
    };
    let numbers = table.rows.iter().map(number).collect::<Result<Vec<_>>>()?;
    let first = numbers.iter().copied().fold(f64::INFINITY, f64::min);
    if first > 1.0 || !may_skip && numbers.windows(2).any(|two| two[1] != two[0] + 1.0) {
        return Err(Error::data(
            "its epochs could count from 0 or from 1; add a line for the recording's first, with ? for its class",
        ));
    }
    Ok(numbers.into_iter().map(|number| number - first).collect())
}

/// The one length of which `count` epochs span the data, but for a last one that is cut short or left out.
fn spanning(lengths: &[f64], count: f64, data: Length) -> Option<f64> {
    // Very few would fit some length by chance.
    let slack = (count / 8.0).min(1.0);
    let fits =
        |&&seconds: &&f64| (data.seconds / seconds - count).abs() <= slack && data.rows as f64 >= 2.0 * count;
    match Vec::from_iter(lengths.iter().filter(fits))[..] {
        [&only] => Some(only),
        _ => None,
    }
}

fn unknown_length(count: f64, is_sure: bool) -> Error {
    let fault = Error::data(message!(
        "nothing shows how long each of its {} lasts; give the length of an epoch, as in --epoch 30s",
        counted(count as u64, "epoch")
    ));
    if is_sure { fault } else { fault.adding(", or if they are rows, name the first column `row`") }
}
