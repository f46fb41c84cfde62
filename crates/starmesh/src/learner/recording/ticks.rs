//! The points that a model is fitted to.

use std::ops::Range;

use super::mark::{self, Piece};
use crate::features::rolling::{Lens, Pace, evenly};
use crate::ledger::Lesson;
use crate::rows::Rows;

/// A mark with fewer rows says nothing of how long a state lasts, and describes the rows that lead up to it.
pub(crate) const SHORTEST_RANGE: usize = 16;
/// A usual mark is this many ticks long, and this many times a feature's reach.
const TICKS_A_MARK: usize = 64;
const REACHES_A_MARK: usize = 20;
/// The range of lengths that a state is taken to have, if no mark tells.
const UNMARKED_LENGTH: [usize; 2] = [64, 512];
const LONGEST_MARK: usize = 8192;
/// The ticks before a short mark that it describes.
const TICKS_A_ROW: usize = 6;
/// The most marked ticks, of all classes together.
const MARKED_TICKS: usize = 4096;

/// The time scales that suit these marks, with points that pool so many ticks.
pub(super) fn pace(marks: &[&Lesson], columns: usize, pooled: usize) -> Pace {
    let median = |mut values: Vec<usize>| {
        values.sort_unstable();
        Some((values.get(values.len().checked_sub(1)? / 2)? + values[values.len() / 2]) / 2)
    };
    let lengths = marks.iter().map(|mark| mark::length(mark)).filter(|&length| length >= SHORTEST_RANGE);
    let length = median(lengths.collect()).unwrap_or_else(|| {
        // Between two labels that differ, a state has ended.
        let changes = marks.windows(2).filter(|pair| pair[0].class != pair[1].class);
        let gaps = changes.map(|pair| pair[0].rows[0].abs_diff(pair[1].rows[0]) as usize);
        median(gaps.collect()).unwrap_or(usize::MAX).clamp(UNMARKED_LENGTH[0], UNMARKED_LENGTH[1])
    });
    let length = length.min(4 * mark::piece_rows(columns)).min(LONGEST_MARK);
    let hop = ((length + TICKS_A_MARK / 2) / TICKS_A_MARK).max(1);
    Pace { hop, pooled, reach: (length / REACHES_A_MARK).max(8) }
}

/// The pieces of the marks that are used, by class. Where a class has too many, they are spread evenly.
pub(super) fn chosen_pieces<'a>(marks: &[&'a Lesson], pace: Pace, classes: usize) -> Vec<(usize, Piece<'a>)> {
    let mut by_class = vec![Vec::new(); classes];
    for mark in marks {
        by_class[mark.class].extend(mark::pieces(mark).flat_map(|piece| cut(piece, pace)));
    }
    let budget = MARKED_TICKS * pace.hop / classes;
    let choose = |(class, pieces): (usize, Vec<Piece<'a>>)| {
        let rows: usize = pieces.iter().map(|piece| piece.rows.len - piece.lead).sum();
        let most = (pieces.len() * budget / rows.max(1)).max(1);
        evenly(pieces.len(), most).map(move |at| (class, pieces[at]))
    };
    by_class.into_iter().enumerate().flat_map(choose).collect()
}

/// Cuts a piece into parts of at most two usual marks, each with the lead that it needs and no more.
fn cut(piece: Piece<'_>, pace: Pace) -> impl Iterator<Item = Piece<'_>> {
    let (len, inside) = (piece.rows.len, piece.rows.len - piece.lead);
    let described =
        if inside < SHORTEST_RANGE { inside.max(TICKS_A_ROW * pace.hop).min(len) } else { inside };
    let parts = described.div_ceil(2 * TICKS_A_MARK * pace.hop);
    (0..parts).map(move |part| {
        let [start, end] = [part, part + 1].map(|part| len - described + part * described / parts);
        // A window should lie half inside its mark, and the features should be warm.
        let is_opening = part == 0 && inside >= SHORTEST_RANGE;
        let wanted = (start + if is_opening { pace.window() / 2 } else { 0 }).max(pace.warm_up() * 3 / 4);
        let start = wanted.min((start + end) / 2);
        let from = start.saturating_sub(pace.warm_up() + pace.hop);
        // The last tick ends with the last row.
        let from = from + (end - from - 1) % pace.hop;
        Piece { rows: piece.rows.slice(from..end), lead: start.saturating_sub(from) }
    })
}

/// The points of runs of rows.
#[derive(Debug)]
pub(super) struct Ticks {
    width: usize,
    points: Vec<f32>,
    /// The ticks of each run, and its class if it is marked. The marked runs come first.
    pub(super) runs: Vec<(Range<usize>, Option<usize>)>,
}

impl Ticks {
    pub(super) fn new(lens: &Lens, marked: &[(usize, Piece<'_>)], unlabelled: &[Rows<'_>]) -> Self {
        let marked = marked.iter().map(|&(class, piece)| (Some(class), piece));
        let cold = lens.pace.window();
        let pieces = marked.chain(unlabelled.iter().map(|&rows| (None, Piece { rows, lead: cold })));
        let most: usize = pieces.clone().map(|(_, piece)| piece.rows.len.div_ceil(lens.pace.hop)).sum();
        let width = lens.width();
        let mut ticks = Self { width, points: Vec::with_capacity(most * width), runs: Vec::new() };
        for (class, Piece { rows, lead }) in pieces {
            let start = ticks.len();
            lens.describe(rows, |end, point| ticks.points.extend(if end > lead { point } else { &[] }));
            ticks.runs.push((start..ticks.len(), class));
        }
        ticks
    }

    pub(super) fn len(&self) -> usize {
        self.points.len() / self.width
    }

    pub(super) fn point(&self, tick: usize) -> &[f32] {
        &self.points[tick * self.width..][..self.width]
    }

    /// Each marked tick, with its class.
    pub(super) fn marked(&self) -> Vec<(usize, usize)> {
        let runs = self.runs.iter().filter_map(|(ticks, class)| Some((ticks.clone(), (*class)?)));
        runs.flat_map(|(ticks, class)| ticks.map(move |tick| (tick, class))).collect()
    }

    pub(super) fn unlabelled(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs.iter().filter(|(_, class)| class.is_none()).map(|(ticks, _)| ticks.clone())
    }
}
