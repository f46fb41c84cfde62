//! Tells a table from a recording.

use super::columns::{Columns, STRETCH, stretches};
use crate::matrix::evenly;
use crate::rows::Rows;

/// Whether unlabelled rows are a shuffled table, and no recording.
///
/// Their columns must show no order. So does one steady state of a noisy recording, so they must also
/// jump between the classes much more often than the rows of a mark seem to.
pub(crate) fn is_orderless(unlabelled: &[Rows<'_>], marks: &[(usize, Rows<'_>)], classes: usize) -> bool {
    let (columns, unlabelled) = (Columns::all(unlabelled), stretches(unlabelled));
    if columns.have_order(&unlabelled).filter(|&has_order| has_order).nth(columns.len() / 8).is_some() {
        return false;
    }
    let width = columns.len();
    let read = |rows: Rows<'_>| {
        let mut values = Vec::new();
        columns.standardise(rows.slice(0..rows.len.min(STRETCH)), &mut values);
        values
            .iter_mut()
            .for_each(|value| *value = if value.is_nan() { 0.0 } else { value.clamp(-4.0, 4.0) });
        values
    };
    let marked: Vec<_> = evenly(marks.len(), 256).map(|at| (marks[at].0, read(marks[at].1))).collect();
    let mut means = vec![(0.0, Vec::new()); classes];
    for (class, values) in &marked {
        let (count, mean) = &mut means[*class];
        mean.resize(width, 0.0);
        for row in values.chunks_exact(width) {
            *count += 1.0;
            mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += (value - *mean) / *count);
        }
    }
    means.retain(|(count, _)| *count > 0.0);
    let nearest = |row: &[f32]| {
        let distance =
            |(_, mean): &(f32, Vec<f32>)| mean.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        means.iter().map(distance).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(class, _)| class)
    };
    let jumps = |runs: &mut dyn Iterator<Item = Vec<f32>>| {
        let (mut jumps, mut steps) = (0, 0);
        for run in runs {
            let found: Vec<_> = run.chunks_exact(width).map(nearest).collect();
            jumps += found.windows(2).filter(|pair| pair[0] != pair[1]).count();
            steps += found.len().saturating_sub(1);
        }
        (jumps as f32 / steps.max(1) as f32, steps as f32)
    };
    let (in_marks, _) = jumps(&mut marked.iter().map(|(_, values)| values.clone()));
    let (outside, steps) = jumps(&mut evenly(unlabelled.len(), 8).map(|at| read(unlabelled[at])));
    // The margin is about five standard errors.
    outside > in_marks + 0.1 + 2.5 / steps.sqrt()
}
