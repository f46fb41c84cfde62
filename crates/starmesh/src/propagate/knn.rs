//! Labels a group of series on the graph that joins each point to its nearest neighbours.

use super::nodes::Nodes;
use super::series::Series;
use super::{Job, Labeller};
use crate::features::median;
use crate::graph::{Graph, Similarity};
use crate::learner::{Stretches, Verdicts};
use crate::smoothing::Judge;
use crate::{Result, Warning};

pub(super) struct NearestNeighbours;

impl Labeller for NearestNeighbours {
    fn label(&self, group: &[Series<'_>], job: &mut Job<'_>) -> Result<Vec<Stretches>> {
        let config = job.config;
        let nodes = Nodes::new(config, group, job.are_ranges)?;
        let similarity = config.sigma().map_or(Similarity::Local, Similarity::Gaussian);
        let graph = Graph::knn(&nodes.points, nodes.width, job.neighbours, similarity, job.threads)?;
        let solution = job.solver.solve(&graph, &nodes.labels, job.priors)?;
        let mut found = Verdicts::default();
        let isolated = nodes.answer(&solution.weights, job.classes, &mut found);
        if let Some(judge) = Judge::new(config, nodes.width) {
            found = nodes.judged(judge, &found);
        }
        let poor_sigma = config.sigma().and_then(|sigma| sigma_warning(sigma, isolated, graph.nodes()));
        job.warnings.extend(solution.warning.into_iter().chain(poor_sigma));

        let answers = |(series, served): (&Series<'_>, &Vec<(usize, usize)>)| {
            if served.is_empty() {
                return Stretches::unanswered(series.rows.len);
            }
            let mut stretches = Stretches::default();
            served.iter().for_each(|&(node, end)| stretches.push_from(&found, node, end));
            stretches
        };
        Ok(group.iter().zip(&nodes.served).map(answers).collect())
    }
}

/// `isolated` has the squared distance to the nearest label of each node that the graph left out.
fn sigma_warning(sigma: f64, mut isolated: Vec<f64>, nodes: usize) -> Option<Warning> {
    let share = isolated.len() as f64 / nodes as f64;
    let better = (share > 0.5).then(|| median(&mut isolated).sqrt() / 2.0)?;
    (better > sigma).then_some(Warning::SigmaTooSmall { sigma, isolated: share, better })
}
