//! A Mahalanobis metric, from how points vary within their classes.

/// Wider points are measured value by value, since correlations would cost more than the learner.
const WIDEST_CORRELATED: usize = 96;
/// The steps count as this many residuals in each variance.
const PRIOR: f64 = 8.0;
const LEAST_SHRINKAGE: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(super) struct Metric {
    /// Zero for a value that has never varied.
    pub(super) per_deviation: Vec<f64>,
    /// The rows of the Cholesky factor of the correlations; empty if they are not used.
    factor: Vec<Vec<f64>>,
}

impl Metric {
    /// `freedom` is the number of residuals, less one for each mean that was taken from them.
    pub(super) fn new(residuals: &[Vec<f64>], freedom: usize, steps: &[&[f64]], width: usize) -> Self {
        let all = || residuals.iter().map(Vec::as_slice).chain(steps.iter().copied());
        let prior = PRIOR.min(steps.len() as f64);
        let per_deviation = (0..width).map(|value| {
            let labelled: f64 = residuals.iter().map(|residual| residual[value].powi(2)).sum();
            let stepped =
                steps.iter().map(|step| step[value].powi(2)).sum::<f64>() / steps.len().max(1) as f64;
            // A few labels may agree by chance, but a class varies at least as much as its steps do.
            let variance = ((labelled + prior * stepped) / (freedom as f64 + prior).max(1.0)).max(stepped);
            if variance > 1e-100 { variance.sqrt().recip() } else { 0.0 }
        });
        let mut metric = Self { per_deviation: per_deviation.collect(), factor: Vec::new() };
        if (2..=WIDEST_CORRELATED).contains(&width) {
            let shrinkage = (width as f64 / (width + freedom + steps.len()) as f64).max(LEAST_SHRINKAGE);
            metric.factor = cholesky(correlations(all().map(|row| metric.whiten(row)), width, shrinkage));
        }
        metric
    }

    /// Maps a point so that plain distances are Mahalanobis distances.
    pub(super) fn whiten(&self, point: &[f64]) -> Vec<f64> {
        let mut white: Vec<f64> = point.iter().zip(&self.per_deviation).map(|(a, b)| a * b).collect();
        for (value, row) in self.factor.iter().enumerate() {
            white[value] = (white[value] - dot(&row[..value], &white)) / row[value];
        }
        white
    }
}

/// The lower triangle, shrunk toward the identity, which keeps it positive definite.
fn correlations(rows: impl Iterator<Item = Vec<f64>>, width: usize, shrinkage: f64) -> Vec<Vec<f64>> {
    let mut sums: Vec<Vec<f64>> = (1..=width).map(|len| vec![0.0; len]).collect();
    for row in rows {
        for (sums, own) in sums.iter_mut().zip(&row) {
            sums.iter_mut().zip(&row).for_each(|(sum, other)| *sum += own * other);
        }
    }
    let sizes: Vec<f64> = (0..width).map(|value| sums[value][value].sqrt().max(1e-50)).collect();
    for (value, sums) in sums.iter_mut().enumerate() {
        sums.iter_mut().zip(&sizes).for_each(|(sum, size)| *sum *= (1.0 - shrinkage) / (size * sizes[value]));
        sums[value] = 1.0;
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
