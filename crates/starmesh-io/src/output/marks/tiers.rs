//! Marks as ELAN and Praat hold them: in tiers of intervals that have a length and never overlap.

use std::collections::BTreeMap;
use std::io;

use super::part::{Part, Timed};
use crate::SortFew;

/// Floats tell neighbouring ticks apart well beyond this many.
const MOST_TICKS: f64 = 4e15;

/// It counts the ticks of a tool's clock, and does not include its end.
#[derive(Clone, Copy)]
pub(super) struct Interval<'a> {
    pub start: i64,
    pub end: i64,
    pub class: &'a str,
}

pub(super) struct Tier<'a> {
    pub name: String,
    /// In order of time.
    pub intervals: Vec<Interval<'a>>,
}

/// At least one tier for each track.
pub(super) fn of<'a>(part: &Part<'a>, ticks_a_second: f64) -> io::Result<Vec<Tier<'a>>> {
    let (timed, mut tiers) = (part.timed()?, Vec::new());
    for track in part.tracks.iter().map(|track| Some(&**track)).chain(part.tracks.is_empty().then_some(None))
    {
        let marks = Vec::from_iter(timed.iter().filter(|timed| part.track_of(timed.mark) == track).copied());
        tiers.extend(stacked(track.unwrap_or("events"), spans(&marks, part, ticks_a_second)?));
    }
    Ok(tiers)
}

/// A mark that has no room in the first tier goes to a further one, so that none is moved or lost.
fn stacked<'a>(name: &str, mut intervals: Vec<Interval<'a>>) -> Vec<Tier<'a>> {
    // One that is shorter than a tick must grow to one, and is not to push its neighbour out by that.
    intervals.sort_few_by_key(|interval| interval.start == interval.end);
    let mut tiers = vec![BTreeMap::<i64, Interval>::new()];
    for mut interval in intervals {
        interval.end = interval.end.max(interval.start + 1);
        let has_room = |tier: &&mut BTreeMap<_, Interval>| {
            tier.range(..interval.end).next_back().is_none_or(|(_, before)| before.end <= interval.start)
        };
        match tiers.iter_mut().find(has_room) {
            Some(tier) => _ = tier.insert(interval.start, interval),
            None => tiers.push([(interval.start, interval)].into()),
        }
    }
    let name = |number| if number == 1 { name.into() } else { format!("{name} {number}") };
    let tier = |(number, tier): (usize, BTreeMap<_, _>)| Tier {
        name: name(number),
        intervals: tier.into_values().collect(),
    };
    (1..).zip(tiers).map(tier).collect()
}

/// Each mark from its first row to where the row after its last would be, in order of time.
pub(super) fn intervals<'a>(part: &Part<'a>, ticks_a_second: f64) -> io::Result<Vec<Interval<'a>>> {
    spans(&part.timed()?, part, ticks_a_second)
}

fn spans<'a>(marks: &[Timed<'a>], part: &Part, ticks_a_second: f64) -> io::Result<Vec<Interval<'a>>> {
    let step = part.step();
    let nexts = marks.iter().skip(1).map(|next| Some(next.first)).chain([part.length()]);
    let mut intervals = Vec::new();
    for (timed, next) in marks.iter().zip(nexts) {
        // Times are rounded and clocks jitter, so a step alone would leave slivers between marks that touch.
        let touching = next.filter(|next| (0.0..1.5 * step).contains(&(next - timed.last)));
        let [start, end] = [timed.first, touching.unwrap_or(timed.last + step)];
        let (start, end) = (ticks(start, ticks_a_second)?, ticks(end, ticks_a_second)?);
        intervals.push(Interval { start, end, class: &timed.mark.class });
    }
    Ok(intervals)
}

pub(super) fn ticks(seconds: f64, ticks_a_second: f64) -> io::Result<i64> {
    let ticks = Some((seconds * ticks_a_second).round()).filter(|ticks| ticks.abs() < MOST_TICKS);
    ticks
        .map(|ticks| ticks as i64)
        .ok_or_else(|| io::Error::other("this format cannot count so many seconds"))
}
