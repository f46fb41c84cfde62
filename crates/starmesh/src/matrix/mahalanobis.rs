//! A Mahalanobis metric, from how points vary within their classes.

/// Wider points are measured value by value, since correlations would cost more than the learner.
const WIDEST_CORRELATED: usize = 96;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mahalanobis {
    /// Zero for a value that has never varied.
    pub(crate) per_deviation: Vec<f64>,
    /// The rows of the Cholesky factor of the correlations; empty if they are not used.
    factor: Vec<Vec<f64>>,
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
        let mut metric = Self { per_deviation: per_deviation.collect(), factor: Vec::new() };
        if (2..=WIDEST_CORRELATED).contains(&variances.len()) {
            let mut sums = products(residuals.map(|residual| metric.whiten(residual)), variances.len());
            let weight = |value: usize| (correlated(value) / sums[value][value].max(1e-100)).sqrt();
            let weights: Vec<f64> = (0..variances.len()).map(weight).collect();
            for (value, sums) in sums.iter_mut().enumerate() {
                sums.iter_mut().zip(&weights).for_each(|(sum, weight)| *sum *= weight * weights[value]);
                sums[value] = 1.0;
            }
            metric.factor = cholesky(sums);
        }
        metric
    }

    /// Maps a point so that plain distances are Mahalanobis distances.
    pub(crate) fn whiten(&self, point: &[f64]) -> Vec<f64> {
        let mut white: Vec<f64> = point.iter().zip(&self.per_deviation).map(|(a, b)| a * b).collect();
        for (value, row) in self.factor.iter().enumerate() {
            white[value] = (white[value] - dot(&row[..value], &white)) / row[value];
        }
        white
    }

    /// Each value's part in a residual's squared length. The parts sum to it, and some may be negative.
    pub(crate) fn contributions(&self, residual: &[f64]) -> impl Iterator<Item = f64> {
        let mut solved = self.whiten(residual);
        for (value, row) in self.factor.iter().enumerate().rev() {
            solved[value] /= row[value];
            (0..value).for_each(|other| solved[other] -= row[other] * solved[value]);
        }
        solved.into_iter().zip(residual).zip(&self.per_deviation).map(|((a, b), c)| a * b * c)
    }
}

/// The lower triangle of the sum of the rows' outer products.
fn products(rows: impl Iterator<Item = Vec<f64>>, width: usize) -> Vec<Vec<f64>> {
    let mut sums: Vec<Vec<f64>> = (1..=width).map(|len| vec![0.0; len]).collect();
    for row in rows {
        for (sums, own) in sums.iter_mut().zip(&row) {
            sums.iter_mut().zip(&row).for_each(|(sum, other)| *sum += own * other);
        }
    }
    sums
}

fn cholesky(mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for value in 0..rows.len() {
        let (done, [row, ..]) = rows.split_at_mut(value) else { break };
        for (other, earlier) in done.iter().enumerate() {
            row[other] = (row[other] - dot(&row[..other], earlier)) / earlier[other];
        }
        row[value] = (row[value] - dot(&row[..value], row)).sqrt();
    }
    rows
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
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
        assert!((dot(&white, &white) - expected[0] - expected[1]).abs() < 1e-12);
        assert!(metric.contributions(&[1.0, -6.0]).zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
