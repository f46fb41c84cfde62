//! Covariance matrices, full where the points are narrow and diagonal where they are wide.

/// Second moments: the lower triangle row by row, or only the diagonal.
#[derive(Clone, Debug)]
pub(crate) struct Scatter {
    width: usize,
    pub(super) values: Vec<f32>,
}

/// A Cholesky factor, laid out as its [`Scatter`] is, with reciprocals on the diagonal.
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

/// Summed in lanes, so that it vectorises.
#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>();
    if a_chunks.is_empty() {
        return rest;
    }
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    rest + sums.iter().sum::<f32>()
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
        let pivot = |column: usize, explained: f32| {
            let variance = (1.0 - shrinkage) * self.diagonal(column) + shrinkage * prior[column];
            // The ridge keeps columns that repeat each other apart.
            let own = (variance - explained).max(0.0) + 1e-3 * variance;
            if own.is_normal() { 1.0 / own.sqrt() } else { 0.0 }
        };
        for row in 0..self.width {
            if !self.is_full() {
                factor.values[row] = pivot(row, 0.0);
                continue;
            }
            let (above, cells) = factor.values.split_at_mut(row_start(row));
            for column in 0..row {
                let earlier = &above[row_start(column)..][..=column];
                let covariance = (1.0 - shrinkage) * self.values[row_start(row) + column];
                cells[column] = (covariance - dot(&cells[..column], earlier)) * earlier[column];
            }
            cells[row] = pivot(row, dot(&cells[..row], cells));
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
            deviation[row] = (deviation[row] - dot(&deviation[..row], cells)) * cells[row];
        }
    }

    /// The inverse of [`apply`](Self::apply), for a full matrix with no column left out.
    pub(super) fn undo(&self, values: &mut [f32]) {
        for row in (0..values.len()).rev() {
            let cells = &self.0.values[row_start(row)..][..=row];
            values[row] = values[row] / cells[row] + dot(&values[..row], cells);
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
            let scattered: f32 = (1..=40).map(|n| point(n)[row] * dot(&point(n), &solved) / 40.0).sum();
            assert!((0.75 * scattered + 0.5 * solved[row] - expected).abs() < 3e-3);
        }
    }
}
