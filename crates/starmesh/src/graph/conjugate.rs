//! Conjugate gradients on a graph's Laplacian, for several right-hand sides at once.

use std::iter::repeat_n;

use aligned_vec::{AVec, ConstAlign};
use pulp::{Simd, WithSimd};

use super::sparse::Graph;
use super::stopping::Stopping;
use crate::kernel::arch;

/// Columns solved together: one cache line a node.
const LANES: usize = 8;
type Lanes = [f64; LANES];
type Column = AVec<Lanes, ConstAlign<64>>;

/// How small a residual `r` must become, where `D` holds the degrees.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The largest entry of `r / D`.
    Largest(f64),
    /// Column 0 is each node's mean walk to a held node. The others' error must be within this.
    Error(f64),
    /// The norm of `r / sqrt(D)`, relative to its first value.
    Relative(f64),
}

/// The largest residual at which the walks are known well enough to bound an error.
const WALK_RESIDUAL: f64 = 0.25;

/// A bound on the longest mean walk, from a solution with this largest residual.
pub(super) fn longest_walk(walks: impl Iterator<Item = f64>, residual: f64) -> f64 {
    walks.fold(1.0, f64::max) / (1.0 - residual).max(0.0)
}

/// The largest residual that keeps the error within `tolerance`, given the walks in lane 0.
fn residual_for(tolerance: f64, solution: &[Lanes], walk_residual: f64) -> f64 {
    // Half, since the recurrence's residual drifts from the true one.
    (tolerance / longest_walk(solution.iter().map(|x| x[0]), walk_residual) / 2.0).max(f64::EPSILON)
}

impl Goal {
    /// `energy` is the residual's squared norm, and `start` was the first one's.
    #[inline(always)]
    fn size<S: Simd>(self, v: Vectors<S>, residual: &[Lanes], energy: Lanes, start: Lanes) -> Lanes {
        match self {
            Self::Largest(_) | Self::Error(_) => {
                let mut most = [0.0; LANES];
                for r in residual {
                    most = v.max_abs(most, *r);
                }
                most
            }
            Self::Relative(_) => lanes(|l| ratio(energy[l], start[l]).sqrt()),
        }
    }
}

#[derive(Default)]
pub(super) struct Run {
    pub iterations: usize,
    /// One a column.
    pub residuals: Vec<f64>,
}

/// The Laplacian on the free nodes, with the others held at zero.
///
/// The free nodes are renumbered in breadth-first order, which keeps neighbours near in memory.
pub(super) struct System {
    nodes: usize,
    /// The node at each place, and its degree.
    free: Vec<usize>,
    degrees: Vec<f64>,
    /// Each place's edges: where they lead, and their share of its degree. Held nodes share the last place.
    starts: Vec<usize>,
    targets: Vec<u32>,
    shares: Vec<f64>,
}

impl System {
    pub fn new(graph: &Graph, is_free: impl Fn(usize) -> bool) -> Self {
        let nodes = graph.nodes();
        let mut waits: Vec<bool> =
            (0..nodes).map(|node| is_free(node) && graph.links(node).next().is_some()).collect();
        let (mut free, mut visited) = (Vec::new(), 0);
        for start in 0..nodes {
            free.extend(std::mem::take(&mut waits[start]).then_some(start));
            while let Some(&node) = free.get(visited) {
                free.extend(
                    graph.links(node).map(|edge| edge.0).filter(|&to| std::mem::take(&mut waits[to])),
                );
                visited += 1;
            }
        }
        let mut place_of = vec![free.len() as u32; nodes];
        free.iter().zip(0..).for_each(|(&node, place)| place_of[node] = place);

        let degrees: Vec<f64> = free.iter().map(|&node| graph.links(node).map(|edge| edge.1).sum()).collect();
        let (mut starts, mut targets, mut shares) = (vec![0], Vec::new(), Vec::new());
        for (&node, degree) in free.iter().zip(&degrees) {
            for (to, weight) in graph.links(node) {
                targets.push(place_of[to]);
                shares.push(weight / degree);
            }
            starts.push(targets.len());
        }
        Self { nodes, free, degrees, starts, targets, shares }
    }

    /// Solves `L x = source(node, column)`, and returns `x` row by row.
    pub fn solve(
        &self,
        columns: usize,
        source: impl Fn(usize, usize) -> f64,
        mut goal: Goal,
        stopping: Stopping,
    ) -> (Vec<f64>, Run) {
        let mut values = vec![0.0; self.nodes * columns];
        let mut whole = Run::default();
        for first in (0..columns).step_by(LANES) {
            let used = LANES.min(columns - first);
            let sources = self.free.iter().zip(&self.degrees).map(|(&node, degree)| {
                lanes(|lane| if lane < used { source(node, first + lane) / degree } else { 0.0 })
            });
            let sources: Vec<Lanes> = sources.collect();
            let (solution, run) = arch().dispatch(Job(self, &sources, goal, stopping));
            for (node, lanes) in self.free.iter().zip(&*solution) {
                values[node * columns + first..][..used].copy_from_slice(&lanes[..used]);
            }
            whole.iterations = whole.iterations.max(run.iterations);
            whole.residuals.extend(&run.residuals[..used]);
            if let Goal::Error(tolerance) = goal {
                goal = Goal::Largest(residual_for(tolerance, &solution, run.residuals[0]));
            }
        }
        (values, whole)
    }

    /// Solves `(L / D) x = sources`, an operator that is symmetric in the degree-weighted inner product.
    #[inline(always)]
    fn conjugate_gradients<S: Simd>(
        &self,
        v: Vectors<S>,
        sources: &[Lanes],
        goal: Goal,
        stopping: Stopping,
    ) -> (Column, Run) {
        let mut solution = Column::from_iter(64, repeat_n([0.0; LANES], self.free.len() + 1));
        let (mut direction, mut image) = (solution.clone(), solution.clone());
        let mut residual = Column::from_slice(64, sources);
        let start = self.inner(v, &residual, &residual);
        let (mut targets, mut awaits_walks) = match goal {
            Goal::Largest(target) | Goal::Relative(target) => ([target; LANES], None),
            Goal::Error(tolerance) => ([f64::EPSILON; LANES], Some(tolerance)),
        };

        let (mut energy, mut keep, mut iterations) = (start, [0.0; LANES], 0);
        while iterations < stopping.max_iterations {
            let sizes = goal.size(v, &residual, energy, start);
            if let Some(tolerance) = awaits_walks.take_if(|_| sizes[0] <= WALK_RESIDUAL) {
                targets.fill(residual_for(tolerance, &solution, sizes[0]));
                targets[0] = WALK_RESIDUAL;
            }
            for (d, r) in direction.iter_mut().zip(&*residual) {
                *d = v.add(*r, v.mul(keep, *d));
            }
            self.apply(v, &direction, &mut image);
            let curvature = self.inner(v, &direction, &image);
            let step = lanes(|l| if sizes[l] > targets[l] { ratio(energy[l], curvature[l]) } else { 0.0 });
            if step == [0.0; LANES] {
                break;
            }
            for ((x, d), (r, image)) in
                solution.iter_mut().zip(&*direction).zip(residual.iter_mut().zip(&*image))
            {
                *x = v.add(*x, v.mul(step, *d));
                *r = v.sub(*r, v.mul(step, *image));
            }
            let before = std::mem::replace(&mut energy, self.inner(v, &residual, &residual));
            keep = lanes(|l| if step[l] > 0.0 { ratio(energy[l], before[l]) } else { 0.0 });
            iterations += 1;
        }

        // Report the true residual, not the recurrence's.
        let overflowed = !solution.as_flattened().iter().all(|value| value.is_finite());
        if overflowed {
            solution.fill([0.0; LANES]);
        }
        self.apply(v, &solution, &mut image);
        for ((r, source), image) in residual.iter_mut().zip(sources).zip(&*image) {
            *r = v.sub(*source, *image);
        }
        let sizes = goal.size(v, &residual, self.inner(v, &residual, &residual), start);
        let measurable = !overflowed && start.iter().all(|energy| energy.is_finite());
        let residuals = if measurable { sizes } else { [f64::INFINITY; LANES] };
        (solution, Run { iterations, residuals: residuals.into() })
    }

    /// `(L / D) x`, summed as differences so that a light edge is not lost beside heavy ones.
    #[inline(always)]
    fn apply<S: Simd>(&self, v: Vectors<S>, x: &[Lanes], image: &mut [Lanes]) {
        for ((image, own), span) in image.iter_mut().zip(x).zip(self.starts.windows(2)) {
            let mut sum = [0.0; LANES];
            for (&to, share) in self.targets[span[0]..span[1]].iter().zip(&self.shares[span[0]..span[1]]) {
                sum = v.add(sum, v.mul([*share; LANES], v.sub(*own, x[to as usize])));
            }
            *image = sum;
        }
    }

    #[inline(always)]
    fn inner<S: Simd>(&self, v: Vectors<S>, a: &[Lanes], b: &[Lanes]) -> Lanes {
        let mut sum = [0.0; LANES];
        for (degree, (a, b)) in self.degrees.iter().zip(a.iter().zip(b)) {
            sum = v.add(sum, v.mul(v.mul([*degree; LANES], *a), *b));
        }
        sum
    }
}

/// The arguments of [`System::conjugate_gradients`], which is compiled for each instruction set.
struct Job<'a>(&'a System, &'a [Lanes], Goal, Stopping);

impl WithSimd for Job<'_> {
    type Output = (Column, Run);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        self.0.conjugate_gradients(Vectors(simd), self.1, self.2, self.3)
    }
}

/// Arithmetic on all lanes at once. Left to itself, the compiler vectorises across nodes, with gathers.
#[derive(Clone, Copy)]
struct Vectors<S>(S);

macro_rules! lane_by_lane {
    ($($name:ident: |$simd:ident, $a:ident, $b:ident| $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, mut first: Lanes, second: Lanes) -> Lanes {
            for (out, &$b) in S::as_mut_simd_f64s(&mut first).0.iter_mut().zip(S::as_simd_f64s(&second).0) {
                let ($simd, $a) = (self.0, *out);
                *out = $result;
            }
            first
        }
    )*};
}

impl<S: Simd> Vectors<S> {
    lane_by_lane! {
        add: |simd, a, b| simd.add_f64s(a, b);
        sub: |simd, a, b| simd.sub_f64s(a, b);
        mul: |simd, a, b| simd.mul_f64s(a, b);
        max_abs: |simd, a, b| simd.max_f64s(simd.abs_f64s(b), a);
    }
}

#[inline(always)]
fn lanes(lane: impl FnMut(usize) -> f64) -> Lanes {
    std::array::from_fn(lane)
}

/// `a / b`, or zero where the iteration has broken down.
fn ratio(a: f64, b: f64) -> f64 {
    if b > 0.0 && (a / b).is_finite() { a / b } else { 0.0 }
}
