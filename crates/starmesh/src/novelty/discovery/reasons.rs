//! The columns that set a found state apart.

use super::Visit;
use crate::frames::Columns;
use crate::labels::Passage;
use crate::matrix::Matrix;
use crate::novelty::likeness::Summary;
use crate::rows::{Rows, rows_at};
use crate::verdicts::{Reason, Reasons, Shift};

/// A state or a class is measured in so many windows, of up to so many rows.
const WINDOWS: usize = 48;
const WINDOW: usize = 256;
/// Differences under this share of a column's whole spread mean nothing.
const RESOLUTION: f32 = 0.01;
/// The least deviation of a logarithm of spread.
const OF_LOGARITHM: f64 = 0.2;
/// A column that differs by fewer deviations is no reason.
const LEAST: f64 = 0.5;

/// For each state, the nearest class, and how it differs from that or else from the nearest larger state, or all others.
pub(super) fn contrasts(
    states: &[Vec<Visit>],
    all: &[Passage<'_>],
    classes: usize,
) -> Vec<(Option<usize>, Reasons)> {
    let columns = Columns::all(&Vec::from_iter(all.iter().map(|series| series.rows)));
    let mut marked = vec![Vec::new(); classes];
    for series in all {
        series.marks.iter().for_each(|mark| marked[mark.class].push(series.rows_of(&mark.rows)));
    }
    let marked = marked.iter().enumerate().filter(|(_, runs)| !runs.is_empty());
    let marked = Vec::from_iter(marked.map(|(class, runs)| (class, measure(runs, &columns))));
    let runs = |visits: &[Visit]| Vec::from_iter(visits.iter().map(|own| all[own.series].rows_of(&own.rows)));
    let sizes =
        Vec::from_iter(states.iter().map(|visits| visits.iter().map(|own| own.rows.len()).sum::<usize>()));
    let states = Vec::from_iter(states.iter().map(|visits| measure(&runs(visits), &columns)));
    let contrast = |(state, own): (usize, &Summary)| {
        let mut rest = Summary::default();
        states
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != state)
            .for_each(|(_, other)| rest.merge(other));
        let distances = marked.iter().map(|class| (own.distance(&class.1, &rest), class));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, class)| class);
        let larger =
            states.iter().zip(&sizes).filter(|(_, size)| **size > sizes[state]).map(|(other, _)| other);
        let parent = larger.min_by(|a, b| own.deviations_from(a).total_cmp(&own.deviations_from(b)));
        let usual = nearest.map(|class| &class.1).or(parent).unwrap_or(&rest);
        (nearest.map(|class| class.0), differences(own, usual))
    };
    states.iter().enumerate().map(contrast).collect()
}

/// Sums up the [`traits`] of each column in windows from all over these runs.
fn measure(runs: &[Rows<'_>], columns: &Columns) -> Summary {
    let window = |(run, row): (Rows<'_>, usize)| {
        let (start, mut values) = (row.saturating_sub(WINDOW / 2), Vec::new());
        columns.standardise(run.slice(start..run.len.min(start + WINDOW)), &mut values);
        Vec::from_iter(Matrix::of(values, columns.len()).transposed().rows().flat_map(traits))
    };
    Summary::of(Vec::from_iter(rows_at(runs, WINDOWS).map(window)).iter().map(Vec::as_slice))
}

/// The level, and the logarithms of the spread and of the steps' share of that. They are NaN if no value is there.
fn traits(values: &[f32]) -> [f32; 3] {
    let values = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    let count = values.len() as f32;
    let level = values.iter().sum::<f32>() / count;
    let spread = values.iter().map(|value| (value - level).powi(2)).sum::<f32>();
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>();
    let [spread, steps] = [spread, steps].map(|sum| (sum / count + RESOLUTION.powi(2)).ln() / 2.0);
    [level, spread, steps - spread]
}

fn differences(own: &Summary, other: &Summary) -> Reasons {
    let [own, other] = [own, other].map(|summary| Vec::from_iter(summary.moments()));
    let columns = own.as_chunks::<3>().0.iter().zip(other.as_chunks::<3>().0).enumerate();
    let reasons = columns.flat_map(|(column, (own, other))| {
        let apart = |at: usize, noise: f64| (own[at].0 - other[at].0) / other[at].1.hypot(noise);
        let (level, spread) = (apart(0, other[1].0.exp()), apart(1, OF_LOGARITHM));
        // A signal that rises out of noise gets smoother too, which is no news.
        let pattern = Some(apart(2, OF_LOGARITHM)).filter(|pattern| pattern.abs() > 2.0 * spread.abs());
        let shifts = [
            (if level > 0.0 { Shift::Higher } else { Shift::Lower }, level),
            (if spread > 0.0 { Shift::VariesMore } else { Shift::VariesLess }, spread),
            (Shift::OtherPattern, pattern.unwrap_or(0.0)),
        ];
        shifts.map(|(shift, deviations)| Reason { column, shift, deviations: deviations.abs() })
    });
    Reasons::strongest(reasons.filter(|reason| reason.deviations >= LEAST))
}
