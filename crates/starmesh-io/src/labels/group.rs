//! The labels of one key, or of all, and which of them a row has.

use std::collections::HashMap;

use crate::message::{Position, quoted};
use crate::{Error, Result};

/// Ranges may overlap by this share of the shorter one, as ends that were rounded or dragged do.
const SLACK: f64 = 0.02;
/// A point between two rows that are more than this many usual steps apart lies in a gap, and has no row.
const GAP: f64 = 10.0;

#[derive(Debug)]
pub(super) struct Label {
    class: String,
    position: Position,
    start: f64,
    end: f64,
    /// The range that this one lies in.
    outer: Option<usize>,
    /// The place of the first row that it was given to.
    used_at: Option<f64>,
}

impl Label {
    pub(super) fn new(class: &str, position: Position, [start, end]: [f64; 2]) -> Self {
        Self { class: class.to_owned(), position, start, end, outer: None, used_at: None }
    }

    fn conflict(&self, other: &Self) -> Error {
        let class = quoted(&other.class);
        let fault = format!(
            "these rows have the class {class} already, from {}; one range may lie inside another, but not overlap it",
            other.position
        );
        Error::data(fault).at(self.position)
    }
}

#[derive(Debug, Default)]
pub(super) struct Group {
    /// By start, and outer ones first.
    pub ranges: Vec<Label>,
    /// How many of them had begun at the last row, which seldom differs at the next.
    begun: usize,
    /// Instants, in order, which go to the nearest row.
    pub points: Vec<Label>,
    named: HashMap<String, Label>,
    /// The last place that any label reaches.
    pub reach: Option<f64>,
    steps: Steps,
}

/// What the rows so far show of how far apart they are.
#[derive(Debug, Default)]
struct Steps {
    last: Option<f64>,
    least: Option<f64>,
    sum: f64,
    count: f64,
}

impl Steps {
    /// The span whose points are nearer to a row at `place` than to any other, as far as can be known yet.
    fn around(&mut self, place: f64) -> (f64, f64) {
        let step = self.last.replace(place).map(|last| place - last).filter(|&step| step >= 0.0);
        let joined = step.filter(|&step| self.sum == 0.0 || step <= GAP * self.sum / self.count);
        if let Some(step) = step {
            self.least = Some(self.least.map_or(step, |least| least.min(step)));
            (self.sum, self.count) = (self.sum + step, self.count + f64::from(step > 0.0));
        }
        let half = self.least.unwrap_or(0.0) / 2.0;
        (place - joined.unwrap_or(0.0).max(half), place + half)
    }
}

impl Group {
    pub(super) fn name(&mut self, name: &str, label: Label) -> Result<()> {
        match self.named.get(plain_name(name)) {
            Some(other) if other.class != label.class => return Err(label.conflict(other)),
            _ => self.named.insert(plain_name(name).to_owned(), label),
        };
        Ok(())
    }

    /// Puts the labels in order. `least_step` is the shortest step between the first rows, if they are times.
    pub(super) fn sort(&mut self, least_step: Option<f64>) -> Result<()> {
        for labels in [&mut self.ranges, &mut self.points] {
            labels.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
            labels.dedup_by(|a, b| (a.start, a.end, &a.class) == (b.start, b.end, &b.class));
            if let Some(pair) =
                labels.windows(2).find(|pair| (pair[0].start, pair[0].end) == (pair[1].start, pair[1].end))
            {
                return Err(pair[1].conflict(&pair[0]));
            }
        }
        self.steps.least = least_step;
        self.reach = self.ranges.iter().chain(&self.points).map(|label| label.end).max_by(f64::total_cmp);
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.ranges.len() {
            let label = &self.ranges[index];
            while let Some(other) = open.pop_if(|other| self.ranges[*other].end < label.end) {
                let other = &self.ranges[other];
                let shorter = (other.end - other.start).min(label.end - label.start);
                if other.class != label.class
                    && other.end - label.start > (SLACK * shorter).max(least_step.unwrap_or(0.0) / 2.0)
                {
                    return Err(label.conflict(other));
                }
            }
            self.ranges[index].outer = open.last().copied();
            open.push(index);
        }
        Ok(())
    }

    /// Both ends belong to a range. Where several have the row, the one that starts last wins, and a point beats all.
    #[inline]
    pub(super) fn class_at(&mut self, place: f64) -> &str {
        let range = self.range_at(place);
        let point = if self.points.is_empty() { None } else { self.point_at(place) };
        point
            .map(|index| &self.points[index])
            .or(range.map(|index| &self.ranges[index]))
            .map_or("", |label| &label.class)
    }

    #[inline]
    fn range_at(&mut self, place: f64) -> Option<usize> {
        let has_begun = |label: &Label| label.start <= place;
        let (before, after) = self.ranges.split_at(self.begun);
        if !before.last().is_none_or(has_begun) || after.first().is_some_and(has_begun) {
            self.begun = self.ranges.partition_point(has_begun);
        }
        let latest = self.begun.checked_sub(1)?;
        if let Some(touching) = self.ranges[..latest].last_mut().filter(|label| label.end >= place) {
            touching.used_at.get_or_insert(place);
        }
        let found = std::iter::successors(Some(latest), |&index| self.ranges[index].outer)
            .find(|&index| self.ranges[index].end >= place);
        let mut next = found;
        while let Some(label) = next.map(|index| &mut self.ranges[index]) {
            // Once a used range is met, those around it have had their turn.
            next = if label.used_at.replace(place).is_none() { label.outer } else { None };
        }
        found
    }

    #[inline(never)]
    fn point_at(&mut self, place: f64) -> Option<usize> {
        let (from, to) = self.steps.around(place);
        let near = self.points.partition_point(|point| point.start < from)
            ..self.points.partition_point(|point| point.start <= to);
        let is_free =
            |point: &mut Label| *point.used_at.get_or_insert(place) == place || point.start == place;
        let distance = |index: &usize, points: &[Label]| (points[*index].start - place).abs();
        let taken: Vec<_> = near.filter(|&index| is_free(&mut self.points[index])).collect();
        taken.into_iter().min_by(|a, b| distance(a, &self.points).total_cmp(&distance(b, &self.points)))
    }

    /// A file may be named by its whole path, or by the last part of it.
    pub(super) fn class_named(&mut self, cell: &str) -> &str {
        let whole = plain_name(cell);
        let name = if self.named.contains_key(whole) {
            whole
        } else {
            whole.rsplit(['/', '\\']).next().unwrap_or(whole)
        };
        self.named.get_mut(name).map_or("", |label| {
            label.used_at = Some(0.0);
            &label.class
        })
    }

    /// The class and place of each label that no row has had.
    pub(super) fn unused(&self) -> impl Iterator<Item = (&str, Position)> {
        self.all().filter(|label| label.used_at.is_none()).map(|label| (label.class.as_str(), label.position))
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = &str> {
        self.all().map(|label| label.class.as_str())
    }

    fn all(&self) -> impl Iterator<Item = &Label> {
        self.ranges.iter().chain(&self.points).chain(self.named.values())
    }
}

/// A name without the `./` of a path, or the `.0` that pandas gives whole numbers.
fn plain_name(name: &str) -> &str {
    let whole = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(name.trim_start_matches("./"))
}
