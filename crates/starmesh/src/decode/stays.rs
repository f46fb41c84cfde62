//! How long each class lasts: first by its marks, then by the whole recording.

use super::chain::Stay;
use crate::ablation::uses;
use crate::frames::TimeScales;

/// The variance of a class's log lengths before any is seen. It counts as one mark.
const VARIANCE: f32 = 0.25;
/// Frames overlap, so their evidence is overcounted; lengths are held this much more tightly, to match.
const SHARPNESS: f32 = 2.0;
const MOST_STAGES: f32 = 12.0;
/// With so many marks, the recording has half the say that it would have without any.
const CONVINCING: f32 = 10.0;

impl Stay {
    /// From the lengths of a class's marks. If those are not whole bouts, the bouts are longer, and any length.
    pub(super) fn of_marks(lengths: &[usize], scales: TimeScales, wholeness: f32, touching: f32) -> Self {
        let suspicion =
            lengths.iter().map(|&rows| scales.suspicion(rows)).sum::<f32>() / lengths.len().max(1) as f32;
        let wholeness = wholeness * (1.0 - 0.4 * suspicion * (1.0 - 0.5 * touching));
        let mut frames: Vec<_> =
            lengths.iter().map(|&rows| (rows as f32 / scales.hop as f32).max(1.0)).collect();
        if frames.is_empty() || scales.has_only_instants {
            frames = vec![scales.bout()];
        }
        let count = frames.len() as f32;
        let mean_of =
            |value: &dyn Fn(f32) -> f32| frames.iter().map(|&frames| value(frames)).sum::<f32>() / count;
        let (mean, log_mean) = (mean_of(&|frames| frames), mean_of(&f32::ln));
        let variance = mean_of(&|frames| (frames.ln() - log_mean).powi(2)) + VARIANCE / count;
        // Of a few marks that people pick, the long bouts catch the eye.
        let picked = if lengths.len() <= 3 { (-0.5 * variance).exp() } else { 1.0 };
        let usual = (mean * log_mean.exp()).sqrt().max(1.5) * picked;
        // The length through `n` stages has a relative variance of about `1 / n`.
        let stages = (SHARPNESS / (variance + 1.0 / usual))
            .round()
            .min(MOST_STAGES)
            .min((usual / 1.5).floor())
            .max(1.0);
        let between = |whole: f32, part: f32| whole.powf(wholeness) * part.powf(1.0 - wholeness);
        Self {
            stages: if uses("stages") { between(stages, stages.min(3.0)).round() as usize } else { 1 },
            means: [usual * between(1.0, 2.0), mean * between(2.0, 16.0)],
            free: if lengths.is_empty() { 0.5 } else { between(0.05, 0.5) },
        }
    }

    /// Moved toward the `frames` and `bouts` that a recording is expected to have, less so with many `marks`.
    pub(super) fn revised(self, marks: usize, frames: [f32; 2], bouts: [f32; 2]) -> Self {
        let of_stages = if marks == 0 { 0.8 } else { 0.5 * CONVINCING / (CONVINCING + marks as f32) };
        let mean = |way: usize, say: f32| {
            self.means[way].powf(1.0 - say) * ((frames[way] + self.means[way]) / (bouts[way] + 1.0)).powf(say)
        };
        let all = bouts[0] + bouts[1];
        let free = (bouts[1] + (CONVINCING + all) * self.free) / (CONVINCING + 2.0 * all);
        Self { means: [mean(0, of_stages), mean(1, 0.5)], free, ..self }
    }
}
