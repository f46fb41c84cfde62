//! The similarity's sigma: the user's, or an estimate from the points so far.

use serde::{Deserialize, Serialize};

use crate::Warning;
use crate::frames::window::median;
use crate::limits::is_count;

/// The estimate of sigma^2, as a share of the typical squared distance.
const SHARE: f64 = 1.0 / 16.0;
/// How far one point, in natural logs, can move the typical distance. It keeps spikes harmless.
const MAX_STEP: f64 = 2.0;
/// How many of a point's distances are looked at.
const SAMPLED: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct Bandwidth {
    given: Option<f64>,
    /// A running mean of log squared distances, and the number of points in it.
    log_typical: f64,
    samples: u64,
    answers: u64,
    isolated: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredBandwidth {
    log_typical: f64,
    samples: u64,
    answers: u64,
    isolated: u64,
}

impl Bandwidth {
    pub(crate) fn new(given: Option<f64>) -> Self {
        Self { given, log_typical: 0.0, samples: 0, answers: 0, isolated: 0 }
    }

    /// `1 / sigma^2`, if sigma was given.
    pub(crate) fn fixed_gamma(&self) -> Option<f64> {
        self.given.map(|sigma| 1.0 / (sigma * sigma))
    }

    /// Takes in a point's squared distances to its neighbours, and gives `1 / sigma^2` for its edges.
    #[inline]
    pub(crate) fn gamma(&mut self, distances: &[f64]) -> f64 {
        self.fixed_gamma().unwrap_or_else(|| {
            self.sample(distances);
            (-self.log_typical).exp() / SHARE
        })
    }

    /// `1 / sigma^2` as it stands.
    pub(crate) fn present_gamma(&self) -> f64 {
        self.clone().gamma(&[])
    }

    /// Counts an answer. `isolated` has the point's squared distances if no label could reach it.
    #[inline]
    pub(crate) fn count_answer(&mut self, isolated: Option<&[f64]>) {
        self.answers += 1;
        if let (Some(distances), Some(_)) = (isolated, self.given) {
            self.isolated += 1;
            self.sample(distances);
        }
    }

    /// Warns of a given sigma that cuts most points off from the labels.
    pub(crate) fn warning(&self) -> Option<Warning> {
        let (sigma, estimate) = (self.given?, (SHARE * self.log_typical.exp()).sqrt());
        let is_poor = self.isolated >= 5 && 2 * self.isolated > self.answers && estimate > sigma;
        is_poor.then(|| Warning::SigmaTooSmall {
            sigma,
            isolated: self.isolated as f64 / self.answers as f64,
            better: estimate,
        })
    }

    fn sample(&mut self, distances: &[f64]) {
        // Duplicates say nothing of scale, and the median of a few ignores a spike among the neighbours.
        let spaced = distances.iter().step_by(distances.len().div_ceil(SAMPLED).max(1));
        let (mut sampled, mut count) = ([0.0; SAMPLED], 0);
        for &distance in spaced.filter(|&&distance| distance > 0.0 && distance.is_finite()) {
            sampled[count] = distance;
            count += 1;
        }
        if count == 0 {
            return;
        }
        self.samples += 1;
        let samples = self.samples as f64;
        // The first points may be spikes themselves, so the next ones may take steps that undo them.
        let most = MAX_STEP + 200.0 / samples;
        let step = median(&mut sampled[..count]).ln() - self.log_typical;
        self.log_typical += step.clamp(-most, most) / samples.sqrt();
    }

    pub(crate) fn save(&self) -> StoredBandwidth {
        let Self { log_typical, samples, answers, isolated, .. } = *self;
        StoredBandwidth { log_typical, samples, answers, isolated }
    }

    pub(crate) fn restore(&mut self, stored: StoredBandwidth) -> Option<()> {
        let StoredBandwidth { log_typical, samples, answers, isolated } = stored;
        *self = Self { given: self.given, log_typical, samples, answers, isolated };
        (log_typical.abs() < 200.0 && [samples, answers, isolated].into_iter().all(is_count)).then_some(())
    }
}
