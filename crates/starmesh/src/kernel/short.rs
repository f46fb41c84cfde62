//! The steps of a very short window, which mostly wait for one another's divisions.
//!
//! With the window's length known to the compiler, the loops unroll and its edges stay in registers.

use std::ops::RangeInclusive;

use pulp::Simd;

use super::lanes;
use super::triangle::{Eviction, Triangle};

pub(super) const WINDOWS: RangeInclusive<usize> = 3..=6;
/// How many steps are taken before their graphs are solved, in enough vectors to hide a division.
pub(super) const GROUP: usize = 16;

/// The arguments of [`Triangle::advance`], and room for a group of graphs as [`lanes`] packs them.
pub(super) struct Run<'a> {
    pub(super) graph: &'a mut Triangle,
    pub(super) arrivals: &'a [f64],
    pub(super) eviction: Eviction,
    pub(super) fade: f64,
    pub(super) packed: &'a mut [f64],
    pub(super) conductances: &'a mut [f64],
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn advance<S: Simd>(self, simd: S) {
        match (self.graph.tau(), self.graph.classes) {
            (3, classes) => self.groups::<S, 3>(simd, classes),
            (4, classes) => self.groups::<S, 4>(simd, classes),
            // The paper's own case gains from knowing the classes too.
            (5, 2) => self.groups::<S, 5>(simd, 2),
            (5, classes) => self.groups::<S, 5>(simd, classes),
            (_, classes) => self.groups::<S, 6>(simd, classes),
        }
    }

    #[inline(always)]
    fn groups<S: Simd, const TAU: usize>(mut self, simd: S, classes: usize) {
        let mut conductances = std::mem::take(&mut self.conductances).chunks_mut(GROUP * classes.max(1));
        for arrivals in self.arrivals.chunks(GROUP * (classes + TAU)) {
            self.steps::<TAU>(classes, arrivals);
            match (conductances.next(), GROUP / S::F64_LANES) {
                (None, _) => {}
                (Some(conductances), 2) => {
                    lanes::solve::<S, 2>(simd, classes, TAU, self.packed, conductances)
                }
                (Some(conductances), 4) => {
                    lanes::solve::<S, 4>(simd, classes, TAU, self.packed, conductances)
                }
                (Some(conductances), _) => {
                    lanes::solve::<S, 8>(simd, classes, TAU, self.packed, conductances)
                }
            }
        }
    }

    /// Leaves each step's graph in a lane. A step finds the edges to the classes in the lane before it.
    #[inline(always)]
    fn steps<const TAU: usize>(&mut self, classes: usize, arrivals: &[f64]) {
        let flush = |weight: f64| if weight >= f64::MIN_POSITIVE { weight } else { 0.0 };
        let (fade, meshed) = (self.fade, f64::from(self.eviction == Eviction::StarMesh));
        let columns = self.packed.as_chunks_mut::<GROUP>().0.as_chunks_mut::<TAU>().0;
        let (to_classes, to_window) = columns[..classes + TAU].split_at_mut(classes);
        let (mut window, mut last) = ([[0.0; TAU]; TAU], GROUP - 1);
        for age in 0..TAU {
            let (given, newer) = self.graph.edges(age).split_at(classes);
            to_classes.iter_mut().zip(given).for_each(|(edges, &edge)| edges[age][last] = edge);
            window[age][..age].copy_from_slice(&newer[..age]);
        }
        let mut oldest_to_classes: f64 = to_classes.iter().map(|edges| edges[TAU - 1][last]).sum();
        for (lane, arrival) in (0..GROUP).zip(arrivals.chunks_exact(classes + TAU)) {
            let (direct, to_new) = arrival.split_at(classes);
            let (mut star, mut shares, mut halves) = ([to_new[TAU - 1]; TAU], [0.0; TAU], [-0.0; 2]);
            for to in 1..TAU {
                star[to] = fade * window[TAU - 1][to - 1];
                halves[to % 2] += window[TAU - 1][to - 1];
            }
            let degree = fade.mul_add(halves[0] + halves[1] + oldest_to_classes, star[0] + f64::MIN_POSITIVE);
            let per_degree = meshed / degree;
            for to in 0..TAU {
                star[to] = flush(star[to]);
                shares[to] = flush(star[to] * per_degree);
            }
            for age in (1..TAU).rev() {
                for to in 0..age {
                    let aged = if to == 0 { to_new[age - 1] } else { fade * window[age - 1][to - 1] };
                    window[age][to] = shares[age].mul_add(star[to], aged);
                    to_window[to][age][lane] = window[age][to];
                }
            }
            oldest_to_classes = -0.0;
            for (edges, &direct) in to_classes.iter_mut().zip(direct) {
                let star = flush(fade * edges[TAU - 1][last]);
                for age in (0..TAU).rev() {
                    let aged = if age == 0 { direct } else { fade * edges[age - 1][last] };
                    edges[age][lane] = shares[age].mul_add(star, aged);
                }
                oldest_to_classes += edges[TAU - 1][lane];
            }
            last = lane;
        }
        for age in 0..TAU {
            let (given, newer) = self.graph.edges_mut(age).split_at_mut(classes);
            given.iter_mut().zip(&*to_classes).for_each(|(edge, edges)| *edge = edges[age][last]);
            newer[..age].copy_from_slice(&window[age][..age]);
        }
    }
}
