//! A class may be marked at several levels, as a pump is at two speeds. One mean for both would hide any shift.

use crate::limits::MAX_CLASSES;
use crate::matrix::Matrix;

/// Marks are of two modes if the means of a column are so many of its rows' deviations apart.
pub(crate) const APART: f32 = 5.0;
const MOST_MODES: usize = 6;
/// A mark with fewer frames does not show how it varies.
const FEWEST: usize = 8;

/// For the `levels` of each mark of a class, the number under which norms are to know it.
pub(crate) fn number(class: usize, levels: impl Iterator<Item = Matrix>, apart: f32) -> Vec<usize> {
    let mut modes: Vec<(Vec<f32>, Vec<f32>)> = Vec::new();
    let mode_of = |mark: Matrix| {
        let can_found = mark.len() >= FEWEST && modes.len() < MOST_MODES;
        let (means, deviations) = mark.moments();
        let distance = |(other_means, others): &(Vec<f32>, Vec<f32>)| {
            let gap =
                |at: usize| (means[at] - other_means[at]).abs() / (deviations[at].max(others[at]) + 1e-5);
            (0..means.len()).map(gap).fold(0.0, f32::max)
        };
        match modes.iter().map(distance).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((mode, distance)) if distance <= apart || !can_found => mode,
            None if !can_found => 0,
            _ => {
                modes.push((means, deviations));
                modes.len() - 1
            }
        }
    };
    levels.map(mode_of).map(|mode| class + mode * MAX_CLASSES).collect()
}

pub(super) fn class_of(number: usize) -> usize {
    number % MAX_CLASSES
}
