//! The times of a stream's rows in few points, between which they run evenly. The page turns typed times into rows by them.

/// Rows whose times are too uneven for this many points can be chosen only by number.
const MOST_KNOTS: usize = 20_000;
/// How far time may stray from an even run, in usual steps. A line between two points strays up to twice as far.
const LEEWAY: f64 = 0.24;

/// A row and its seconds.
pub(super) type Knot = (u64, f64);

/// The knots, and the usual step from one row to the next.
pub(super) fn of(times: &[Knot]) -> Option<(Vec<Knot>, f64)> {
    let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1].1 - pair[0].1).collect();
    let middle = steps.len().checked_sub(1)? / 2;
    let step = *steps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let (mut knots, mut anchor) = (vec![times[0]], times[0]);
    for pair in times.windows(2) {
        let (row, seconds) = pair[1];
        if (seconds - anchor.1 - step * (row - anchor.0) as f64).abs() > LEEWAY * step {
            knots.extend(pair);
            anchor = pair[1];
        }
    }
    knots.extend(times.last());
    knots.dedup();
    (step > 0.0 && knots.len() <= MOST_KNOTS).then_some((knots, step))
}
