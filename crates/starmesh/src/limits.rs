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
