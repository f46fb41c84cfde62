//! A sticky chain: each frame takes the nearest state, but a change of state has a price.

use std::ops::Range;

use crate::kernel::squared_distance;
use crate::matrix::{Matrix, add_scaled};

/// The price of a change, in mean squared distances of a frame from its state's centre.
const STICKINESS: f32 = 2.0;
/// Rounds of Viterbi training.
const ROUNDS: usize = 3;
/// A visit of fewer frames than this, between two other states, may only be the way from one to the other.
const BRIEF: usize = 12;

pub(super) struct Chain {
    centres: Matrix,
    price: f32,
}

impl Chain {
    /// Starts from a guess at each frame's state. There must be a frame.
    pub(super) fn fit(places: &Matrix, runs: &[Range<usize>], guess: Vec<usize>) -> Self {
        (0..ROUNDS).fold(Self::of(places, &guess), |chain, _| {
            Self::of(places, &Vec::from_iter(runs.iter().flat_map(|run| chain.path(places, run.clone()))))
        })
    }

    /// It leaves out the states that are mostly ways between others.
    fn of(places: &Matrix, path: &[usize]) -> Self {
        let states = path.iter().max().map_or(1, |last| last + 1);
        let (mut centres, mut sizes) = (Matrix::zeros(states, places.width), vec![0; states]);
        path.iter().for_each(|&state| sizes[state] += 1);
        for (place, &state) in places.rows().zip(path) {
            add_scaled(centres.row_mut(state), 1.0 / sizes[state] as f32, place);
        }
        let squares =
            places.rows().zip(path).map(|(place, &state)| squared_distance(place, centres.row(state)));
        let price = STICKINESS * squares.sum::<f32>() / path.len() as f32;
        let (visits, mut passing) = (Vec::from_iter(path.chunk_by(|a, b| a == b)), vec![0; states]);
        for three in visits.windows(3).filter(|three| three[1].len() < BRIEF && three[0][0] != three[2][0]) {
            passing[three[1][0]] += three[1].len();
        }
        let largest = sizes.iter().max();
        let kept =
            (0..states).filter(|&state| 2 * passing[state] < sizes[state] || Some(&sizes[state]) == largest);
        Self { centres: Matrix::of_rows(kept.map(|state| centres.row(state)), places.width), price }
    }

    pub(super) fn states(&self) -> usize {
        self.centres.len()
    }

    pub(super) fn cost(&self, place: &[f32], state: usize) -> f32 {
        squared_distance(place, self.centres.row(state))
    }

    /// The cheapest states for some consecutive frames, by Viterbi's algorithm.
    pub(super) fn path(&self, places: &Matrix, frames: Range<usize>) -> Vec<usize> {
        let cheapest =
            |totals: &[f32]| (0..totals.len()).fold(0, |a, b| if totals[b] < totals[a] { b } else { a });
        let (mut totals, mut sources) = (vec![0.0; self.states()], Vec::new());
        for frame in frames {
            let best = cheapest(&totals);
            let least = totals[best];
            for (state, total) in totals.iter_mut().enumerate() {
                sources.push(if *total - least > self.price { best } else { state });
                *total = (*total - least).min(self.price) + self.cost(places.row(frame), state);
            }
        }
        let mut state = cheapest(&totals);
        let back = |sources: &[usize]| {
            let source = sources[state];
            std::mem::replace(&mut state, source)
        };
        let mut path = Vec::from_iter(sources.rchunks_exact(self.states()).map(back));
        path.reverse();
        path
    }
}
