//! Star-mesh elimination of a sparse graph (TLP, Definition 2.2).
//!
//! This is Gaussian elimination of the Laplacian, except that each pivot is the sum of the edges that
//! remain. Nothing is ever subtracted, so weights hundreds of orders of magnitude apart keep their digits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::error::{GraphError, within};
use super::scores::normalise;
use crate::matrix::{Accumulate, View, multiply};

/// Once every node has this many edges, dense arithmetic is faster than merging lists.
const SPARSE_DEGREE: usize = 128;
const MAX_WEIGHTS: usize = 40_000_000;
/// Nodes eliminated between two matrix products.
const PANEL: usize = 48;
const STRIP: usize = 2 * PANEL;
const ADVICE: &str = "solve by iteration, or use a smaller graph";

/// `(neighbour, weight)` pairs in ascending order.
pub(super) type Edges = Vec<(usize, f64)>;

/// A node's edges at the moment it was eliminated.
pub(super) struct Star {
    pub node: usize,
    pub degree: f64,
    pub edges: Edges,
}

impl Star {
    fn new(node: usize, edges: Edges) -> Self {
        Self { node, degree: edges.iter().map(|edge| edge.1).sum(), edges }
    }
}

/// Eliminates nodes `0..rows.len()`, fewest edges first. Higher numbers in `rows` are terminals.
pub(super) fn eliminate(mut rows: Vec<Edges>) -> Result<Vec<Star>, GraphError> {
    let mut stars = Vec::with_capacity(rows.len());
    let mut gone = vec![false; rows.len()];
    let mut weights: usize = rows.iter().map(Vec::len).sum();
    let mut queue: BinaryHeap<_> =
        rows.iter().enumerate().map(|(node, row)| Reverse((row.len(), node))).collect();
    while let Some(Reverse((count, node))) = queue.pop() {
        if gone[node] || count != rows[node].len() {
            continue;
        }
        if count > SPARSE_DEGREE.min((rows.len() - stars.len()) / 8) {
            break;
        }
        gone[node] = true;
        let star = Star::new(node, std::mem::take(&mut rows[node]));
        for &(neighbour, weight) in &star.edges {
            let Some(row) = rows.get_mut(neighbour) else { break };
            let meshed = mesh(row, neighbour, weight, &star);
            weights = weights + meshed.len() - row.len();
            queue.push(Reverse((meshed.len(), neighbour)));
            *row = meshed;
        }
        within("the number of edges that elimination makes", weights, MAX_WEIGHTS, ADVICE)?;
        stars.push(star);
    }
    let core: Vec<usize> = (0..rows.len()).filter(|&node| !gone[node]).collect();
    eliminate_core(&core, rows, &mut stars)?;
    Ok(stars)
}

/// The edges of `node`, which `weight` joins to the star's centre, once that centre is gone.
fn mesh(row: &[(usize, f64)], node: usize, weight: f64, star: &Star) -> Edges {
    let mut meshed = Vec::with_capacity(row.len() + star.edges.len());
    let mut old = row.iter().copied().filter(|edge| edge.0 != star.node).peekable();
    for &(to, other) in star.edges.iter().filter(|edge| edge.0 != node) {
        meshed.extend(std::iter::from_fn(|| old.next_if(|edge| edge.0 < to)));
        let total =
            old.next_if(|edge| edge.0 == to).map_or(0.0, |edge| edge.1) + through(weight, other, star.degree);
        if total > 0.0 {
            meshed.push((to, total));
        }
    }
    meshed.extend(old);
    meshed
}

/// The edge that replaces a path through a star's centre: the same bits from either end.
pub(super) fn through(a: f64, b: f64, degree: f64) -> f64 {
    a.max(b) / degree * a.min(b)
}

/// Eliminates the well-connected nodes that are left, as a dense matrix.
fn eliminate_core(core: &[usize], rows: Vec<Edges>, stars: &mut Vec<Star>) -> Result<(), GraphError> {
    let mut columns: Vec<usize> =
        rows.iter().flatten().map(|edge| edge.0).filter(|&to| to >= rows.len()).collect();
    columns.extend(core);
    columns.sort_unstable();
    columns.dedup();
    let (Some(&last), width) = (columns.last(), columns.len()) else { return Ok(()) };
    within("the number of edges that elimination makes", core.len() * width, MAX_WEIGHTS, ADVICE)?;

    let mut column_of = vec![0; last + 1];
    columns.iter().enumerate().for_each(|(column, &node)| column_of[node] = column);
    let mut matrix = vec![0.0; core.len() * width];
    for (row, &node) in matrix.chunks_exact_mut(width).zip(core) {
        rows[node].iter().for_each(|&(to, weight)| row[column_of[to]] = weight);
    }
    drop(rows);

    eliminate_dense(&mut matrix, width);
    for (at, row) in matrix.chunks_exact(width).enumerate() {
        let edges = columns.iter().copied().zip(row.iter().copied()).skip(at + 1);
        stars.push(Star::new(core[at], edges.filter(|edge| edge.1 > 0.0).collect()));
    }
    Ok(())
}

/// Each node's harmonic solution, from rows that hold its edges to the later nodes and then to the classes.
pub(crate) fn harmonic_dense(mut matrix: Vec<f64>, width: usize) -> Vec<f64> {
    eliminate_dense(&mut matrix, width);
    let nodes = matrix.len() / width;
    let classes = width - nodes;
    let mut solutions = vec![0.0; nodes * classes];
    for (node, star) in matrix.chunks_exact(width).enumerate().rev() {
        let (own, later) = solutions[node * classes..].split_at_mut(classes);
        own.copy_from_slice(&star[nodes..]);
        for (weight, other) in star[node + 1..nodes].iter().zip(later.chunks_exact(classes.max(1))) {
            own.iter_mut().zip(other).for_each(|(sum, score)| *sum += weight * score);
        }
        normalise(own);
    }
    solutions
}

/// Eliminates each row in turn, leaving its star to the right of the diagonal. Nothing else is read.
fn eliminate_dense(matrix: &mut [f64], width: usize) {
    let nodes = matrix.len() / width;
    let mut shares = vec![0.0; PANEL * width];
    for first in (0..nodes).step_by(PANEL) {
        let size = PANEL.min(nodes - first);
        let (panel, below) = matrix[first * width..].split_at_mut(size * width);
        for at in 0..size {
            let (row, later) = panel[at * width..].split_at_mut(width);
            let next = first + at + 1;
            let degree: f64 = row[next..].iter().sum();
            let share = &mut shares[at * width..][..width];
            for (share, weight) in share[next..].iter_mut().zip(&row[next..]) {
                *share = if degree > 0.0 { weight / degree } else { 0.0 };
            }
            for (node, other) in (next..).zip(later.chunks_exact_mut(width)) {
                let weight = row[node];
                other[node + 1..]
                    .iter_mut()
                    .zip(&share[node + 1..])
                    .for_each(|(sum, share)| *sum += weight * share);
            }
        }
        let rest = first + size;
        let (stars, shares) = (View::of(panel, width), View::of(&shares[..size * width], width));
        // Strips of rows, each from its own diagonal on, skip most of the unused lower triangle.
        for (top, strip) in (rest..).step_by(STRIP).zip(below.chunks_mut(STRIP * width)) {
            let weights = stars.columns(top, strip.len() / width).transposed();
            multiply(weights, shares.columns(top, width - top), Accumulate::Add, &mut strip[top..], width);
        }
    }
}
