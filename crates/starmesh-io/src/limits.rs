//! The limits that `docs/input.md` states. Input past one is refused before memory is taken for it.

/// Bytes in a line, or in a row that spans lines.
pub(crate) const LINE_BYTES: usize = 32 << 20;
/// Named columns in a table.
pub(crate) const COLUMNS: usize = 100_000;
/// Features in a row, with vectors and images unrolled.
pub(crate) const FEATURES: usize = 1 << 23;
/// The size of a feature. Squared distances between such values stay finite in `f32`.
pub(crate) const MAGNITUDE: f64 = 1e16;
/// Lines above the first data row.
pub(crate) const PREAMBLE_LINES: usize = 500;
/// Bytes of a table that must be held whole, to be reversed or turned wide.
pub(crate) const HELD_BYTES: usize = 1 << 30;
/// Columns up to which JSON rows that gain keys have them passed through.
pub(crate) const GAINED_KEYS: usize = 256;
/// Samples in one frame of a WFDB signal file, or in the frames that a skew spans.
pub(crate) const FRAME_SAMPLES: usize = 1 << 16;
/// Series of a long table.
pub(crate) const SERIES: usize = 1000;
/// Values of a column of text that is a feature.
pub(crate) const CATEGORIES: usize = 256;
/// Bytes in a key or a class name.
pub(crate) const NAME_BYTES: usize = 1024;
/// Bytes that one decoded image may take.
pub(crate) const IMAGE_BYTES: u64 = 384 << 20;
/// Bytes in a WFDB header or the header of a NumPy file.
pub(crate) const HEADER_BYTES: usize = 1 << 20;
/// Annotations of a WFDB record, which are held in memory because a file need not have them in order.
pub(crate) const ANNOTATIONS: usize = 10_000_000;
/// How many times its own size a workbook, an HDF5 file or a MAT-file may unpack to.
#[cfg(any(feature = "hdf5", feature = "xlsx"))]
pub(crate) const UNPACKED_RATIO: u64 = 100;
/// The bytes that even the smallest may unpack to, and that not even the largest may pass.
#[cfg(any(feature = "hdf5", feature = "xlsx"))]
pub(crate) const UNPACKED_BYTES: std::ops::RangeInclusive<u64> = 64 << 20..=4 << 30;
/// Groups of HDF5, or structs and cells of MATLAB, inside one another.
#[cfg(feature = "hdf5")]
pub(crate) const NESTING: usize = 32;
/// Tracks of marks that are labelled in one run.
pub(crate) const TRACKS: usize = 256;
