//! The sizes past which input is refused.

/// The most classes in one model.
pub const MAX_CLASSES: usize = 1024;

/// The longest class name, in bytes.
pub const MAX_CLASS_BYTES: usize = 1024;

/// The most keys in one fleet.
pub const MAX_KEYS: usize = 1_000_000;

/// The most values in a row, or in a window of rows.
pub const MAX_WIDTH: usize = 1 << 24;

/// The largest size of a value. Squared distances between larger ones would overflow.
pub const MAX_VALUE: f64 = 1e16;

/// A model lists at most this many labels, with at most [`LEDGER_BYTES`] of points. Past either, the oldest
/// of the class that has most are folded in for good.
pub const LEDGER_LABELS: usize = 100_000;

/// The most bytes in the points of the listed labels, at 8 a value. A recording's marks are shortened to fit.
pub const LEDGER_BYTES: usize = 64_000_000;

pub(crate) const MAX_TAU: usize = 2000;

/// Whether stored coordinates are ones that the model could have made.
pub(crate) fn are_coordinates<T: Copy + Into<f64>>(values: &[T]) -> bool {
    values.iter().all(|&value| value.into().abs() <= 4.0 * MAX_VALUE)
}

/// The same for raw rows, in which NaN is a missing value.
pub(crate) fn are_readings(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_nan() || value.abs() <= 4.0 * MAX_VALUE)
}

/// Whether a stored count leaves room to go on counting.
pub(crate) fn is_count(count: u64) -> bool {
    count < 1 << 62
}
