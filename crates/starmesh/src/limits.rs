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

/// A model lists at most this many labels of single rows, and as many ranges. The oldest are folded in
/// for good past that, or once their points take 4 MB (single rows) or 16 MB (ranges).
pub const LEDGER_LABELS: usize = 1024;
pub(crate) const LEDGER_ROW_BYTES: usize = 4_000_000;
pub(crate) const LEDGER_RANGE_BYTES: usize = 16_000_000;

pub(crate) const MAX_TAU: usize = 2000;
