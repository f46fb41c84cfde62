//! Finds what to divide each class's potentials by, so that one well-placed label cannot take everything.
//!
//! Dividing by the class's mean is class mass normalisation. A few steps of Sinkhorn's scaling then
//! move the classes' shares of the answers toward being equal, unless that would cut through a cluster.

use super::{Edges, GROUND, Harmonic, LEAST_POTENTIAL};
use crate::kernel::{exp, ln, vectorised};
use crate::table::graph::Graph;
use crate::table::logs::map;
use crate::table::tuning::tuning;

const LANES: usize = 16;
/// The nodes that the contrast and the shares are measured on.
const CONTRAST_NODES: usize = 128;
const SHARE_NODES: usize = 600;
const ROUNDS: usize = 6;

impl Harmonic {
    /// An ordered stream dwells in some classes far longer than in others, so balance is not assumed of it.
    pub(super) fn balance(&mut self, graph: &Graph, edges: &Edges, order: f32) {
        let total: f32 = graph.masses.iter().sum();
        let shares = graph.masses.iter().map(|mass| mass / total).enumerate();
        self.potentials.sum(shares, self.divisors.len(), &mut self.divisors);
        let power = tuning().balance * (1.0 - order);
        self.divisors.iter_mut().for_each(|mean| *mean = (*mean + LEAST_POTENTIAL).powf(power));
        self.contrast = self.measure_contrast(graph);
        let evenness = tuning().evenness * (1.0 - 4.0 * order);
        if evenness > 0.0 && !self.potentials.is_paged() && graph.len() >= LANES * 2 {
            let evened = self.evened(graph, evenness);
            let kept = self.belief_in(&evened, graph, edges);
            self.divisors.iter_mut().zip(evened).for_each(|(own, even)| *own *= (even / *own).powf(kept));
        }
    }

    fn measure_contrast(&self, graph: &Graph) -> f32 {
        let factors: Vec<f32> = self.divisors.iter().map(|divisor| 1.0 / divisor).collect();
        let (mut runner_up, mut total) = (0.0, 0.0);
        for node in (0..graph.len()).step_by(graph.len().div_ceil(CONTRAST_NODES)) {
            let (mut best, mut second) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
            for (class, potential) in self.potentials.of(node).filter(|&(class, _)| class < factors.len()) {
                let value = potential * factors[class];
                (best, second) = (best.max(value), second.max(value.min(best)));
            }
            (runner_up, total) =
                (runner_up + graph.masses[node] * (second / best), total + graph.masses[node]);
        }
        -f32::ln((runner_up / total).clamp(0.05, 0.99))
    }

    /// How far the classes may be taken to be alike in size, from 0 to 1. If they are not, their shares
    /// start far from equal, and the `evened` divisors move boundaries out of the gaps between them.
    fn belief_in(&self, evened: &[f32], graph: &Graph, edges: &Edges) -> f32 {
        let (leaders, total) = (self.leaders(&self.divisors), graph.masses.iter().sum::<f32>());
        let mut shares = vec![0.0; evened.len()];
        leaders
            .iter()
            .zip(&graph.masses)
            .for_each(|(&class, mass)| shares[usize::from(class)] += mass / total);
        // The Kullback-Leibler divergence from equal shares.
        let unevenness: f32 = shares.iter().map(|share| share * ln(share * shares.len() as f32)).sum();
        let growth = edges.cut(&self.leaders(evened)) / edges.cut(&leaders).max(GROUND) - 1.0;
        (1.6 * (1.0 - growth * (unevenness / tuning().uneven).powi(2))).clamp(0.0, 1.0)
    }

    /// The class that would lead at each node.
    fn leaders(&self, divisors: &[f32]) -> Vec<u8> {
        let factors: Vec<f32> = divisors.iter().map(|divisor| 1.0 / divisor).collect();
        // The bits of the values sort as they do, and the class takes the place of the last few.
        let key = |(class, (value, factor)): (usize, (&f32, &f32))| {
            (value * factor).to_bits() & !0xff | class as u32
        };
        let leader =
            |node| self.potentials.0.point(node).iter().zip(&factors).enumerate().map(key).fold(0, u32::max);
        (0..self.potentials.0.len()).map(|node| leader(node) as u8).collect()
    }

    /// The divisors under which the classes' shares would be more nearly equal.
    fn evened(&self, graph: &Graph, evenness: f32) -> Vec<f32> {
        let nodes: Vec<usize> = (0..graph.len()).step_by(graph.len().div_ceil(SHARE_NODES)).collect();
        let masses: Vec<f32> = nodes.iter().map(|&node| graph.masses[node]).collect();
        let (classes, power) = (self.divisors.len(), tuning().even_lead / self.contrast);
        // Class by class, so that a vector holds many nodes.
        let mut likelihoods = Vec::with_capacity(classes * nodes.len());
        for (class, divisor) in self.divisors.iter().enumerate() {
            likelihoods.extend(nodes.iter().map(|&node| self.potentials.0.point(node)[class] / divisor));
        }
        let mut sums = vec![f32::MIN_POSITIVE; nodes.len()];
        for class in likelihoods.chunks_exact(nodes.len()) {
            sums.iter_mut().zip(class).for_each(|(top, value)| *top = top.max(*value));
        }
        for class in likelihoods.chunks_exact_mut(nodes.len()) {
            class.iter_mut().zip(&sums).for_each(|(value, top)| *value /= top);
        }
        map(
            &mut likelihoods,
            #[inline(always)]
            |ratio| exp((power * ln(ratio)).max(-25.0)),
        );
        let (mut boosts, even) = (vec![1.0; classes], masses.iter().sum::<f32>() / classes as f32);
        vectorised(
            #[inline(always)]
            || {
                for _ in 0..ROUNDS {
                    sums.fill(0.0);
                    for (class, boost) in likelihoods.chunks_exact(nodes.len()).zip(&boosts) {
                        sums.iter_mut().zip(class).for_each(|(sum, value)| *sum += boost * value);
                    }
                    sums.iter_mut().zip(&masses).for_each(|(sum, mass)| *sum = mass / *sum);
                    for (class, boost) in likelihoods.chunks_exact(nodes.len()).zip(&mut boosts) {
                        *boost =
                            (even / crate::kernel::short_dot(class, &sums)).clamp(1e-3, 1e3).powf(evenness);
                    }
                }
            },
        );
        self.divisors.iter().zip(boosts).map(|(divisor, boost)| divisor / boost.powf(1.0 / power)).collect()
    }
}
