//! A log of states, each of which lasts until the next.

use indexmap::IndexMap;

use crate::columns::names;
use crate::labels::ends::Ends;
use crate::labels::{LabelTable, owners, tracks};
use crate::message::message;
use crate::values::time::{self, Clock, Time};
use crate::{DateOrder, Options};

/// A place with one of these words in its name is where something changed: `last_changed`, or a formation's `top`.
const CHANGES: &str = "changed updated since top";
/// A class with one of these words in its name lasts, as an event does not.
const STATES: &str = "state status mode stage phase hypnogram";

/// Gives each row the place of the next as its end, if the names and the rows show that they are such a log.
pub(in crate::labels) fn close(table: &mut LabelTable, options: &Options) {
    let named = |fits: &dyn Fn(&str) -> bool| {
        let is_date = |column: usize| table.column(column).all(time::is_bare_date);
        let fitting = table.selectors().filter(|&(_, name)| fits(name));
        fitting.map(|(column, _)| column).min_by_key(|&column| is_date(column))
    };
    let stated = named(&|name| names::has_word(name, CHANGES));
    let is_place = |name: &str| {
        names::is_time(name) || names::has_word(name, "time start onset") || names::is_frame(name)
    };
    let is_of_states = table.names.get(table.class).is_some_and(|name| names::has_word(name, STATES));
    let Some(place) = stated.or_else(|| named(&is_place).filter(|_| is_of_states)) else { return };

    let ends = Ends { excludes_end: true, ..Ends::paired(table, place, table.width()) };
    let order = options.date_order.or_else(|| time::only_order(table.column(ends.date.unwrap_or(place))));
    let logs = logs(table, &ends, order);
    let classes = |log: &Log| Vec::from_iter(log.rows.iter().map(|&row| &table.rows[row].1[table.class]));
    let repeats: usize =
        logs.iter().map(|log| classes(log).windows(2).filter(|two| two[0] == two[1]).count()).sum();
    // Spot checks often find the same state again, and come at no steady pace.
    if stated.is_none() && 10 * repeats > table.rows.len() && !logs.iter().all(|log| log.end.is_some()) {
        return;
    }
    for Log { rows, end } in logs {
        let mut last = String::new();
        end.filter(|_| ends.date.is_none()).inspect(|end| end.write_to(&mut last));
        let nexts =
            Vec::from_iter(rows[1..].iter().map(|&row| table.rows[row].1[place].clone()).chain([last]));
        rows.into_iter().zip(nexts).for_each(|(row, next)| table.rows[row].1.push(next));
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
    /// In order of time.
    rows: Vec<usize>,
    /// Where the last state ends, if all the others last equally long, as epochs do.
    end: Option<Time>,
}

fn logs(table: &LabelTable, ends: &Ends, order: Option<DateOrder>) -> Vec<Log> {
    let files = table.selectors().filter(|(_, name)| owners::names_files(name)).map(|(column, _)| column);
    let scope = Vec::from_iter(files.chain(table.key).chain(tracks::columns(table)));
    let mut logs = IndexMap::<_, Vec<_>>::new();
    for (row, (_, cells)) in table.rows.iter().enumerate() {
        logs.entry(Vec::from_iter(scope.iter().map(|&column| &cells[column]))).or_default().push(row);
    }
    let log = |rows: Vec<usize>| {
        let timed =
            rows.iter().map(|&row| Some((row, ends.time(&table.rows[row].1, ends.start, order).ok()?)));
        let Some(mut timed) = timed.collect::<Option<Vec<_>>>() else { return Log { rows, end: None } };
        // Times of day start again at midnight, so only the file shows their order.
        if timed[0].1.clock != Clock::Day {
            timed.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
        }
        let step = |two: &[(usize, Time)]| (two[1].1.value - two[0].1.value).rem_euclid(time::DAY_SECONDS);
        let steps = Vec::from_iter(timed.windows(2).map(step));
        let is_even = steps.len() > 3 && steps.iter().all(|step| (step - steps[0]).abs() <= 1e-3 * steps[0]);
        let last = timed[timed.len() - 1].1;
        let end = is_even.then(|| Time { value: last.value + steps[0], ..last });
        Log { rows: timed.into_iter().map(|(row, _)| row).collect(), end }
    };
    logs.into_values().map(log).collect()
}
