//! The marks that were likely given the wrong class.

use std::ops::Range;

use crate::matrix::largest;
use crate::study::{HeldOut, Recording};
use crate::{Propagator, Result};

/// The marks are held out in up to so many groups.
const FOLDS: usize = 6;
/// A mark is flagged if another class's support leads its own by this much.
const LEAD: f32 = 1.5;

/// A mark that the others contradict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slip {
    /// The place of its recording among those given.
    pub recording: usize,
    /// The mark's.
    pub rows: Range<usize>,
    /// The class that it looks like.
    pub likelier: String,
}

/// The likely slips among the marks of a lone recording, or of a study's. The `propagator` has the options, the
/// background, and the names of the columns.
pub fn slips(propagator: &Propagator, recordings: &[Recording<'_>]) -> Result<Vec<Slip>> {
    let Some(held_out) = HeldOut::new(propagator, recordings)? else { return Ok(Vec::new()) };
    let marks = held_out.marks();
    let mut order: Vec<_> = (0..marks.len()).collect();
    order.sort_by_key(|&mark| marks[mark].class);
    // Marks are dealt class by class, so that no fold has all those of one. A class's only mark is never held out.
    let classes = order.chunk_by(|&a, &b| marks[a].class == marks[b].class);
    let tested: Vec<_> = classes.filter(|own| own.len() > 1).flatten().copied().collect();
    let (mut examine, mut slips) = (held_out.examiner(), Vec::new());
    for fold in 0..FOLDS.min(tested.len()) {
        let mut is_hidden = vec![false; marks.len()];
        tested.iter().skip(fold).step_by(FOLDS).for_each(|&mark| is_hidden[mark] = true);
        for (mark, support) in examine(&is_hidden)? {
            let (mark, likelier) = (&marks[mark], largest(&support));
            if support[likelier] - support[mark.class] > LEAD {
                let (rows, likelier) = (mark.rows.clone(), held_out.classes()[likelier].clone());
                slips.push(Slip { recording: mark.recording, rows, likelier });
            }
        }
    }
    slips.sort_by_key(|slip| (slip.recording, slip.rows.start));
    Ok(slips)
}
