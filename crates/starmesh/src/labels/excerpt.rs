//! A label of a recording, as the rows that it covers.
//!
//! Its example's points are raw rows, numbered. Those that only lead up to the mark, and warm its features,
//! carry the number of its first row. A long mark keeps evenly spaced pieces, so its numbers have gaps.

use serde::{Deserialize, Serialize};

use crate::labels::Example;
use crate::limits::{are_readings, is_count};
use crate::rows::Rows;

/// The most values that a mark keeps of its own rows, and of those that lead up to it.
const VALUES: usize = 60_000;
const LEAD_VALUES: usize = 8192;
/// No mark is shortened further. A range in a table has no more points than this, and so is left alone.
pub(crate) const FEWEST_ROWS: usize = 16;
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
    (LEAD_VALUES / columns).clamp(16, 2048)
}

/// The most rows in the example of a mark of this class.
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
    /// The number of the first that does not.
    pub(crate) first: u64,
}

impl<'a> Piece<'a> {
    pub(crate) fn inside(self) -> Rows<'a> {
        self.rows.slice(self.lead..self.rows.len)
    }
}

pub(crate) fn pieces(mark: &Example) -> impl Iterator<Item = Piece<'_>> {
    let mut end = 0;
    mark.rows.chunk_by(|a, b| b.wrapping_sub(*a) <= 1).map(move |numbers| {
        end += numbers.len();
        let lead = numbers.iter().take_while(|&&number| number == numbers[0]).count() - 1;
        Piece { rows: mark.points().slice(end - numbers.len()..end), lead, first: numbers[0] }
    })
}

/// Whether a stored example could be a mark of rows of this width.
pub(crate) fn is_mark(Example { rows, values, .. }: &Example, columns: usize) -> bool {
    (1..=most_rows(columns, 0)).contains(&rows.len())
        && rows.is_sorted()
        && rows.iter().all(|&row| is_count(row))
        && values.len() == rows.len() * columns
        && are_readings(values)
}

/// Shortens the longest marks until all fit a budget of bytes, or none can spare a row. Gives their bytes.
pub(crate) fn shorten<'a>(marks: impl Iterator<Item = &'a mut Example>, budget: usize) -> usize {
    let mut marks: Vec<_> = marks.collect();
    let mut bytes = marks.iter().map(|mark| mark.bytes()).sum();
    let mut rows = marks.iter().map(|mark| mark.rows.len()).max().unwrap_or(0);
    while bytes > budget && rows > FEWEST_ROWS {
        rows = (rows * 3 / 4).max(FEWEST_ROWS);
        for mark in marks.iter_mut().filter(|mark| mark.rows.len() > rows) {
            let short = shortened(mark, rows);
            bytes -= mark.bytes() - short.bytes();
            **mark = short;
        }
    }
    bytes
}

/// The mark in about so many rows: a little of its lead, its start, and its last row, which keeps its length.
fn shortened(mark: &Example, rows: usize) -> Example {
    let (lead, last) = (pieces(mark).next().map_or(0, |piece| piece.lead), mark.rows.len() - 1);
    let start = lead.saturating_sub(rows / 4);
    let kept = (start..last.min(start + rows - 1)).chain([last]);
    Example::of_points(mark.class, kept.map(|at| (mark.rows[at], mark.points().row(at).to_vec())))
}

/// Whether two examples are of one mark, though either may have been [`shortened`].
pub(crate) fn are_one(a: &Example, b: &Example) -> bool {
    let ends = |mark: &Example| {
        let places = pieces(mark).next().map(|piece| [piece.lead, mark.rows.len() - 1]);
        let end = |at: usize| {
            (mark.rows[at], Vec::from_iter(mark.points().row(at).to_vec().into_iter().map(f64::to_bits)))
        };
        places.map(|places| places.map(end))
    };
    a.class == b.class && a.rows.last() == b.rows.last() && ends(a) == ends(b)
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

    pub(crate) fn example(&self, class: usize, columns: usize) -> Example {
        let piece = piece_rows(columns) as u64;
        let number = |kept: u64| self.first + kept / piece * piece * self.stride + kept % piece;
        let lead = std::iter::repeat_n(self.first, self.lead.len() / columns);
        let most = most_rows(columns, class) - lead_rows(columns) + lead.len();
        let rows = lead.chain((0..(self.kept.len() / columns) as u64).map(number)).take(most).collect();
        Example {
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
            let mark = excerpt.example(0, 4);
            assert!(mark.rows.len() <= most_rows(4, 0) && mark.extent() > 150_000);
            assert_eq!(excerpt.example(CLASSES_OF_WHOLE_MARKS, 4).extent(), piece_rows(4));
            assert_eq!(pieces(&mark).map(|piece| piece.lead).collect::<Vec<_>>(), [1000, 0, 0, 0, 0, 0, 0]);
            assert!(
                mark.rows.iter().zip(mark.values.chunks(4)).skip(1000).all(|(&row, x)| x[0] == row as f64)
            );
        }
    }
}
