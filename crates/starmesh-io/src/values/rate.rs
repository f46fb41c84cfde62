//! How many rows come in a second, from the times of the first few.

use super::time::{self, Time};
use crate::DateOrder;

/// The rows in a second, as a reader would find them from these cells of the time column named `column`.
pub fn rate_of(column: &str, times: &[impl AsRef<str>], order: Option<DateOrder>) -> Option<f64> {
    let order = order.or_else(|| time::only_order(times.iter()));
    let times: Vec<_> = times.iter().filter_map(|time| Time::recognise(time.as_ref(), order)).collect();
    let unit = time::unit_of(column, times.first()?.value);
    of(&times.iter().map(|time| time.seconds(unit)).collect::<Vec<_>>())
}

/// Times may jitter, be coarser than the rows, come in bursts or have gaps.
pub(crate) fn of(seconds: &[f64]) -> Option<f64> {
    let steps: Vec<_> =
        seconds.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step >= 0.0).collect();
    let mut sorted = steps.clone();
    sorted.sort_by(f64::total_cmp);
    let median = *sorted.get(sorted.len().checked_sub(1)? / 2)?;
    let is_usual = |step: &f64| (step - median).abs() < 0.6 * median;
    let usual = steps.iter().copied().filter(is_usual);
    let kept: Vec<_> = if burst_step(seconds).is_none() && 10 * usual.clone().count() >= 9 * steps.len() {
        usual.collect()
    } else {
        // A long step that recurs is a tick of the clock, and one that does not is a gap.
        let longest = sorted.iter().rev().take(3).rfind(|&&step| step > 0.0)? * 10.0;
        let is_tick = |step: &f64| (longest / 20.0..=longest).contains(step);
        let (first, last) = (steps.iter().position(is_tick)?, steps.iter().rposition(is_tick)?);
        let whole_ticks = if first < last { &steps[first + 1..=last] } else { &steps[..] };
        whole_ticks.iter().copied().filter(|&step| step <= longest).collect()
    };
    rounded(kept.len() as f64 / kept.iter().sum::<f64>())
}

/// Five digits hide the rounding of the times, so that 2 s at 50 Hz is 100 rows.
pub(crate) fn rounded(rate: f64) -> Option<f64> {
    format!("{rate:.4e}").parse().ok().filter(|rate: &f64| rate.is_normal())
}

/// The pause between bursts, if rows come in packets: it is short, and recurs every few dozen rows or sooner.
pub(crate) fn burst_step(seconds: &[f64]) -> Option<f64> {
    const LONGEST_PAUSE: f64 = 5.0;
    const LARGEST_PACKET: usize = 64;
    let mut steps: Vec<_> = seconds.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let pause = *steps.iter().nth_back((steps.len() / LARGEST_PACKET).max(3) - 1)?;
    (pause <= LONGEST_PAUSE && pause > 10.0 * steps[steps.len() / 2].max(0.0)).then_some(pause)
}
