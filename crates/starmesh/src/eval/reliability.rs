//! Whether a confidence means what it says.

/// Where each band starts. They narrow toward 1, where users set their thresholds.
const EDGES: [f64; 7] = [0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99];

/// The scored answers whose confidence lies in one band, with all keys and seeds pooled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConfidenceBand {
    /// Where the band starts.
    pub from: f64,
    /// Where the next starts, or 1.
    pub to: f64,
    /// Its share of the scored rows that were given a class.
    pub share: f64,
    /// Its answers' mean confidence.
    pub confidence: f64,
    /// The share of them that were right. Ideally, it equals their confidence.
    pub accuracy: f64,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    answers: f64,
    confidence: f64,
    right: f64,
}

#[derive(Default)]
pub(super) struct Reliability([Sums; EDGES.len()]);

impl Reliability {
    pub(super) fn add(&mut self, confidence: f32, is_right: bool) {
        let sums = &mut self.0[EDGES[1..].partition_point(|&edge| edge as f32 <= confidence)];
        sums.answers += 1.0;
        sums.confidence += f64::from(confidence);
        sums.right += f64::from(is_right);
    }

    pub(super) fn bands(&self) -> Vec<ConfidenceBand> {
        let all: f64 = self.0.iter().map(|sums| sums.answers).sum();
        let band = |(place, sums): (usize, &Sums)| ConfidenceBand {
            from: EDGES[place],
            to: EDGES.get(place + 1).copied().unwrap_or(1.0),
            share: sums.answers / all,
            confidence: sums.confidence / sums.answers,
            accuracy: sums.right / sums.answers,
        };
        self.0.iter().enumerate().filter(|(_, sums)| sums.answers > 0.0).map(band).collect()
    }
}
