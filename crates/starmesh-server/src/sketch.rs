//! A reason as the page draws it: some of a column's values in an unknown stretch, and in the nearest class.

use serde::{Deserialize, Serialize};

const POINTS: usize = 80;

/// A sketch for each reason, and the class that they are told against.
#[derive(Default, Serialize)]
pub(crate) struct Drawing {
    pub nearest: Option<String>,
    pub sketches: Vec<Sketch>,
}

/// A side is missing if its rows are no longer kept.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sketch {
    pub column: String,
    pub shift: String,
    pub deviations: f64,
    pub stretch: Option<Sample>,
    pub known: Option<Sample>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sample {
    mean: f64,
    deviation: f64,
    values: Vec<f64>,
}

impl Sample {
    /// Keeps values from all over, or if it `shows_pattern`, the last few in a row.
    pub(crate) fn of(mut values: Vec<f64>, shows_pattern: bool) -> Option<Self> {
        values.retain(|value| value.is_finite());
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        let step = if shows_pattern { 1 } else { (values.len() / POINTS).max(1) };
        let values =
            values[values.len().saturating_sub(step * POINTS)..].iter().step_by(step).copied().collect();
        deviation.is_finite().then_some(Self { mean, deviation, values })
    }
}
