//! States persist: a hidden Markov chain that seldom changes class, and then to any.

/// The chance, each tick, that the class is drawn afresh.
const SWITCH: f32 = 1e-3;

/// Each class's probability, given the evidence so far.
#[derive(Clone, Debug)]
pub(crate) struct Chain(Vec<f32>);

impl Chain {
    pub(crate) fn new(classes: usize) -> Self {
        Self(vec![1.0 / classes as f32; classes])
    }

    pub(crate) fn beliefs(&self) -> &[f32] {
        &self.0
    }

    /// Moves one tick on. `evidence` has each class's log likelihood, and counts `gain` times.
    pub(crate) fn step(&mut self, evidence: &[f32], gain: f32) {
        self.wander();
        self.weigh(evidence, gain);
    }

    /// Takes the class as known.
    pub(crate) fn pin(&mut self, class: usize) {
        self.0.iter_mut().enumerate().for_each(|(other, belief)| *belief = f32::from(other == class));
    }

    /// Each tick's probabilities given all the evidence, by the forward-backward algorithm.
    pub(crate) fn in_hindsight(evidence: &[f32], classes: usize, gain: f32) -> Vec<f32> {
        let (mut chain, mut beliefs) = (Self::new(classes), Vec::with_capacity(evidence.len()));
        for tick in evidence.chunks_exact(classes) {
            chain.step(tick, gain);
            beliefs.extend(&chain.0);
        }
        // The chain is symmetric, so the same steps serve backward.
        chain = Self::new(classes);
        for (tick, beliefs) in evidence.chunks_exact(classes).zip(beliefs.chunks_exact_mut(classes)).rev() {
            chain.wander();
            beliefs.iter_mut().zip(&chain.0).for_each(|(belief, later)| *belief *= later);
            normalise(beliefs);
            chain.weigh(tick, gain);
        }
        beliefs
    }

    fn wander(&mut self) {
        let fresh = SWITCH / self.0.len() as f32;
        self.0.iter_mut().for_each(|belief| *belief = (1.0 - SWITCH) * *belief + fresh);
    }

    fn weigh(&mut self, evidence: &[f32], gain: f32) {
        let best = evidence.iter().copied().fold(f32::MIN, f32::max);
        for (belief, evidence) in self.0.iter_mut().zip(evidence) {
            *belief *= (gain * (evidence - best)).max(-40.0).exp();
        }
        normalise(&mut self.0);
    }
}

fn normalise(weights: &mut [f32]) {
    let per_total = 1.0 / weights.iter().sum::<f32>();
    weights.iter_mut().for_each(|weight| *weight *= per_total);
}

/// The place of the largest value. Ties go to the first.
pub(crate) fn likeliest(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, next| if values[next] > values[best] { next } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hindsight_equals_the_sum_over_every_path() {
        let evidence = [0.0, -6.0, -1.0, 0.0, -9.0, 0.0, -3.0, 0.0, 0.0, -2.0f32];
        let mut expected = [0.0; 10];
        for path in 0..32usize {
            let class = |tick: usize| path >> tick & 1;
            let step = |tick| f32::from(class(tick) == class(tick - 1)) * (1.0 - SWITCH) + SWITCH / 2.0;
            let likelihood = (0..5).map(|tick| evidence[2 * tick + class(tick)]).sum::<f32>().exp();
            let weight = likelihood * (1..5).map(step).product::<f32>();
            (0..5).for_each(|tick| expected[2 * tick + class(tick)] += weight);
        }
        expected.chunks_exact_mut(2).for_each(normalise);
        for (found, expected) in Chain::in_hindsight(&evidence, 2, 1.0).into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-5, "{found} {expected}");
        }
    }
}
