//! Where one passage lies among an engine's frames.

use std::ops::Range;

use crate::decode::Bout;

/// One passage's frames.
#[derive(Debug)]
pub(super) struct Run {
    pub(super) series: usize,
    /// The number of the first within its series.
    pub(super) first: usize,
    /// Their places among all the frames.
    pub(super) frames: Range<usize>,
    pub(super) bouts: Vec<Bout>,
}
