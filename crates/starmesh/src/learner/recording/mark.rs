//! A label of a recording, as the rows that it covers.
//!
//! Its lesson's points are raw rows, numbered. Those that only lead up to the mark, and warm its features,
//! carry the number of its first row. A long mark keeps evenly spaced pieces, so its numbers have gaps.

use serde::{Deserialize, Serialize};

use crate::ledger::Lesson;
use crate::rows::Rows;
use crate::snapshot::{are_readings, is_count};

/// The most values that a mark keeps of its own rows, and of those that lead up to it.
const VALUES: usize = 60_000;
const LEAD_VALUES: usize = 8192;
/// The most pieces of a long mark.
const PIECES: usize = 8;
/// A model keeps a mark of every class, so past this many classes a mark teaches only by its first piece.
pub(crate) const CLASSES_OF_WHOLE_MARKS: usize = 32;

/// The rows of one piece of a long mark.
pub(crate) fn piece_rows(columns: usize) -> usize {
    (VALUES / columns / PIECES).max(64)
}

/// How many rows before a mark are kept with it.
pub(crate) fn lead_rows(columns: usize) -> usize {
    (LEAD_VALUES / columns).clamp(16, 384)
}

/// The most rows in the lesson of a mark of this class.
pub(crate) fn most_rows(columns: usize, class: usize) -> usize {
    let pieces = if class < CLASSES_OF_WHOLE_MARKS { PIECES } else { 1 };
    pieces * piece_rows(columns) + lead_rows(columns)
}

/// Consecutive rows of a mark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) rows: Rows<'a>,
    /// How many of them come before the mark.
    pub(crate) lead: usize,
}

impl<'a> Piece<'a> {
    pub(crate) fn inside(self) -> Rows<'a> {
        self.rows.slice(self.lead..self.rows.len)
    }
}

pub(crate) fn pieces(mark: &Lesson) -> impl Iterator<Item = Piece<'_>> {
    let mut end = 0;
    mark.rows.chunk_by(|a, b| b.wrapping_sub(*a) <= 1).map(move |numbers| {
        end += numbers.len();
        let lead = numbers.iter().take_while(|&&number| number == numbers[0]).count() - 1;
        Piece { rows: mark.points().slice(end - numbers.len()..end), lead }
    })
}

/// How many rows a mark spans.
pub(crate) fn length(mark: &Lesson) -> usize {
    mark.rows
        .first()
        .zip(mark.rows.last())
        .map_or(0, |(first, last)| last.saturating_sub(*first) as usize + 1)
}

/// Gathers a mark's rows as they come, in bounded memory.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    first: u64,
    seen: u64,
    /// Every `stride`th piece is kept, and the stride doubles as they fill up.
    stride: u64,
    lead: Vec<f64>,
    kept: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredExcerpt {
    first: u64,
    seen: u64,
    stride: u64,
    lead: Vec<f64>,
    kept: Vec<f64>,
}

impl Excerpt {
    /// `before` has rows that end just before the row `first`.
    pub(crate) fn new(first: u64, before: Rows<'_>) -> Self {
        let lead = before.slice(before.len.saturating_sub(lead_rows(before.width))..before.len).to_vec();
        Self { first, seen: 0, stride: 1, lead, kept: Vec::new() }
    }

    pub(crate) fn extend(&mut self, mut rows: Rows<'_>) {
        let piece = piece_rows(rows.width);
        while rows.len > 0 {
            let taken = rows.len.min(piece - (self.seen % piece as u64) as usize);
            if self.seen / piece as u64 >= PIECES as u64 * self.stride {
                self.kept = self.kept.chunks(piece * rows.width).step_by(2).flatten().copied().collect();
                self.stride *= 2;
            }
            if (self.seen / piece as u64).is_multiple_of(self.stride) {
                rows.slice(0..taken).append_to(&mut self.kept);
            }
            self.seen += taken as u64;
            rows = rows.slice(taken..rows.len);
        }
    }

    pub(crate) fn seen(&self) -> u64 {
        self.seen
    }

    pub(crate) fn lesson(&self, class: usize, columns: usize) -> Lesson {
        let piece = piece_rows(columns) as u64;
        let number = |kept: u64| self.first + kept / piece * piece * self.stride + kept % piece;
        let lead = std::iter::repeat_n(self.first, self.lead.len() / columns);
        let most = most_rows(columns, class);
        let rows = lead.chain((0..(self.kept.len() / columns) as u64).map(number)).take(most).collect();
        Lesson {
            class,
            rows,
            values: self.lead.iter().chain(&self.kept).take(most * columns).copied().collect(),
        }
    }

    pub(crate) fn save(&self) -> StoredExcerpt {
        let Self { first, seen, stride, lead, kept } = self.clone();
        StoredExcerpt { first, seen, stride, lead, kept }
    }

    /// `None` unless it could have been gathered from rows of this width.
    pub(crate) fn restored(stored: StoredExcerpt, columns: usize) -> Option<Self> {
        let (piece, StoredExcerpt { first, seen, stride, lead, kept }) = (piece_rows(columns), stored);
        let is_sound = is_count(first.saturating_add(seen))
            && (1..=(seen / piece as u64).max(1)).contains(&stride)
            && (1..=PIECES * piece).contains(&(kept.len() / columns))
            && lead.len() <= lead_rows(columns) * columns
            && [&lead, &kept]
                .iter()
                .all(|values| values.len().is_multiple_of(columns) && are_readings(values));
        is_sound.then_some(Self { first, seen, stride, lead, kept })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_mark_keeps_true_pieces_from_end_to_end_in_any_batches() {
        let values: Vec<f64> = (0..200_000).flat_map(|row| [f64::from(row); 4]).collect();
        let rows = Rows::whole(&values, 4);
        for batch in [7, 200_000] {
            let mut excerpt = Excerpt::new(1000, rows.slice(0..1000));
            (1000..rows.len)
                .step_by(batch)
                .for_each(|at| excerpt.extend(rows.slice(at..rows.len.min(at + batch))));
            let mark = excerpt.lesson(0, 4);
            assert!(mark.rows.len() <= most_rows(4, 0) && length(&mark) > 150_000);
            assert_eq!(length(&excerpt.lesson(CLASSES_OF_WHOLE_MARKS, 4)), piece_rows(4));
            assert_eq!(pieces(&mark).map(|piece| piece.lead).collect::<Vec<_>>(), [384, 0, 0, 0, 0, 0, 0]);
            assert!(
                mark.rows.iter().zip(mark.values.chunks(4)).skip(384).all(|(&row, x)| x[0] == row as f64)
            );
        }
    }
}
