//! The stretches of a labelled recording that are most worth a mark.
//!
//! Doubt alone picks the slivers between bouts, over and over. So a bout's promise is that it is long for its
//! class, that its class has few marks, and that no mark lies near it.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use crate::query::{margin, worth};
use crate::{Basis, Propagated, same_class};

/// A bout promises no more for being over so many times as long as is usual in its class.
const LONG: f32 = 4.0;

/// A stretch that is worth a mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// None of them is marked.
    pub rows: Range<usize>,
    /// More is better. It has no unit, so it can be compared between the files of one study.
    pub worth: f64,
}

/// Up to `most` proposals, the best first. Each is the middle of a bout, and no longer than `mark_rows`, the
/// length of the median mark. Each is chosen as if those before it had been marked.
///
/// In a study, `elsewhere` has the class of each mark in the other files.
///
/// ```
/// use starmesh::{Options, Propagator, review};
///
/// // A motor rests and runs by turns, and one bout of each is marked.
/// let rows: Vec<_> = (0..2000).map(|row| f64::from(row).sin() * f64::from(1 + row / 100 % 2 * 9)).collect();
/// let labels: Vec<_> = (0..2000).map(|row| ["resting", "running"].get(row / 100).copied()).collect();
/// let found = Propagator::new(&Options::new().auto_window())?.propagate(&rows, 1, &labels)?;
///
/// let proposals = review::propose(&found, &[], 100, 3);
/// assert_eq!(proposals.len(), 3);
/// assert!(proposals.iter().all(|proposal| proposal.rows.start >= 200));
/// # Ok::<(), starmesh::Error>(())
/// ```
pub fn propose(found: &Propagated, elsewhere: &[&str], mark_rows: usize, most: usize) -> Vec<Proposal> {
    let (marks, bouts): (Vec<_>, Vec<_>) = bouts(found).into_iter().partition(|bout| bout.is_marked);
    let (mut survey, mut proposals) = (Survey::new(found, &marks, &bouts), Vec::new());
    for (class, name) in survey.classes.iter_mut().zip(found.answers.names().0.iter()) {
        class.marks += elsewhere.iter().filter(|other| same_class(other, name)).count();
    }
    // A choice only ever lowers the worth of the others, so each is weighed again only when it comes to the top.
    // The bits of floats that are not negative are in their order.
    let mut queue: BinaryHeap<_> = bouts.iter().map(|bout| survey.worth(bout).to_bits()).zip(0..).collect();
    while let Some((before, place)) = queue.pop().filter(|_| proposals.len() < most) {
        let bout: &Bout = &bouts[place];
        let worth = survey.worth(bout);
        if worth.to_bits() < before {
            queue.push((worth.to_bits(), place));
            continue;
        }
        let len = bout.rows.len().min(mark_rows.max(1));
        let start = bout.middle() - len / 2;
        proposals.push(Proposal { rows: start..start + len, worth: worth.into() });
        survey.mark(bout);
    }
    proposals
}

/// Consecutive rows with one answer, which are all marked or all unmarked.
struct Bout {
    rows: Range<usize>,
    /// The rows that fit no class have the number after the last.
    class: usize,
    is_marked: bool,
    /// The sum over its rows.
    margins: f64,
}

impl Bout {
    fn middle(&self) -> usize {
        self.rows.start.midpoint(self.rows.end)
    }
}

/// Rows without scores, such as dropouts, have nothing to teach and are left out.
fn bouts(found: &Propagated) -> Vec<Bout> {
    let (mut bouts, classes) = (Vec::<Bout>::new(), found.answers.names().0.len());
    for (rows, answer) in found.stretches().filter(|(_, answer)| !answer.scores().is_empty()) {
        let (class, is_marked) = (answer.class_index().unwrap_or(classes), answer.basis() == Basis::Given);
        let margins = if class < classes { margin(answer.scores()) * rows.len() as f64 } else { 0.0 };
        match bouts.last_mut() {
            Some(last) if (last.rows.end, last.class, last.is_marked) == (rows.start, class, is_marked) => {
                (last.rows.end, last.margins) = (rows.end, last.margins + margins);
            }
            _ => bouts.push(Bout { rows, class, is_marked, margins }),
        }
    }
    bouts
}

/// Where the marks are, and what each class has.
struct Survey {
    classes: Vec<Class>,
    middles: BTreeSet<usize>,
    /// The rows between the marks, if they were spread evenly.
    spacing: f32,
}

#[derive(Clone, Copy, Default)]
struct Class {
    marks: usize,
    /// The unmarked ones, and their rows.
    bouts: usize,
    rows: usize,
}

impl Survey {
    fn new(found: &Propagated, marks: &[Bout], bouts: &[Bout]) -> Self {
        let classes = vec![Class::default(); found.answers.names().0.len() + 1];
        let spacing = found.answers.len() as f32 / marks.len().max(1) as f32;
        let mut survey = Self { classes, middles: BTreeSet::new(), spacing };
        marks.iter().for_each(|mark| survey.mark(mark));
        for bout in bouts {
            let class = &mut survey.classes[bout.class];
            (class.bouts, class.rows) = (class.bouts + 1, class.rows + bout.rows.len());
        }
        survey
    }

    fn mark(&mut self, bout: &Bout) {
        self.classes[bout.class].marks += 1;
        self.middles.insert(bout.middle());
    }

    fn worth(&self, bout: &Bout) -> f32 {
        let (class, middle, rows) = (self.classes[bout.class], bout.middle(), bout.rows.len());
        let length = (rows as f32 * class.bouts as f32 / class.rows as f32).min(LONG);
        let nearest =
            self.middles.range(..middle).next_back().into_iter().chain(self.middles.range(middle..).next());
        let distance = nearest.map(|mark| mark.abs_diff(middle) as f32 / self.spacing).fold(1.0, f32::min);
        let marks = class.marks.max(1) as f32;
        worth((bout.margins / rows as f64) as f32, (length * distance).sqrt() / (marks * marks))
    }
}
