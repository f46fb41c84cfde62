//! Marks, in frames.

use std::ops::Range;

use crate::frames::TimeScales;
use crate::labels::Passage;

/// The frames that a mark covers, numbered within a passage. It may run past either end.
#[derive(Clone, Debug)]
pub(crate) struct Bout {
    start: isize,
    pub(crate) len: usize,
    pub(crate) class: usize,
    /// See [`TimeScales::suspicion`].
    pub(crate) suspicion: f32,
    /// The passage's frames.
    frames: usize,
}

impl Bout {
    /// One for each mark. Each has a frame at least, and an instant describes those that lead up to it.
    pub(crate) fn all(passage: &Passage<'_>, scales: TimeScales) -> Vec<Self> {
        let (frames, hop) = (passage.rows.len.div_ceil(scales.hop), scales.hop as isize);
        let frame = |row: usize| (row as isize - passage.first as isize + hop / 2).div_euclid(hop);
        let led_up = if scales.has_only_instants { scales.pooled() as isize } else { 0 };
        let bout = |mark: &crate::labels::Mark| {
            let start = frame(mark.rows.start).min(frames as isize - 1);
            let len = (frame(mark.rows.end) - start).max(1) + led_up;
            Self {
                start: start - led_up,
                len: len as usize,
                class: mark.class,
                suspicion: scales.suspicion(mark.rows.len()),
                frames,
            }
        };
        passage.marks.iter().map(bout).collect()
    }

    /// The passage's frames from so many after its start to so many.
    fn within(&self, span: Range<isize>) -> Range<usize> {
        let clip = |offset: isize| (self.start + offset).clamp(0, self.frames as isize) as usize;
        clip(span.start)..clip(span.end)
    }

    pub(crate) fn inside(&self) -> Range<usize> {
        self.within(0..self.len as isize)
    }

    /// How many of its frames come before this one.
    pub(crate) fn offset_of(&self, frame: usize) -> usize {
        (frame as isize - self.start) as usize
    }

    /// Its first so many frames, and its last.
    pub(crate) fn edges(&self, frames: usize) -> [Range<usize>; 2] {
        let (len, frames) = (self.len as isize, frames as isize);
        [self.within(0..frames), self.within(len - frames..len)]
    }

    /// So many frames before it, and after.
    pub(crate) fn flanks(&self, frames: usize) -> [Range<usize>; 2] {
        let (len, frames) = (self.len as isize, frames as isize);
        [self.within(-frames..0), self.within(len..len + frames)]
    }
}
