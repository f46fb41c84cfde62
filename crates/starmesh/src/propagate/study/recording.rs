//! One recording of a study, as its caller has it.

use std::ops::Range;

use super::Kind;
use crate::engine::Effort;
use crate::labels::{Classes, Mark, check_unreserved};
use crate::propagate::series::Series;
use crate::rows::Rows;
use crate::{Config, Error, Result, Value};

/// The rows of one recording, with its marks and its gaps.
#[derive(Clone, Debug)]
pub struct Recording<'a> {
    rows: Rows<'a>,
    marks: Vec<(Range<usize>, &'a str)>,
    gaps: Vec<usize>,
    pub(super) rate: Option<f64>,
    is_sound: bool,
    pub(super) focus: [f64; 2],
}

impl<'a> Recording<'a> {
    /// `values` has the rows one after the other. NaN is a missing value.
    pub fn new<T: Value>(values: &'a [T], width: usize) -> Result<Self> {
        Ok(Self {
            rows: Rows::new(values, width)?,
            marks: Vec::new(),
            gaps: Vec::new(),
            rate: None,
            is_sound: false,
            focus: Effort::WHOLE.focus,
        })
    }

    /// Gives some rows a class. Marks may come in any order, but must not overlap.
    #[must_use]
    pub fn mark(mut self, rows: Range<usize>, class: &'a str) -> Self {
        self.marks.push((rows, class));
        self
    }

    /// Says that this row does not follow the last in time, so that no event spans the two.
    #[must_use]
    pub fn gap_before(mut self, row: usize) -> Self {
        self.gaps.push(row);
        self
    }

    /// Gives its rows in a second. Without that it is taken to have the rate of the others.
    #[must_use]
    pub fn rate(self, rate: f64) -> Self {
        Self { rate: Some(rate), ..self }
    }

    /// Says that it is sound, with a column for each channel, and so many samples in a second.
    #[must_use]
    pub fn sound_rate(self, rate: f64) -> Self {
        Self { is_sound: true, ..self.rate(rate) }
    }

    /// See [`Propagator::focus`](crate::Propagator::focus).
    #[must_use]
    pub fn focus(self, from: f64, to: f64) -> Self {
        Self { focus: [from, to], ..self }
    }

    pub(super) fn is_marked(&self) -> bool {
        !self.marks.is_empty()
    }

    pub(super) fn kind(&self) -> Kind {
        if self.is_sound { Kind::Sound } else { Kind::Columns(self.rows.width) }
    }

    /// The mean of its channels, if it is sound and has several.
    pub(super) fn mixed_down(&self) -> Option<Vec<f32>> {
        (self.is_sound && self.rows.width > 1).then(|| self.rows.means())
    }

    /// Its unbroken parts, once all has been checked. Its classes are added to `classes`.
    pub(super) fn series<'b>(
        &'b self,
        mixed: Option<&'b [f32]>,
        classes: &mut Classes,
        config: &Config,
    ) -> Result<Vec<Series<'b>>> {
        check_rate(self.rate)?;
        self.rows.check(config.window_is_auto(), 1)?;
        Ok(self.parts(mixed, self.numbered_marks(classes, config)?))
    }

    /// Its unbroken parts with these marks, which are in order.
    pub(super) fn parts<'b>(&'b self, mixed: Option<&'b [f32]>, marks: Vec<Mark>) -> Vec<Series<'b>> {
        let whole =
            Series { rows: mixed.map_or(self.rows, |samples| Rows::whole(samples, 1)), marks }.whole(0);
        let mut cuts: Vec<_> =
            self.gaps.iter().map(|&row| row.min(self.rows.len)).chain([0, self.rows.len]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        cuts.iter().zip(&cuts[1..]).map(|(&start, &end)| Series::of(&whole.part(start..end))).collect()
    }

    pub(super) fn marks_in_order(&self) -> Vec<(Range<usize>, &'a str)> {
        let mut marks = self.marks.clone();
        marks.sort_by_cached_key(|(rows, _)| rows.start);
        marks
    }

    fn numbered_marks(&self, classes: &mut Classes, config: &Config) -> Result<Vec<Mark>> {
        let given = self.marks_in_order();
        let names: Vec<_> = given.iter().map(|&(_, class)| Some(class)).collect();
        Error::earliest([classes.check(&names), check_unreserved(&names, config)]).map_err(|mut error| {
            error.row_mut().into_iter().for_each(|row| *row = given[*row].0.start);
            error
        })?;
        let mut marks = Vec::<Mark>::new();
        for (rows, class) in given {
            if rows.is_empty()
                || rows.end > self.rows.len
                || marks.last().is_some_and(|last| last.rows.end > rows.start)
            {
                let expected = format_args!("some of the {} rows that no other mark has", self.rows.len);
                return Err(Error::bad_option("mark", format_args!("{rows:?}"), expected));
            }
            Mark { rows, class: classes.number(class) }.join_to(&mut marks);
        }
        Ok(marks)
    }
}

pub(super) fn check_rate(rate: Option<f64>) -> Result<()> {
    let bad = rate.filter(|rate| !(rate.is_normal() && *rate > 0.0));
    bad.map_or(Ok(()), |rate| Err(Error::bad_option("rate", rate, "a number above 0")))
}
