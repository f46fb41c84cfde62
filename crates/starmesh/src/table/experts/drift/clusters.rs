//! k-means for a few dozen points, with no random start.

use crate::kernel::squared_distance;
use crate::matrix::largest;

const ROUNDS: usize = 4;

/// One cluster or up to `parts`, made by splitting the loosest one again and again.
pub(super) fn split<'a>(points: &[&'a [f32]], parts: usize) -> Vec<Vec<&'a [f32]>> {
    if points.is_empty() {
        return Vec::new();
    }
    let mut clusters = vec![points.to_vec()];
    for _ in 1..parts {
        let mut centres: Vec<Vec<f32>> = clusters.iter().map(|cluster| mean(cluster)).collect();
        let errors = |index: usize| {
            clusters[index].iter().map(|point| squared_distance(point, &centres[index])).collect()
        };
        let errors: Vec<Vec<f32>> = (0..clusters.len()).map(errors).collect();
        let loosest = largest(&errors.iter().map(|errors| errors.iter().sum()).collect::<Vec<_>>());
        // A twin a hair toward the farthest point cuts the cluster through its centre.
        let farthest = clusters[loosest][largest(&errors[loosest])];
        centres
            .push(centres[loosest].iter().zip(farthest).map(|(mid, far)| mid + 0.01 * (far - mid)).collect());
        for _ in 0..ROUNDS {
            clusters = vec![Vec::new(); centres.len()];
            for &point in points {
                let closeness: Vec<f32> =
                    centres.iter().map(|centre| -squared_distance(point, centre)).collect();
                clusters[largest(&closeness)].push(point);
            }
            clusters.retain(|cluster| !cluster.is_empty());
            centres = clusters.iter().map(|cluster| mean(cluster)).collect();
        }
    }
    clusters
}

pub(super) fn mean(points: &[&[f32]]) -> Vec<f32> {
    let mut sums = points[0].to_vec();
    for point in &points[1..] {
        sums.iter_mut().zip(*point).for_each(|(sum, value)| *sum += value);
    }
    sums.into_iter().map(|sum| sum / points.len() as f32).collect()
}
