//! The marks that a recording's model keeps.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::engine::MANY_CLASSES;
use crate::labels::{Example, Mark, excerpt};
use crate::regrouping::Places;

/// Past the budget of bytes, the longest marks are shortened. Only when that is
/// not enough, or past the budget of marks, does the class with the most lose its oldest.
pub(super) const MOST_MARKS: usize = 16_384;
pub(super) const MOST_BYTES: usize = 16_000_000;
/// With more marks than this, the model is fitted again only once they have grown by an eighth.
const PROMPT_MARKS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Kept {
    pub(super) example: Example,
    /// The clock after its last row, if it is of this stream.
    pub(super) end: Option<u64>,
}

impl Kept {
    /// The clocks of its rows, if it is of this stream.
    pub(super) fn clocks(&self) -> Option<Range<u64>> {
        self.end.map(|end| end.saturating_sub(self.example.extent() as u64)..end)
    }

    /// With its rows' numbers, moved up by `offset`.
    pub(super) fn numbered(&self, offset: usize) -> Mark {
        let first = self.example.rows[0] as usize + offset;
        Mark { rows: first..first + self.example.extent(), class: self.example.class }
    }
}

pub(super) enum Urgency {
    Now,
    Later,
    /// A new class among many waits until the marks have grown by half, if a stand-in can answer for it.
    UnlessServed,
}

/// Oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    pub(super) all: Vec<Kept>,
    /// How many of them the fit is made from.
    pub(super) fitted: usize,
}

impl Marks {
    /// When the model should be fitted again, if a mark of this class is added.
    pub(super) fn urgency(&self, class: usize) -> Urgency {
        let late = self.all.len() + 1 - self.fitted;
        if self.examples().take(self.fitted).any(|old| old.class == class) {
            if self.all.len() < PROMPT_MARKS || 8 * late > self.fitted {
                Urgency::Now
            } else {
                Urgency::Later
            }
        } else if self.fitted_classes().len() < MANY_CLASSES || 2 * late > self.fitted {
            Urgency::Now
        } else {
            Urgency::UnlessServed
        }
    }

    fn fitted_classes(&self) -> BTreeSet<usize> {
        self.examples().take(self.fitted).map(|example| example.class).collect()
    }

    /// Whether a class has been marked that the fit lacks.
    pub(super) fn has_newcomer(&self) -> bool {
        let classes = self.fitted_classes();
        self.examples().skip(self.fitted).any(|example| !classes.contains(&example.class))
    }

    pub(super) fn remove(&mut self, example: &Example) {
        if let Some(at) = self.all.iter().rposition(|mark| excerpt::are_one(&mark.example, example)) {
            self.all.remove(at);
        }
    }

    pub(super) fn regroup(&mut self, places: &Places) {
        self.all
            .retain_mut(|mark| places[mark.example.class].map(|class| mark.example.class = class).is_some());
    }

    /// Keeps to the budgets, and lets the next fit use every mark that is left.
    pub(super) fn settle(&mut self, classes: usize) {
        let mut bytes = excerpt::shorten(self.all.iter_mut().map(|mark| &mut mark.example), MOST_BYTES);
        let mut counts = vec![0; classes];
        self.examples().for_each(|example| counts[example.class] += 1);
        while self.all.len() > MOST_MARKS || bytes > MOST_BYTES {
            let most = counts.iter().copied().max().filter(|&most| most > 1);
            let Some(at) = self.all.iter().position(|mark| Some(counts[mark.example.class]) == most) else {
                break;
            };
            let Kept { example, .. } = self.all.remove(at);
            counts[example.class] -= 1;
            bytes -= example.bytes();
        }
        self.fitted = self.all.len();
    }

    pub(super) fn examples(&self) -> impl Iterator<Item = &Example> {
        self.all.iter().map(|mark| &mark.example)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_budget_every_mark_is_kept_at_its_length_and_can_be_taken_back() {
        let example = |mark: u64| {
            let rows = (5000 * mark..5000 * mark + 4000).map(|row| (row, [row as f64, f64::NAN]));
            Example::of_points(mark as usize % 2, rows)
        };
        let mut marks = Marks::default();
        marks.all.extend((0..400).map(|mark| Kept { example: example(mark), end: None }));
        marks.settle(2);
        assert!(marks.examples().map(Example::bytes).sum::<usize>() <= MOST_BYTES);
        assert_eq!(Vec::from_iter(marks.examples().map(Example::extent)), [4000; 400]);
        marks.remove(&example(0));
        assert_eq!((marks.all.len(), marks.all[0].example.rows[0]), (399, 5000));
    }
}
