//! How far the columns' means may be from each class's: a Mahalanobis distance, in the scatter of marked rows.
//!
//! It owes nothing to unlabelled rows, so a column that creeps away is not followed.

use crate::learner::{Mahalanobis, Reason, Shift};
use crate::missing::LastValues;
use crate::rows::{Rows, rows_at};

/// The most marked rows that are measured, of all classes together, and the least room for one class.
const ROWS: [usize; 2] = [1024, 64];
/// A state comes back a little way toward the others: this share of the variance between classes, but at
/// most this many times that within them.
const OF_CLASSES: f64 = 0.1;
const MOST_OF_CLASSES: f64 = 1.5;
/// A column wanders if the means of its marks' quarters hold this share of its variance, and that is more
/// than chance would give. It is then allowed so many times its variance, since it will go on wandering.
const WANDERING: f64 = 0.12;
const BY_CHANCE: f64 = 25.0;
const OF_WANDERING: f64 = 3000.0;
/// The limit: so many times the margin's square, and so much for each column.
const LIMIT: [f64; 2] = [2.0, 0.5];
/// The least shrinkage. A plant's columns are tied so tightly that more would hide a broken tie.
const LEAST_SHRINKAGE: f64 = 1e-3;
/// If no column is this many deviations out, it is their relations that have changed.
const PLAIN: f64 = 3.0;

#[derive(Debug)]
pub(super) struct Levels {
    metric: Mahalanobis,
    /// Each class's mean, as it is and whitened.
    means: Vec<(Vec<f64>, Vec<f64>)>,
    limit: f64,
}

impl Levels {
    /// `marked` has each class's runs of rows. `margin` is in deviations.
    pub(super) fn new(marked: &[Vec<Rows<'_>>], usual: &LastValues, margin: f64) -> Self {
        let (width, classes) = (marked[0][0].width, marked.len() as f64);
        let (mut means, mut residuals, mut wander) = (Vec::new(), Vec::new(), vec![0.0; width]);
        for runs in marked {
            let sample = rows_at(runs, (ROWS[0] / marked.len()).max(ROWS[1]));
            let (mut rows, mut last): (Vec<_>, _) =
                (sample.map(|(run, row)| run.row(row).to_vec()).collect(), usual.clone());
            rows.iter_mut().for_each(|row| last.fill_row(row));
            let mean = mean_of(&rows);
            rows.iter_mut()
                .for_each(|row| row.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean));
            let quarters: Vec<_> = rows.chunks(rows.len().div_ceil(4)).map(mean_of).collect();
            for (column, wander) in wander.iter_mut().enumerate() {
                *wander += mean_square(&quarters, column) / mean_square(&rows, column).max(1e-300) / classes;
            }
            means.push(mean);
            residuals.append(&mut rows);
        }
        let rows = residuals.len() as f64;
        let shrinkage = (width as f64 / rows).powi(3).clamp(LEAST_SHRINKAGE, 1.0);
        let centre = mean_of(&means);
        let within: Vec<f64> = (0..width).map(|column| mean_square(&residuals, column)).collect();
        let variance = |column: usize| {
            let between =
                means.iter().map(|mean| (mean[column] - centre[column]).powi(2)).sum::<f64>() / classes;
            let wanders = wander[column] > WANDERING.max(BY_CHANCE * classes / rows);
            let more = if wanders { OF_WANDERING } else { shrinkage };
            // Any change in a constant column counts, but not its rounding.
            (1.0 + more) * within[column]
                + (OF_CLASSES * between).min(MOST_OF_CLASSES * within[column])
                + (1e-9 * centre[column]).powi(2)
                + 1e-150
        };
        let variances: Vec<f64> = (0..width).map(variance).collect();
        let metric = Mahalanobis::new(
            &variances,
            |column| within[column] / variances[column],
            residuals.iter().map(Vec::as_slice),
        );
        let means = means.into_iter().map(|mean| (mean.clone(), metric.whiten(&mean))).collect();
        Self { metric, means, limit: LIMIT[0] * margin * margin + LIMIT[1] * width as f64 }
    }

    /// The squared distance from each class, as a share of the limit.
    pub(super) fn excesses(&self, levels: &[f64]) -> impl Iterator<Item = f32> {
        let white = self.metric.whiten(levels);
        self.means.iter().map(move |(_, mean)| {
            (crate::graph::squared_distance(&white, mean) / self.limit).min(1e18) as f32
        })
    }

    pub(super) fn reasons(&self, levels: &[f64], class: usize) -> Vec<Reason> {
        let residual: Vec<f64> = levels.iter().zip(&self.means[class].0).map(|(a, b)| a - b).collect();
        let mut sizes: Vec<f64> =
            residual.iter().zip(&self.metric.per_deviation).map(|(a, b)| (a * b).abs()).collect();
        if sizes.iter().all(|&size| size < PLAIN) {
            sizes = self.metric.contributions(&residual).map(|part| part.max(0.0).sqrt()).collect();
        }
        let reason = |(column, size): (usize, f64)| Reason {
            column,
            shift: if residual[column] > 0.0 { Shift::Higher } else { Shift::Lower },
            deviations: size.min(1e9),
        };
        sizes.into_iter().enumerate().map(reason).collect()
    }
}

/// Summed from the first row, so that a constant column's mean is exact.
fn mean_of(rows: &[Vec<f64>]) -> Vec<f64> {
    let rise = |column: usize| rows.iter().map(|row| row[column] - rows[0][column]).sum::<f64>();
    rows[0].iter().enumerate().map(|(column, first)| first + rise(column) / rows.len() as f64).collect()
}

fn mean_square(rows: &[Vec<f64>], column: usize) -> f64 {
    rows.iter().map(|row| row[column].powi(2)).sum::<f64>() / rows.len() as f64
}
