//! Columns of numbers that only count rows or time, and so say nothing of a row's state.

use std::collections::HashMap;

use super::names;
use crate::records::{Cell, Record};
use crate::values::time;

/// With fewer steps than this, a measurement may well rise by chance.
const ENOUGH_STEPS: usize = 16;
/// A counter that starts again sooner than this could be the hour or the day of the month, which tell something.
const SHORTEST_CYCLE: usize = 100;

const CLOCK_WORDS: &str =
    "t ts time timestamp stamp epoch unix unixtime utc clock elapsed uptime millis micros seconds secs";
const COUNTER_WORDS: &str = "n no nr num number record rec sample samples frame seq sequence counter packet tick ticks scan step line";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Counter {
    Rows,
    Time,
}

/// What a column counts, if it does. A name is a hint, which lowers the evidence needed.
pub(super) fn judge(name: &str, rows: &[&Record], column: usize, key: Option<usize>) -> Option<Counter> {
    let first = rows.iter().find_map(|row| row.cell(column).number())?;
    let has_word =
        |list: &str| names::words(name).iter().any(|word| list.split(' ').any(|other| other == word));
    let (is_unix, is_named_clock) = (time::unix_unit(first).is_some(), has_word(CLOCK_WORDS));
    if is_unix && is_named_clock {
        return Some(Counter::Time);
    }
    let steps = steps(rows, column, key)?;
    let count = |holds: fn(f64) -> bool| steps.iter().filter(|&&step| holds(step)).count();
    let (rises, falls) = (count(|step| step > 0.0), count(|step| step < 0.0));
    let is_long = steps.len() >= ENOUGH_STEPS;
    let is_hinted = is_unix || is_named_clock || has_word(COUNTER_WORDS) || name.trim() == "#";
    let climbs = falls == 0 && if is_hinted { rises >= 3 } else { is_long && 10 * rises >= 9 * steps.len() };
    // Where the newest row comes first, clocks run down.
    let descends =
        rises == 0 && is_long && (is_hinted && falls >= 3 || count(|step| step == -1.0) == steps.len());
    let rise = steps.iter().copied().find(|&step| step > 0.0).unwrap_or(1.0);
    let is_sawtooth = is_long
        && steps.iter().filter(|&&step| step == rise).count() + falls == steps.len()
        && 2 * falls < rises;
    let cycles_slowly =
        falls <= steps.len() / SHORTEST_CYCLE || count(|step| step <= -(SHORTEST_CYCLE as f64)) == falls;
    let cycles = is_sawtooth && (is_hinted || name.trim() == "ms" || rise == 1.0 && cycles_slowly);
    // A recording's clock starts again with each trial.
    let restarts = is_long && is_named_clock && 20 * rises >= 19 * steps.len() && is_even(&steps);
    (climbs || descends || cycles || restarts).then(|| {
        let is_in_fractions = steps[0].fract() != 0.0 && is_even(&steps);
        if (is_unix || is_named_clock || is_in_fractions) && (!cycles || restarts || falls == 0) {
            Counter::Time
        } else {
            Counter::Rows
        }
    })
}

/// The change from each row to the next of its key, unless they soon show the column to go up and down.
fn steps(rows: &[&Record], column: usize, key: Option<usize>) -> Option<Vec<f64>> {
    let (mut last, mut steps, mut turns) = (HashMap::new(), Vec::new(), [0; 2]);
    for row in rows {
        let Some(value) = row.cell(column).number() else { continue };
        let Some(before) = last.insert(key.map(|key| Cell::to_text(row.cell(key))), value) else { continue };
        steps.push(value - before);
        turns[usize::from(value > before)] += usize::from(value != before);
        if turns[0].min(turns[1]) > rows.len() / 3 {
            return None;
        }
    }
    Some(steps)
}

fn is_even(steps: &[f64]) -> bool {
    let alike = steps.iter().filter(|&step| (step / steps[0] - 1.0).abs() < 0.2).count();
    10 * alike >= 9 * steps.len()
}
