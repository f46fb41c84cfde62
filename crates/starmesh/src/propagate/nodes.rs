//! From the rows of a table to the nodes of its graph, and from the nodes' solution back to answers.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::series::Series;
use crate::frames::window::Features;
use crate::graph::squared_distance;
use crate::labels::Mark;
use crate::pipeline::spread_through;
use crate::rows::Values;
use crate::verdicts::Verdicts;
use crate::{Basis, Config, Error, Result};

/// Four gigabytes of points.
const MAX_VALUES: usize = 1 << 29;

/// The distinct points of one group. Equal points are one node, or they would be each other's only neighbours.
pub(super) struct Nodes<'a> {
    pub(super) features: Features,
    pub(super) width: usize,
    pub(super) points: Cow<'a, [f64]>,
    /// `(node, class)`, in order and without repeats. A node may have several.
    pub(super) labels: Vec<(usize, usize)>,
    /// For each series, the nodes that answer for it in turn, each with the row after its last.
    /// A series too short for a window has none.
    pub(super) served: Vec<Vec<(usize, usize)>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(config: &Config, group: &[Series<'a>], are_ranges: bool) -> Result<Self> {
        let (mut features, mut scratch) = (Features::new(config, group[0].rows.width), Vec::new());
        let (width, span, is_identity) = (features.width(), features.span(), features.is_identity());
        let mut nodes = Self {
            features: features.clone(),
            width,
            points: Cow::default(),
            labels: Vec::new(),
            served: Vec::new(),
        };
        // A first pass learns each column's spread, so that all points share one scale.
        for rows in group.iter().map(|series| series.rows).filter(|_| !is_identity) {
            for row in 0..rows.len {
                scratch.clear();
                rows.row(row).append_to(&mut scratch);
                features.scale.update(&scratch);
            }
        }

        for series in group {
            let (rows, first) = (series.rows, nodes.len());
            let centres = nodes.place_points(series, are_ranges, span, config.hop());
            if (first + centres.len()).saturating_mul(width) > MAX_VALUES {
                return Err(Error::TooLarge {
                    what: "values in all points (a longer hop makes fewer)",
                    limit: MAX_VALUES,
                });
            }
            if let (true, Values::Double(values)) = (is_identity && group.len() == 1, rows.values) {
                nodes.points = Cow::Borrowed(values);
                continue;
            }
            let points = nodes.points.to_mut();
            points.reserve(centres.len() * width);
            features.empty_window();
            let mut ends = centres.iter().map(|centre| centre + span / 2).peekable();
            for row in 0..rows.len {
                features.push(rows.row(row), false, &mut scratch);
                if ends.next_if_eq(&row).is_some() {
                    features.append_point(points);
                }
            }
        }
        if !is_identity {
            features.scale_points(nodes.points.to_mut());
        }
        nodes.unite_equals();
        nodes.labels.sort_unstable();
        nodes.labels.dedup();
        Ok(nodes)
    }

    fn len(&self) -> usize {
        self.points.len() / self.width
    }

    pub(super) fn point(&self, node: usize) -> &[f64] {
        &self.points[node * self.width..][..self.width]
    }

    /// Chooses where a series' windows are centred, and ties its rows and labels to the points to come.
    ///
    /// There is a point every `hop` rows, and one in the middle of each labelled run that those miss.
    fn place_points(&mut self, series: &Series<'_>, are_ranges: bool, span: usize, hop: usize) -> Vec<usize> {
        let rows = series.rows.len;
        if rows < span {
            self.served.push(Vec::new());
            return Vec::new();
        }
        let (lowest, highest) = ((span - 1) / 2, rows - 1 - span / 2);
        let is_on_hop = |at: &usize| (lowest..=highest).contains(at) && (at - lowest).is_multiple_of(hop);
        let mut labelled = Vec::new();
        for Mark { rows, class } in &series.marks {
            let before = labelled.len();
            if are_ranges {
                let inside = rows.start + lowest..rows.end.saturating_sub(span / 2);
                let inside: Vec<_> = inside.filter(is_on_hop).collect();
                labelled.extend(spread_through(inside.len()).map(|index| (inside[index], *class)));
            } else {
                labelled.extend(rows.clone().filter(is_on_hop).map(|at| (at, *class)));
            }
            if labelled.len() == before {
                labelled.push(((rows.start + rows.len() / 2).clamp(lowest, highest), *class));
            }
        }
        let centres: BTreeSet<usize> =
            (lowest..=highest).step_by(hop).chain(labelled.iter().map(|l| l.0)).collect();
        let (centres, first) = (Vec::from_iter(centres), self.len());
        let node = |at: usize| first + centres.partition_point(|&centre| centre < at);
        self.labels.extend(labelled.into_iter().map(|(at, class)| (node(at), class)));
        // Each row takes the nearest point, and of two the earlier.
        let ends = centres.windows(2).map(|pair| usize::midpoint(pair[0], pair[1]) + 1).chain([rows]);
        self.served.push((first..).zip(ends).collect());
        centres
    }

    fn unite_equals(&mut self) {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by(|&a, &b| self.point(a).partial_cmp(self.point(b)).unwrap_or(std::cmp::Ordering::Equal));
        let mut node_of = vec![0; self.len()];
        for equals in order.chunk_by(|&a, &b| self.point(a) == self.point(b)) {
            equals.iter().for_each(|&point| node_of[point] = equals[0]);
        }
        if node_of.iter().copied().eq(0..self.len()) {
            return;
        }
        let (points, mut kept) = (self.points.to_mut(), 0);
        for point in 0..node_of.len() {
            if node_of[point] == point {
                points.copy_within(point * self.width..(point + 1) * self.width, kept * self.width);
                node_of[point] = kept;
                kept += 1;
            } else {
                node_of[point] = node_of[node_of[point]];
            }
        }
        points.truncate(kept * self.width);
        self.served.iter_mut().flatten().chain(&mut self.labels).for_each(|(node, _)| *node = node_of[*node]);
    }

    /// Adds each node's verdict, from `weights` with one row a node. Returns the squared distance to the
    /// nearest label of each node that has no weight.
    pub(super) fn answer(&self, weights: &[f64], classes: usize, out: &mut Verdicts) -> Vec<f64> {
        if self.labels.is_empty() {
            (0..self.len()).for_each(|_| out.push_none());
            return Vec::new();
        }
        let (mut isolated, mut own) = (Vec::new(), vec![0.0; classes]);
        let mut labels = self.labels.iter().peekable();
        for (node, weights) in weights.chunks_exact(weights.len() / self.len()).enumerate() {
            own.fill(0.0);
            while let Some(&(_, class)) = labels.next_if(|label| label.0 == node) {
                own[class] = 1.0;
            }
            let basis = if own.contains(&1.0) {
                Basis::Graph
            } else if weights.iter().any(|&weight| weight > 0.0) {
                own[..weights.len()].copy_from_slice(weights);
                Basis::Graph
            } else {
                isolated.push(self.mark_nearest(node, &mut own));
                Basis::Nearest
            };
            out.push(basis, own.iter().copied());
        }
        isolated
    }

    /// Marks the classes of a node's nearest labels, and returns their squared distance.
    fn mark_nearest(&self, node: usize, marks: &mut [f64]) -> f64 {
        let mut least = f64::INFINITY;
        for &(other, class) in &self.labels {
            let distance = squared_distance(self.point(node), self.point(other));
            if distance < least {
                marks.fill(0.0);
                least = distance;
            }
            if distance == least {
                marks[class] = 1.0;
            }
        }
        least
    }
}
