//! Labels a group of series on the graph that joins each point to its nearest neighbours.

use super::nodes::Nodes;
use super::series::Series;
use super::{Job, Labeller};
use crate::frames::window::median;
use crate::graph::{Graph, Similarity};
use crate::rows::missing::LastValues;
use crate::verdicts::{Stretches, Verdicts};
use crate::{Result, Warning};

pub(super) struct NearestNeighbours;

impl Labeller for NearestNeighbours {
    fn label(&self, group: &[Series<'_>], job: &mut Job<'_>) -> Result<Vec<Stretches>> {
        let config = job.config;
        let filled = filled(group);
        let whole = group.iter().zip(&filled).map(|(Series { rows, marks }, filled)| Series {
            rows: rows.or_copy(filled.as_deref()),
            marks: marks.clone(),
        });
        let group = &Vec::from_iter(whole);
        let nodes = Nodes::new(config, group, job.are_ranges)?;
        let similarity = config.sigma().map_or(Similarity::Local, Similarity::Gaussian);
        let graph = Graph::knn(&nodes.points, nodes.width, job.neighbours, similarity, job.effort.threads)?;
        let solution = job.solver.solve(&graph, &nodes.labels, job.priors)?;
        let mut found = Verdicts::default();
        let isolated = nodes.answer(&solution.weights, job.classes, &mut found);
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
        let mut answers = Vec::from_iter(group.iter().zip(&nodes.served).map(answers));
        config.unknown().inspect(|_| super::novelty::judge(config, &nodes, &mut answers));
        Ok(answers)
    }
}

/// A copy of each series that has missing values, with the last ones in their place.
fn filled(group: &[Series<'_>]) -> Vec<Option<Vec<f64>>> {
    let zeros = LastValues::zeros(group.first().map_or(0, |series| series.rows.width));
    // A series that lacks a whole column borrows a value from the others.
    let usual = group.iter().rfold(zeros, |usual, series| usual.looking_ahead(series.rows));
    group.iter().map(|series| usual.clone().looking_ahead(series.rows).fill(series.rows)).collect()
}

/// `isolated` has the squared distance to the nearest label of each node that the graph left out.
fn sigma_warning(sigma: f64, mut isolated: Vec<f64>, nodes: usize) -> Option<Warning> {
    let share = isolated.len() as f64 / nodes as f64;
    let better = (share > 0.5).then(|| median(&mut isolated).sqrt() / 2.0)?;
    (better > sigma).then_some(Warning::SigmaTooSmall { sigma, isolated: share, better })
}
