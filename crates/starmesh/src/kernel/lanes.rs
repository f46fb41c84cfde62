//! The solve for small windows: one graph in each vector lane, all eliminated side by side.
//!
//! The graphs are packed with a column for each node, which has its edge to the window node of each age.

use pulp::Simd;

use super::flush;
use super::triangle::Triangle;

/// The entries of one packed graph. The last column, whose node has no older one, is scratch.
pub(super) fn len(graph: &Triangle) -> usize {
    graph.nodes * graph.tau()
}

/// Copies the graph into one lane of single vectors.
#[inline(always)]
pub(super) fn pack<S: Simd>(graph: &Triangle, lane: usize, packed: &mut [f64]) {
    for age in 0..graph.tau() {
        for (node, &edge) in graph.edges(age).iter().enumerate() {
            packed[(node * graph.tau() + age) * S::F64_LANES + lane] = edge;
        }
    }
}

/// Star-meshes all but the newest node away, and writes its edges in each lane to a row of `conductances`.
/// An entry is `V` vectors.
#[inline(always)]
pub(super) fn solve<S: Simd, const V: usize>(
    simd: S,
    classes: usize,
    tau: usize,
    packed: &mut [f64],
    conductances: &mut [f64],
) {
    let entries = S::as_mut_simd_f64s(packed).0.as_chunks_mut::<V>().0;
    let (columns, shares) = entries[..(classes + tau) * tau].split_at_mut((classes + tau - 1) * tau);
    for gone in (1..tau).rev() {
        let mut per_degree = [simd.splat_f64s(0.0); V];
        for node in 0..classes + gone {
            let edge = &mut columns[node * tau + gone];
            for v in 0..V {
                edge[v] = flush(simd, edge[v]);
                per_degree[v] = simd.add_f64s(per_degree[v], edge[v]);
            }
        }
        for sum in &mut per_degree {
            *sum =
                simd.div_f64s(simd.splat_f64s(1.0), simd.max_f64s(*sum, simd.splat_f64s(f64::MIN_POSITIVE)));
        }
        // From the oldest node down, so that a column finds the shares of all the nodes in it.
        for node in (0..classes + gone).rev() {
            let (column, first) = (&mut columns[node * tau..][..=gone], (node + 1).saturating_sub(classes));
            let star = column[gone];
            for (edge, share) in column[first..gone].iter_mut().zip(&shares[first..gone]) {
                for v in 0..V {
                    edge[v] = simd.mul_add_e_f64s(share[v], star[v], edge[v]);
                }
            }
            if let Some(age) = node.checked_sub(classes) {
                for v in 0..V {
                    shares[age][v] = flush(simd, simd.mul_f64s(star[v], per_degree[v]));
                }
            }
        }
    }
    for (conductances, lane) in conductances.chunks_exact_mut(classes).zip(0..V * S::F64_LANES) {
        for (class, conductance) in conductances.iter_mut().enumerate() {
            *conductance = bytemuck::cast_slice(&columns[class * tau][..])[lane];
        }
    }
}
