//! The times of a recording's rows in few points, so that the page can turn either into the other by itself.

use super::contents::Contents;

const MOST_KNOTS: usize = 20_000;
/// How far a line between two knots may stray from the rows' times, in usual steps. Under a half, each time gives its own row.
const LEEWAY: f64 = 0.4;

impl Contents {
    /// Some rows with their seconds, between which time runs evenly. There are none without times or a rate.
    pub(super) fn timeline(&self) -> Vec<(u64, f64)> {
        let timed =
            |row| self.seconds(row).filter(|seconds| seconds.is_finite()).map(|seconds| (row, seconds));
        if self.sound_rate.is_some() || self.seconds(0).is_none() {
            return [0, self.rows - 1].into_iter().filter_map(timed).collect();
        }
        let step = self.origin.rate.map_or(1e-3, f64::recip);
        let mut leeways = std::iter::successors(Some(LEEWAY * step), |leeway| Some(4.0 * leeway)).take(32);
        leeways.find_map(|leeway| knots((0..self.rows).filter_map(timed), leeway)).unwrap_or_default()
    }
}

/// A line is drawn on for as long as it passes within `leeway` of every point. It gives up past [`MOST_KNOTS`].
fn knots(mut points: impl Iterator<Item = (u64, f64)>, leeway: f64) -> Option<Vec<(u64, f64)>> {
    let mut last = points.next()?;
    let (mut knots, mut slopes) = (vec![last], f64::MIN..f64::MAX);
    for point @ (row, seconds) in points {
        let slope = |(from, start): (u64, f64), end: f64| (end - start) / (row - from) as f64;
        if !slopes.contains(&slope(knots[knots.len() - 1], seconds)) {
            knots.push(last);
            slopes = f64::MIN..f64::MAX;
        }
        let [low, high] = [-leeway, leeway].map(|off| slope(knots[knots.len() - 1], seconds + off));
        (slopes, last) = (slopes.start.max(low)..slopes.end.min(high), point);
        if knots.len() > MOST_KNOTS {
            return None;
        }
    }
    knots.push(last);
    knots.dedup();
    Some(knots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_needs_no_knot_and_a_gap_two() {
        let time = |row: u64| row as f64 + 0.1 * (row % 3) as f64 + if row < 500 { 0.0 } else { 60.0 };
        let found = knots((0..1000).map(|row| (row, time(row))), LEEWAY).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|knot| knot.0)), [0, 499, 500, 999]);
    }
}
