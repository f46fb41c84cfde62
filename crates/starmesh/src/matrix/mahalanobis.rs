//! A Mahalanobis metric, from how points vary within their classes.

use super::{Cholesky, gram};

/// Wider points are measured value by value, since correlations would cost more than the learner.
const WIDEST_CORRELATED: usize = 96;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mahalanobis {
    /// Zero for a value that has never varied.
    pub(crate) per_deviation: Vec<f64>,
    /// Of the correlations, if they are used.
    factor: Option<Cholesky>,
}

impl Mahalanobis {
    /// For values with these variances, of which the share `correlated` is correlated as `residuals` are.
    /// Shares below 1 keep the matrix positive definite.
    pub(crate) fn new<'a>(
        variances: &[f64],
        correlated: impl Fn(usize) -> f64,
        residuals: impl Iterator<Item = &'a [f64]>,
    ) -> Self {
        let per_deviation =
            variances.iter().map(|&variance| if variance > 1e-200 { variance.sqrt().recip() } else { 0.0 });
        let (mut metric, width) =
            (Self { per_deviation: per_deviation.collect(), factor: None }, variances.len());
        if (2..=WIDEST_CORRELATED).contains(&width) {
            let sums = gram(&Vec::from_iter(residuals.flat_map(|residual| metric.whiten(residual))), width);
            let weight = |value: usize| (correlated(value) / sums[value * width + value].max(1e-100)).sqrt();
            let weights = Vec::from_iter((0..width).map(weight));
            let correlation =
                |a: usize, b: usize| if a == b { 1.0 } else { sums[a * width + b] * weights[a] * weights[b] };
            metric.factor = Some(Cholesky::new(width, correlation));
        }
        metric
    }

    /// Maps a point so that plain distances are Mahalanobis distances.
    pub(crate) fn whiten(&self, point: &[f64]) -> Vec<f64> {
        let mut white: Vec<f64> = point.iter().zip(&self.per_deviation).map(|(a, b)| a * b).collect();
        self.factor.iter().for_each(|factor| factor.whiten(&mut white));
        white
    }

    /// Each value's part in a residual's squared length. The parts sum to it, and some may be negative.
    pub(crate) fn contributions(&self, residual: &[f64]) -> impl Iterator<Item = f64> {
        let mut solved = self.whiten(residual);
        self.factor.iter().for_each(|factor| factor.unwhiten(&mut solved));
        solved.into_iter().zip(residual).zip(&self.per_deviation).map(|((a, b), c)| a * b * c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_and_contributions_equal_the_closed_form() {
        // Deviations of 2 and 3, and a correlation of 0.5 that is half believed.
        let residuals: [&[f64]; 4] = [&[1.0, 1.0], &[1.0, 1.0], &[-1.0, -1.0], &[1.0, -1.0]];
        let metric = Mahalanobis::new(&[4.0, 9.0], |_| 0.5, residuals.into_iter());
        let (a, b, rho) = (1.0 / 2.0, -6.0 / 3.0, 0.25);
        let expected = [a * (a - rho * b), b * (b - rho * a)].map(|part| part / (1.0 - rho * rho));
        let white = metric.whiten(&[1.0, -6.0]);
        assert!((white[0].powi(2) + white[1].powi(2) - expected[0] - expected[1]).abs() < 1e-12);
        assert!(metric.contributions(&[1.0, -6.0]).zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
