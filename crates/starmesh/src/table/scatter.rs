//! Covariance matrices, full where the points are narrow and diagonal where they are wide.

use crate::kernel::short_dot;
use crate::matrix::Cholesky;

/// Second moments: the lower triangle row by row, or only the diagonal.
#[derive(Clone, Debug)]
pub(crate) struct Scatter {
    width: usize,
    pub(super) values: Vec<f32>,
}

/// A Cholesky factor as it is stored and applied to each row: laid out as its [`Scatter`] is, with reciprocals on
/// the diagonal.
#[derive(Clone, Debug)]
pub(crate) struct Whitener(pub(super) Scatter);

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

/// One step of a running mean. It closes the last gap at once: where a column rests at zero, the
/// mean would otherwise fade until its square was subnormal, which makes every distance slow.
#[inline]
pub(super) fn toward(mean: f32, value: f32, share: f32) -> f32 {
    if (value - mean).abs() < 1e-18 { value } else { mean + share * (value - mean) }
}

/// Multiplies each value by its factor.
pub(super) fn rescale(values: &mut [f32], factors: &[f64]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value = bounded(f64::from(*value) * factor));
}

fn bounded(value: f64) -> f32 {
    value.clamp(-1e36, 1e36) as f32
}

impl Scatter {
    /// All zero, and full unless `width` is past `widest_full`.
    pub(super) fn new(width: usize, widest_full: usize) -> Self {
        Self { width, values: vec![0.0; if width <= widest_full { row_start(width) } else { width }] }
    }

    pub(super) fn is_full(&self) -> bool {
        self.values.len() == row_start(self.width)
    }

    pub(super) fn diagonal(&self, column: usize) -> f32 {
        self.values[if self.is_full() { row_start(column) + column } else { column }]
    }

    /// Moves the share `rate` of the way to `weight` times the deviation's outer product.
    #[inline(always)]
    pub(super) fn blend(&mut self, deviation: &[f32], weight: f32, rate: f32) {
        let blend = |value: &mut f32, product: f32| *value += rate * (product - *value);
        if self.is_full() {
            for (row, a) in deviation.iter().enumerate() {
                let values = &mut self.values[row_start(row)..][..=row];
                values.iter_mut().zip(deviation).for_each(|(value, b)| blend(value, weight * a * b));
            }
        } else {
            self.values.iter_mut().zip(deviation).for_each(|(value, a)| blend(value, weight * a * a));
        }
    }

    /// Moves this share of the way to a diagonal matrix.
    pub(super) fn shrink(&mut self, variances: &[f32], share: f32) {
        self.values.iter_mut().for_each(|value| *value *= 1.0 - share);
        for (column, variance) in variances.iter().enumerate() {
            let place = if self.is_full() { row_start(column) + column } else { column };
            self.values[place] += share * variance;
        }
    }

    /// Moves this share of the way to another of the same layout.
    pub(super) fn mix(&mut self, other: &Self, share: f32) {
        self.values.iter_mut().zip(&other.values).for_each(|(own, other)| *own += share * (other - *own));
    }

    pub(super) fn rescale(&mut self, factors: &[f64]) {
        let is_full = self.is_full();
        let cells =
            (0..self.width).flat_map(|row| (if is_full { 0 } else { row }..=row).map(move |k| (row, k)));
        for (value, (row, column)) in self.values.iter_mut().zip(cells) {
            *value = bounded(f64::from(*value) * factors[row] * factors[column]);
        }
    }

    /// Factors the blend of this with the share `shrinkage` of a diagonal `prior`.
    /// A column without variance is left out.
    pub(super) fn whiten(&self, prior: &[f32], shrinkage: f32, Whitener(factor): &mut Whitener) {
        let variance = |column: usize| {
            // The ridge keeps columns that repeat each other apart.
            let own = 1.001 * ((1.0 - shrinkage) * self.diagonal(column) + shrinkage * prior[column]);
            if own.is_normal() { own.max(0.0) } else { 0.0 }
        };
        let reciprocal = |column: usize, root: f32| if variance(column) > 0.0 { root.recip() } else { 0.0 };
        if !self.is_full() || self.width < 2 {
            let scales = factor.values.iter_mut().enumerate();
            return scales.for_each(|(column, scale)| *scale = reciprocal(column, variance(column).sqrt()));
        }
        let lower = Cholesky::new(self.width, |row, column| match row == column {
            true => variance(row).into(),
            false => ((1.0 - shrinkage) * self.values[row_start(row) + column]).into(),
        });
        for row in 0..self.width {
            let cells = &mut factor.values[row_start(row)..][..=row];
            cells.iter_mut().enumerate().for_each(|(column, cell)| *cell = lower.get(row, column) as f32);
            cells[row] = reciprocal(row, cells[row]);
        }
    }
}

impl Whitener {
    /// Turns a deviation into one whose columns are independent, with unit variance.
    pub(super) fn apply(&self, deviation: &mut [f32]) {
        if !self.0.is_full() {
            return deviation.iter_mut().zip(&self.0.values).for_each(|(value, scale)| *value *= scale);
        }
        for row in 0..deviation.len() {
            let cells = &self.0.values[row_start(row)..][..=row];
            deviation[row] = (deviation[row] - short_dot(&deviation[..row], cells)) * cells[row];
        }
    }

    /// The inverse of [`apply`](Self::apply), for a full matrix with no column left out.
    pub(super) fn undo(&self, values: &mut [f32]) {
        for row in (0..values.len()).rev() {
            let cells = &self.0.values[row_start(row)..][..=row];
            values[row] = values[row] / cells[row] + short_dot(&values[..row], cells);
        }
    }

    /// Multiplies by the inverse of the covariance.
    pub(super) fn solve(&self, vector: &mut [f32]) {
        self.apply(vector);
        if !self.0.is_full() {
            return self.apply(vector);
        }
        for row in (0..vector.len()).rev() {
            let cells = &self.0.values[row_start(row)..][..=row];
            let solved = vector[row] * cells[row];
            vector[..row].iter_mut().zip(cells).for_each(|(value, cell)| *value -= solved * cell);
            vector[row] = solved;
        }
    }

    /// The log of the factor by which it scales a volume.
    pub(super) fn log_gain(&self) -> f32 {
        (0..self.0.width)
            .map(|column| self.0.diagonal(column))
            .filter(|&scale| scale > 0.0)
            .map(f32::ln)
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_undoes_the_shrunk_covariance() {
        let width = 11;
        let point =
            |n: usize| -> Vec<f32> { (0..width).map(|k| ((n * n + k * k * n) as f32).sin()).collect() };
        let mut scatter = Scatter::new(width, width);
        (1..=40).for_each(|n| scatter.blend(&point(n), 1.0, 1.0 / n as f32));
        let mut whitener = Whitener(scatter.clone());
        scatter.whiten(&vec![2.0; width], 0.25, &mut whitener);

        let mut solved = point(77);
        whitener.solve(&mut solved);
        for (row, expected) in point(77).into_iter().enumerate() {
            let scattered: f32 = (1..=40).map(|n| point(n)[row] * short_dot(&point(n), &solved) / 40.0).sum();
            assert!((0.75 * scattered + 0.5 * solved[row] - expected).abs() < 3e-3);
        }
    }
}
