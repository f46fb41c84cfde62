//! The frames that the sources learn from.

use crate::matrix::evenly;

/// Where in its bout a frame lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Onset,
    Early,
    Middle,
    Late,
    Offset,
}

pub(crate) const PHASES: usize = 5;

/// How much of a class's weight each phase has.
pub(super) const USUAL_SHARES: [f32; PHASES] = [0.14, 0.24, 0.24, 0.24, 0.14];

impl Phase {
    /// The share of a class's weight that its onsets and offsets have together.
    pub(crate) const EDGES: f32 = USUAL_SHARES[0] + USUAL_SHARES[4];

    /// The third of `len` frames that holds this one.
    pub(crate) fn of(frame: usize, len: usize) -> Self {
        [Self::Early, Self::Middle, Self::Late][3 * (2 * frame + 1) / (2 * len)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// Its place among the studied frames.
    pub(crate) frame: usize,
    pub(crate) class: usize,
    pub(crate) phase: Phase,
    pub(crate) weight: f32,
}

impl Sample {
    /// Its class and phase, as one number.
    pub(super) fn label(&self) -> usize {
        self.class * PHASES + self.phase as usize
    }
}

/// Scales the weights so that each class's come to its `total`.
pub(crate) fn balance(samples: &mut [Sample], total: impl Fn(usize) -> f32) {
    let mut sums = vec![0.0; samples.iter().map(|sample| sample.class + 1).max().unwrap_or(0)];
    samples.iter().for_each(|sample| sums[sample.class] += sample.weight);
    samples.iter_mut().for_each(|sample| sample.weight *= total(sample.class) / sums[sample.class]);
}

/// Keeps up to `most` of each class, spread evenly by weight, so that a short mark is not lost beside a long one.
pub(crate) fn thin(mut samples: Vec<Sample>, most: usize) -> Vec<Sample> {
    samples.sort_by_cached_key(|sample| sample.class);
    let mut kept = Vec::new();
    for own in samples.chunk_by(|a, b| a.class == b.class) {
        if own.len() <= most {
            kept.extend(own);
            continue;
        }
        let step = own.iter().map(|sample| sample.weight).sum::<f32>() / most as f32;
        let mut owed = 0.5 * step;
        for sample in own {
            owed += sample.weight;
            let weight = (owed / step).floor() * step;
            kept.extend((weight > 0.0).then_some(Sample { weight, ..*sample }));
            owed -= weight;
        }
    }
    kept
}

/// Up to `most` of them, spread evenly.
pub(super) fn some(samples: &[Sample], most: usize) -> impl ExactSizeIterator<Item = &Sample> + Clone {
    evenly(samples.len(), most).map(|at| &samples[at])
}
