//! Marks, the rows that they lie in, and what they say before any row is read.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::rows::Rows;

/// Consecutive rows with one label.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub(crate) rows: Range<usize>,
    pub(crate) class: usize,
}

impl Mark {
    /// Appends it, or lengthens the last mark if it carries that on.
    pub(crate) fn join_to(self, marks: &mut Vec<Self>) {
        match marks.last_mut().filter(|last| (last.rows.end, last.class) == (self.rows.start, self.class)) {
            Some(last) => last.rows.end = self.rows.end,
            None => marks.push(self),
        }
    }
}

/// Consecutive rows of one series.
#[derive(Clone, Debug)]
pub(crate) struct Passage<'a> {
    pub(crate) series: usize,
    /// The number of its first row within the series.
    pub(crate) first: usize,
    pub(crate) rows: Rows<'a>,
    /// Those that touch it, in order. They are numbered within the series, and may run past its ends.
    pub(crate) marks: Vec<Mark>,
}

impl<'a> Passage<'a> {
    /// These rows, with those of their series' `marks` that touch them.
    pub(crate) fn among(marks: &[Mark], series: usize, first: usize, rows: Rows<'a>) -> Self {
        let later = &marks[marks.partition_point(|mark| mark.rows.end <= first)..];
        let marks = later.iter().take_while(|mark| mark.rows.start < first + rows.len).cloned().collect();
        Self { series, first, rows, marks }
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.first..self.first + self.rows.len
    }

    /// Its part of a span of the series, which must overlap it.
    pub(crate) fn part(&self, span: Range<usize>) -> Self {
        let span = self.clip(&span);
        Self::among(&self.marks, self.series, span.start, self.rows_of(&span))
    }

    pub(crate) fn rows_of(&self, span: &Range<usize>) -> Rows<'a> {
        let span = self.clip(span);
        self.rows.slice(span.start - self.first..span.end - self.first)
    }

    fn clip(&self, span: &Range<usize>) -> Range<usize> {
        let Range { start, end } = self.span();
        span.start.clamp(start, end)..span.end.clamp(start, end)
    }
}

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
