//! A labelled recording as its bouts, and what is worked out from those.

mod agreement;
mod budget;
#[cfg(test)]
mod made_up;
mod report;
mod worth_marking;

use std::ops::Range;

pub use agreement::Agreement;
pub use budget::{Budget, TooManyBins};
pub use report::{Likeness, Report};

/// What a recording's lengths are counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// It has times or a rate.
    Seconds,
    /// It has neither.
    Rows,
}

/// A stretch of one recording that has one class.
#[derive(Debug, Clone, PartialEq)]
pub struct Bout {
    /// Its place among the classes that go with the ethogram.
    pub class: usize,
    /// From the recording's start, in its [`Unit`]. It ends where its last row does, and so where the next starts.
    pub span: Range<f64>,
    /// Its rows, counted within the recording.
    pub rows: Range<u64>,
    /// The mean of its rows' confidences.
    pub confidence: f64,
    /// How many of its rows are marked.
    pub marked: u64,
    /// Whether it starts where the last bout ended, with no gap in time and no row without a class between them.
    pub follows: bool,
}

/// The bouts of one recording, in order, the background's included.
#[derive(Debug, Clone, PartialEq)]
pub struct Ethogram {
    /// The recording's name.
    pub key: String,
    /// What `length` and the spans count.
    pub unit: Unit,
    /// Where its last row ends.
    pub length: f64,
    /// They do not overlap.
    pub bouts: Vec<Bout>,
}
