//! The steps and solves of a [`Triangle`], each by the kernel that suits its size.

use std::cell::Cell;

use pulp::{Simd, WithSimd};

use super::triangle::{Eviction, Triangle};
use super::{Aligned, aligned_zeros, blocked, lanes, short, spread, step, with_scratch};

/// Up to this window, solving several rows side by side beats blocking one row's solve.
const LARGEST_LANE_SOLVE: usize = 24;
/// Multiply-adds below which a second thread costs more than it saves.
const WORTH_A_THREAD: usize = 2_000_000;

impl Triangle {
    /// Writes the newest node's weight to each class, with all other nodes short-circuited.
    pub(crate) fn solve(&self, conductances: &mut [f64]) {
        thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        if !conductances.is_empty() {
            with_scratch(&SCRATCH, |scratch| {
                let work = at_least(&mut scratch.solve, blocked::scratch_len(self));
                super::arch().dispatch(Solve { graph: self, work, conductances });
            });
        }
    }

    /// Admits a run of new nodes, fading the edges that are there before each.
    ///
    /// A row of `arrivals` is a new node's weight to each class, then to the window, newest first.
    /// Its row of `conductances` gets its weight to each class with all other nodes short-circuited.
    pub(crate) fn advance(
        &mut self,
        arrivals: &[f64],
        eviction: Eviction,
        fade: f64,
        conductances: &mut [f64],
        threads: usize,
    ) {
        let run = |graph: &mut Self, arrivals: &[f64], conductances: &mut [f64]| {
            thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
            with_scratch(&SCRATCH, |scratch| {
                super::arch().dispatch(Advance { graph, arrivals, eviction, fade, conductances, scratch });
            });
        };
        if threads == 1 || conductances.is_empty() || arrivals.len() * self.tau().pow(2) / 6 < WORTH_A_THREAD
        {
            return run(self, arrivals, conductances);
        }
        // Steps are cheap and solves are dear, so each thread steps a copy up to its own rows.
        let rows = (arrivals.len() / self.nodes).div_ceil(threads);
        let shares = arrivals.chunks(rows * self.nodes).zip(conductances.chunks_mut(rows * self.classes));
        let mut copies = vec![None; shares.len()];
        spread(threads, shares.zip(&mut copies).enumerate(), |(n, ((own, conductances), copy))| {
            let copy = copy.insert(self.clone());
            run(copy, &arrivals[..n * rows * self.nodes], &mut []);
            run(copy, own, conductances);
        });
        if let Some(last) = copies.pop().flatten() {
            *self = last;
        }
    }
}

struct Scratch {
    step: Aligned<f64>,
    solve: Aligned<f64>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { step: aligned_zeros(0), solve: aligned_zeros(0) }
    }
}

fn at_least(buffer: &mut Aligned<f64>, len: usize) -> &mut [f64] {
    if buffer.len() < len {
        buffer.resize(len, 0.0);
    }
    &mut buffer[..len]
}

struct Solve<'a> {
    graph: &'a Triangle,
    work: &'a mut [f64],
    conductances: &'a mut [f64],
}

impl WithSimd for Solve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        blocked::solve(simd, self.graph, self.work, self.conductances);
    }
}

struct Advance<'a> {
    graph: &'a mut Triangle,
    arrivals: &'a [f64],
    eviction: Eviction,
    fade: f64,
    /// Empty to step without solving.
    conductances: &'a mut [f64],
    scratch: &'a mut Scratch,
}

impl WithSimd for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { graph, arrivals, eviction, fade, conductances, scratch } = self;
        let (nodes, classes) = (graph.nodes, graph.classes);
        // The plain instruction set may have no fused multiply-add.
        if S::F64_LANES > 1 && short::WINDOWS.contains(&graph.tau()) {
            let packed = at_least(&mut scratch.solve, lanes::len(graph) * short::GROUP);
            return short::Run { graph, arrivals, eviction, fade, packed, conductances }.advance(simd);
        }
        let work = at_least(&mut scratch.step, step::scratch_len(graph));
        let mut step = step::Step::new(simd, graph, eviction, fade, work);
        if conductances.is_empty() {
            for arrival in arrivals.chunks_exact(nodes) {
                step.apply(graph, arrival);
            }
        } else if graph.tau() <= LARGEST_LANE_SOLVE {
            let packed = at_least(&mut scratch.solve, lanes::len(graph) * S::F64_LANES);
            let groups = arrivals.chunks(S::F64_LANES * nodes);
            for (arrivals, conductances) in groups.zip(conductances.chunks_mut(S::F64_LANES * classes)) {
                for (lane, arrival) in arrivals.chunks_exact(nodes).enumerate() {
                    step.apply(graph, arrival);
                    lanes::pack::<S>(graph, lane, packed);
                }
                lanes::solve::<S, 1>(simd, classes, graph.tau(), packed, conductances);
            }
        } else {
            for (arrival, conductances) in
                arrivals.chunks_exact(nodes).zip(conductances.chunks_exact_mut(classes))
            {
                step.apply(graph, arrival);
                graph.solve(conductances);
            }
        }
    }
}
