//! The stretches of a labelled recording that are most worth a mark.

use std::ops::Range;

use super::{margin, worth};
use crate::{Basis, Propagated};

/// A stretch that is worth a mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// None of them is marked.
    pub rows: Range<usize>,
    /// More is better. It can be compared between the files of one study.
    pub worth: f64,
}

/// Unmarked rows with one answer.
struct Bout {
    rows: Range<usize>,
    class: Option<usize>,
    /// The sum over its rows.
    margin: f64,
}

/// Up to `most` proposals, the best first. `mark_rows` is the length of the median mark, which none exceeds.
pub fn propose(found: &Propagated, mark_rows: usize, most: usize) -> Vec<Proposal> {
    let (mut bouts, mark_rows) = (Vec::<Bout>::new(), mark_rows.max(1));
    for (rows, answer) in found.stretches() {
        if answer.basis() == Basis::Given || answer.scores().is_empty() {
            continue;
        }
        let (class, margin) = (answer.class_index(), margin(answer.scores()) * rows.len() as f64);
        match bouts.last_mut().filter(|last| (last.rows.end, last.class) == (rows.start, class)) {
            Some(last) => (last.rows.end, last.margin) = (rows.end, last.margin + margin),
            None => bouts.push(Bout { rows, class, margin }),
        }
    }
    let propose = |Bout { rows, margin, .. }: Bout| {
        let len = rows.len().min(mark_rows);
        let start = rows.start + (rows.len() - len) / 2;
        let worth = worth((margin / rows.len() as f64) as f32, len as f32 / mark_rows as f32);
        Proposal { rows: start..start + len, worth: worth.into() }
    };
    let mut proposals: Vec<_> = bouts.into_iter().map(propose).collect();
    proposals.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    proposals.truncate(most);
    proposals
}
