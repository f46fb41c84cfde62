//! Which rows of a long recording are studied.

use std::ops::Range;

use crate::frames::TimeScales;
use crate::labels::Passage;

/// The most frames that are studied for the marks in them, and beside those.
const MARKED_FRAMES: usize = 24_000;
const OTHER_FRAMES: usize = 10_000;
/// With more classes than this, fewer frames are studied, since each holds a chance for every class.
const MANY_CLASSES: usize = 32;
/// Frames are chosen so many at a time.
const TILE: usize = 16;

/// The passages, or if they are too long, the parts around their marks and some others.
///
/// The classes take turns, and each takes pieces from all over its marks, so no mark is passed over for its age.
/// They get one of so many `shares` of the room.
pub(crate) fn excerpts<'a>(
    passages: &[Passage<'a>],
    scales: TimeScales,
    classes: usize,
    shares: usize,
) -> Vec<Passage<'a>> {
    let [marked, other] = [MARKED_FRAMES, OTHER_FRAMES]
        .map(|frames| frames / TILE * MANY_CLASSES / classes.max(MANY_CLASSES) / shares);
    let tile = TILE * scales.hop;
    let mut tiles = Tiles::new(passages.iter().map(|passage| passage.rows.len.div_ceil(tile)));
    if tiles.all.len() <= marked {
        return passages.to_vec();
    }
    let (margin, piece) = (scales.margin().div_ceil(TILE), (4.0 * scales.bout()) as usize / TILE + 1);
    let mut pieces = vec![Vec::new(); classes];
    for (number, passage) in passages.iter().enumerate() {
        for mark in &passage.marks {
            let [start, end] = [mark.rows.start, mark.rows.end.min(passage.span().end)]
                .map(|row| row.saturating_sub(passage.first));
            let (start, end) = (start / tile, end.div_ceil(tile));
            let spans = (start..end)
                .step_by(piece)
                .map(|first| first.saturating_sub(margin)..end.min(first + piece) + margin);
            pieces[mark.class].extend(spans.map(|span| tiles.of(number, span)));
        }
    }
    let mut orders: Vec<_> =
        pieces.iter().map(|own| scattered(own.len()).map(|at| own[at].clone())).collect();
    // Every class has its first piece, whatever that takes.
    while orders.iter_mut().filter_map(Iterator::next).map(|span| tiles.choose(span)).count() > 0
        && tiles.chosen < marked
    {}

    let (chunk, most) =
        ((8 * margin).max(2 * piece).min(other / 8).max(1), (tiles.chosen + other).max(marked * 2 / 3));
    for at in scattered(tiles.all.len().div_ceil(chunk)) {
        if tiles.chosen < most {
            tiles.choose(at * chunk..tiles.all.len().min((at + 1) * chunk));
        }
    }
    let mut parts = Vec::new();
    for (number, passage) in passages.iter().enumerate() {
        let mut start = passage.first;
        for run in tiles.all[tiles.of(number, 0..usize::MAX / 2)].chunk_by(|a, b| a == b) {
            parts.extend(run[0].then(|| passage.part(start..start + run.len() * tile)));
            start += run.len() * tile;
        }
    }
    parts
}

/// Whether each tile of each passage is chosen.
struct Tiles {
    all: Vec<bool>,
    /// Where each passage's start, and the last's end.
    starts: Vec<usize>,
    chosen: usize,
}

impl Tiles {
    fn new(counts: impl Iterator<Item = usize>) -> Self {
        let mut starts = vec![0];
        counts.for_each(|count| starts.push(starts[starts.len() - 1] + count));
        Self { all: vec![false; starts[starts.len() - 1]], starts, chosen: 0 }
    }

    /// The places of those tiles of a span that the passage has.
    fn of(&self, passage: usize, span: Range<usize>) -> Range<usize> {
        let place = |tile: usize| (self.starts[passage] + tile).min(self.starts[passage + 1]);
        place(span.start)..place(span.end)
    }

    fn choose(&mut self, places: Range<usize>) {
        self.all[places]
            .iter_mut()
            .for_each(|tile| self.chosen += usize::from(!std::mem::replace(tile, true)));
    }
}

/// The numbers below `len`, so ordered that any first few are spread evenly.
fn scattered(len: usize) -> impl Iterator<Item = usize> {
    let size = len.next_power_of_two().max(2);
    (0..size).map(move |at| at.reverse_bits() >> (usize::BITS - size.ilog2())).filter(move |&at| at < len)
}
