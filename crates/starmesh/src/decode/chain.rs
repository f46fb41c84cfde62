//! A hidden Markov chain that knows how long each class lasts, and what may follow it.
//!
//! A class is a few stages in series, which give its bouts a typical length and an early, middle and late
//! look. Beside them is one free state, for the bouts that fit neither.

use std::ops::Range;

use crate::kernel::{dot, vectorised};
use crate::matrix::{Matrix, add_scaled, normalise};

/// What a frame says of one class: the likelihoods of its early, middle and late stages and of its free
/// state, and the odds that a bout of it starts here, and that one ends here.
pub(crate) type Likelihoods = [f32; 6];
pub(super) const FREE: usize = 3;
pub(super) const ONSET: usize = 4;
pub(super) const OFFSET: usize = 5;

/// A class's chance in each of its looks: early, middle, late and free.
pub(crate) type Belief = [f32; 4];

/// No state is ever quite ruled out, which also keeps subnormal numbers away.
const LEAST: [f32; 2] = [1e-22, 1e-12];

/// How long a class lasts, in frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stay {
    pub(super) stages: usize,
    /// The mean through the stages, and in the free state.
    pub(super) means: [f32; 2],
    /// The share of its bouts that take the free state.
    pub(super) free: f32,
}

#[derive(Clone, Debug)]
struct Class {
    /// Its stages, and then its free state.
    states: Range<usize>,
    /// The chance of leaving a stage, and the free state.
    leave: [f32; 2],
    free: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Chain {
    classes: Vec<Class>,
    /// For each state, the place of its likelihood among a frame's, and its chances of keeping its own and
    /// of taking from the state before.
    looks: Vec<usize>,
    keeps: Vec<f32>,
    takes: Vec<f32>,
    /// The chance of each class after each. Without it, all others are alike.
    follows: Option<Matrix>,
}

/// What a recording is expected to hold, for learning the chain.
#[derive(Debug)]
pub(super) struct Expected {
    /// The changes from each class to each, if the chain has an order.
    pub(super) changes: Option<Matrix>,
    /// For each class, the frames and the bouts: through its stages, and in its free state.
    pub(super) frames: Vec<[f32; 2]>,
    pub(super) bouts: Vec<[f32; 2]>,
}

/// The chance of each state, given the frames so far.
#[derive(Clone, Debug)]
pub(crate) struct Filter {
    states: Vec<f32>,
    next: Vec<f32>,
    /// For each class, how much of it ends with the last frame, and starts with the next.
    leaving: Vec<f32>,
    arriving: Vec<f32>,
}

impl Chain {
    pub(super) fn new(stays: &[Stay], follows: Option<Matrix>) -> Self {
        let mut chain =
            Self { classes: Vec::new(), looks: Vec::new(), keeps: Vec::new(), takes: Vec::new(), follows };
        for (class, &Stay { stages, means, free }) in stays.iter().enumerate() {
            let leave = [(stages as f32 / means[0]).clamp(1e-6, 0.9), (1.0 / means[1]).clamp(1e-6, 0.7)];
            let look = |stage| if stages < 3 { FREE } else { 3 * (2 * stage + 1) / (2 * stages) };
            let first = chain.looks.len();
            chain.looks.extend((0..stages).map(look).chain([FREE]).map(|look| class * 6 + look));
            chain.keeps.extend((0..=stages).map(|state| 1.0 - leave[usize::from(state == stages)]));
            chain.takes.extend((0..=stages).map(|state| if state % stages == 0 { 0.0 } else { leave[0] }));
            chain.classes.push(Class { states: first..chain.looks.len(), leave, free });
        }
        chain
    }

    pub(super) fn start(&self) -> Filter {
        let (states, classes) = (self.looks.len(), self.classes.len());
        let even = |class: &Class| vec![1.0 / (classes * class.states.len()) as f32; class.states.len()];
        let (leaving, arriving) = (vec![0.0; classes], vec![0.0; classes]);
        Filter {
            states: self.classes.iter().flat_map(even).collect(),
            next: vec![0.0; states],
            leaving,
            arriving,
        }
    }

    pub(super) fn expecting_nothing(&self) -> Expected {
        let classes = self.classes.len();
        let changes = self.follows.as_ref().map(|_| Matrix::zeros(classes, classes));
        Expected { changes, frames: vec![[0.0; 2]; classes], bouts: vec![[0.0; 2]; classes] }
    }

    /// Takes it as known that the last frame was of this class, and maybe the last of its bout.
    pub(super) fn pin(&self, filter: &mut Filter, class: usize) {
        let Class { states, leave, free } = &self.classes[class];
        filter.states.fill(0.0);
        filter.leaving.fill(0.0);
        filter.states[states.end - 2..states.end].copy_from_slice(&[1.0 - free, *free]);
        filter.leaving[class] = (1.0 - free) * leave[0] + free * leave[1];
    }

    /// Moves one frame on.
    #[inline(always)]
    pub(super) fn step(&self, filter: &mut Filter, frame: &[Likelihoods]) {
        let Filter { states, next, leaving, arriving } = filter;
        match &self.follows {
            Some(follows) => {
                arriving.fill(0.0);
                follows.rows().zip(&*leaving).for_each(|(row, &leaving)| add_scaled(arriving, leaving, row));
            }
            None => share_evenly(leaving, arriving),
        }
        next[0] = states[0] * self.keeps[0];
        let flows = states[1..].iter().zip(&self.keeps[1..]).zip(states.iter().zip(&self.takes[1..]));
        next[1..]
            .iter_mut()
            .zip(flows)
            .for_each(|(next, ((own, keep), (before, take)))| *next = own * keep + before * take);
        for ((class, arriving), own) in self.classes.iter().zip(&*arriving).zip(frame) {
            next[class.states.start] += arriving * own[ONSET] * (1.0 - class.free);
            next[class.states.end - 1] += arriving * own[ONSET] * class.free;
        }
        let likelihoods = frame.as_flattened();
        next.iter_mut()
            .zip(&self.looks)
            .for_each(|(next, &look)| *next = *next * likelihoods[look] + LEAST[0]);
        let per_total = 1.0 / total(next);
        states.iter_mut().zip(&*next).for_each(|(state, next)| *state = next * per_total);
        for ((class, leaving), own) in self.classes.iter().zip(leaving).zip(frame) {
            *leaving = class.exits(states).iter().sum::<f32>() * own[OFFSET];
        }
    }

    /// Each class's chance.
    pub(super) fn beliefs(&self, filter: &Filter) -> impl Iterator<Item = f32> {
        self.classes.iter().map(|class| filter.states[class.states.clone()].iter().sum())
    }

    /// The forward-backward algorithm. It appends each frame's [`Belief`]s given all frames, and adds to what is `expected`.
    pub(super) fn smooth(&self, frames: &[Likelihoods], beliefs: &mut Vec<Belief>, expected: &mut Expected) {
        vectorised(
            #[inline(always)]
            || {
                let (classes, mut filter, start) = (self.classes.len(), self.start(), beliefs.len());
                let mut forward = Matrix::with_capacity(frames.len() / classes, self.looks.len());
                for frame in frames.chunks_exact(classes) {
                    self.step(&mut filter, frame);
                    forward.values.extend_from_slice(&filter.states);
                }
                beliefs.resize(start + frames.len(), Belief::default());
                filter.states.fill(1.0);
                let mut later = None;
                let each = frames.chunks_exact(classes).zip(beliefs[start..].chunks_exact_mut(classes));
                for ((frame, beliefs), forward) in each.zip(forward.rows()).rev() {
                    if let Some(later) = later.replace(frame) {
                        self.step_back(&mut filter, [frame, later], forward, expected);
                    }
                    let per_total = 1.0 / dot(forward, &filter.states);
                    let chances = beliefs.as_flattened_mut();
                    for ((&look, forward), backward) in self.looks.iter().zip(forward).zip(&filter.states) {
                        chances[look - look / 6 * 2] += forward * backward * per_total;
                    }
                    for ((class, belief), frames) in
                        self.classes.iter().zip(&*beliefs).zip(&mut expected.frames)
                    {
                        let free =
                            forward[class.states.end - 1] * filter.states[class.states.end - 1] * per_total;
                        *frames = [frames[0] + belief.iter().sum::<f32>() - free, frames[1] + free];
                    }
                }
            },
        );
    }

    /// Takes the likelihood of the later frames given each state, one frame back.
    #[inline(always)]
    fn step_back(
        &self,
        filter: &mut Filter,
        [frame, later]: [&[Likelihoods]; 2],
        forward: &[f32],
        expected: &mut Expected,
    ) {
        let Filter { states, next, leaving, arriving } = filter;
        let likelihoods = later.as_flattened();
        next.iter_mut()
            .zip(&*states)
            .zip(&self.looks)
            .for_each(|((next, state), &look)| *next = state * likelihoods[look]);
        for ((class, arriving), own) in self.classes.iter().zip(&mut *arriving).zip(later) {
            let entries =
                next[class.states.start] * (1.0 - class.free) + next[class.states.end - 1] * class.free;
            *arriving = entries * own[ONSET];
        }
        match &self.follows {
            Some(follows) => {
                let onward = |row: &[f32]| row.iter().zip(&*arriving).map(|(a, b)| a * b).sum();
                leaving.iter_mut().zip(follows.rows()).for_each(|(leaving, row)| *leaving = onward(row));
            }
            None => share_evenly(arriving, leaving),
        }
        states.iter_mut().zip(&*next).zip(&self.keeps).for_each(|((state, next), keep)| *state = next * keep);
        states
            .iter_mut()
            .zip(&next[1..])
            .zip(&self.takes[1..])
            .for_each(|((state, next), take)| *state += next * take);
        for ((class, leaving), own) in self.classes.iter().zip(&*leaving).zip(frame) {
            states[class.states.end - 2] += class.leave[0] * leaving * own[OFFSET];
            states[class.states.end - 1] += class.leave[1] * leaving * own[OFFSET];
        }
        let per_total = 1.0 / (dot(forward, states) + 1e-30);
        for (number, class) in self.classes.iter().enumerate() {
            let exits = class.exits(forward).map(|exit| exit * frame[number][OFFSET] * per_total);
            if (exits[0] + exits[1]) * leaving[number] > 1e-4 {
                add_scaled(&mut expected.bouts[number], leaving[number], &exits);
                if let (Some(changes), Some(follows)) = (&mut expected.changes, &self.follows) {
                    let onward = changes.row_mut(number).iter_mut().zip(follows.row(number)).zip(&*arriving);
                    onward.for_each(|((change, follows), arriving)| {
                        *change += (exits[0] + exits[1]) * follows * arriving
                    });
                }
            }
        }
        let per_total = 1.0 / (total(states) + 1e-30);
        states.iter_mut().for_each(|state| *state = *state * per_total + LEAST[1]);
    }
}

impl Filter {
    pub(crate) fn meet_halfway(&mut self, other: &Self) {
        let pairs =
            self.states.iter_mut().zip(&other.states).chain(self.leaving.iter_mut().zip(&other.leaving));
        pairs.for_each(|(own, other)| *own = own.midpoint(*other));
    }
}

impl Class {
    /// How much leaves by its last stage, and by its free state.
    #[inline(always)]
    fn exits(&self, states: &[f32]) -> [f32; 2] {
        [states[self.states.end - 2] * self.leave[0], states[self.states.end - 1] * self.leave[1]]
    }
}

/// Gives each class an even share of what each other has.
#[inline(always)]
fn share_evenly(from: &[f32], to: &mut [f32]) {
    let (all, share) = (total(from), 1.0 / from.len() as f32);
    to.iter_mut().zip(from).for_each(|(to, own)| *to = (all - own).max(0.0) * share);
}

/// A sum that vectorises.
#[inline(always)]
fn total(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    blocks.iter().for_each(|block| add_scaled(&mut sums, 1.0, block));
    sums.iter().chain(rest).sum()
}

/// Makes each class's followers, by their weights, a distribution over the others.
pub(super) fn order(classes: usize, weight: impl Fn(usize, usize) -> f32) -> Matrix {
    let mut follows = Matrix::zeros(classes, classes);
    for (from, row) in follows.rows_mut().enumerate() {
        (0..classes).filter(|&to| to != from).for_each(|to| row[to] = weight(from, to));
        normalise(row);
    }
    follows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of going from one state to the next, written out from the definition.
    fn transition(chain: &Chain, [from, to]: [usize; 2], [frame, next]: [&[Likelihoods]; 2]) -> f32 {
        let class = |state| chain.classes.iter().position(|class| class.states.contains(&state)).unwrap();
        let (a, b) = (&chain.classes[class(from)], &chain.classes[class(to)]);
        let leave = a.leave[usize::from(from == a.states.end - 1)];
        if from == to {
            1.0 - leave
        } else if from + 2 < a.states.end {
            leave * f32::from(to == from + 1)
        } else {
            let entry =
                f32::from(to == b.states.start) * (1.0 - b.free) + f32::from(to == b.states.end - 1) * b.free;
            let follows = chain.follows.as_ref().unwrap().row(class(from))[class(to)];
            leave * frame[class(from)][OFFSET] * follows * next[class(to)][ONSET] * entry
        }
    }

    #[test]
    fn beliefs_equal_the_sum_over_every_path() {
        const FRAMES: usize = 5;
        let stays = [3, 1, 2].map(|stages| Stay { stages, means: [4.0, 6.0], free: 0.2 });
        let chain = Chain::new(&stays, Some(order(3, |from, to| (1 + from + 2 * to) as f32)));
        let value = |at: usize| 0.1 + (at * at % 11) as f32 / 5.0;
        let frames: Vec<Likelihoods> =
            (0..3 * FRAMES).map(|at| std::array::from_fn(|look| value(6 * at + look))).collect();
        let (states, mut expected) = (chain.looks.len(), Matrix::zeros(FRAMES, 12));
        // A first step from the starting states is taken as given.
        let mut filter = chain.start();
        chain.step(&mut filter, &frames[..3]);
        for path in 0..states.pow(FRAMES as u32) {
            let (state, frame) =
                (|at: usize| path / states.pow(at as u32) % states, |at: usize| &frames[3 * at..][..3]);
            let step = |at: usize| {
                transition(&chain, [state(at - 1), state(at)], [frame(at - 1), frame(at)])
                    * frame(at).as_flattened()[chain.looks[state(at)]]
            };
            let weight = filter.states[state(0)] * (1..FRAMES).map(step).product::<f32>();
            for (at, look) in (0..FRAMES).map(|at| (at, chain.looks[state(at)])) {
                expected.row_mut(at)[look / 6 * 4 + look % 6] += weight;
            }
        }
        expected.rows_mut().for_each(normalise);
        let (mut found, mut counts) = (Vec::new(), chain.expecting_nothing());
        chain.smooth(&frames, &mut found, &mut counts);
        for (found, expected) in found.as_flattened().iter().zip(&expected.values) {
            assert!((found - expected).abs() < 1e-4, "{found} {expected}");
        }
        assert!((counts.frames.as_flattened().iter().sum::<f32>() - FRAMES as f32).abs() < 1e-3);
    }
}
