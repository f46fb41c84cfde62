//! What unlabelled points say of one kind of feature: how far to trust it, and which classes it slights.

use crate::kernel::ln;

/// With so many points, what they say counts for half.
const DOUBT: f32 = 32.0;
/// Points this many apart share no rows, but mostly a state.
const LAG: usize = 3;
/// A kind's say goes with its ratio of signal to noise, to this power.
const OF_STEADINESS: f32 = 0.6;

/// Each point's distance to each class, a point at a time.
pub(super) struct Survey {
    distances: Vec<f32>,
    classes: usize,
    points: usize,
    trust: f32,
}

impl Survey {
    /// There must be a point at least.
    pub(super) fn new(distances: Vec<f32>, classes: usize) -> Self {
        let points = distances.len() / classes;
        Self { distances, classes, points, trust: points as f32 / (points as f32 + DOUBT) }
    }

    /// A class whose mark was narrow or odd lies far from everything, its own returns included. So each is
    /// let off the share `evening` of how much farther than the other classes its nearest points are.
    pub(super) fn handicaps(&self, evening: f32) -> impl Iterator<Item = f32> {
        let near = |class: usize| {
            let mut own: Vec<f32> = self.distances[class..].iter().step_by(self.classes).copied().collect();
            *own.select_nth_unstable_by(self.points / (2 * self.classes), f32::total_cmp).1
        };
        let near: Vec<f32> = (0..self.classes).map(near).collect();
        let usual = near.iter().sum::<f32>() / self.classes as f32;
        near.into_iter().map(move |own| self.trust * evening * (own - usual))
    }

    /// A factor for the kind's say. States persist, so evidence that flickers is noise, and so is a constant bias.
    pub(super) fn merit(&self) -> f32 {
        let mut evidence = self.distances.clone();
        let mut means = vec![0.0; self.classes];
        for point in evidence.chunks_exact_mut(self.classes) {
            let least = point.iter().copied().fold(f32::MAX, f32::min);
            point.iter_mut().for_each(|value| *value = ln(1.0 + (*value - least)));
            let common = point.iter().sum::<f32>() / self.classes as f32;
            for (value, mean) in point.iter_mut().zip(&mut means) {
                *value -= common;
                *mean += *value / self.points as f32;
            }
        }
        evidence.iter_mut().zip(means.iter().cycle()).for_each(|(value, mean)| *value -= mean);
        let product = |lag: usize| {
            evidence.iter().zip(evidence.iter().skip(lag * self.classes)).map(|(a, b)| a * b).sum::<f32>()
        };
        let correlation = (product(LAG) / (product(0) + 1e-6)).clamp(0.05, 0.95);
        (correlation / (1.0 - correlation)).powf(OF_STEADINESS * self.trust)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two classes that take turns every `bout` points. The second is always 2 farther than it should be.
    fn survey(bout: usize) -> Survey {
        let point = |at: usize| if (at / bout).is_multiple_of(2) { [1.0, 7.0] } else { [5.0, 3.0] };
        Survey::new((0..3200).flat_map(point).collect(), 2)
    }

    #[test]
    fn lasting_evidence_counts_for_more_and_a_slighted_class_is_let_off() {
        assert!(survey(100).merit() > 2.0 && survey(1).merit() < 0.5);
        let handicaps: Vec<f32> = survey(100).handicaps(1.0).collect();
        assert!((handicaps[1] - handicaps[0] - 2.0).abs() < 0.05, "{handicaps:?}");
    }
}
