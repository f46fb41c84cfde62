//! The marks that a recording's model keeps.

use crate::ledger::Lesson;
use crate::regrouping::Places;

/// Past either budget, the class with the most marks loses its oldest.
pub(super) const MOST_MARKS: usize = 2048;
pub(super) const MOST_BYTES: usize = 16_000_000;
/// With more marks than this, the model is fitted again only once they have grown by an eighth.
const PROMPT_MARKS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub(super) lesson: Lesson,
    /// The clock after its last row, if it is of this stream.
    pub(super) end: Option<u64>,
}

/// Oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    pub(super) all: Vec<Mark>,
    /// How many of them the fit is made from.
    pub(super) fitted: usize,
}

impl Marks {
    /// Adds a mark, and says whether the model should be fitted again now.
    pub(super) fn add(&mut self, mark: Mark) -> bool {
        let is_new_class = self.all[..self.fitted].iter().all(|old| old.lesson.class != mark.lesson.class);
        self.all.push(mark);
        is_new_class || self.all.len() <= PROMPT_MARKS || 8 * (self.all.len() - self.fitted) > self.fitted
    }

    pub(super) fn remove(&mut self, lesson: &Lesson) {
        let is_it = |Mark { lesson: own, .. }: &Mark| {
            own.class == lesson.class && own.rows == lesson.rows && own.values == lesson.values
        };
        if let Some(at) = self.all.iter().rposition(is_it) {
            self.all.remove(at);
        }
    }

    pub(super) fn regroup(&mut self, places: &Places) {
        self.all
            .retain_mut(|mark| places[mark.lesson.class].map(|class| mark.lesson.class = class).is_some());
    }

    /// Keeps to the budgets, and lets the next fit use every mark that is left.
    pub(super) fn settle(&mut self, classes: usize) {
        let (mut counts, mut bytes) = (vec![0; classes], 0);
        for Mark { lesson, .. } in &self.all {
            counts[lesson.class] += 1;
            bytes += lesson.bytes();
        }
        while self.all.len() > MOST_MARKS || bytes > MOST_BYTES {
            let most = counts.iter().copied().max().filter(|&most| most > 1);
            let Some(at) = self.all.iter().position(|mark| Some(counts[mark.lesson.class]) == most) else {
                break;
            };
            let Mark { lesson, .. } = self.all.remove(at);
            counts[lesson.class] -= 1;
            bytes -= lesson.bytes();
        }
        self.fitted = self.all.len();
    }

    pub(super) fn lessons(&self) -> impl Iterator<Item = &Lesson> {
        self.all.iter().map(|mark| &mark.lesson)
    }
}
