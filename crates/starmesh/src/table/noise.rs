//! A model of label noise: how sharp the evidence is, and what share of labels are slips.

use super::logs::softmax;
use super::tuning::tuning;
use crate::kernel::ln;

const SHARPNESSES: [f32; 7] = [0.25, 0.5, 1.0, 1.5, 2.2, 3.3, 5.0];
const SLIP_RATES: [f32; 6] = [0.004, 0.015, 0.03, 0.06, 0.1, 0.2];

/// A label's place and class, and the verdict on its point.
pub(super) type Case = (usize, usize, Vec<f32>);

/// What the last judging found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NoiseModel {
    pub(super) sharpness: f32,
    pub(super) slip_rate: f32,
    /// How many labels had been given by then.
    pub(super) validated: u64,
}

/// The chances of a label being given rightly and by a slip, if its class has this `chance`.
#[inline(always)]
pub(super) fn split(chance: f32, slip_rate: f32, classes: usize) -> (f32, f32) {
    ((1.0 - slip_rate) * chance, slip_rate * (1.0 - chance) / (classes - 1).max(1) as f32)
}

impl NoiseModel {
    /// [`split`] from a verdict.
    fn chances(self, logs: &[f32], class: usize, scratch: &mut Vec<f32>) -> (f32, f32) {
        scratch.clear();
        scratch.extend(logs.iter().map(|log| self.sharpness * log));
        softmax(scratch);
        split(scratch[class], self.slip_rate, logs.len())
    }

    pub(super) fn trust(self, logs: &[f32], class: usize) -> f32 {
        let (right, slip) = self.chances(logs, class, &mut Vec::new());
        (right / (right + slip + f32::MIN_POSITIVE)).clamp(tuning().least_trust, 1.0)
    }

    /// The likeliest for these verdicts and the classes that were given with them.
    pub(super) fn fit(cases: &[Case], validated: u64) -> Self {
        let mut scratch = Vec::new();
        let fits = SHARPNESSES.into_iter().flat_map(|sharpness| {
            let sure = Self { sharpness, slip_rate: 0.0, validated };
            let chances: Vec<f32> =
                cases.iter().map(|(_, class, logs)| sure.chances(logs, *class, &mut scratch).0).collect();
            SLIP_RATES.map(|slip_rate| {
                let noise = Self { slip_rate, ..sure };
                let splits = chances.iter().map(|&chance| split(chance, slip_rate, cases[0].2.len()));
                let prior = -tuning().slip_prior * slip_rate;
                (prior + splits.map(|(right, slip)| ln(right + slip)).sum::<f32>(), noise)
            })
        });
        fits.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::default(), |(_, noise)| noise)
    }
}
