//! The absorbing matrix Q and its right eigenvectors (CG, section 3).

use super::error::{GraphError, within};
use super::sparse::Graph;

/// The eigenvectors come from a dense matrix, in cubic time.
const MAX_UNLABELLED: usize = 4_000;
/// An entry of a unit eigenvector below this is mostly rounding.
const NOISE: f64 = 1e-9;

/// An eigenvalue of the absorbing matrix, and its right eigenvector.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Eigenpair {
    /// The eigenvalue, from -1 to 1.
    pub value: f64,
    /// One entry a node, scaled so that the largest in magnitude is 1.
    pub vector: Vec<f64>,
}

/// The leading eigenvectors of the absorbing matrix.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// One of eigenvalue 1 for each labelled node, in node order: the chance that a walk ends there
    /// (CG, Theorem 1).
    pub unitary: Vec<Eigenpair>,
    /// The next, by falling magnitude of eigenvalue. A component without a label puts an eigenvalue of 1 here.
    pub further: Vec<Eigenpair>,
}

impl Graph {
    /// The non-zero entries of the absorbing matrix Q (CG, equation 5), as `(row, column, value)` in order.
    ///
    /// Q is one step of a random walk that stays put at labelled nodes, and at nodes without edges.
    pub fn absorbing_matrix(&self, labels: &[Option<usize>]) -> Result<Vec<(usize, usize, f64)>, GraphError> {
        self.check_labels(labels)?;
        let mut entries = Vec::new();
        for (node, label) in labels.iter().enumerate() {
            let degree = self.degree(node);
            if label.is_some() || degree == 0.0 {
                entries.push((node, node, 1.0));
            } else {
                entries.extend(self.neighbours(node).map(|(to, weight)| (node, to, weight / degree)));
            }
        }
        Ok(entries)
    }

    /// The unitary eigenvectors of the absorbing matrix, and up to `further` more.
    ///
    /// Further eigenvectors take cubic time, and are refused beyond 4,000 unlabelled nodes. They need the
    /// cargo feature `eigen`, which is on by default.
    pub fn spectrum(&self, labels: &[Option<usize>], further: usize) -> Result<Spectrum, GraphError> {
        self.check_labels(labels)?;
        let further = self.further_eigenpairs(labels, further)?;
        let mut own_classes = 0..;
        let apart: Vec<_> = labels.iter().map(|label| label.and_then(|_| own_classes.next())).collect();
        let ends = self.harmonic(&apart)?;
        let column = |class| ends.values().iter().skip(class).step_by(ends.classes()).copied().collect();
        let unitary =
            (0..ends.classes()).map(|class| Eigenpair { value: 1.0, vector: column(class) }).collect();
        Ok(Spectrum { unitary, further })
    }

    /// Q's unlabelled block `W / D` has the eigenvalues of the symmetric `W / sqrt(D D)`.
    fn further_eigenpairs(
        &self,
        labels: &[Option<usize>],
        count: usize,
    ) -> Result<Vec<Eigenpair>, GraphError> {
        let free: Vec<usize> = (0..self.nodes()).filter(|&node| labels[node].is_none()).collect();
        if count == 0 || free.is_empty() {
            return Ok(Vec::new());
        }
        within(
            "the number of unlabelled nodes",
            free.len(),
            MAX_UNLABELLED,
            "ask for no further eigenvectors",
        )?;
        let roots: Vec<f64> = free.iter().map(|&node| self.degree(node).sqrt()).collect();
        let mut symmetric = vec![0.0; free.len() * free.len()];
        for (i, (&node, row)) in free.iter().zip(symmetric.chunks_exact_mut(free.len())).enumerate() {
            row[i] = f64::from(roots[i] == 0.0);
            for (to, weight) in self.neighbours(node) {
                if let Ok(j) = free.binary_search(&to) {
                    let entry = weight / roots[i] / roots[j];
                    // Far below the solver's precision, and slow once its products turn subnormal.
                    row[j] = if entry < 1e-30 { 0.0 } else { entry };
                }
            }
        }
        let (values, units) = symmetric_eigen(symmetric, free.len())?;
        let mut order: Vec<usize> = (0..free.len()).rev().collect();
        order.sort_by(|&a, &b| values[b].abs().total_cmp(&values[a].abs()));

        let mut heaviest_first: Vec<usize> = (0..free.len()).collect();
        heaviest_first.sort_by(|&a, &b| roots[b].total_cmp(&roots[a]));
        let pair = |column: usize| {
            let (value, unit) = (values[column].clamp(-1.0, 1.0), &units[column * free.len()..]);
            let mut vector = vec![0.0; self.nodes()];
            let (sound, noisy): (Vec<usize>, Vec<usize>) =
                heaviest_first.iter().partition(|&&i| unit[i].abs() > NOISE);
            for i in sound {
                vector[free[i]] = unit[i] / if roots[i] > 0.0 { roots[i] } else { 1.0 };
            }
            // Dividing noise by an outlier's tiny degree would swamp the vector, so use `Q p = value p` there.
            for i in noisy.into_iter().filter(|&i| roots[i] > 0.0 && value.abs() > NOISE.sqrt()) {
                let steps =
                    self.neighbours(free[i]).map(|(to, weight)| weight / roots[i] / roots[i] * vector[to]);
                vector[free[i]] = steps.sum::<f64>() / value;
            }
            let peak =
                vector.iter().copied().fold(0.0, |peak: f64, x| if x.abs() > peak.abs() { x } else { peak });
            vector.iter_mut().for_each(|x| *x /= peak);
            Eigenpair { value, vector }
        };
        let pairs: Vec<Eigenpair> = order.into_iter().take(count).map(pair).collect();
        let finite = pairs.iter().flat_map(|pair| &pair.vector).all(|x| x.is_finite());
        if finite { Ok(pairs) } else { Err(GraphError::NoEigenvectors) }
    }
}

/// The rising eigenvalues of a symmetric matrix, and its unit eigenvectors end to end.
#[cfg(feature = "eigen")]
fn symmetric_eigen(mut matrix: Vec<f64>, size: usize) -> Result<(Vec<f64>, Vec<f64>), GraphError> {
    let eigen = faer::MatRef::from_column_major_slice(&matrix, size, size)
        .self_adjoint_eigen(faer::Side::Lower)
        .map_err(|_| GraphError::NoEigenvectors)?;
    faer::MatMut::from_column_major_slice_mut(&mut matrix, size, size).copy_from(eigen.U());
    Ok((eigen.S().column_vector().iter().copied().collect(), matrix))
}

#[cfg(not(feature = "eigen"))]
fn symmetric_eigen(_: Vec<f64>, _: usize) -> Result<(Vec<f64>, Vec<f64>), GraphError> {
    let expected = "0 in this build; build with the cargo feature `eigen` for more";
    Err(GraphError::BadArgument { name: "the number of further eigenvectors", expected })
}
