//! The time scales at which a recording is watched, and the marked rows that show what is normal.

use std::ops::Range;

use crate::frames::{median, unmarked_length};
use crate::labels::{Census, Mark, Passage};
use crate::matrix::evenly;
use crate::rows::Rows;

/// A mark with fewer rows says nothing of how long a state lasts, and describes the rows that lead up to it.
const SHORTEST_RANGE: usize = 16;
/// A usual mark is this many ticks long, and this many times a filter's reach.
const TICKS_A_MARK: usize = 64;
const REACHES_A_MARK: usize = 20;
const LONGEST_MARK: usize = 8192;
/// The ticks before a short mark that it describes, and those that the filters need beside their reach.
const TICKS_A_ROW: usize = 6;
const WARM_TICKS: usize = 3;
/// The most marked ticks, of all classes together.
const MARKED_TICKS: usize = 4096;
/// The most unlabelled ticks that are studied, in parts of this many.
const STUDIED_TICKS: usize = 12_288;
const PART_TICKS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ticks {
    /// Rows a tick.
    pub(super) hop: usize,
    /// The longest pattern that a filter follows, in rows.
    pub(super) reach: usize,
}

/// Consecutive rows of a mark.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'a> {
    pub(super) class: usize,
    pub(super) rows: Rows<'a>,
    /// How many of them only warm the filters.
    pub(super) lead: usize,
}

impl<'a> Piece<'a> {
    pub(super) fn inside(self) -> Rows<'a> {
        self.rows.slice(self.lead..self.rows.len)
    }
}

impl Ticks {
    pub(super) fn new(census: &Census, passages: &[Passage<'_>]) -> Self {
        let lengths = census.lengths.iter().flatten().copied().filter(|&length| length >= SHORTEST_RANGE);
        let guess = || unmarked_length(census);
        let longest = passages.iter().map(|passage| 4 * passage.rows.len).max().unwrap_or(0);
        let length =
            median(lengths.collect()).map_or_else(guess, |length| length.min(longest)).min(LONGEST_MARK);
        Self {
            hop: ((length + TICKS_A_MARK / 2) / TICKS_A_MARK).max(1),
            reach: (length / REACHES_A_MARK).max(8),
        }
    }

    /// The pieces of the marks that are used, by class. Where a class has too many, they are spread evenly.
    pub(super) fn pieces<'a>(self, passages: &[Passage<'a>], census: &Census) -> Vec<Piece<'a>> {
        let (classes, unmarked) =
            (census.classes(), census.background.filter(|&class| census.lengths[class].is_empty()));
        let mut by_class = vec![Vec::new(); classes];
        for passage in passages {
            let borders = unmarked
                .into_iter()
                .flat_map(|class| self.borders(passage).map(move |rows| Mark { rows, class }));
            for Mark { rows, class } in passage.marks.iter().cloned().chain(borders) {
                let (rows, inside) = (passage.rows_of(&(0..rows.end)), passage.rows_of(&rows));
                by_class[class].extend(self.cut(Piece { class, rows, lead: rows.len - inside.len }));
            }
        }
        let budget = MARKED_TICKS * self.hop / classes;
        let choose = |pieces: Vec<Piece<'a>>| {
            let rows: usize = pieces.iter().map(|piece| piece.inside().len).sum();
            evenly(pieces.len(), (pieces.len() * budget / rows.max(1)).max(1)).map(move |at| pieces[at])
        };
        by_class.into_iter().flat_map(choose).collect()
    }

    /// The unmarked rows on either side of each mark, which stand for a background that has no marks.
    fn borders(self, passage: &Passage<'_>) -> impl Iterator<Item = Range<usize>> {
        let (whole, marks) = (passage.span(), &passage.marks);
        let (length, ringing) = (2 * TICKS_A_MARK * self.hop, self.reach + 2 * WARM_TICKS * self.hop);
        let sides = (0..marks.len()).flat_map(move |at| {
            let free_from = at.checked_sub(1).map_or(whole.start, |before| marks[before].rows.end + ringing);
            let free_to = marks.get(at + 1).map_or(whole.end, |next| next.rows.start);
            let [before, after] =
                [marks[at].rows.start.saturating_sub(self.hop), marks[at].rows.end + ringing];
            [before.saturating_sub(length).max(free_from)..before, after..free_to.min(after + length)]
        });
        sides.filter(|side| side.len() >= SHORTEST_RANGE)
    }

    /// Cuts a piece into parts of at most two usual marks, each with the lead that it needs and no more.
    fn cut(self, piece: Piece<'_>) -> impl Iterator<Item = Piece<'_>> {
        let (len, inside, window) = (piece.rows.len, piece.inside().len, WARM_TICKS * self.hop);
        let described =
            if inside < SHORTEST_RANGE { inside.max(TICKS_A_ROW * self.hop).min(len) } else { inside };
        let parts = described.div_ceil(2 * TICKS_A_MARK * self.hop);
        (0..parts).map(move |part| {
            let [start, end] = [part, part + 1].map(|part| len - described + part * described / parts);
            // The filters should be warm, and have left the state before.
            let is_opening = part == 0 && inside >= SHORTEST_RANGE;
            let wanted = (start + if is_opening { window / 2 } else { 0 }).max((window + self.reach) * 3 / 4);
            let start = wanted.min((start + end) / 2);
            let from = start.saturating_sub(window + self.reach + self.hop);
            // The last tick ends with the last row.
            let from = from + (end - from - 1) % self.hop;
            Piece { rows: piece.rows.slice(from..end), lead: start.saturating_sub(from), ..piece }
        })
    }

    /// The passages' rows, or if they are too long, parts spread evenly through them.
    pub(super) fn studied<'a>(self, passages: &[Passage<'a>]) -> Vec<Rows<'a>> {
        let rows: usize = passages.iter().map(|passage| passage.rows.len).sum();
        if rows <= STUDIED_TICKS * self.hop {
            return passages.iter().map(|passage| passage.rows).collect();
        }
        let part = PART_TICKS * self.hop;
        let cut =
            |run: Rows<'a>| (0..run.len).step_by(part).map(move |at| run.slice(at..run.len.min(at + part)));
        let parts: Vec<_> = passages.iter().flat_map(|passage| cut(passage.rows)).collect();
        evenly(parts.len(), (parts.len() * STUDIED_TICKS * self.hop).div_ceil(rows))
            .map(|at| parts[at])
            .collect()
    }
}
