//! Columns of numbers that may be classes. As features they would give the answers away.

const MOST_CODES: usize = 24;
/// A measurement that is coarsely rounded changes more often than this.
const SHORTEST_MEAN_RUN: usize = 20;

/// Whether the values are a few whole numbers, each of which stays for long.
pub(super) fn looks_like_classes(values: impl ExactSizeIterator<Item = f64>) -> bool {
    let (rows, mut codes, mut runs, mut previous) = (values.len(), Vec::new(), 0, f64::NAN);
    for value in values.filter(|value| !value.is_nan()) {
        if value != std::mem::replace(&mut previous, value) {
            runs += 1;
            if !codes.contains(&value) {
                codes.push(value);
            }
            if value.fract() != 0.0 || codes.len() > MOST_CODES || runs * SHORTEST_MEAN_RUN > rows {
                return false;
            }
        }
    }
    codes.len() > 1
}
