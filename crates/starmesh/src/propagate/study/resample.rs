//! Brings a recording to another rate. A `ratio` is the new rate over the old.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType, WindowFunction,
};

use super::Kind;
use crate::labels::Mark;
use crate::rows::{OwnedRows, Rows};
use crate::verdicts::Stretches;
use crate::{Error, Result};

/// Rates that are this close are one. A rate that is read off a column of times is no more exact.
const TOLERANCE: f64 = 0.02;
/// Recordings whose rates differ by more than this factor have too little in common.
const FARTHEST: f64 = 16.0;
/// The samples that the filter for sound spans at the lower rate.
const TAPS: f64 = 96.0;

/// There is none if a recording can stay as it is.
pub(super) fn ratio(from: Option<f64>, to: Option<f64>) -> Option<f64> {
    Some(to? / from?).filter(|ratio| (ratio - 1.0).abs() > TOLERANCE)
}

pub(super) fn check(own: Option<f64>, marked: Option<f64>) -> Result<()> {
    match own.zip(marked).filter(|(own, marked)| !(1.0 / FARTHEST..=FARTHEST).contains(&(own / marked))) {
        Some((own, marked)) => {
            let [found, marked] = [own, marked].map(|rate| format!("{rate} rows a second"));
            Err(Error::OtherKind { found, marked })
        }
        None => Ok(()),
    }
}

pub(super) fn row(row: usize, ratio: f64) -> usize {
    (row as f64 * ratio).round() as usize
}

/// A mark keeps a row at least, unless an earlier one has taken that.
pub(super) fn marks(marks: &[Mark], ratio: f64) -> Vec<Mark> {
    let mut moved = Vec::<Mark>::new();
    for Mark { rows, class } in marks {
        let (start, free) = (row(rows.start, ratio), moved.last().map_or(0, |last| last.rows.end));
        let rows = start.max(free)..row(rows.end, ratio).max(start + 1);
        moved.extend((!rows.is_empty()).then_some(Mark { rows, class: *class }));
    }
    moved
}

/// There must be a row, and there is one at least afterwards.
pub(super) fn rows(rows: Rows<'_>, ratio: f64, kind: Kind) -> OwnedRows {
    let len = row(rows.len, ratio).max(1);
    match (kind == Kind::Sound).then(|| band_limited(rows, ratio)).flatten() {
        Some(mut samples) => {
            samples.resize(len, 0.0);
            OwnedRows::Single(samples, 1)
        }
        None => OwnedRows::Double(averaged(rows, ratio, len), rows.width),
    }
}

/// The answers for resampled rows, as those of the `len` rows that they were made from.
pub(super) fn answers(found: &Stretches, ratio: f64, len: usize) -> Stretches {
    let mut answers = Stretches::default();
    for (index, &end) in found.ends.iter().enumerate() {
        let end = if end == found.rows() { len } else { row(end, ratio.recip()).min(len) };
        answers.push_from(&found.verdicts, index, end);
    }
    answers
}

/// Sound must gain no tone that it did not have.
fn band_limited(sound: Rows<'_>, ratio: f64) -> Option<Vec<f32>> {
    let samples: Vec<_> = (0..sound.len).map(|row| sound.value(row, 0) as f32).collect();
    let filter = SincInterpolationParameters::new((TAPS / ratio.min(1.0)) as usize, WindowFunction::Hann2);
    let filter = filter.interpolation(SincInterpolationType::Linear);
    let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 4096, 1, FixedAsync::Input).ok()?;
    let input = InterleavedSlice::new(&samples, 1, samples.len()).ok()?;
    Some(resampler.process_all(&input, samples.len(), None).ok()?.take_data())
}

/// Means under a triangle that reaches to the next row at the lower rate. A value is missing if most of its weight is.
fn averaged(rows: Rows<'_>, ratio: f64, len: usize) -> Vec<f64> {
    let (radius, mut values) = (ratio.recip().max(1.0), Vec::with_capacity(len * rows.width));
    for centre in (0..len).map(|row| (row as f64 / ratio).min(rows.len as f64 - 1.0)) {
        let near = (centre - radius).ceil().max(0.0) as usize..rows.len.min((centre + radius) as usize + 1);
        let weight = |row: usize| (1.0 - (row as f64 - centre).abs() / radius).max(0.0);
        let all: f64 = near.clone().map(weight).sum();
        values.extend((0..rows.width).map(|column| {
            let seen = near
                .clone()
                .map(|row| (weight(row), rows.value(row, column)))
                .filter(|(_, value)| !value.is_nan());
            let [total, sum] =
                seen.fold([0.0; 2], |[total, sum], (weight, value)| [total + weight, sum + weight * value]);
            if 2.0 * total >= all { sum / total } else { f64::NAN }
        }));
    }
    values
}
