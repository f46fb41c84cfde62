//! The times of rows in few points, so that the page can turn either into the other by itself.

const MOST_KNOTS: usize = 20_000;
/// How far a line between two knots may stray from the rows' times, in usual steps. Under a half, each time gives its own row.
pub(crate) const LEEWAY: f64 = 0.4;

/// A row and its seconds.
pub(crate) type Knot = (u64, f64);

/// The knots and the usual step from one row to the next, unless the times are too uneven.
pub(crate) fn with_step(times: &[Knot]) -> Option<(Vec<Knot>, f64)> {
    let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1].1 - pair[0].1).collect();
    let middle = steps.len().checked_sub(1)? / 2;
    let step = Some(*steps.select_nth_unstable_by(middle, f64::total_cmp).1).filter(|&step| step > 0.0)?;
    Some((knots(times.iter().copied(), LEEWAY * step)?, step))
}

/// A line is drawn on for as long as it passes within `leeway` of every point. It gives up past [`MOST_KNOTS`].
pub(crate) fn knots(mut points: impl Iterator<Item = Knot>, leeway: f64) -> Option<Vec<Knot>> {
    let mut last = points.next()?;
    let (mut knots, mut slopes) = (vec![last], f64::MIN..f64::MAX);
    for point @ (row, seconds) in points {
        let slope = |(from, start): Knot, end: f64| (end - start) / (row - from) as f64;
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
