//! A log of states, each of which lasts until the next.

use indexmap::IndexMap;

use crate::labels::table::Ends;
use crate::labels::{LabelTable, titles};
use crate::message::message;
use crate::values::time::{self, Clock, Time};
use crate::{DateOrder, Options, names};

/// The titles of a place at which something changed, as Home Assistant and geologists write them.
const CHANGES: [&str; 8] =
    ["last changed", "changed", "changed at", "since", "top", "top m", "top ft", "top depth"];
/// A class with one of these words in its name lasts, as an event does not.
const STATES: &str = "state status mode stage phase hypnogram";

/// Gives each row the place of the next as its end, if the names and the rows show that they are such a log.
pub(in crate::labels) fn close(table: &mut LabelTable, options: &Options) {
    let named = |fits: &dyn Fn(&str) -> bool| {
        let is_date = |column: usize| table.column(column).all(time::is_bare_date);
        let fitting = table.selectors().filter(|&(_, name)| fits(name));
        fitting.map(|(column, _)| column).min_by_key(|&column| is_date(column))
    };
    let is_place = |name: &str| {
        names::is_time(name) || names::has_word(name, "time start onset") || names::is_frame(name)
    };
    let is_of_states = table.names.get(table.class).is_some_and(|name| names::has_word(name, STATES));
    let is_change = |name: &str| {
        let title = names::words(name).join(" ");
        CHANGES.contains(&&*title) || is_of_states && title == "last updated"
    };
    // Beside another place, such a column only says when the mark was edited.
    let picks_rows =
        |name: &str| is_place(name) || names::is_bookkeeping(name) && !titles::names_tracks(name);
    let stated = named(&is_change).filter(|_| named(&picks_rows).is_none());
    let Some(place) = stated.or_else(|| named(&is_place).filter(|_| is_of_states)) else { return };

    let ends = Ends { excludes_end: true, ..Ends::paired(table, place, table.width()) };
    let order = options.date_order.or_else(|| time::only_order(table.column(ends.date.unwrap_or(place))));
    let logs = logs(table, &ends, order);
    let classes =
        |log: &Log| Vec::from_iter(log.rows.iter().map(|&(row, _)| &table.rows[row].1[table.class]));
    let repeats: usize =
        logs.iter().map(|log| classes(log).windows(2).filter(|two| two[0] == two[1]).count()).sum();
    // Spot checks often find the same state again, and come at no steady pace.
    if stated.is_none() && 10 * repeats > table.rows.len() && !logs.iter().all(|log| log.step.is_some()) {
        return;
    }
    for Log { rows, step } in logs {
        let step = step.filter(|_| stated.is_none() && ends.date.is_none());
        for (number, &(row, time)) in rows.iter().enumerate() {
            let next = rows.get(number + 1);
            let mut end = next.map(|&(next, _)| table.rows[next].1[place].clone()).unwrap_or_default();
            // An epoch lasts no longer for the next one being left out.
            if let Some((time, step)) = time.zip(step)
                && next.and_then(|next| next.1).is_none_or(|next| step_between(time, next) > 1.5 * step)
            {
                end.clear();
                Time { value: time.value + step, ..time }.write_to(&mut end);
            }
            table.rows[row].1.push(end);
        }
    }
    if stated.is_some() {
        // Home Assistant's words for a state that it lost.
        let classes = table.rows.iter_mut().map(|(_, cells)| &mut cells[table.class]);
        classes
            .filter(|class| ["unavailable", "unknown"].contains(&class.as_str()))
            .for_each(|class| *class = "?".into());
    }
    table.names.push(String::new());
    table.ends = Some(ends);
    table.notices.push(message!("each state is taken to last until the next"));
}

/// The states of one thing.
struct Log {
    /// In order of time, if that can be read.
    rows: Vec<(usize, Option<Time>)>,
    /// How long nearly all of them last, if they are epochs.
    step: Option<f64>,
}

fn step_between(time: Time, next: Time) -> f64 {
    let step = next.value - time.value;
    if time.clock == Clock::Day { step.rem_euclid(time::DAY_SECONDS) } else { step }
}

fn logs(table: &LabelTable, ends: &Ends, order: Option<DateOrder>) -> Vec<Log> {
    let files = table.selectors().filter(|(_, name)| titles::names_files(name)).map(|(column, _)| column);
    let scope = Vec::from_iter(files.chain(table.key).chain(table.track_columns()));
    let mut logs = IndexMap::<_, Vec<_>>::new();
    for (row, (_, cells)) in table.rows.iter().enumerate() {
        logs.entry(Vec::from_iter(scope.iter().map(|&column| &cells[column]))).or_default().push(row);
    }
    let log = |rows: Vec<usize>| {
        let timed =
            rows.iter().map(|&row| Some((row, ends.time(&table.rows[row].1, ends.start, order).ok()?)));
        let Some(mut timed) = timed.collect::<Option<Vec<_>>>() else {
            return Log { rows: rows.into_iter().map(|row| (row, None)).collect(), step: None };
        };
        // Times of day start again at midnight, so only the file shows their order.
        if timed[0].1.clock != Clock::Day {
            timed.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
        }
        let mut steps = Vec::from_iter(timed.windows(2).map(|two| step_between(two[0].1, two[1].1)));
        steps.sort_by(f64::total_cmp);
        let is_usual = |usual: &f64| {
            let alike = steps.iter().filter(|&step| (step - usual).abs() <= 1e-3 * usual).count();
            alike > 3 && 5 * alike >= 4 * steps.len() && *usual > 0.0
        };
        let step = steps.get(steps.len() / 2).copied().filter(is_usual);
        Log { rows: timed.into_iter().map(|(row, time)| (row, Some(time))).collect(), step }
    };
    logs.into_values().map(log).collect()
}
