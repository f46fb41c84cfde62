//! Solvers that only ever multiply by the Laplacian, for graphs too large to eliminate.

use super::conjugate::{Goal, Run, System, longest_walk};
use super::error::GraphError;
use super::scores::{Scores, normalise};
use super::sparse::Graph;
use super::stopping::Stopping;

/// An iterative solver's scores, and how far to trust them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[must_use = "the solver may have stopped early: look at `converged`"]
pub struct Iterated {
    /// The scores at the last iteration.
    pub scores: Scores,
    /// Whether `error` is within the tolerance.
    pub converged: bool,
    /// The error that remains, as each solver defines it.
    pub error: f64,
    /// The most iterations that any class took.
    pub iterations: usize,
}

impl Graph {
    /// The harmonic solution by conjugate gradients, in memory linear in the graph.
    ///
    /// [`Iterated::error`] bounds the error of every score. A small residual alone would not: a cluster
    /// that hangs by a light edge is nearly harmonic at any value. The bound is the largest residual times
    /// the longest mean walk to a label, which is solved for beside the classes.
    pub fn harmonic_iterative(
        &self,
        labels: &[Option<usize>],
        stopping: Stopping,
    ) -> Result<Iterated, GraphError> {
        let classes = self.classes(labels)?;
        stopping.check()?;
        let component = self.components();
        let mut has_label = vec![false; self.nodes()];
        (0..self.nodes())
            .filter(|&node| labels[node].is_some())
            .for_each(|node| has_label[component[node]] = true);
        let system = System::new(self, |node| labels[node].is_none() && has_label[component[node]]);

        // Column 0 is for the walks, and the classes follow.
        let source = |node, column: usize| {
            let pulls = |to: usize| column == 0 || labels[to] == Some(column - 1);
            self.links(node).filter(|edge| pulls(edge.0)).map(|edge| edge.1).sum()
        };
        let (columns, run) = system.solve(1 + classes, source, Goal::Error(stopping.tolerance), stopping);
        let rows = columns.chunks_exact(1 + classes);
        let longest_walk = longest_walk(rows.clone().map(|row| row[0]), run.residuals[0]);
        let mut values: Vec<f64> = rows.flat_map(|row| &row[1..]).copied().collect();

        for (row, label) in values.chunks_exact_mut(classes.max(1)).zip(labels) {
            row.iter_mut().for_each(|score| *score = score.clamp(0.0, 1.0));
            if let &Some(class) = label {
                row[class] = 1.0;
            }
        }
        // `min` also turns zero times infinity into the trivial bound.
        let error = (largest(&run.residuals[1..]) * longest_walk).min(1.0);
        Ok(run.finish(Scores::new(labels, classes, values), error, stopping))
    }

    /// Poisson learning (Calder, Cook, Thorpe and Slepčev 2020), which stays informative with one label a class.
    ///
    /// Labels are sources, not fixed values: the scores solve `L u = y - mean(y)`, with a degree-weighted mean
    /// of zero, in each component apart. A component whose labels agree scores 1 for their class.
    /// [`Iterated::error`] is the residual's norm relative to the sources'.
    pub fn poisson(&self, labels: &[Option<usize>], stopping: Stopping) -> Result<Iterated, GraphError> {
        let classes = self.classes(labels)?;
        stopping.check()?;
        let component = self.components();
        let components = component.iter().max().map_or(0, |last| last + 1);
        let mut shares = vec![0.0; components * classes];
        for (label, part) in labels.iter().zip(&component) {
            if let Some(class) = label {
                shares[part * classes + class] += 1.0;
            }
        }
        shares.chunks_exact_mut(classes.max(1)).for_each(normalise);
        let share = |node: usize, class: usize| shares[component[node] * classes + class];

        let system = System::new(self, |_| true);
        let source =
            |node: usize, class| labels[node].map_or(0.0, |own| f64::from(own == class) - share(node, class));
        let (mut values, run) =
            system.solve(classes, source, Goal::Relative(stopping.tolerance / 2.0), stopping);
        // The iteration starts at a degree-weighted mean of zero, and every step keeps it there.
        for (at, value) in values.iter_mut().enumerate() {
            if share(at / classes, at % classes) == 1.0 {
                *value = 1.0;
            }
        }
        let mut scores = Scores::new(labels, classes, values);
        scores.reached =
            (0..self.nodes()).map(|node| (0..classes).any(|class| share(node, class) > 0.0)).collect();
        Ok(run.finish(scores, largest(&run.residuals), stopping))
    }
}

fn largest(residuals: &[f64]) -> f64 {
    residuals.iter().copied().fold(0.0, f64::max)
}

impl Run {
    fn finish(&self, scores: Scores, error: f64, stopping: Stopping) -> Iterated {
        Iterated { scores, converged: error <= stopping.tolerance, error, iterations: self.iterations }
    }
}
