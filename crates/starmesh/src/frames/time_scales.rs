//! The time scales that suit some marks.

use crate::ablation::uses;
use crate::labels::{Census, Passage};
use crate::matrix::quantile;

/// The shortest class lasts this many frames, or in a long recording at least the second number.
const FRAMES_A_BOUT: [usize; 2] = [8, 3];
/// A recording with more frames than this is long.
const MANY_FRAMES: usize = 20_000;
/// A typical bout lasts this many frames at least: more if it is long enough to have a texture, and more still live.
const FRAMES_A_TYPICAL_BOUT: [usize; 3] = [12, 28, 48];
/// Sound has a frame at least this often, and changes no faster than the second, in seconds.
const SOUND_HOP: f64 = 0.012;
const SOUND_GRAIN: f64 = 0.004;
/// Classes that all last this many grains have a texture: statistics that hold steady through a bout.
const TEXTURED: usize = 40;
/// A mark is long if it has this many grains, and more than this share of the marks.
const LONG: usize = 80;
const LONG_QUANTILE: f32 = 0.85;
/// A class whose marks are no longer than this is known only by instants, which say nothing of its length.
const INSTANT: usize = 2;
const CLICK: usize = 8;
const FAR_LONGER: usize = 100;
/// The range of lengths that a state is taken to have, if no mark tells.
const UNMARKED_LENGTH: [usize; 2] = [64, 512];
/// With three marks a class, a context of this share of a typical bout is half trusted.
const TRUSTED: f32 = 0.35;
/// The widest context, in frames.
const WIDEST: usize = 243;

/// Whether an answer may see the rows after its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Causality {
    Live,
    Finished,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeScales {
    pub(crate) causality: Causality,
    /// Rows from one frame to the next.
    pub(crate) hop: usize,
    /// The median of the classes' median marks, in rows.
    pub(crate) typical: usize,
    /// The shortest class's median mark, in rows or in grains of sound.
    pub(crate) grains: usize,
    /// Whether every class is known only by instants.
    pub(crate) has_only_instants: bool,
    marks_a_class: f32,
    /// The rows of a mark that is long, among these marks and as marks go.
    long: usize,
}

impl TimeScales {
    /// The passages are all that is to be studied.
    pub(crate) fn of(
        passages: &[Passage<'_>],
        census: &Census,
        sound: Option<f64>,
        causality: Causality,
    ) -> Self {
        let sizes = passages.iter().map(|passage| passage.rows.len);
        let (rows, longest) = (sizes.clone().sum::<usize>(), sizes.max().unwrap_or(1));
        let (lengths, guess) = (bout_lengths(census), unmarked_length(census));
        let lengths: Vec<_> = lengths.into_iter().map(|rows| rows.min(longest.saturating_mul(4))).collect();
        let (shortest, typical) = (lengths.iter().copied().min(), median(lengths).unwrap_or(guess));
        let (has_only_instants, shortest) = (shortest.is_none(), shortest.unwrap_or(guess));
        let in_rows = |seconds: f64| sound.map(|rate| ((rate * seconds) as usize).max(1));
        let grains = shortest / in_rows(SOUND_GRAIN).unwrap_or(1);
        let frames = (grains / 5).clamp(
            FRAMES_A_TYPICAL_BOUT[0],
            FRAMES_A_TYPICAL_BOUT[1 + usize::from(causality == Causality::Live)],
        );
        let fine =
            (shortest / FRAMES_A_BOUT[0]).min(typical / frames).min(in_rows(SOUND_HOP).unwrap_or(usize::MAX));
        let coarse = rows
            .div_ceil(MANY_FRAMES)
            .min(shortest / FRAMES_A_BOUT[1])
            .min(typical / FRAMES_A_TYPICAL_BOUT[0]);
        let hop = fine.max(coarse).max(1);
        let all = census.lengths.iter().flatten().map(|&rows| rows as f32);
        let long =
            (quantile(all.collect(), LONG_QUANTILE) as usize).max(LONG * in_rows(SOUND_GRAIN).unwrap_or(1));
        Self {
            causality,
            hop,
            typical,
            grains,
            has_only_instants,
            marks_a_class: census.marks_a_class(),
            long,
        }
    }

    /// For finished rows without marks: a frame every `hop` rows, with a texture that is pooled over three.
    pub(crate) fn unmarked(hop: usize) -> Self {
        let (causality, typical) = (Causality::Finished, 34 * hop);
        Self {
            causality,
            hop,
            typical,
            grains: TEXTURED,
            has_only_instants: true,
            marks_a_class: 1.0,
            long: typical,
        }
    }

    /// A typical bout, in frames.
    pub(crate) fn bout(self) -> f32 {
        (self.typical as f32 / self.hop as f32).max(4.0)
    }

    /// How much a mark of so many rows is suspected of being only a part of its bout, from 0 to 1.
    /// People mark short bouts whole, and cut long ones short.
    pub(crate) fn suspicion(self, rows: usize) -> f32 {
        (rows as f32 / self.long as f32).min(1.0).powi(3)
    }

    pub(crate) fn has_texture(self) -> bool {
        self.grains >= TEXTURED
    }

    /// The frames over which a texture is measured. A live answer must be quick.
    pub(crate) fn pooled(self) -> usize {
        let (parts, fewest) = if self.causality == Causality::Live { (24.0, 2) } else { (10.0, 3) };
        ((self.bout() / parts).round() as usize).clamp(fewest, 32)
    }

    /// The longest pattern that a texture follows, in rows.
    pub(crate) fn receptive_field(self) -> usize {
        (self.typical / 20).clamp(8, 512)
    }

    /// How far a context of so many frames is to be trusted, from 0 to 1. A wide one tells a few marks
    /// apart by accident, but with many it shows what surrounds a class.
    pub(crate) fn relevance(self, frames: usize) -> f32 {
        let trusted = TRUSTED * (self.marks_a_class / 3.0).powf(0.7) * self.bout();
        1.0 / (1.0 + (frames as f32 / trusted).powi(2))
    }

    /// The widths of the contexts, in frames: 1, 3, 9 and so on.
    pub(crate) fn context_widths(self) -> Vec<usize> {
        let is_useful = |&frames: &usize| {
            frames <= WIDEST
                && frames as f32 <= 1.5 * self.bout()
                && self.relevance(frames) > 0.1
                && uses("scales")
        };
        std::iter::successors(Some(1), |frames| Some(3 * frames).filter(is_useful)).collect()
    }

    /// The frames on either side that bear on a frame's features.
    pub(crate) fn margin(self) -> usize {
        3 * self.context_widths().last().unwrap_or(&1) + self.pooled() + self.receptive_field() / self.hop
    }

    /// The frame whose answer would start nearest to this row.
    pub(crate) fn frame_at(self, row: usize) -> usize {
        (row + self.hop / 2) / self.hop
    }
}

/// The median mark of each class that is known by more than instants.
fn bout_lengths(census: &Census) -> Vec<usize> {
    let classes = census.lengths.iter().filter_map(|lengths| Some((median(lengths.clone())?, lengths.len())));
    let longest = classes.clone().map(|(rows, _)| rows).max().unwrap_or(0);
    // A mark or two of a few rows are clicks, if the others are too or are far longer.
    let are_clicks = |rows: usize, marks: usize| {
        rows < CLICK
            && marks <= 2
            && census.touching() == 0.0
            && (longest < CLICK || longest > FAR_LONGER * rows)
    };
    classes
        .filter(|&(rows, marks)| rows > INSTANT && !are_clicks(rows, marks))
        .map(|(rows, _)| rows)
        .collect()
}

/// How long a state is taken to last, if no mark tells. Between two instants that differ, one has ended.
fn unmarked_length(census: &Census) -> usize {
    median(census.gaps.clone()).unwrap_or(usize::MAX).clamp(UNMARKED_LENGTH[0], UNMARKED_LENGTH[1])
}

pub(crate) fn median(mut values: Vec<usize>) -> Option<usize> {
    values.sort_unstable();
    Some(values.get(values.len().checked_sub(1)? / 2)?.midpoint(values[values.len() / 2]))
}
