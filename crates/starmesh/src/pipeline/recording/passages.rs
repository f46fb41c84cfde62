//! A live recording's marks and studied rows, as the passages that an engine learns from.

use super::marks::Kept;
use crate::labels::excerpt::{self, Piece};
use crate::labels::{Census, Mark, Passage};
use crate::pipeline::buffer::RowBuffer;
use crate::rows::Rows;

/// Marks that follow one another, with their rows joined again.
struct Stitched {
    first: usize,
    values: Vec<f64>,
    marks: Vec<Mark>,
}

/// The rows of the marks that lie outside the study.
pub(super) struct Excerpts {
    columns: usize,
    all: Vec<Stitched>,
}

/// Row numbers are moved up by this, to leave room for what leads up to the first.
const ROOM: usize = 1 << 16;

impl Excerpts {
    pub(super) fn new(marks: &[Kept], study: &RowBuffer, columns: usize) -> Self {
        let mut excerpts = Self { columns, all: Vec::new() };
        for kept in marks
            .iter()
            .filter(|kept| kept.clocks().is_none_or(|own| own.start < study.first || study.end < own.end))
        {
            let mark = kept.numbered(ROOM);
            // The last row of a shortened mark is there only for its number.
            let pieces = excerpt::pieces(&kept.example)
                .filter(|piece| piece.rows.len > 1 || piece.first == kept.example.rows[0]);
            pieces.for_each(|piece| excerpts.add(piece, &mark));
        }
        excerpts
    }

    fn add(&mut self, piece: Piece<'_>, mark: &Mark) {
        let (first, columns) = (piece.first as usize + ROOM, self.columns);
        let last_led = piece.rows.slice(piece.lead.saturating_sub(1)..piece.lead).to_vec();
        // Marks of other streams may have any numbers, so the rows must agree too.
        let goes_on = |stitched: &&mut Stitched| {
            let own = stitched.values[stitched.values.len() - columns..].iter().map(|value| value.to_bits());
            stitched.first + stitched.values.len() / columns == first
                && own.eq(last_led.iter().map(|value| value.to_bits()))
        };
        if let Some(stitched) = self.all.last_mut().filter(goes_on) {
            piece.inside().append_to(&mut stitched.values);
            stitched.marks.push(mark.clone());
        } else {
            let first = first.saturating_sub(piece.lead);
            self.all.push(Stitched { first, values: piece.rows.to_vec(), marks: vec![mark.clone()] });
        }
    }

    /// Its own passages, and then the study's, with the marks that lie in those.
    pub(super) fn passages<'a>(&'a self, marks: &[Kept], study: &'a RowBuffer) -> Vec<Passage<'a>> {
        let own = self.all.iter().map(|Stitched { first, values, marks }| Passage {
            series: 0,
            first: *first,
            rows: Rows::whole(values, self.columns),
            marks: marks.clone(),
        });
        let by_clock = |kept: &Kept| {
            kept.clocks().map(|clocks| Mark {
                rows: clocks.start as usize..clocks.end as usize,
                class: kept.example.class,
            })
        };
        let mut marks: Vec<_> = marks.iter().filter_map(by_clock).collect();
        marks.sort_by_cached_key(|mark| mark.rows.start);
        let whole = Passage {
            series: 0,
            first: study.first as usize,
            rows: study.rows(study.first..study.end),
            marks,
        };
        let runs = study.runs(0).filter(|run| !run.is_empty());
        own.chain(runs.map(|run| whole.part(run.start as usize..run.end as usize))).collect()
    }
}

pub(super) fn census(marks: &[Kept], background: Option<usize>) -> Option<Census> {
    let classes = marks.iter().map(|kept| kept.example.class).max()?.max(background.unwrap_or(0)) + 1;
    let mut census = Census::new(classes, background);
    census.add(&Vec::from_iter(marks.iter().map(|kept| kept.numbered(0))));
    Some(census)
}
