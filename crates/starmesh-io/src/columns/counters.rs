//! Columns of numbers that only count rows or time, and so say nothing of a row's state.
//!
//! Rising is not enough to tell: so do a sensor that warms up, and a meter that adds up.

use std::collections::HashMap;

use crate::names::{self, has_word};
use crate::records::{Cell, Record};
use crate::values::{time, unit};

/// With fewer steps than this, a measurement may well rise by chance.
const ENOUGH_STEPS: usize = 16;
/// A counter that starts again sooner than this could be the hour or the day of the month, which tell something.
const SHORTEST_CYCLE: usize = 100;

const CLOCK_WORDS: &str =
    "ts time timestamp stamp epoch unix unixtime utc clock elapsed uptime millis micros seconds secs";
const SPAN_WORDS: &str = "ns us ms msec sec second minute minutes hour hours day days";
const COUNTER_WORDS: &str = "n no nr num number record rec sample samples frame seq sequence counter packet tick ticks scan step line";
const QUANTITY_WORDS: &str = "temp heat level volume weight mass voltage volts battery \
                              charge soc current power energy distance position altitude depth rain flow speed";

const QUANTITY_STEMS: [&str; 6] = ["temperat", "therm", "press", "humid", "sensor", "probe"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Counter {
    Rows,
    Time,
}

pub(super) fn is_named_clock(name: &str) -> bool {
    has_word(name, CLOCK_WORDS) || name == "t"
}

/// Whether a name says that its column measures something other than time, as `oil_temp` and `p (kPa)` do.
pub(crate) fn is_named_quantity(name: &str) -> bool {
    let stated = name.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    let has_unit =
        stated.is_some_and(|(_, stated)| unit::is_known(stated) && unit::of_time(stated).is_none());
    let has_stem = |word: &String| QUANTITY_STEMS.iter().any(|stem| word.starts_with(stem));
    let is_sensor = names::words(name).iter().any(has_stem) && !has_word(name, COUNTER_WORDS);
    (has_unit || is_sensor || has_word(name, QUANTITY_WORDS)) && !is_named_clock(name)
}

/// What a column counts, if it does. A name is a hint, which lowers the evidence needed.
///
/// `has_clock` says that another column has the rows' time, and `rate` is one that was stated.
pub(super) fn judge(
    name: &str,
    rows: &[&Record],
    column: usize,
    key: Option<usize>,
    has_clock: bool,
    rate: Option<f64>,
) -> Option<Counter> {
    let is_timed = has_clock || rate.is_some();
    let first = rows.iter().find_map(|row| row.cell(column).number())?;
    let is_unix = time::unix_unit(first).is_some();
    if is_unix && (has_word(name, CLOCK_WORDS) || has_word(name, "t")) {
        return Some(Counter::Time);
    }
    let steps = steps(rows, column, key).filter(|_| !is_named_quantity(name))?;
    let count = |holds: fn(f64) -> bool| steps.iter().filter(|&&step| holds(step)).count();
    let (rises, falls) = (count(|step| step > 0.0), count(|step| step < 0.0));
    let (is_long, is_whole) = (steps.len() >= ENOUGH_STEPS, count(|step| step.fract() != 0.0) == 0);
    let moves: Vec<_> = steps.iter().copied().filter(|&step| step != 0.0).collect();
    let is_steady = !changes_pace(&steps);
    // `t` is a time, and `T` as often a temperature.
    let is_clock = has_word(name, CLOCK_WORDS)
        || if name == "t" { is_steady || !is_timed } else { has_word(name, "t") && is_steady && !is_timed };
    let is_tally = is_whole && (has_word(name, COUNTER_WORDS) || name.trim() == "#");
    let is_hinted = is_unix || is_clock || is_tally && (is_even(&moves) || !is_timed);
    let keeps_time = has_word(name, SPAN_WORDS)
        || is_whole && moves.iter().all(|&step| step == moves[0])
        || rate.is_some_and(|rate| keeps_pace(&steps, rate))
        || !is_timed && is_steady && (column == 0 || is_even(&steps) && first.abs() <= 2.0 * steps[0]);
    let climbs = falls == 0
        && if is_hinted { rises >= 3 } else { is_long && 10 * rises >= 9 * steps.len() && keeps_time };
    // Where the newest row comes first, clocks run down.
    let descends =
        rises == 0 && is_long && (is_hinted && falls >= 3 || count(|step| step == -1.0) == steps.len());
    let rise = steps.iter().copied().find(|&step| step > 0.0).unwrap_or(1.0);
    let is_sawtooth = is_long
        && steps.iter().filter(|&&step| step == rise).count() + falls == steps.len()
        && 2 * falls < rises;
    let cycles_slowly =
        falls <= steps.len() / SHORTEST_CYCLE || count(|step| step <= -(SHORTEST_CYCLE as f64)) == falls;
    let cycles =
        is_sawtooth && (is_hinted || is_tally || name.trim() == "ms" || rise == 1.0 && cycles_slowly);
    // A recording's clock starts again with each trial.
    let restarts = is_long && is_clock && 20 * rises >= 19 * steps.len() && is_even(&steps);
    (climbs || descends || cycles || restarts).then(|| {
        let is_in_fractions = steps[0].fract() != 0.0 && is_even(&steps);
        if (is_unix || is_clock || is_in_fractions) && (!cycles || restarts || falls == 0) {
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

/// Whether a step is a row's time at this rate, in some unit.
fn keeps_pace(steps: &[f64], rate: f64) -> bool {
    let units = [1.0 / 3600.0, 1.0 / 60.0, 1.0, 1e3, 1e6];
    let a_second = rate * steps.iter().sum::<f64>() / steps.len() as f64;
    units.iter().any(|unit| (a_second / unit - 1.0).abs() < 0.02)
}

fn is_even(steps: &[f64]) -> bool {
    let alike = steps.iter().filter(|&step| (step / steps[0] - 1.0).abs() < 0.2).count();
    10 * alike >= 9 * steps.len()
}

/// Whether the later half of the steps differs from the earlier by more than their jitter explains.
fn changes_pace(steps: &[f64]) -> bool {
    let mean = |steps: &[f64]| steps.iter().sum::<f64>() / steps.len() as f64;
    let (earlier, later) = steps.split_at(steps.len() / 2);
    // Differences between neighbours show the jitter, and next to nothing of a trend.
    let squares: Vec<_> = steps.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / 2.0).collect();
    let standard_error = 2.0 * (mean(&squares) / steps.len() as f64).sqrt();
    (mean(later) - mean(earlier)).abs() > 4.0 * standard_error + 1e-3 * mean(steps).abs()
}
