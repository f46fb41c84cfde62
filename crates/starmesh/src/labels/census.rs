//! What the marks say before any row is read.

use std::collections::BTreeMap;

use super::Mark;

/// Every mark's length, and which marks touch.
#[derive(Clone, Debug)]
pub(crate) struct Census {
    /// For each class, in rows. A mere part of the background has none.
    pub(crate) lengths: Vec<Vec<usize>>,
    /// How often a mark of the second class starts where one of the first ends.
    successions: BTreeMap<(usize, usize), f32>,
    /// The rows between the starts of neighbouring marks that differ.
    pub(crate) gaps: Vec<usize>,
    /// The class of most unmarked rows.
    pub(crate) background: Option<usize>,
}

impl Census {
    pub(crate) fn new(classes: usize, background: Option<usize>) -> Self {
        Self {
            lengths: vec![Vec::new(); classes],
            successions: BTreeMap::new(),
            gaps: Vec::new(),
            background,
        }
    }

    /// Counts a series' marks.
    pub(crate) fn add(&mut self, marks: &[Mark]) {
        for (at, mark) in marks.iter().enumerate() {
            let [before, after] =
                [at.wrapping_sub(1), at + 1].map(|other| marks.get(other).map(|other| &other.rows));
            let is_enclosed =
                before.zip(after).is_some_and(|(before, after)| (before.end..after.start) == mark.rows);
            // Nobody marks the whole of a lull, unless by marking all that is around it.
            if is_enclosed || self.background != Some(mark.class) {
                self.lengths[mark.class].push(mark.rows.len());
            }
        }
        for pair in marks.windows(2).filter(|pair| pair[0].class != pair[1].class) {
            self.gaps.push(pair[0].rows.start.abs_diff(pair[1].rows.start));
            if pair[0].rows.end == pair[1].rows.start {
                *self.successions.entry((pair[0].class, pair[1].class)).or_default() += 1.0;
            }
        }
    }

    pub(crate) fn classes(&self) -> usize {
        self.lengths.len()
    }

    /// Whether anything can teach this class.
    pub(crate) fn knows(&self, class: usize) -> bool {
        self.lengths.get(class).is_some_and(|lengths| !lengths.is_empty()) || self.background == Some(class)
    }

    /// At least one, since shares are taken of it.
    pub(crate) fn marks(&self) -> usize {
        self.lengths.iter().map(Vec::len).sum::<usize>().max(1)
    }

    /// The mean number of marks of the classes that have any.
    pub(crate) fn marks_a_class(&self) -> f32 {
        self.marks() as f32 / self.lengths.iter().filter(|lengths| !lengths.is_empty()).count().max(1) as f32
    }

    pub(crate) fn successions(&self, from: usize, to: usize) -> f32 {
        self.successions.get(&(from, to)).copied().unwrap_or(0.0)
    }

    /// The share of the marks that start where another ends.
    pub(crate) fn touching(&self) -> f32 {
        self.successions.values().sum::<f32>() / self.marks() as f32
    }
}
