//! Ward's agglomeration: first of neighbours in time into pieces, then of any pieces into states.

use std::ops::Range;

use crate::kernel::squared_distance;
use crate::matrix::{Matrix, add_scaled};

/// The frames in a piece, on average, and the fewest and most pieces.
const PIECE: usize = 12;
const PIECES: [usize; 2] = [8, 512];
/// Two states stay apart if that explains this share of the variance, and more than chance would: the second
/// number, over the root of the number of frames.
const LEAST_SHARE: f32 = 0.025;
const CHANCE: f32 = 0.65;
/// Unless the main split explains this many times as much, all is one state, as steady noise is.
const MAIN_SPLIT: f32 = 1.7;
const MOST_STATES: usize = 24;

#[derive(Clone)]
struct Group {
    frames: Vec<usize>,
    mean: Vec<f32>,
}

impl Group {
    fn of(places: &Matrix, frames: &[usize]) -> Self {
        let mean = Matrix::of_rows(frames.iter().map(|&frame| places.row(frame)), places.width).mean();
        Self { frames: frames.into(), mean }
    }

    /// What joining them would add to the sum of squares.
    fn cost(&self, other: &Self) -> f32 {
        let [a, b] = [self, other].map(|group| group.frames.len() as f32);
        a * b / (a + b) * squared_distance(&self.mean, &other.mean)
    }

    fn absorb(&mut self, other: Self) {
        let share = other.frames.len() as f32 / (self.frames.len() + other.frames.len()) as f32;
        self.mean.iter_mut().for_each(|mean| *mean *= 1.0 - share);
        add_scaled(&mut self.mean, share, &other.mean);
        self.frames.extend(other.frames);
    }
}

/// Each frame's state. The places are centred, and `runs` are those that are consecutive.
pub(super) fn states(places: &Matrix, runs: &[Range<usize>]) -> Vec<usize> {
    let total: f32 = places.rows().map(|place| place.iter().map(|value| value * value).sum::<f32>()).sum();
    let limit = total * LEAST_SHARE.max(CHANCE / (places.len() as f32).sqrt());
    let mut ward = Ward::new(pieces(places, runs));
    ward.join_while(|cost, groups| groups > MOST_STATES || cost <= limit);
    let several = ward.groups.clone();
    ward.join_while(|cost, _| cost <= MAIN_SPLIT * limit);
    let mut states = vec![0; places.len()];
    for (state, group) in several.iter().enumerate().filter(|_| ward.groups.len() > 1) {
        group.frames.iter().for_each(|&frame| states[frame] = state);
    }
    states
}

/// Cuts the frames where they change most. A piece spans two runs only if there are very many.
fn pieces(places: &Matrix, runs: &[Range<usize>]) -> Vec<Group> {
    let (mut pieces, mut costs) = (Vec::new(), Vec::new());
    let cost = |a: &Group, b: &Group| {
        let starts_run = runs.binary_search_by_key(&b.frames[0], |run| run.start).is_ok();
        (starts_run, a.cost(b))
    };
    for run in runs {
        pieces.extend(Vec::from_iter(run.clone()).chunks(2).map(|frames| Group::of(places, frames)));
    }
    costs.extend(pieces.windows(2).map(|pair| cost(&pair[0], &pair[1])));
    while pieces.len() > (places.len() / PIECE).max(runs.len()).clamp(PIECES[0], PIECES[1]) {
        let at = (0..costs.len()).fold(0, |best, next| if costs[next] < costs[best] { next } else { best });
        let next = pieces.remove(at + 1);
        pieces[at].absorb(next);
        costs.remove(at);
        for at in at.saturating_sub(1)..costs.len().min(at + 1) {
            costs[at] = cost(&pieces[at], &pieces[at + 1]);
        }
    }
    pieces
}

struct Ward {
    groups: Vec<Group>,
    /// Of joining each group to each earlier one.
    costs: Vec<Vec<f32>>,
}

impl Ward {
    fn new(groups: Vec<Group>) -> Self {
        let costs = |at: usize| groups[..at].iter().map(|other| groups[at].cost(other)).collect();
        Self { costs: (0..groups.len()).map(costs).collect(), groups }
    }

    /// Joins the cheapest pair for as long as its cost and the number of groups pass a test.
    fn join_while(&mut self, test: impl Fn(f32, usize) -> bool) {
        while let Some((_, late, early)) = self.cheapest().filter(|&(cost, ..)| test(cost, self.groups.len()))
        {
            let absorbed = self.groups.remove(late);
            self.groups[early].absorb(absorbed);
            self.costs.remove(late);
            self.costs[late..].iter_mut().for_each(|costs| _ = costs.remove(late));
            for other in (0..self.groups.len()).filter(|&other| other != early) {
                self.costs[early.max(other)][early.min(other)] = self.groups[early].cost(&self.groups[other]);
            }
        }
    }

    fn cheapest(&self) -> Option<(f32, usize, usize)> {
        let pairs = self.costs.iter().enumerate().flat_map(|(late, costs)| {
            costs.iter().enumerate().map(move |(early, &cost)| (cost, late, early))
        });
        pairs.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
