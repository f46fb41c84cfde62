//! The labels of one key, or of all, and which of them a row has.

use std::collections::HashMap;

use super::extent::Extent;
use super::label::{Claim, Label};
use super::points::Points;
use super::ranges::Ranges;

/// Labels as they are gathered from a table.
#[derive(Debug, Default)]
pub(super) struct Gathered {
    pub ranges: Vec<Label>,
    pub points: Vec<Label>,
    named: HashMap<String, Vec<Label>>,
}

impl Gathered {
    pub(super) fn name(&mut self, name: &str, label: Label) {
        self.named.entry(plain_name(name).to_owned()).or_default().push(label);
    }
}

#[derive(Debug)]
pub(super) struct Group {
    pub ranges: Ranges,
    points: Points,
    named: HashMap<String, Vec<Label>>,
    pub extent: Extent,
}

impl Group {
    /// `least_step` is the shortest between the first rows. Places that differ by up to `tolerance` are one.
    pub(super) fn new(labels: Gathered, least_step: Option<f64>, tolerance: f64) -> Self {
        Self {
            ranges: Ranges::new(labels.ranges, tolerance),
            points: Points::new(labels.points, least_step, tolerance),
            named: labels.named,
            extent: Extent::new(),
        }
    }

    /// The last place that any label reaches.
    pub(super) fn reach(&self) -> f64 {
        self.points.labels.last().map_or(f64::NEG_INFINITY, |point| point.start).max(self.ranges.reach())
    }

    /// A point beats any range.
    #[inline]
    pub(super) fn at(&mut self, place: f64) -> Option<Claim<&Label>> {
        let point = if self.points.labels.is_empty() { None } else { self.points.at(place) };
        point.or(self.ranges.at(place))
    }

    /// A file may be named by its whole path, or by the last part of it.
    pub(super) fn named(&mut self, cell: &str) -> Option<Claim<&Label>> {
        let whole = plain_name(cell);
        let name = if self.named.contains_key(whole) {
            whole
        } else {
            whole.rsplit(['/', '\\']).next().unwrap_or(whole)
        };
        let labels = self.named.get_mut(name)?;
        labels.iter_mut().for_each(|label| label.used_at = Some(0.0));
        Claim::among(labels, 0..labels.len()).map(|claim| claim.of(labels))
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &Label> {
        self.ranges.labels.iter().chain(&self.points.labels).chain(self.named.values().flatten())
    }
}

/// A name without the `./` of a path, or the `.0` that pandas gives whole numbers.
fn plain_name(name: &str) -> &str {
    let whole = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    whole.unwrap_or(name.trim_start_matches("./"))
}
