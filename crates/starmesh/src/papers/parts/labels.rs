//! The labelled points, in bounded memory.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::panels::distances;
use crate::Basis;
use crate::kernel::PointSet;
use crate::learner::{Labelled, Points};
use crate::limits::{MAX_CLASSES, is_count};
use crate::regrouping::{Places, count_after};
use crate::verdicts::Verdicts;

/// The most points kept, and the most values in them all: a gigabyte.
const MAX_POINTS: usize = 2048;
const MAX_VALUES: usize = 1 << 28;
/// How many points look for a partner when two must merge.
const CANDIDATES: usize = 4;

/// Every label is kept as it came, up to a bound. Past it, two close points of the class with the
/// most points become their mean, which counts for both.
///
/// Points are listed class by class, and distances to them are given in that order.
#[derive(Clone, Debug)]
pub(crate) struct Labels {
    pub(crate) points: PointSet,
    /// For each listed point, its slot in `points` and the number of labels that it stands for.
    slots: Vec<usize>,
    counts: Vec<f64>,
    /// Where each class ends in the list.
    ends: Vec<usize>,
    /// The slots that merges and corrections left empty.
    vacant: Vec<usize>,
    seen: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLabels {
    points: Vec<f32>,
    counts: Vec<f64>,
    class_ends: Vec<usize>,
    seen: u64,
}

impl Labels {
    pub(crate) fn new(width: usize) -> Self {
        let points = PointSet::new(width);
        Self { points, slots: Vec::new(), counts: Vec::new(), ends: Vec::new(), vacant: Vec::new(), seen: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn classes(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// Each point, with its class.
    pub(crate) fn list(&self) -> Labelled<'_> {
        let of_class =
            |class| self.members(class).map(move |at| (class, self.points.point(self.slots[at]).into()));
        (0..self.classes()).flat_map(of_class).collect()
    }

    #[inline]
    fn members(&self, class: usize) -> Range<usize> {
        class.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[class]
    }

    pub(crate) fn insert(&mut self, point: Points<'_>, class: usize, threads: usize) {
        let slot = self.vacant.pop().unwrap_or(self.len());
        point.store(&mut self.points, slot, threads);
        self.ends.resize(self.classes().max(class + 1), self.len());
        self.slots.insert(self.ends[class], slot);
        self.counts.insert(self.ends[class], 1.0);
        self.ends[class..].iter_mut().for_each(|end| *end += 1);
        self.seen += 1;
        if self.len() > MAX_POINTS.min(MAX_VALUES / self.points.width()) {
            self.condense();
        }
    }

    /// Merges the pair that adds least to the squared error (Ward's cost), among those tried.
    fn condense(&mut self) {
        let Some(class) = (0..self.classes()).max_by_key(|&class| self.members(class).len()) else { return };
        let members = self.members(class);
        let (slots, counts) = (&self.slots[members.clone()], &self.counts[members.clone()]);
        let len = members.len();
        // The newest point always looks, and the others take turns.
        let candidate =
            |n: usize| if n == 0 { len - 1 } else { (self.seen as usize % len * CANDIDATES + n) % len };
        let tried: [usize; CANDIDATES] = std::array::from_fn(|n| slots[candidate(n)]);
        let distances = distances(&self.points, &tried, &self.points, slots);

        let mut best: Option<(f64, f64, usize, usize)> = None;
        for (n, distances) in distances.chunks_exact(len).enumerate() {
            let leaving = candidate(n);
            for (staying, distance) in distances.iter().enumerate() {
                let share = counts[leaving] / (counts[leaving] + counts[staying]);
                let cost = distance * share * counts[staying];
                if staying != leaving && best.is_none_or(|(least, ..)| cost < least) {
                    best = Some((cost, share, members.start + leaving, members.start + staying));
                }
            }
        }
        let Some((_, share, leaving, staying)) = best else { return };
        self.points.blend(self.slots[staying], self.slots[leaving], share as f32);
        self.counts[staying] += self.counts[leaving];
        self.unlist(leaving, class);
    }

    fn unlist(&mut self, listed: usize, class: usize) {
        self.counts.remove(listed);
        self.vacant.push(self.slots.remove(listed));
        self.ends[class..].iter_mut().for_each(|end| *end -= 1);
    }

    /// The squared distances from a point of another set to the labels.
    pub(crate) fn distances_from(&self, from: &PointSet, slot: usize) -> Vec<f64> {
        distances(from, &[slot], &self.points, &self.slots)
    }

    /// The listed point that stands for a label: itself, or the mean that it was merged into.
    pub(crate) fn find(&self, point: Points<'_>, class: usize) -> Option<usize> {
        let members = (class < self.classes()).then(|| self.members(class))?;
        let mut held = PointSet::new(self.points.width());
        point.store(&mut held, 0, 1);
        let distances = self.distances_from(&held, 0);
        members.min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
    }

    /// The share of a node's similarity to a class that is left without one label of a listed point.
    pub(crate) fn share_without(&self, listed: usize, class: usize, distances: &[f64], gamma: f64) -> f64 {
        // Measured from the nearest label, so that a distant node's share does not underflow.
        let least = distances[self.members(class)].iter().copied().fold(f64::INFINITY, f64::min);
        let similarity = |label: usize| (gamma * (least - distances[label])).exp();
        let count = |label: usize| self.counts[label] - f64::from(label == listed);
        let rest: f64 = self.members(class).map(|label| count(label) * similarity(label)).sum();
        rest / (rest + similarity(listed))
    }

    /// Takes one label off a listed point.
    pub(crate) fn withdraw(&mut self, listed: usize, class: usize) {
        self.counts[listed] -= 1.0;
        if self.counts[listed] < 1.0 {
            self.unlist(listed, class);
        }
    }

    pub(crate) fn regroup(&mut self, places: &Places) {
        let mut groups = vec![Vec::new(); count_after(places, self.classes())];
        for (class, place) in places.iter().enumerate().take(self.classes()) {
            let members = self.members(class);
            match *place {
                Some(place) => groups[place].extend(members.map(|n| (self.slots[n], self.counts[n]))),
                None => self.vacant.extend(&self.slots[members]),
            }
        }
        let mut end = 0;
        self.ends = groups
            .iter()
            .map(|group| {
                end += group.len();
                end
            })
            .collect();
        (self.slots, self.counts) = groups.into_iter().flatten().unzip();
    }

    /// Sums each point's similarities to the labels of each class. Points are `pitch` and `sums_pitch` apart.
    pub(crate) fn sum_by_class(
        &self,
        similarities: &[f64],
        pitch: usize,
        sums: &mut [f64],
        sums_pitch: usize,
    ) {
        for class in 0..self.classes() {
            let members = self.members(class);
            let (start, counts) = (members.start, &self.counts[members]);
            let points = similarities.chunks_exact(pitch).zip(sums.chunks_exact_mut(sums_pitch));
            match *counts {
                [a] => points.for_each(|(own, sums)| sums[class] = own[start] * a),
                [a, b] => points.for_each(|(own, sums)| sums[class] = own[start] * a + own[start + 1] * b),
                _ => points.for_each(|(own, sums)| sums[class] = dot(&own[start..][..counts.len()], counts)),
            }
        }
    }

    /// Answers with the class of the nearest label. Classes that tie exactly share the score.
    pub(crate) fn push_nearest(&self, distances: &[f64], out: &mut Verdicts) {
        if self.slots.is_empty() {
            return out.push_none();
        }
        let least = distances[..self.len()].iter().copied().fold(f64::INFINITY, f64::min);
        let is_nearest = |class| f64::from(distances[self.members(class)].contains(&least));
        out.push(Basis::Nearest, (0..self.classes()).map(is_nearest));
    }

    pub(crate) fn save(&self) -> StoredLabels {
        StoredLabels {
            points: self.points.save(self.slots.iter().copied()),
            counts: self.counts.clone(),
            class_ends: self.ends.clone(),
            seen: self.seen,
        }
    }

    pub(crate) fn restore(&mut self, stored: StoredLabels, classes: usize) -> Option<()> {
        let StoredLabels { points, counts, class_ends, seen } = stored;
        let is_sound = class_ends.len() <= classes
            && class_ends.is_sorted()
            && class_ends.last().copied().unwrap_or(0) == counts.len()
            && counts.len() <= MAX_POINTS.max(MAX_CLASSES)
            && counts.iter().all(|count| (1.0..1e19).contains(count))
            && is_count(seen);
        is_sound.then_some(())?;
        self.points.restore(&points, counts.len())?;
        (self.slots, self.counts, self.ends, self.seen) =
            ((0..counts.len()).collect(), counts, class_ends, seen);
        Some(())
    }
}

/// In eight running sums, which the compiler can keep in vectors.
#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if a.is_empty() {
        return rest;
    }
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    rest + sums.iter().sum::<f64>()
}
