//! Which stretches of a finished table fit no class.

use super::nodes::Nodes;
use crate::Config;
use crate::labels::Example;
use crate::matrix::evenly;
use crate::novelty::{Detector, Reference};
use crate::rows::Rows;
use crate::verdicts::Stretches;

/// The most labelled points of a class, and the most unlabelled ones, in runs of the last number.
const LABELLED: usize = 256;
const STUDIED: usize = 4096;
const RUN: usize = 256;

/// Judges the `answers` of each series, which have a verdict for each node that serves it.
pub(super) fn judge(config: &Config, nodes: &Nodes<'_>, answers: &mut [Stretches]) {
    let stride = Reference::stride(config);
    let points_of = |served: &[(usize, usize)]| {
        Vec::from_iter(served.chunks(stride).flat_map(|near| nodes.point(near[near.len() / 2].0)).copied())
    };
    let runs = Vec::from_iter(nodes.served.iter().flat_map(|served| served.chunks(RUN * stride)));
    let studied = Vec::from_iter(evenly(runs.len(), STUDIED / RUN).map(|at| points_of(runs[at])));
    let studied = Vec::from_iter(studied.iter().map(|values| Rows::whole(values, nodes.width)));
    let Some(reference) = Reference::new(config, &nodes.features, &labelled(nodes), &studied) else { return };
    for (served, answers) in nodes.served.iter().zip(answers).filter(|(served, _)| !served.is_empty()) {
        let frames = reference.frames(Rows::whole(&points_of(served), nodes.width));
        let (findings, mut judged) = (Detector::offline(&reference.norms, &frames), Stretches::default());
        for (at, &end) in answers.ends.iter().enumerate() {
            judged.push_from(&answers.verdicts, at, end);
            findings[at / stride].apply(&mut judged.verdicts);
        }
        *answers = judged;
    }
}

fn labelled(nodes: &Nodes<'_>) -> Vec<Example> {
    let mut labels = nodes.labels.clone();
    labels.sort_by_cached_key(|&(_, class)| class);
    let example = |own: &[(usize, usize)]| {
        Example::of_points(own[0].1, evenly(own.len(), LABELLED).map(|at| (0, nodes.point(own[at].0))))
    };
    labels.chunk_by(|a, b| a.1 == b.1).map(example).collect()
}
